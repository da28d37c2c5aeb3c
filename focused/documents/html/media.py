"""The pictures, sound and film that a page shows or links to."""

import re

from selectolax.lexbor import LexborNode

from focused.core.document import MAX_ANCHOR, Link, Media
from focused.core.urls import media_kind
from focused.documents.html.layout import Layout
from focused.documents.html.links import Base
from focused.documents.html.tables import Attributes
from focused.documents.text import squeeze

MAX_MEDIA = 500

_ICON_SIZE = re.compile(r"[0-4]?\d(?:px)?")


def find_media(layout: Layout, links: list[Link], base: Base) -> list[Media]:
    """Those that are shown, then those that are linked. Icons are left out."""
    shown = [("image", image.node) for image in layout.images]
    shown += [(tag, node) for tag in ("video", "audio") for node in layout.noted[tag][:MAX_MEDIA]]
    shown += [(node.parent.tag or "", node) for node in layout.noted["source"][:MAX_MEDIA] if node.parent]
    found: dict[str, Media] = {}
    for kind, node in shown:
        source = source_of(attributes := node.attributes) if kind in ("image", "video", "audio") else None
        if source and (url := base.resolve(source)) and url not in found:
            found[url] = Media(url, kind, squeeze(attributes.get("alt") or _caption(node))[:MAX_ANCHOR])
    for link in links:
        if (linked := media_kind(link.url)) and linked != "other" and link.url not in found:
            found[link.url] = Media(link.url, linked, link.anchor)
    return list(found.values())[:MAX_MEDIA]


def source_of(attributes: Attributes) -> str | None:
    """The address of what an element shows, also where a script loads it late. An icon has none."""
    source = attributes.get("data-src") or attributes.get("data-lazy-src") or attributes.get("src")
    if not source or source.startswith("data:") or _ICON_SIZE.fullmatch(attributes.get("width") or ""):
        return None
    return source


def _caption(node: LexborNode) -> str:
    title = ""
    for _ in range(4):
        if node.tag == "figure" and (caption := node.css_first("figcaption")):
            return caption.text()
        title = title or node.attributes.get("title") or ""
        node = node.parent or node
    return title
