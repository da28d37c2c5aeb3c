"""Finds the tables whose cells are all drawn. Their lines give rows, columns and spans exactly."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from focused.core.blocks import Cell
from focused.documents.files.pdf.fragments import Fragment, Rectangle, Ruling, cell_text

MAX_RULES = 20_000  # a page with more is a drawing
_NEAR = 3.5  # points; lines this close are one, as thick and double borders are


class _Frame(NamedTuple):
    """A drawn cell, by the numbers of the lines around it."""

    top: int
    left: int
    bottom: int
    right: int


def ruled_grids(fragments: Sequence[Fragment], rules: Ruling) -> Iterator[tuple[list[list[Cell]], list[Fragment]]]:
    """Each drawn grid, with the fragments inside it."""
    if len(rules.horizontal) + len(rules.vertical) > MAX_RULES:
        return
    for vertical in _side_by_side(rules.vertical):
        top, bottom = min(rule.top for rule in vertical), max(rule.bottom for rule in vertical)
        horizontal = [rule for rule in rules.horizontal if top - _NEAR < rule.middle < bottom + _NEAR]
        # The outer lines may be missing, by design or because the page ends.
        ends = (min((rule.left for rule in horizontal), default=0), max((rule.right for rule in horizontal), default=0))
        xs = _distinct([*(rule.left for rule in vertical), *(ends if horizontal else ())])
        ys = _distinct([top, bottom, *(rule.middle for rule in horizontal)])
        across, down = _by_line(horizontal, ys, is_horizontal=True), _by_line(vertical, xs, is_horizontal=False)
        frames: dict[_Frame, list[Fragment]] = defaultdict(list)
        for fragment in fragments:
            x, y = fragment.left + min(fragment.right - fragment.left, fragment.size) / 2, fragment.middle
            if xs[0] < x < xs[-1] and ys[0] < y < ys[-1]:
                rows, columns = _enclosing(ys, y, across, x), _enclosing(xs, x, down, y)
                frames[_Frame(rows[0], columns[0], rows[1], columns[1])].append(fragment)
        if _is_table(frames):
            yield _grid(frames), [fragment for inside in frames.values() for fragment in inside]


def _side_by_side(vertical: list[Rectangle]) -> Iterator[list[Rectangle]]:
    """The vertical lines, in groups that cover one stretch of the page's height without a break."""
    group: list[Rectangle] = []
    bottom = 0.0
    for rule in sorted(vertical, key=lambda rule: rule.top):
        if group and rule.top > bottom + _NEAR:
            yield group
            group = []
        bottom = max(bottom, rule.bottom) if group else rule.bottom
        group.append(rule)
    if group:
        yield group


def _distinct(positions: list[float]) -> list[float]:
    ordered = sorted(positions)
    return [each for at, each in enumerate(ordered) if not at or each - ordered[at - 1] > _NEAR]


def _by_line(
    rules: list[Rectangle], positions: list[float], is_horizontal: bool
) -> dict[int, list[tuple[float, float]]]:
    """The stretches that are drawn of each line of the grid."""
    stretches = defaultdict(list)
    for rule in rules:
        at = bisect(positions, rule.middle if is_horizontal else rule.left) - 1
        stretches[at].append((rule.left, rule.right) if is_horizontal else (rule.top, rule.bottom))
    return stretches


def _enclosing(
    positions: list[float], position: float, stretches: dict[int, list[tuple[float, float]]], along: float
) -> tuple[int, int]:
    """The nearest lines on both sides of a point that are drawn as far as that point."""

    def is_drawn(at: int) -> bool:
        return at in (0, len(positions) - 1) or any(start <= along <= end for start, end in stretches.get(at, ()))

    place = bisect(positions, position)
    return next(filter(is_drawn, range(place - 1, -1, -1))), next(filter(is_drawn, range(place, len(positions))))


def _is_table(frames: dict[_Frame, list[Fragment]]) -> bool:
    """Lines between the columns alone are not enough: a frame then holds a whole column of figures."""
    if len({frame.top for frame in frames}) < 2 or len({frame.left for frame in frames}) < 2:
        return False
    stacked = (inside for inside in frames.values() if len({round(each.middle) for each in inside}) > 2)
    return not any(all(sum(map(str.isalpha, each.text)) < 3 for each in inside) for inside in stacked)


def _grid(frames: dict[_Frame, list[Fragment]]) -> list[list[Cell]]:
    tops, lefts = sorted({frame.top for frame in frames}), sorted({frame.left for frame in frames})
    grid = [[Cell("") for _ in lefts] for _ in tops]
    for frame, inside in frames.items():
        cell = Cell(cell_text(inside))
        for row in grid[bisect(tops, frame.top) - 1 : bisect(tops, frame.bottom - 1)]:
            for column in range(bisect(lefts, frame.left) - 1, bisect(lefts, frame.right - 1)):
                row[column] = cell
    return grid
