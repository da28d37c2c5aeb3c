"""Reads XLSX and XLS workbooks: each sheet's name, then its tables."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from io import BytesIO, StringIO
from typing import Any

from focused.core.blocks import Block, Heading
from focused.core.document import Document, Link
from focused.core.urls import canonical
from focused.documents.files.grids import Merge, cells_of, first_rows, merge_cells, sheet_blocks
from focused.documents.files.limits import first_blocks
from focused.documents.files.package import Package, attribute
from focused.documents.kinds import XLS, XLSX
from focused.documents.text import clean

_WORKBOOK = "xl/workbook.xml"
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3}\d+:[A-Z]{1,3}\d+)"')
_CODE_FORMAT = re.compile(r"0[0 -]*0")  # for postal codes and the like: 00000, 000-0000
_LITERAL = re.compile(r'"[^"]*"|\\.')


def read_xlsx(url: str, body: bytes) -> Document:
    from openpyxl import load_workbook

    document = Document(url, XLSX)
    with Package(body) as package:
        package.describe(document)
        # openpyxl gives neither links nor merged cells when it streams, so they are read from each sheet's part.
        targets, listed = package.relations(_WORKBOOK), package.part(_WORKBOOK).iterfind("{*}sheets/*")
        parts = {sheet.get("name"): targets.get(attribute(sheet, "id"), "") for sheet in listed}
        addresses = (target for part in parts.values() for target in package.relations(part).values())
        document.links = [Link(link) for link in map(canonical, addresses) if link]
        book = load_workbook(BytesIO(body), read_only=True, data_only=True, keep_links=False)
        document.blocks = first_blocks(
            block
            for sheet in book.worksheets
            for block in _sheet(sheet.title, _xlsx_rows(sheet), _xlsx_merges(package, parts[sheet.title]))
        )
    return document


def _xlsx_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # the stated ones are often wrong
    for row in sheet.iter_rows():
        yield ["" if cell.value is None else _as_shown(cell.value, cell.number_format) for cell in row]


def _xlsx_merges(package: Package, part: str) -> Iterator[Merge]:
    from openpyxl.worksheet.cell_range import CellRange

    for area in (CellRange(match[1].decode()) for match in _MERGED.finditer(package.read(part))):
        yield Merge(area.min_row - 1, area.min_col - 1, area.size["rows"], area.size["columns"])


def read_xls(url: str, body: bytes) -> Document:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=body, logfile=StringIO(), ragged_rows=True, formatting_info=True)
    except xlrd.XLRDError as error:
        if "encrypted" not in str(error):
            raise
        return Document(url, XLS, unreadable="encrypted")

    def text_of(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 2_958_466:  # up to the year 9999
            return _as_shown(xlrd.xldate_as_datetime(cell.value, book.datemode))
        if cell.ctype == xlrd.XL_CELL_NUMBER and (style := book.format_map.get(book.xf_list[cell.xf_index].format_key)):
            return _as_shown(cell.value, style.format_str)
        return "" if cell.ctype == xlrd.XL_CELL_ERROR else _as_shown(cell.value)

    def blocks_of(sheet: Any) -> Iterator[Block]:
        merges = (Merge(top, left, bottom - top, right - left) for top, bottom, left, right in sheet.merged_cells)
        return _sheet(sheet.name, (map(text_of, row) for row in sheet.get_rows()), merges)

    blocks = first_blocks(block for sheet in book.sheets() for block in blocks_of(sheet))
    targets = [link for sheet in book.sheets() for link in sheet.hyperlink_list if link.type == "url"]
    links = [Link(target, clean(link.desc or "")) for link in targets if (target := canonical(link.url_or_path))]
    return Document(url, XLS, blocks=blocks, links=links)


def _sheet(name: str, texts: Iterable[Iterable[str]], merges: Iterable[Merge]) -> Iterator[Block]:
    if any(rows := first_rows(map(cells_of, texts))):
        merge_cells(rows, merges)
        yield Heading(clean(name), 2)
        yield from sheet_blocks(rows)


def _as_shown(value: object, number_format: str | None = None) -> str:
    """A value as the sheet shows it, but never rounded."""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if not isinstance(value, int | float) or isinstance(value, bool):
        return str(value)
    if "%" in (style := number_format or ""):
        return f"{value * (100 if '%' in _LITERAL.sub('', style) else 1):.12g}%"
    if (
        _CODE_FORMAT.fullmatch(style := re.sub(r'["\\]', "", style))
        and 0 <= value < 10 ** style.count("0")
        and not value % 1
    ):
        return style.replace("0", "{}").format(*f"{int(value):0{style.count('0')}}")
    return f"{value:.15g}" if isinstance(value, float) else str(value)
