"""How much of a file is read."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

from focused.core.blocks import Block, plain_text

MAX_TEXT = 10_000_000  # characters; the rest is left out
MAX_ROWS = 200_000  # of a table
MAX_COLUMNS = 1000

T = TypeVar("T")


@dataclass(frozen=True)
class FileOptions:
    max_pages: int = 2000  # of a PDF; the rest are left out
    timeout: float = 120.0  # seconds for one file
    ocr_pages: int = 30  # scanned pages of a PDF that are recognised, where Tesseract is installed
    languages: tuple[str, ...] = ()  # in which they are recognised


def within_limit(parts: Iterable[T], size: Callable[[T], int]) -> Iterator[T]:
    """The first parts of a text, up to the one that reaches the limit. Later ones are never asked for."""
    room = MAX_TEXT
    for part in parts:
        yield part
        if (room := room - size(part) - 2) <= 0:
            return


def first_blocks(blocks: Iterable[Block]) -> list[Block]:
    return list(within_limit(blocks, lambda block: len(plain_text([block]))))
