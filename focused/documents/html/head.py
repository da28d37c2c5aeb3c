"""What a page's markup says about the page itself."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from focused.core.document import Document
from focused.documents import statements
from focused.documents.html.layout import Layout
from focused.documents.html.links import Base
from focused.documents.text import squeeze

MAX_TITLE = 500

_DATES = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date", "dcterms.issued"),
    *("dc.date.issued", "og:published_time", "pubdate", "publishdate", "publish-date", "dc.date", "dcterms.date"),
    *("dcterms.created", "date"),
)
_LICENCES = ("dcterms.license", "dc.license", "dc.rights.license", "license", "dc.rights", "dcterms.rights")
_LOCALES = ("content-language", "og:locale", "dc.language", "language")
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/rdf+xml")
_DATA_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]+)')
_DATA_LICENCE = re.compile(r'"license"\s*:\s*(?:\{[^{}]{0,300}?"(?:@id|url)"\s*:\s*)?"([^"]+)')
_OPEN_LICENCE = re.compile(r"https?://(?:www\.)?creativecommons\.org/(?:licenses|publicdomain)/\w")


def add_statements(document: Document, root: LexborNode, layout: Layout, base: Base, agent: str) -> None:
    """Fills in title, locales, feeds, robots rules, date, licence and opt-out. The links must be there already."""
    meta: dict[str, str] = {}
    for node in layout.noted["meta"]:
        attributes = node.attributes
        name = attributes.get("name") or attributes.get("property") or attributes.get("http-equiv")
        name, content = (name or attributes.get("itemprop") or "").strip().lower(), attributes.get("content") or ""
        meta.setdefault(name, content)
        if name in ("robots", "x-robots-tag", agent.lower()):
            statements.apply_robots(document, content, agent)
    document.title = next(filter(None, map(squeeze, _titles(layout, meta))), "")[:MAX_TITLE]
    outermost = [root.attributes, *(box.attributes for box in layout.boxes[1:2])]  # <html> and <body>
    declared = [*(each.get("lang") or each.get("xml:lang") for each in outermost), *map(meta.get, _LOCALES)]
    document.locales = list(dict.fromkeys(statements.locales_in(" ".join(filter(None, declared)))))
    statements.apply_reservation(document, meta.get("tdm-reservation", ""))
    statements.apply_refresh(document, meta.get("refresh", ""), base.url)
    _add_related(document, layout, base)
    data = " ".join(node.text() for node in layout.noted["script"] if node.attrs.get("type") == "application/ld+json")
    document.published = statements.first_date(_dates(layout, meta, data))
    document.licence = document.licence or next(filter(None, _licences(document, layout, meta, data, base)), None)


def _titles(layout: Layout, meta: dict[str, str]) -> Iterator[str]:
    yield from (node.text() for node in layout.noted["title"])
    yield meta.get("og:title", "")
    for tag in ("h1", "h2"):
        yield from (block.text for block in layout.blocks if block.box.tag == tag)


def _add_related(document: Document, layout: Layout, base: Base) -> None:
    for node in layout.noted["link"][:1000]:
        attributes = node.attributes
        relations, reference = (attributes.get("rel") or "").lower().split(), attributes.get("href") or ""
        if "license" in relations and reference:
            document.licence = base.resolve(reference)
        is_feed = "alternate" in relations and (attributes.get("type") or "").lower() in _FEED_TYPES
        if is_feed and reference and (url := base.resolve(reference)) and url not in document.feeds:
            document.feeds.append(url)


def _dates(layout: Layout, meta: dict[str, str], data: str) -> Iterator[str | None]:
    yield from _DATA_DATE.findall(data)[:1]
    yield from filter(None, map(meta.get, _DATES))
    times = [node.attributes for node in layout.noted["time"][:50]]
    for time in times:
        if "pubdate" in time or "publish" in f"{time.get('itemprop')} {time.get('class')}".lower():
            yield time.get("datetime")
    if len(times) == 1:  # of several, it is not known which is the page's own
        yield times[0].get("datetime")


def _licences(document: Document, layout: Layout, meta: dict[str, str], data: str, base: Base) -> Iterator[str | None]:
    for block in layout.blocks:
        for _, attributes, _ in block.anchors:
            if "rel" in attributes and "license" in (attributes["rel"] or "").lower().split():
                yield base.resolve(attributes.get("href") or "")
    yield from (licence.replace("\\/", "/")[:MAX_TITLE] for licence in _DATA_LICENCE.findall(data))
    yield from (squeeze(meta[name])[:MAX_TITLE] for name in _LICENCES if name in meta)
    # In the main text, such a link more often credits a photograph.
    yield from (link.url for link in document.links if not link.in_main and _OPEN_LICENCE.match(link.url))
