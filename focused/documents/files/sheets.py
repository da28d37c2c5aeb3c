"""Reads XLSX and XLS workbooks: each sheet's name, then its rows."""

from collections.abc import Iterable, Iterator
from datetime import datetime, time
from io import BytesIO, StringIO
from itertools import islice
from typing import Any
from zipfile import ZipFile

from focused.core.document import Document, Link
from focused.core.urls import canonical
from focused.documents.files.limits import open_package, within_limit
from focused.documents.kinds import XLS, XLSX
from focused.documents.statements import first_date
from focused.documents.text import clean, row_of

MAX_ROWS = 200_000  # of a sheet; the rest are left out

Sheet = tuple[str, Iterable[Iterable[object]]]


def read_xlsx(url: str, body: bytes) -> Document:
    from openpyxl import load_workbook

    with open_package(body) as package:
        links = list(_xlsx_links(package))
        is_dated = "docProps/core.xml" in package.namelist()  # else openpyxl makes up a date
    book = load_workbook(BytesIO(body), read_only=True, data_only=True, keep_links=False)
    text = _text_of((sheet.title, _xlsx_rows(sheet)) for sheet in book.worksheets)
    published = first_date([str(book.properties.created)]) if is_dated else None
    return Document(url, XLSX, clean(book.properties.title or ""), text, links=links, published=published)


def _xlsx_rows(sheet: Any) -> Iterator[list[object]]:
    sheet.reset_dimensions()  # the stated ones are often wrong
    for row in sheet.iter_rows():
        yield [_as_shown(cell.value, cell.number_format) if cell.value is not None else None for cell in row]


def _xlsx_links(package: ZipFile) -> Iterator[Link]:
    """openpyxl gives no links when it streams."""
    from lxml import etree

    for name in package.namelist():
        if name.startswith("xl/worksheets/_rels/") and name.endswith(".rels"):
            for relation in etree.fromstring(package.read(name), etree.XMLParser(resolve_entities=False)):
                if url := canonical(relation.get("Target") or ""):
                    yield Link(url)


def read_xls(url: str, body: bytes) -> Document:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=body, logfile=StringIO(), ragged_rows=True, formatting_info=True)
    except xlrd.XLRDError as error:
        if "encrypted" not in str(error):
            raise
        return Document(url, XLS, unreadable="encrypted")

    def value_of(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 2_958_466:  # up to the year 9999
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_NUMBER and (style := book.format_map.get(book.xf_list[cell.xf_index].format_key)):
            return _as_shown(cell.value, style.format_str)
        return None if cell.ctype == xlrd.XL_CELL_ERROR else cell.value

    text = _text_of((sheet.name, (map(value_of, row) for row in sheet.get_rows())) for sheet in book.sheets())
    targets = [link for sheet in book.sheets() for link in sheet.hyperlink_list if link.type == "url"]
    links = [Link(target, clean(link.desc or "")) for link in targets if (target := canonical(link.url_or_path))]
    return Document(url, XLS, text=text, links=links)


def _as_shown(value: object, number_format: str | None) -> object:
    return f"{value * 100:.12g}%" if isinstance(value, int | float) and "%" in (number_format or "") else value


def _text_of(sheets: Iterable[Sheet]) -> str:
    return clean("\n".join(within_limit(_lines(sheets)))).strip()


def _lines(sheets: Iterable[Sheet]) -> Iterator[str]:
    for name, rows in sheets:
        lines = filter(None, (row_of(map(_cell_text, row)) for row in islice(rows, MAX_ROWS)))
        if first := next(lines, None):
            yield f"\n{name}\n\n{first}"
            yield from lines


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)
