"""What a page's markup says about the page itself."""

import re
from collections.abc import Iterator

from focused.core.document import Document
from focused.documents import statements
from focused.documents.html.embedded import Thing
from focused.documents.html.layout import Layout
from focused.documents.html.links import Base
from focused.documents.text import clean, squeeze

MAX_TITLE = 500
MAX_DESCRIPTION = 1000

_LICENCES = ("dcterms.license", "dc.license", "dc.rights.license", "license", "dc.rights", "dcterms.rights")
_LOCALES = ("content-language", "og:locale", "dc.language", "language")
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_DESCRIPTIONS = ("description", "og:description", "twitter:description", "dc.description")
_OPEN_LICENCE = re.compile(r"https?://(?:www\.)?creativecommons\.org/(?:licenses|publicdomain)/\w")


def meta_tags(layout: Layout) -> dict[str, str]:
    """The first value of each, by its name in lower case. A paper's authors are joined."""
    meta: dict[str, str] = {}
    for node in layout.noted["meta"]:
        attributes = node.attributes
        name = attributes.get("name") or attributes.get("property") or attributes.get("http-equiv")
        name, content = (name or attributes.get("itemprop") or "").strip().lower(), attributes.get("content") or ""
        if name == "citation_author" and name in meta and len(meta[name]) < 150:
            meta[name] += f"; {content}"
        meta.setdefault(name, content)
    return meta


def title_of(layout: Layout, meta: dict[str, str]) -> str:
    return next(filter(None, map(squeeze, _titles(layout, meta))), "")[:MAX_TITLE]


def description_of(meta: dict[str, str]) -> str:
    return squeeze(next(filter(None, map(meta.get, _DESCRIPTIONS)), ""))[:MAX_DESCRIPTION]


def summary_of(layout: Layout, meta: dict[str, str]) -> str:
    return f"{title_of(layout, meta)}\n{description_of(meta)}"


def add_statements(
    document: Document,
    layout: Layout,
    meta: dict[str, str],
    things: list[Thing],
    base: Base,
    agent: str,
) -> None:
    """Fills in locales, feeds, robots rules, licence and opt-out. The links must be there already."""
    for node in layout.noted["meta"]:
        attributes = node.attributes
        name = attributes.get("name") or attributes.get("property") or attributes.get("http-equiv") or ""
        if name.strip().lower() in ("robots", "x-robots-tag", agent.lower()):
            statements.apply_robots(document, attributes.get("content") or "", agent)
    outermost = [box.attributes for box in layout.boxes[:2]]  # <html> and <body>
    declared = [*(each.get("lang") or each.get("xml:lang") for each in outermost), *map(meta.get, _LOCALES)]
    document.locales = list(dict.fromkeys(statements.locales_in(" ".join(filter(None, declared)))))
    statements.apply_reservation(document, meta.get("tdm-reservation", ""))
    statements.apply_refresh(document, meta.get("refresh", ""), base.url)
    _add_related(document, layout, base)
    document.licence = document.licence or next(filter(None, _licences(document, layout, meta, things, base)), None)


def _titles(layout: Layout, meta: dict[str, str]) -> Iterator[str]:
    yield from (node.text() for node in layout.noted["title"])
    yield meta.get("og:title", "")
    for tag in ("h1", "h2"):
        yield from (segment.text for segment in layout.segments if segment.box.tag == tag)


def _add_related(document: Document, layout: Layout, base: Base) -> None:
    for node in layout.noted["link"][:1000]:
        attributes = node.attributes
        relations, reference = (attributes.get("rel") or "").lower().split(), attributes.get("href") or ""
        if "license" in relations and reference:
            document.licence = base.resolve(reference)
        is_feed = "alternate" in relations and (attributes.get("type") or "").lower() in _FEED_TYPES
        if is_feed and reference and (url := base.resolve(reference)) and url not in document.feeds:
            document.feeds.append(url)


def _licences(
    document: Document, layout: Layout, meta: dict[str, str], things: list[Thing], base: Base
) -> Iterator[str | None]:
    for segment in layout.segments:
        for anchor in segment.run.anchors:
            if "rel" in anchor.attributes and "license" in (anchor.attributes["rel"] or "").lower().split():
                yield base.resolve(anchor.attributes.get("href") or "")
    for thing in things:
        stated = thing.get("license")
        if isinstance(name := stated.get("@id") or stated.get("url") if isinstance(stated, dict) else stated, str):
            yield clean(name)[:MAX_TITLE]
    yield from (squeeze(meta[name])[:MAX_TITLE] for name in _LICENCES if name in meta)
    # In the main text, such a link more often credits a photograph.
    yield from (link.url for link in document.links if not link.in_main and _OPEN_LICENCE.match(link.url))
