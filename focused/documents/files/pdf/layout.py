"""Turns the content of a PDF's pages into blocks. A PDF has only lines, so headings and paragraphs are inferred."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from focused.core.blocks import Block, Cell, Heading, Paragraph, Table
from focused.documents.files.grids import table_of
from focused.documents.files.pdf.aligned import aligned_grids
from focused.documents.files.pdf.bidi import is_right_to_left
from focused.documents.files.pdf.fragments import SOFT_HYPHEN, Fragment, Rectangle, Ruling
from focused.documents.files.pdf.ruled import ruled_grids
from focused.documents.text import clean

_HEADING_SIZE = 1.15  # times the size of the body text
_HEADING_LENGTH = 200  # characters
_MARGIN_LENGTH = 200  # characters of running heads and page numbers that may interrupt a table


class Line(NamedTuple):
    text: str
    size: float


Page = list[Table | list[Line]]


def lay_out(fragments: list[Fragment], rules: Ruling) -> Page:
    """A page's tables, and the lines of text between them, in the order in which they are painted."""
    rules = _without_underlines(rules, fragments)
    tables: dict[int, Table] = {}  # by the id of each fragment in them
    for find in (ruled_grids, aligned_grids):
        for grid, inside in find([fragment for fragment in fragments if id(fragment) not in tables], rules):
            is_mirrored = is_right_to_left("".join(fragment.text for fragment in inside))
            tables |= dict.fromkeys(map(id, inside), table_of([row[::-1] for row in grid] if is_mirrored else grid))
    page: Page = []
    for _, run in groupby(fragments, lambda fragment: id(tables.get(id(fragment)))):
        group = list(run)
        if not (table := tables.get(id(group[0]))):
            page.append(_lines(group))
        elif not any(part is table for part in page):
            page.append(table)
    return page


def _without_underlines(rules: Ruling, fragments: list[Fragment]) -> Ruling:
    ordered = sorted(fragments, key=lambda fragment: fragment.bottom)
    bottoms = [fragment.bottom for fragment in ordered]

    def is_underline(rule: Rectangle) -> bool:
        near = ordered[bisect(bottoms, rule.middle - 0.5) : bisect(bottoms, rule.middle + 6)]
        return any(each.left - each.size / 3 < rule.left and rule.right < each.right + each.size / 3 for each in near)

    return Ruling([rule for rule in rules.horizontal if not is_underline(rule)], rules.vertical)


def _lines(fragments: Sequence[Fragment]) -> list[Line]:
    groups: list[list[Fragment]] = []
    for fragment in fragments:
        if groups and fragment.shares_line(groups[-1][-1]):
            groups[-1].append(fragment)
        else:
            groups.append([fragment])
    for group in (group for group in groups if len(group) > 1):
        group.sort(key=lambda each: each.left, reverse=is_right_to_left("".join(each.text for each in group)))
    return [
        Line(" ".join(each.text for each in group), round(max(group, key=lambda each: len(each.text)).size * 2) / 2)
        for group in groups
    ]


def blocks_of(pages: dict[int, Page]) -> list[Block]:
    """`pages` are keyed by their numbers, from 1."""
    sizes: Counter[float] = Counter()
    for line in (line for page in pages.values() for part in page if isinstance(part, list) for line in part):
        sizes[line.size] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    larger = sorted((size for size in sizes if size > body_size * _HEADING_SIZE), reverse=True)
    levels = {size: min(rank, 6) for rank, size in enumerate(larger, 1)}
    blocks: list[Block] = []
    for number, page in pages.items():
        start = len(blocks)
        for part in page:
            if isinstance(part, list):
                blocks += _text_blocks(part, levels, f"page={number}")
            elif not _continue_table(blocks, start, part):
                blocks.append(part)
                start = 0
    return blocks


def _text_blocks(lines: list[Line], levels: dict[float, int], anchor: str) -> Iterator[Block]:
    """A paragraph ends where the font's size changes, or where a sentence ends well short of the margin."""
    short = 0.8 * max(len(line.text) for line in lines)
    texts: list[str] = []
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        texts.append(line.text)
        level = levels.get(line.size)
        is_last = not following or levels.get(following.size) != level
        if is_last or (len(line.text) < short and line.text[-1] in ".!?。।؟"):
            text, texts = clean("\n".join(texts).replace(f"{SOFT_HYPHEN}\n", "")), []
            is_heading = level and len(text) < _HEADING_LENGTH and any(map(str.isalpha, text))
            yield Heading(text.replace("\n", " "), level or 1, anchor) if is_heading else Paragraph(text)


def _continue_table(blocks: list[Block], page_start: int, table: Table) -> bool:
    """Adds the first table of a page to the last one of the page before, if it has the same columns."""
    between = 0
    for place in range(len(blocks) - 1, -1, -1):
        earlier = blocks[place]
        if isinstance(earlier, Table) and place < page_start and len(earlier.rows[0]) == len(table.rows[0]):
            pairs = zip(earlier.rows, table.rows, strict=False)
            repeated = next((at for at, (first, again) in enumerate(pairs) if first != again), 0)
            if between and not repeated and any(map(_is_caption, blocks[page_start:])):
                return False
            earlier.header_rows = earlier.header_rows or repeated
            rows = table.rows[repeated:]
            if _is_split_row(earlier.rows, rows[0]):
                halves = zip(earlier.rows[-1], rows.pop(0), strict=True)
                earlier.rows[-1] = [Cell(f"{upper.text} {lower.text}".strip()) for upper, lower in halves]
            earlier.rows += rows
            return True
        if not isinstance(earlier, Paragraph) or (between := between + len(earlier.text)) > _MARGIN_LENGTH:
            break
    return False


def _is_split_row(above: list[list[Cell]], row: list[Cell]) -> bool:
    """Whether the page broke inside a row: one of its halves lacks the first cell, which all other rows have."""
    return all(each[0].text for each in above[1:-1]) and bool(above[-1][0].text) != bool(row[0].text)


def _is_caption(block: Block) -> bool:
    return isinstance(block, Paragraph) and sum(map(str.isalpha, block.text)) > 10
