"""Who wrote a page and when: from its data, its meta tags, and the lines around its headline."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from selectolax.lexbor import LexborNode

from focused.core.document import Document
from focused.documents.dates import dates_in, first_date
from focused.documents.html.embedded import Thing
from focused.documents.html.layout import Layout, Segment
from focused.documents.text import clean, squeeze

MAX_AUTHOR = 200  # characters

_PUBLISHED = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date", "dcterms.issued"),
    *("dc.date.issued", "og:published_time", "og:article:published_time", "pubdate", "publishdate", "publish-date"),
    *("publish_date", "published_time", "article:published", "parsely-pub-date", "sailthru.date", "dc.date"),
    *("dcterms.date", "dcterms.created", "datecreated", "date"),
)
_MODIFIED = ("article:modified_time", "datemodified", "og:updated_time", "dcterms.modified", "last-modified")
_AUTHORS = ("citation_author", "author", "article:author", "dc.creator", "dcterms.creator", "parsely-author")
_CHANGE = re.compile(
    r"(?i)updat|modif|edited|revis|reviewed|changed|aktualis|geändert|mis à jour|a[ct]+ualiz|aggiorn|обновл|更新"
)
_PUBLICATION = re.compile(r"(?i)publi|pubdate|posted|created|asked|veröffentlicht|опубликов")
_BY = re.compile(r"\b(?:[Bb]y|BY|[Vv]on|[Pp]ar|[Pp]or|Author|Autor)[: ]+((?:[A-ZÀ-Þ][\w.'’-]+ ?){2,4})")
_IN_PATH = re.compile(r"/((?:19|20)\d\d[-/]\d\d[-/]\d\d)(?!\d)")
_LINE = 160  # characters; a date in a longer text is more likely that of an event
_BEFORE, _AFTER = 5, 14  # segments around the headline that may be its byline


def add_byline(document: Document, layout: Layout, kept: list[bool], meta: dict[str, str], things: list[Thing]) -> None:
    lines = _lines_near_headline(layout.segments, kept)
    region = document.locales[0].lower().replace("_", "-") if document.locales else ""
    month_first = True if region == "en-us" else None if region in ("", "en") else False
    shown = list(_shown_dates(layout, lines, month_first))
    document.published = first_date(
        (
            *_stated(things, "datePublished"),
            *filter(None, map(meta.get, _PUBLISHED)),
            *_stated(things, "dateCreated"),
            *(day for day, is_change in shown if not is_change),
            *_IN_PATH.findall(document.url),
        )
    )
    changes = (day for day, is_change in shown if is_change)
    document.modified = first_date(
        (*_stated(things, "dateModified"), *filter(None, map(meta.get, _MODIFIED)), *changes)
    )
    names = (squeeze(clean(name)) for name in _authors(lines, meta, things))
    document.author = next((name for name in names if 1 < len(name) <= MAX_AUTHOR and "//" not in name), None)


def _stated(things: list[Thing], key: str) -> list[str]:
    """An article's own statement goes before that of the web page or site around it."""
    stating = [thing for thing in things if isinstance(thing.get(key), str)]
    return [thing[key] for thing in sorted(stating, key=lambda thing: "headline" not in thing)]


def _lines_near_headline(segments: list[Segment], kept: list[bool]) -> list[Segment]:
    """The short segments after the headline, before it, and after the main text, in that order."""
    if True not in kept:
        return []
    first, end = kept.index(True), len(kept) - kept[::-1].index(True)
    near = range(max(first - 40, 0), min(first + 5, len(segments)))
    top = min((at for at in near if segments[at].box.tag == "h1"), key=lambda at: abs(at - first), default=first)
    lines = [*segments[top + 1 : max(top, first) + _AFTER], *reversed(segments[max(top - _BEFORE, 0) : top + 1])]
    return [line for line in (*lines, *segments[max(end - 1, 0) : end + 4]) if len(line.text) < _LINE]


def _shown_dates(layout: Layout, lines: list[Segment], month_first: bool | None) -> Iterator[tuple[str, bool]]:
    """Dates that may be the page's own, the likeliest first, each with whether it is marked as that of a change."""
    times = [(node, day) for node in layout.noted["time"][:30] if (day := _date_of(node))]
    for node, day in times[:5]:
        if _PUBLICATION.search(f"{node.attributes}") and not _is_change(node):
            yield day, False
    texts = [node.text().strip() for node, _ in times]
    for line in lines:
        marked = {
            day: _is_change(node) for (node, day), text in zip(times, texts, strict=True) if text and text in line.text
        }
        yield from marked.items()
        start, is_sentence = 0, len(line.text) > 50 and line.text.endswith(".")
        for day, place in dates_in(line.text, month_first):
            before, start = line.text[start:place], place
            if day not in marked and line.rows is None and (not is_sentence or _PUBLICATION.search(before)):
                yield day, _CHANGE.search(before or line.box.attributes.get("class") or "") is not None
    if len(times) == 1:  # of several, it is not known which is the page's own
        yield times[0][1], _is_change(times[0][0])


def _date_of(time: LexborNode) -> str | None:
    attributes = time.attributes
    return first_date((attributes.get("datetime"), attributes.get("title"), time.text()))


def _is_change(time: LexborNode) -> bool:
    names = " ".join(filter(None, map(time.attributes.get, ("itemprop", "class"))))
    if _PUBLICATION.search(names):
        return False
    before = time.prev.text()[-25:] if time.prev is not None else ""
    return _CHANGE.search(f"{names} {before} {time.text()}") is not None


def _authors(lines: list[Segment], meta: dict[str, str], things: list[Thing]) -> Iterator[str]:
    by_id = {thing["@id"]: thing for thing in things if isinstance(thing.get("@id"), str)}
    for thing in things:
        authors = thing.get("author")
        names = (_name_of(author, by_id) for author in (authors if isinstance(authors, list) else [authors]))
        yield ", ".join(dict.fromkeys(filter(None, names)))
    yield from filter(None, map(meta.get, _AUTHORS))
    for line in lines:
        for anchor in line.run.anchors:
            marks = " ".join(filter(None, map(anchor.attributes.get, ("rel", "class", "itemprop", "href"))))
            if re.search("author|username", marks) and len(anchor.text) < 50:
                yield anchor.text
        if len(line.text) < 80 and (named := _BY.search(line.text)) and named.start() < 30 and line.box.tag[0] != "h":
            yield named[1]


def _name_of(author: Any, by_id: dict[str, Thing]) -> str:
    if isinstance(author, dict):
        author = author.get("name") or by_id.get(str(author.get("@id")), {}).get("name")
    return unescape(author) if isinstance(author, str) else ""
