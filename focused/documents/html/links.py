"""A page's links with the words that describe them."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from focused.core.document import CONTEXT, MAX_ANCHOR, MAX_LINKS, Document, Link
from focused.core.urls import canonical
from focused.documents.html.layout import HEADINGS, Layout, Segment
from focused.documents.text import around, squeeze

_UNVOUCHED = re.compile(r"(?i)\b(?:nofollow|ugc|sponsored)\b")
_LABELS = ("alt", "aria-label", "title", "name")  # what stands for the text of a link that has none


@dataclass(frozen=True, slots=True)
class Base:
    """What a page's references are resolved against."""

    url: str
    codec: str

    def resolve(self, reference: str) -> str | None:
        if not reference.isascii() and not self.codec.startswith("utf"):  # browsers send queries in the page's encoding
            path, mark, query = reference.strip().partition("?")
            reference = path + mark + quote(query, "%&=+/:;,?@#", self.codec, "xmlcharrefreplace")
        return canonical(reference, self.url)


def add_links(document: Document, layout: Layout, in_main: list[bool], base: Base) -> None:
    """A URL that is linked twice keeps its first place and its most telling description."""
    links: dict[str, Link] = {}
    resolved: dict[str, str | None] = {}
    heading = ""
    for place, segment in enumerate(layout.segments):
        cursor = 0
        for each in segment.run.anchors:
            attributes, text = each.attributes, each.text
            reference = (attributes.get("href") or attributes.get("src") or "").partition("#")[0]
            if reference not in resolved:
                resolved[reference] = base.resolve(reference) if reference and len(links) < MAX_LINKS else None
            url = resolved[reference]
            if url is None or url == document.url:
                continue
            known, is_main = links.get(url), in_main[place] and not each.is_hidden
            if "href" not in attributes and len(document.frames) < 100 and url not in document.frames:
                document.frames.append(url)
            if known and known.in_main >= is_main and len(known.anchor) >= min(len(text), 12):
                continue
            anchor = (squeeze(text) or squeeze(next(filter(None, map(attributes.get, _LABELS)), "")))[:MAX_ANCHOR]
            if segment.is_menu or each.is_hidden or segment.text == anchor:
                context = anchor
            else:
                found = segment.text.find(anchor, cursor, cursor + 5000)
                start, cursor = (found, found + len(anchor)) if found >= 0 else (cursor, cursor)
                context = around(segment.text, start, cursor)
            if len(context) < len(anchor) + 10 and not segment.is_menu:
                context = f"{context} {_description(layout.segments, place)}".strip()
            nofollow = "rel" in attributes and _UNVOUCHED.search(attributes["rel"] or "") is not None
            links[url] = Link(url, anchor, context, heading, is_main, nofollow)
        if segment.box.tag in HEADINGS and segment.text:
            heading = segment.text[:MAX_ANCHOR]
    document.links = list(links.values())


def _description(segments: list[Segment], place: int) -> str:
    """A link that stands alone is described by the plain text that follows it."""
    if place + 1 == len(segments) or (after := segments[place + 1]).run.anchors or after.box.tag in HEADINGS:
        return ""
    return around(after.text[: CONTEXT + 1], 0, 0)
