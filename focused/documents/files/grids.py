"""Makes tables of the rows that files hold: limits them, parts them from titles and notes, and finds their headings."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from operator import is_
from typing import NamedTuple

from focused.core.blocks import Block, Cell, Paragraph, Table, row_text
from focused.documents.files.limits import MAX_COLUMNS, MAX_ROWS, within_limit
from focused.documents.text import clean, squeeze

MAX_HEADER_ROWS = 4

_FIGURE = re.compile(r"[^\w]*(?:[^\W\d]{1,3}\.? ?)?\d[\d\W]*")
_YEAR = re.compile(r"(?:FY ?)?(?:1[89]|20)\d\d(?:[-–/]\d{2,4})?")

Row = list[Cell]


class Merge(NamedTuple):
    """Cells that are shown as one. Rows and columns count from 0."""

    top: int
    left: int
    height: int
    width: int


def cells_of(texts: Iterable[str]) -> Row:
    """A row, less its empty cells at the end."""
    row = [Cell(squeeze(clean(text))) for text in islice(texts, MAX_COLUMNS)]
    while row and not row[-1].text:
        row.pop()
    return row


def first_rows(rows: Iterable[Row]) -> list[Row]:
    return list(within_limit(islice(rows, MAX_ROWS), lambda row: sum(len(cell.text) + 3 for cell in row)))


def merge_cells(rows: list[Row], merges: Iterable[Merge]) -> None:
    for top, left, height, width in merges:
        if top < len(rows) and left < len(rows[top]) and rows[top][left].text:
            cell, right = rows[top][left], min(left + width, MAX_COLUMNS)
            for row in filter(None, rows[top : top + height]):
                row += [Cell("") for _ in range(left - len(row))]
                row[left:right] = [cell] * (right - left)


def table_of(rows: list[Row], header_rows: int = 0, caption: str = "") -> Table:
    rows = [row for row in rows if any(cell.text for cell in row)]
    return Table(rows, header_rows or count_header_rows(rows), caption)


def sheet_blocks(rows: list[Row]) -> Iterator[Block]:
    """A sheet may hold several tables, with titles above them and notes below, set off by empty rows."""
    table: list[Row] = []
    for is_filled, group in groupby(rows, bool):
        if not is_filled:
            continue
        part = list(group)
        start = next((at for at, row in enumerate(part) if _count_values(row) > 1), len(part))
        if table and any(map(_has_figures, part[start : start + 1])):  # the empty row was only a spacer
            table += part
            continue
        if table:
            yield table_of(table)
        if start:
            yield Paragraph("\n".join(row_text(row).lstrip("| ") for row in part[:start]))
        table = part[start:]
    if table:
        yield table_of(table)


def count_header_rows(rows: Sequence[Row]) -> int:
    """For a table that does not mark them. Headings hold no figures but years, and a wide one has more under it."""
    count = 0
    while count < min(MAX_HEADER_ROWS, len(rows) - 1) and not _has_figures(rows[count]):
        row, count = rows[count], count + 1
        if len({id(cell) for cell in row}) == len(row) and not any(map(is_, row, rows[count])):
            break
    return count


def _has_figures(row: Row) -> bool:
    return any(_FIGURE.fullmatch(cell.text) and not _YEAR.fullmatch(cell.text) for cell in row)


def _count_values(row: Row) -> int:
    return len({id(cell) for cell in row if cell.text})
