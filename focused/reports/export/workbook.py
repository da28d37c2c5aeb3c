"""Writes XLSX workbooks, in which numbers are numbers and no text can be taken for a formula."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import IO, Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from focused.documents.quantities import Quantity
from focused.reports.export.formats import fit_for_excel, flat
from focused.reports.export.spool import Spool
from focused.reports.sources import Row
from focused.reports.tables import COLUMNS, TablePart

logger = logging.getLogger(__name__)

MAX_ROWS = 1_048_575  # of a sheet, below its header; further rows go on in the next sheet
MAX_TABLE_SHEETS = 1000
_WIDTHS = (9, 50)  # characters; a column is as wide as its first values, within these
_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # Excel would read `_x0041_` as "A"
_NOT_IN_NAMES = re.compile(r"[\[\]:*?/\\'\0-\37]")


def write_xlsx(rows: Iterable[Row], columns: list[str], file: IO[bytes], name: str) -> None:
    book = Workbook(write_only=True)
    _add_sheets(book, name, columns, ([row.get(column) for column in columns] for row in rows))
    book.save(file)


def write_table_sheets(parts: Iterable[TablePart], file: IO[bytes], history: bool) -> int:
    """The long table, a list of the tables, and a sheet for each. Returns the number of cells."""
    book, count = Workbook(write_only=True), 0
    places: dict[str, list[int]] = defaultdict(list)
    with closing(Spool[TablePart]()) as spool:

        def cells() -> Iterator[list[Any]]:
            nonlocal count
            for part in parts:
                places[part.table_id].append(spool.add(part))
                for cell in part.cells():
                    count += 1
                    yield [cell[column] for column in COLUMNS]

        _add_sheets(book, "cells", COLUMNS, cells())
        listed = ((number, spool.get(each[0]), len(each)) for number, each in enumerate(places.values(), 1))
        index = ([_sheet_name(n, p), p.table.caption, p.source["url"], pages, p.table_id] for n, p, pages in listed)
        _add_sheets(book, "tables", ["sheet", "caption", "url", "pages", "table_id"], index)
        sources = ["url", "fetched_at", "recrawl"] if history else ["url"]
        for number, each in enumerate(islice(places.values(), MAX_TABLE_SHEETS), 1):
            first, is_grouped = spool.get(each[0]), any(any(spool.get(place).table.groups) for place in each)
            rows = (row for place in each for row in _table_rows(spool.get(place), is_grouped, sources))
            _add_sheets(
                book, _sheet_name(number, first), [*["group"] * is_grouped, *first.table.columns, *sources], rows
            )
    if len(places) > MAX_TABLE_SHEETS:
        logger.warning("Only the first %s tables have a sheet of their own; `cells` holds them all", MAX_TABLE_SHEETS)
    book.save(file)
    return count


def _table_rows(part: TablePart, is_grouped: bool, sources: Sequence[str]) -> Iterator[list[Any]]:
    rows: list[list[Any]] = [[None] * len(part.table.columns) for _ in part.table.rows]
    for value in part.table.values():
        is_heading = value.column in part.table.heading_columns and not value.text.isdecimal()
        rows[value.row][value.column] = value.text if is_heading else value.quantity or value.text
    for group, row in zip(part.table.groups, rows, strict=True):
        yield [*[group] * is_grouped, *row, *(part.source[name] for name in sources)]


def _sheet_name(number: int, part: TablePart) -> str | None:
    name = " ".join([str(number), *_NOT_IN_NAMES.sub(" ", part.table.caption or part.source["title"]).split()])
    short = fit_for_excel(name).encode("utf-16-le")[:54].decode("utf-16-le", "ignore").strip()
    return short if number <= MAX_TABLE_SHEETS else None


def _add_sheets(book: Workbook, name: str | None, header: Sequence[str], rows: Iterator[list[Any]]) -> None:
    number = 1
    while (first := list(islice(rows, 5))) or number == 1:
        sheet: Any = book.create_sheet(name if number == 1 else f"{name} {number}")
        for at, values in enumerate(zip(header, *first, strict=True), 1):
            longest = max(len(f"{v.number} {v.unit}" if isinstance(v, Quantity) else str(v)) for v in values)
            sheet.column_dimensions[get_column_letter(at)].width = min(max(longest + 3, _WIDTHS[0]), _WIDTHS[1])
        sheet.freeze_panes = "A2"
        sheet.append([_text(sheet, text, Font("Calibri", 11, bold=True)) for text in header])
        for row in islice(chain(first, rows), MAX_ROWS):
            sheet.append([_cell(sheet, value) for value in row])
        sheet.close()
        number += 1


def _cell(sheet: Any, value: Any) -> Any:
    if isinstance(value, Quantity):
        cell = WriteOnlyCell(sheet, value.number)
        whole = "#,##0" if value.unit or abs(value.number) >= 10_000 else "0"  # a year takes no comma
        digits = f"{whole}.{'0' * value.decimals}" if value.decimals else whole
        cell.number_format = f'{digits}"{" " * (value.unit != "%")}{value.unit}"' if value.unit else digits
        return cell
    value = flat(value)
    return (_text(sheet, value) if value else None) if isinstance(value, str) else value


def _text(sheet: Any, text: str, font: Font | None = None) -> Any:
    cell = WriteOnlyCell(sheet, fit_for_excel(_ESCAPE.sub("_x005F_", text)))
    cell.data_type = "s"  # openpyxl takes text that begins with "=" for a formula
    if text.startswith(("=", "+", "-", "@")):
        cell.quotePrefix = True  # it stays text when the user edits the cell
    if font:
        cell.font = font
    return cell
