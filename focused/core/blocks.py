"""A document's content as a tree of blocks. Every reader builds one; text, Markdown and chunks are views of it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import is_
from typing import Any, Literal, NamedTuple

CELL = " | "  # between the cells of a table's row in plain text


class Span(NamedTuple):
    """Inline markup over `text[start:end]`. Spans nest, and stand in the order of their opening.

    A link's `value` is its address as written, relative to `Document.base`. Struck-out words are not part of the
    text: their span is empty and holds them as its `value`.
    """

    start: int
    end: int
    kind: Literal["link", "code", "strong", "emphasis", "formula", "struck"]
    value: str = ""


@dataclass(slots=True)
class Heading:
    text: str
    level: int = 1  # 1 to 6
    anchor: str = ""  # the URL fragment that leads here, such as "install" or "page=3"
    spans: Sequence[Span] = ()


@dataclass(slots=True)
class Paragraph:
    text: str  # a "\n" in it is a line break that the reader sees
    spans: Sequence[Span] = ()


@dataclass(slots=True)
class Code:
    text: str
    language: str = ""


@dataclass(slots=True)
class Formula:
    text: str  # TeX, where the document has it


@dataclass(slots=True)
class Figure:
    source: str  # the picture's address as written
    alt: str = ""
    caption: str = ""


@dataclass(slots=True)
class Quote:
    blocks: list["Block"]


@dataclass(slots=True)
class ItemList:
    items: list[list["Block"]]
    start: int | None = None  # the first item's number, or None for bullets


@dataclass(slots=True)
class Cell:
    text: str  # on one line
    is_header: bool = False
    spans: Sequence[Span] = ()


@dataclass(slots=True)
class Table:
    """A grid. A cell that spans rows or columns is one and the same object in each place that it covers."""

    rows: list[list[Cell]]  # a row may end early
    header_rows: int = 0  # how many of the first rows are column headings
    caption: str = ""

    def __reduce__(self) -> tuple[Any, ...]:
        """A plain row leaves a child process as one string. Pickling a million cells would take a gigabyte."""
        rows = self.rows
        neighbours = zip(rows, [[], *rows], [*rows[1:], []], strict=False)
        return _unpickled, ([_packed(*each) for each in neighbours], self.header_rows, self.caption)


def _packed(row: list[Cell], above: list[Cell], below: list[Cell]) -> list[Cell] | str:
    is_spanned = any(map(is_, row, row[1:])) or any(map(is_, row, above)) or any(map(is_, row, below))
    texts = [cell.text for cell in row if not (cell.is_header or cell.spans or "\0" in cell.text)]
    return row if is_spanned or not row or len(texts) < len(row) else "\0".join(texts)


def _unpickled(rows: list[list[Cell] | str], header_rows: int, caption: str) -> Table:
    unpacked = [list(map(Cell, row.split("\0"))) if isinstance(row, str) else row for row in rows]
    return Table(unpacked, header_rows, caption)


Block = Heading | Paragraph | Code | Formula | Figure | Quote | ItemList | Table


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """Every block in reading order, with those inside quotes and lists."""
    for block in blocks:
        yield block
        if isinstance(block, Quote):
            yield from walk(block.blocks)
        elif isinstance(block, ItemList):
            for item in block.items:
                yield from walk(item)


def plain_text(blocks: Iterable[Block]) -> str:
    """The text with no markup: a blank line between blocks, and a line for each row of a table."""
    parts: list[str] = []
    for block in walk(blocks):
        if isinstance(block, Table):
            parts += (block.caption, "\n".join(filter(None, map(row_text, block.rows))))
        elif isinstance(block, Figure):
            parts.append(block.caption)
        elif not isinstance(block, Quote | ItemList):
            parts.append(block.text)
    return "\n\n".join(filter(None, parts))


def row_text(row: Sequence[Cell]) -> str:
    """A row as a line. A cell that spans columns stands in the first of them, and the others are left empty."""
    texts = ["" if column and cell is row[column - 1] else cell.text for column, cell in enumerate(row)]
    while texts and not texts[-1]:
        texts.pop()
    return CELL.join(texts).strip()
