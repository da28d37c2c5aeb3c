"""A page's links with the words that describe them, and the media that it shows."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from selectolax.lexbor import LexborNode

from focused.core.document import CONTEXT, MAX_ANCHOR, MAX_LINKS, Document, Link, Media
from focused.core.urls import canonical, media_kind
from focused.documents.html.layout import HEADINGS, Attributes, Block, Layout
from focused.documents.text import around, squeeze

MAX_MEDIA = 500

_UNVOUCHED = re.compile(r"(?i)\b(?:nofollow|ugc|sponsored)\b")
_ICON_SIZE = re.compile(r"[0-4]?\d(?:px)?")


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
    for place, block in enumerate(layout.blocks):
        cursor = 0
        for node, attributes, text in block.anchors:
            reference = (attributes.get("href") or attributes.get("src") or "").partition("#")[0]
            if reference not in resolved:
                resolved[reference] = base.resolve(reference) if reference and len(links) < MAX_LINKS else None
            url = resolved[reference]
            if url is None or url == document.url:
                continue
            known = links.get(url)
            if "href" not in attributes and len(document.frames) < 100 and url not in document.frames:
                document.frames.append(url)
            if known and known.in_main >= in_main[place] and len(known.anchor) >= min(len(text), 12):
                continue
            anchor = (squeeze(text) or _label(node, attributes))[:MAX_ANCHOR]
            found = block.text.find(anchor, cursor, cursor + 5000)
            start, cursor = (found, found + len(anchor)) if found >= 0 else (cursor, cursor)
            context = around(block.text, start, cursor)
            if len(context) < len(anchor) + 10:
                context = f"{context} {_description(layout.blocks, place)}".strip()
            nofollow = "rel" in attributes and _UNVOUCHED.search(attributes["rel"] or "") is not None
            links[url] = Link(url, anchor, context, heading, in_main[place], nofollow)
        if block.box.tag in HEADINGS and block.text:
            heading = block.text[:MAX_ANCHOR]
    document.links = list(links.values())


def _label(node: LexborNode, attributes: Attributes) -> str:
    """What stands for the text of a link that has none."""
    image = node.css_first("img[alt]") if node.first_child else None
    alt = image.attributes["alt"] if image else attributes.get("alt")
    return squeeze(alt or attributes.get("aria-label") or attributes.get("title") or attributes.get("name") or "")


def _description(blocks: list[Block], place: int) -> str:
    """A link that stands alone is described by the plain text that follows it."""
    if place + 1 == len(blocks) or (after := blocks[place + 1]).anchors or after.box.tag in HEADINGS:
        return ""
    return around(after.text[: CONTEXT + 1], 0, 0)


def find_media(layout: Layout, links: list[Link], base: Base) -> list[Media]:
    """Pictures other than icons, sound and film: those that are shown, then those that are linked."""
    found: dict[str, Media] = {}
    for tag in ("img", "video", "audio", "source"):
        for node in layout.noted[tag][:MAX_MEDIA]:
            kind = "image" if tag == "img" else node.parent.tag if tag == "source" and node.parent else tag
            attributes = node.attributes
            reference = attributes.get("data-src") or attributes.get("data-lazy-src") or attributes.get("src")
            if not reference or reference.startswith("data:") or _ICON_SIZE.fullmatch(attributes.get("width") or ""):
                continue
            if kind in ("image", "video", "audio") and (url := base.resolve(reference)) and url not in found:
                found[url] = Media(url, kind, squeeze(attributes.get("alt") or _caption(node))[:MAX_ANCHOR])
    for link in links:
        if (kind := media_kind(link.url)) and kind != "other" and link.url not in found:
            found[link.url] = Media(link.url, kind, link.anchor)
    return list(found.values())[:MAX_MEDIA]


def _caption(node: LexborNode) -> str:
    title = ""
    for _ in range(4):
        if node.tag == "figure" and (caption := node.css_first("figcaption")):
            return caption.text()
        title = title or node.attributes.get("title") or ""
        node = node.parent or node
    return title
