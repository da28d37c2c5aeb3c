"""Finds tables by the alignment of their text, where few lines or none are drawn.

Fragments that stand one under another make a cell, and cells that stand side by side make a row. Rows that follow each
other and agree on their columns make a table.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile, zip_longest

from focused.core.blocks import Cell
from focused.documents.files.pdf.fragments import Fragment, Rectangle, Ruling, cell_text

# Distances between lines, as multiples of the font's size.
_TIGHT = 1.3  # lines this close belong to one cell
_LOOSE = 2.2  # lines further apart never do
_ROW_GAP = 5.0  # a wider gap ends a table

_SUBHEADING = 60  # characters; a longer cell with no neighbour is running text, which ends a table
_PROSE_LINES = 12  # where every cell of a row has as many, they are a page's columns
_SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})*")
_OPERATOR = re.compile(r"(?:^| )[=·≡∑∫](?: |$)")
_LEADER = re.compile(r"(?:\. ?){5}")
_LIST_MARK = re.compile(r"[^\w\s]|[\ue000-\uf8ff]|o|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})[.)]|\[\w{1,6}\]")


@dataclass(slots=True)
class _Stack(Rectangle):
    """Lines that stand one under another: a cell, or running text."""

    lines: list[Fragment]

    @classmethod
    def of(cls, lines: list[Fragment]) -> "_Stack":
        left, right = min(line.left for line in lines), max(line.right for line in lines)
        return cls(left, lines[0].top, right, lines[-1].bottom, lines)


_Row = list[_Stack]


@dataclass(slots=True)
class _Column:
    left: float
    right: float
    rows: set[int] = field(default_factory=set)


def aligned_grids(fragments: list[Fragment], rules: Ruling) -> Iterator[tuple[list[list[Cell]], list[Fragment]]]:
    """Each grid, with the fragments in it."""
    lines = _Lines(rules)
    for rows in _groups(_rows(list(_stacks(fragments, lines)), lines)):
        if grid := _grid(rows, lines):
            yield grid, [line for row in rows for stack in row for line in stack.lines]


class _Lines:
    """The horizontal lines of a page, for quick look-up."""

    def __init__(self, rules: Ruling) -> None:
        self.rules = sorted(rules.horizontal, key=lambda rule: rule.middle)
        self.heights = [rule.middle for rule in self.rules]

    def divide(self, upper: Rectangle, lower: Rectangle) -> bool:
        """Whether a line runs between two boxes."""
        between = self.rules[bisect(self.heights, upper.middle) : bisect(self.heights, lower.middle)]
        return any(rule.shares_columns(upper) or rule.shares_columns(lower) for rule in between)


def _stacks(fragments: list[Fragment], lines: _Lines) -> Iterator[_Stack]:
    stack: list[Fragment] = []
    for fragment in fragments:
        if stack and not (
            0.5 < _pitch(stack[-1], fragment) < _LOOSE
            and (fragment.shares_columns(stack[-1]) or fragment.shares_columns(stack[0]))
            and not lines.divide(stack[-1], fragment)
        ):
            yield _Stack.of(stack)
            stack = []
        stack.append(fragment)
    if stack:
        yield _Stack.of(stack)


def _pitch(upper: Fragment, lower: Fragment) -> float:
    return (lower.middle - upper.middle) / max(upper.size, lower.size, 1)


def _rows(stacks: list[_Stack], lines: _Lines) -> Iterator[_Row]:
    row: _Row = []
    for stack, following in zip_longest(stacks, stacks[1:]):
        if row and _is_further_paragraph(row, stack, following) and not lines.divide(row[-1], stack.lines[0]):
            row[-1] = _Stack.of(row[-1].lines + stack.lines)
            continue
        if len(row) == 1 and (start := _first_line_beside(row[0], stack)):
            yield [_Stack.of(row[0].lines[:start])]  # it had run on from the text above
            row = [_Stack.of(row[0].lines[start:])]
        # A line that reaches under another cell of the row belongs to the text below.
        end = len(list(takewhile(lambda line: not any(map(line.shares_columns, row)), stack.lines)))  # noqa: B023
        cell = _Stack.of(stack.lines[: end or None])
        if end and any(cell.top < other.bottom and other.top < cell.bottom for other in row):
            row.append(cell)
            if not stack.lines[end:]:
                continue
            stack = _Stack.of(stack.lines[end:])
        if row:
            yield row
        row = [stack]
    if row:
        yield row


def _is_further_paragraph(row: _Row, stack: _Stack, following: _Stack | None) -> bool:
    """Whether a stack goes on with the row's last cell, rather than beginning a row."""
    if not _follows(row[-1:], [stack]) or stack.right < row[-1].left or any(map(stack.shares_columns, row[:-1])):
        return False
    if following and following.left > stack.right and following.top < stack.bottom:  # the next cell of some row
        is_centred = abs(following.middle - (row[-1].top + stack.bottom) / 2) < 2
        return stack.shares_columns(row[-1]) and (following.top < row[-1].bottom or is_centred)
    return len(row) > 1 and stack.shares_columns(row[-1])


def _first_line_beside(first: _Stack, second: _Stack) -> int:
    """Where the first cell of a row begins, in a stack that may also hold the text above that row."""
    if second.top > first.bottom or second.lines[0].shares_columns(first.lines[-1]):
        return 0
    start = len(first.lines) - 1
    while start:
        upper, lower = first.lines[start - 1 : start + 1]
        # The cells may be aligned at their tops, their middles or their bottoms.
        is_level = upper.middle > second.top or abs((upper.top + first.bottom) / 2 - second.middle) < upper.size / 4
        is_tall = (upper.top + first.bottom) / 2 > second.middle and first.bottom > second.bottom + upper.size / 4
        is_aligned_on_top = abs(lower.top - second.top) < upper.size / 4
        is_close = _pitch(upper, lower) < _TIGHT and not is_aligned_on_top
        if upper.shares_columns(second.lines[0]) or not (is_level or is_tall or is_close):
            break
        start -= 1
    return start


