"""Reads a page of search results: its records, and the way to the next page."""

import re
import zlib
from collections.abc import Container, Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote_plus

from focused.core.document import Document, Link
from focused.core.urls import host_of

MAX_RESULTS = 5000  # of a page

_NEXT = re.compile(
    r"(?i)\W*(next|more|older|weiter|nächste|suivante?|siguiente|próxim[ao]|seguinte|successiv[ao]|avanti|volgende"
    r"|nästa|neste|następna|další|sonraki|berikutnya|далее|следующая|вперед|التالي|अगला|পরবর্তী|下一页|下一頁|次へ|次|다음)"
    r"( (page|seite|página|pagina|results|\d+))*\W*|[>›→▶]"
)
_PAGING = re.compile(r"(?i)p|pg|pn|\w*page(d|no|num\w*)?|start\w*|offset|from|skip|first|seite|pagina")


class Result(NamedTuple):
    key: int
    text: str
    link: Link | None  # None for a row of text


def results_on(document: Document, boilerplate: Container[int], fields: Container[str]) -> list[Result]:
    """The links that lead away from the search and are not the site's boilerplate; if there are none, the rows of text.

    `fields` names the form's fields, which a site may carry along in its links.
    """
    links = [link for link in document.links[:MAX_RESULTS] if not _repeats_search(link, document.url)]
    records = [Result(_record_key(link.url, fields), link.anchor, link) for link in links]
    records = [record for record in records if record.key not in boilerplate]
    if records:
        return [record for record in records if record.link and record.link.in_main] or records
    rows = [Result(_crc(row), row, None) for row in document.text.split("\n", MAX_RESULTS)[:MAX_RESULTS] if row]
    rows = [row for row in rows if row.key not in boilerplate]
    return rows if len(rows) > 2 else []  # a line or two say that nothing was found


def boilerplate_of(document: Document, fields: Container[str]) -> list[int]:
    """The keys of what stands on a form's own page, and so may stand on its result pages without being a result."""
    rows = document.text.split("\n", 200)[:200]
    urls = [document.url, *(link.url for link in document.links[:500])]
    return [_record_key(url, fields) for url in urls] + [_crc(row) for row in rows]


def next_page(document: Document, links: Sequence[Link], number: int) -> Link | None:
    """Which of these links leads from page `number` of the results to the one after it."""
    near = [link for link in links if _repeats_search(link, document.url)]
    named = (link for link in near if link.anchor == str(number + 1) or _NEXT.fullmatch(link.anchor))
    later = [link for link in near if _position(link.url) > max(_position(document.url), 1)]
    return next(named, None) or min(later, key=lambda link: _position(link.url), default=None)


def _repeats_search(link: Link, url: str) -> bool:
    """Whether a link only pages, sorts or narrows the results at `url`."""
    if host_of(link.url) != host_of(url):
        return False
    same_path = _path(link.url) == _path(url)
    if _NEXT.fullmatch(link.anchor) or (link.anchor.isdecimal() and len(link.anchor) < 5):
        words = [value for _, value in _query(url) if not value.isdecimal()]
        return same_path or _path(link.url).startswith(_path(url)) or any(w in unquote_plus(link.url) for w in words)
    # Records may be served by the script that searches, but then something other than the search names them.
    added = {name for name, _ in _query(link.url)} - {name for name, _ in _query(url)}
    return same_path and all(_PAGING.fullmatch(name) or re.search("(?i)sort|order|dir|view", name) for name in added)


def _path(url: str) -> str:
    return re.sub(r"(/page)?/\d+/?$", "", url.partition("?")[0]).rstrip("/")


def _query(url: str) -> list[tuple[str, str]]:
    return parse_qsl(url.partition("?")[2])


def _position(url: str) -> int:
    """The page number or offset in a URL's query."""
    numbers = [value for name, value in _query(url) if _PAGING.fullmatch(name) and value.isdecimal()]
    return int(numbers[-1][:9]) if numbers else 0


def _record_key(url: str, fields: Container[str]) -> int:
    return _crc(f"{url.partition('?')[0]} {[pair for pair in _query(url) if pair[0] not in fields]}")


def _crc(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
