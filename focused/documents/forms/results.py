"""Reads a page of search results: which records it shows, so that the next query can be chosen."""

import zlib
from collections.abc import Container
from typing import NamedTuple

from focused.core.blocks import Heading, Table
from focused.core.document import Document, Link
from focused.documents.paging import record_name, stays_in_list

MAX_RESULTS = 5000  # of a page


class Result(NamedTuple):
    key: int
    text: str
    link: Link | None  # None for a row of text


def results_on(document: Document, boilerplate: Container[int], fields: Container[str]) -> list[Result]:
    """The links that lead away from the search and are not the site's boilerplate; if there are few, the rows of text.

    `fields` names the form's fields, which a site may carry along in its links.
    """
    links = [link for link in document.links[:MAX_RESULTS] if not stays_in_list(link, document.url)]
    records = [Result(_record_key(link.url, fields), link.anchor, link) for link in links]
    records = [record for record in records if record.key not in boilerplate]
    # A table of results may have a link or two beside it, such as one that downloads it.
    table_rows = max((len(block.rows) - 1 for block in document.blocks if isinstance(block, Table)), default=0)
    if records and 3 * len(records) > table_rows:
        return [record for record in records if record.link and record.link.in_main] or records
    headings = {"", *(block.text for block in document.blocks[:3] if isinstance(block, Heading) and block.level == 1)}
    rows = [
        Result(_crc(row), row, None)
        for row in document.text.split("\n", MAX_RESULTS)[:MAX_RESULTS]
        if row not in headings
    ]
    rows = [row for row in rows if row.key not in boilerplate]
    return rows if len(rows) > 2 else []  # a line or two say that nothing was found


def boilerplate_of(document: Document, fields: Container[str]) -> list[int]:
    """The keys of what stands on a form's own page, and so may stand on its result pages without being a result."""
    rows = document.text.split("\n", 200)[:200]
    urls = [document.url, *(link.url for link in document.links[:500])]
    return [_record_key(url, fields) for url in urls] + [_crc(row) for row in rows]


def _record_key(url: str, fields: Container[str]) -> int:
    return _crc(record_name(url, fields))


def _crc(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