def _groups(rows: Iterator[_Row]) -> Iterator[list[_Row]]:
    """Runs of rows that may be one table. A row of one cell, such as a subheading, may stand between others."""
    group: list[_Row] = []
    held: list[_Row] = []
    for row in rows:
        is_near = bool(group) and _follows((held or group)[-1], row)
        is_full = len(row) > 1 and min(len(cell.lines) for cell in row) < _PROSE_LINES
        if is_near and is_full and (not held or _agree(group, row)):
            group, held = [*group, *held, row], []
        elif is_near and len(row) == 1 and len(held) < 3 and len(cell_text(row[0].lines)) < _SUBHEADING:
            held.append(row)
        else:
            yield group
            group, held = [row] if is_full else [], []
    yield group


def _follows(above: _Row, row: _Row) -> bool:
    top = min(cell.top for cell in row)
    gap = top - max(cell.bottom for cell in above)
    return top > min(cell.top for cell in above) and gap < _ROW_GAP * max(cell.lines[0].size for cell in above + row)


def _agree(group: list[_Row], row: _Row) -> bool:
    """Whether the row's cells stand in the columns of the rows above it."""
    columns = _columns([*group[-20:], row])
    places = [_covered(cell, columns) for cell in row]
    return sum(len(place) == 1 and len(columns[place[0]].rows) > 1 for place in places) > max(1, len(row) / 2)


def _columns(rows: list[_Row]) -> list[_Column]:
    """Narrow cells mark out the columns, so that a wide one is seen to span several."""
    columns: list[_Column] = []
    cells = [(box, number) for number, row in enumerate(rows) if len(row) > 1 for box in row]
    for box, number in sorted(cells, key=lambda cell: cell[0].right - cell[0].left):
        match [columns[place] for place in _covered(box, columns)]:
            case []:
                columns.append(_Column(box.left, box.right, {number}))
            case [column] if number not in column.rows:
                column.left, column.right = min(column.left, box.left), max(column.right, box.right)
                column.rows.add(number)
            case [first, *others] if others and all(a.rows.isdisjoint(b.rows) for a, b in pairwise([first, *others])):
                first.left, first.right = min(first.left, box.left), max(box.right, others[-1].right)
                first.rows.update({number}, *(other.rows for other in others))
                columns = [column for column in columns if column not in others]
        columns.sort(key=lambda column: column.left)
    # A centred heading may miss the short values under it. Two columns that no row fills both of are one.
    while pairs := [(b.left - a.right, at) for at, (a, b) in enumerate(pairwise(columns)) if a.rows.isdisjoint(b.rows)]:
        at = min(pairs)[1]
        left, right = columns[at : at + 2]
        columns[at : at + 2] = [_Column(left.left, right.right, left.rows | right.rows)]
    return columns


def _covered(box: Rectangle, columns: list[_Column]) -> list[int]:
    return [at for at, column in enumerate(columns) if min(box.right, column.right) - max(box.left, column.left) > 0.5]


def _is_aligned(rows: list[_Row], columns: list[_Column]) -> bool:
    """Gaps in running text or formulas may line up by chance, but not those of most rows in the same way."""
    if 2 * sum(any(_OPERATOR.search(cell_text(cell.lines)) for cell in row) for row in rows) >= len(rows):
        return False
    places = [_covered(cell, columns) for row in rows for cell in row]
    shared = sum(any(len(columns[at].rows) > 1 for at in place) for place in places)
    return shared >= 0.8 * len(places) and sum(map(len, places)) >= 0.6 * len(rows) * len(columns)


def _is_list(rows: list[_Row]) -> bool:
    """Bullets, the numbers of headings and the page numbers of a table of contents stand in columns too."""
    texts = [[cell_text(cell.lines) for cell in row] for row in rows]
    if all(len(row) == 2 and _SECTION_NUMBER.fullmatch(row[0]) and row[1][:1].isupper() for row in texts):
        return True
    items = [row for row in texts if (len(row) == 2 and _LIST_MARK.fullmatch(row[0])) or _LEADER.search("".join(row))]
    return len(items) >= 0.6 * len(rows)


def _grid(rows: list[_Row], lines: _Lines) -> list[list[Cell]] | None:
    full = [row for row in rows if len(row) > 1]
    if len(full) < max(2, len(rows) / 2) or _is_list(full):
        return None
    divided = [lines.divide(min(upper, key=lambda cell: cell.bottom), lower[0]) for upper, lower in pairwise(rows)]
    # Where lines part most rows, text with no line above it has only wrapped.
    is_ruled = sum(divided) > max(2, len(divided) / 2)
    if len(columns := _columns(rows)) < 2 or not (is_ruled or _is_aligned(full, columns)):
        return None
    grid: list[list[Cell]] = []
    for row, is_new in zip(rows, [True, *divided], strict=True):
        if is_new or not is_ruled or (len(row) == len(columns) and grid[-1][0].text):
            grid.append([Cell("") for _ in columns])
        for stack in row:
            places = _covered(stack, columns) or [max(sum(column.left < stack.left for column in columns) - 1, 0)]
            cell = grid[-1][places[0]]
            cell.text = f"{cell.text} {cell_text(stack.lines)}".strip()
            for place in (place for place in places[1:] if not grid[-1][place].text):
                grid[-1][place] = cell
    return grid
