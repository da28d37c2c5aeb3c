"""A document's data tables, in which each value has a row heading, a column heading and perhaps a number."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

from focused.core.blocks import Cell, Heading, Paragraph, Table, walk
from focused.core.document import Document
from focused.documents import kinds
from focused.documents.files.grids import count_header_rows
from focused.documents.quantities import Quantity, decimal_marks, is_duration, quantity, unit_in

MAX_HEADING_COLUMNS = 3
_CAPTION = 120  # characters; a longer paragraph above a table is not its caption
_SAMPLE = 500  # rows that decide what kind of column each is
_WRITTEN_BY_PROGRAMS = (kinds.XLSX, kinds.XLS, kinds.JSON, kinds.XML)  # their numbers have decimal points


class Value(NamedTuple):
    row: int  # from 0, below the header
    column: int
    row_heading: str
    text: str
    quantity: Quantity | None


@dataclass
class DataTable:
    caption: str
    columns: list[str]  # their headings, which are empty where the table has none
    rows: list[list[str]]  # each as long as `columns`; a spanning cell's text stands in every place that it covers
    groups: list[str]  # for each row, the subheading above it
    decimal_mark: str | None = None  # if the file's format settles it

    @cached_property
    def heading_columns(self) -> range:
        """The columns that name a row: the words before the first figures, or else as many as tell the rows apart."""
        columns = [list(filter(None, column)) for column in zip(*self.rows[:_SAMPLE], strict=True)]
        start = int(len(columns) > 2 and _is_serial(columns[0]) and not _holds_figures(columns[1]))
        last = min(start + MAX_HEADING_COLUMNS, len(columns) - 1)
        figures = next((at for at in range(start + 1, len(columns)) if _holds_figures(columns[at])), len(columns))
        if figures <= last:
            return range(start, figures)
        ends = (
            end for end in range(start + 1, last) if len({tuple(r[start:end]) for r in self.rows}) == len(self.rows)
        )
        return range(start, next(ends, last))

    @cached_property
    def row_headings(self) -> list[str]:
        start, end = self.heading_columns.start, self.heading_columns.stop
        return [_joined([group, *row[start:end]]) for group, row in zip(self.groups, self.rows, strict=True)]

    @cached_property
    def row_keys(self) -> list[tuple[str, int]]:
        """What identifies a row in another version of the table, wherever it then stands."""
        return numbered(self.row_headings)

    def values(self) -> Iterator[Value]:
        """The cells that are not empty."""
        marks = [decimal_marks(column) for column in zip(*self.rows, strict=True)]
        of_table = _only(set().union(*marks)) or (None if any(marks) else self.decimal_mark)
        units = list(map(unit_in, self.columns))
        for down, (row, heading) in enumerate(zip(self.rows, self.row_headings, strict=True)):
            for across, text in enumerate(row):
                if text:
                    found = quantity(text, _only(marks[across]) or of_table)
                    if found and not found.unit and across not in self.heading_columns:
                        found = found._replace(unit=units[across] or unit_in(heading) or unit_in(self.caption))
                    yield Value(down, across, heading, text, found)


def data_tables(document: Document) -> list[DataTable]:
    """A table with no caption takes the heading, or the short line, right above it."""
    tables, heading, above = [], "", ""
    mark = "." if document.content_type in _WRITTEN_BY_PROGRAMS else None
    for block in walk(document.blocks):
        if isinstance(block, Table) and (table := _data_table(block, above or heading, mark)):
            tables.append(table)
        elif isinstance(block, Heading):
            heading = block.text
        text = block.text if isinstance(block, Paragraph) else ""
        above = text.replace("\n", " ").rstrip(":") if len(text) < _CAPTION and not text.endswith(".") else ""
    return tables


def numbered(names: Iterable[str]) -> list[tuple[str, int]]:
    """Each name with the number of times that it has come before, which makes it unique."""
    counters: dict[str, Iterator[int]] = defaultdict(count)
    return [(name, next(counters[name])) for name in names]


def _data_table(table: Table, title: str, decimal_mark: str | None) -> DataTable | None:
    rows, width = table.rows, max(map(len, table.rows), default=0)
    titles = 0
    while titles < len(rows) and _is_subheading(rows[titles], width):
        titles += 1
    header_rows = table.header_rows - titles if table.header_rows > titles else _unmarked_header_rows(rows[titles:])
    header, body = rows[titles : titles + header_rows], rows[titles + header_rows :]
    columns = [_joined(row[at].text for row in header if at < len(row)) for at in range(width)]
    found = DataTable(
        table.caption or _joined(row[0].text for row in rows[:titles]) or title, columns, [], [], decimal_mark
    )
    group, repeated = "", [[cell.text for cell in row] for row in header]
    for at, row in enumerate(body):
        texts = [cell.text for cell in row]
        if _is_subheading(row, width) and at + 1 < len(body):
            group = texts[0]
        elif any(texts) and texts not in repeated:
            found.rows.append(texts + [""] * (width - len(texts)))
            found.groups.append(group)
    return found if width > 1 and len(found.rows) + bool(header) > 1 else None


def _unmarked_header_rows(rows: Sequence[list[Cell]]) -> int:
    """Two columns with no figures in them are more often names and values than a header and its rows."""
    if len(rows) < 2 or (rows[0] and rows[0][0].is_header and not rows[0][-1].is_header):
        return 0
    if len(rows[0]) == 2 and not _holds_figures([row[1].text for row in rows[1:_SAMPLE] if len(row) > 1]):
        return 0
    return count_header_rows(rows)


def _is_subheading(row: list[Cell], width: int) -> bool:
    """One cell across the whole table."""
    return bool(row and row[0].text) and all(cell is row[0] for cell in row) and len(row) == width > 1


def _holds_figures(texts: Sequence[str]) -> bool:
    """A column of terms, such as "6 months", names its rows."""
    found = [each for text in texts if (each := quantity(text, ".")) and not is_duration(each.unit)]
    return 2 * len(found) > len(texts)


def _is_serial(texts: Sequence[str]) -> bool:
    numbers = [int(digits) for text in texts if (digits := text.rstrip(".")).isdecimal() and len(digits) < 7]
    is_counted = numbers == list(range(numbers[0], numbers[0] + len(texts))) if numbers else False
    return is_counted and not 1800 < numbers[0] < 2100


def _joined(texts: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(filter(None, texts)))


def _only(marks: set[str]) -> str | None:
    return next(iter(marks)) if len(marks) == 1 else None
