"""Puts a table's cells in a grid, and cuts very long tables into parts that can be parsed one at a time."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from operator import itemgetter

from focused.core.blocks import Cell

MAX_COLUMNS = 1000  # that spans may fill; HTML sets the same limit on one span
MAX_SPANNED = 2_000_000  # places in a page's tables that spans may fill; later spans cover one place
DEFERRED = "data-focused-rows"  # the attribute of a row that stands for rows which were cut out
# For tables that are made of <div>s.
TAGS_BY_ROLE = {
    "table": "table", "grid": "table", "rowgroup": "tbody", "row": "tr",
    "cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th",
}  # fmt: skip

_PART = 200_000  # characters
_NUMBER = re.compile(r"\s*\+?([0-9]{1,6})")
_TABLE_TAG = re.compile(r"(?is)<!--.*?(?:-->|\Z)|<(script|textarea|template)\b.*?(?:</\1|\Z)|<(/?table|tr)\b|\Z")

Attributes = dict[str, str | None]


@dataclass(slots=True)
class Grid:
    """The state of one table while its rows are read."""

    is_layout: bool  # the page says that it holds no data
    has_headers: bool = False
    in_head: bool = False
    data_rows: int = 0
    spanned: int = 0  # how many places were filled by spans
    open_spans: dict[int, tuple[Cell, int]] = field(default_factory=dict)  # by column: the cell, and its rows left

    def place(self, cells: list[tuple[Cell, Attributes]]) -> list[Cell]:
        """The next row, with each spanning cell in every place that it covers."""
        above, self.open_spans = self.open_spans, {}
        if self.spanned > MAX_SPANNED or not (above or any(map(itemgetter(1), cells))):
            return [cell for cell, _ in cells]
        row: list[Cell] = []

        def add(cell: Cell, rows_left: int) -> None:
            if rows_left:
                self.open_spans[len(row)] = (cell, rows_left - 1)
            row.append(cell)

        for cell, attributes in cells:
            while len(row) in above:
                add(*above[len(row)])
            height = _span(attributes.get("rowspan")) or 10**6  # 0 reaches the end of the row group
            for _ in range(max(min(_span(attributes.get("colspan")), MAX_COLUMNS - len(row)), 1)):
                add(cell, height - 1)
        for column in range(len(row), max(above, default=-1) + 1):
            add(*above.get(column) or (Cell(""), 0))
        self.spanned += len(row) - len(cells)
        return row


def _span(value: str | None) -> int:
    return int(number[1]) if value and (number := _NUMBER.match(value)) else 1


def defer_rows(markup: str) -> tuple[str, dict[str, list[str]]]:
    """The markup less most rows of its very long tables, and those rows in parts, by their `DEFERRED` value.

    The parser needs about 400 bytes for a cell, so a table of 30 MB would take a gigabyte if it were parsed whole.
    """
    if len(markup) < 5 * _PART:
        return markup, {}
    kept: list[str] = []
    deferred: dict[str, list[str]] = {}
    cuts: list[int] = []
    done = 0
    for match in _TABLE_TAG.finditer(markup):
        tag = (match[2] or "").lower()
        if tag == "tr" and (not cuts or match.start() - cuts[-1] > _PART):
            cuts.append(match.start())
        elif tag.endswith("table") or not match[0]:
            if len(cuts) > 2:  # the first and last parts stay, with the table's header and its end
                key = str(len(deferred))
                deferred[key] = [markup[start:end] for start, end in pairwise(cuts[1:])]
                kept += (markup[done : cuts[1]], f"<tr {DEFERRED}={key}></tr>")
                done = cuts[-1]
            cuts = []
    return "".join([*kept, markup[done:]]), deferred
