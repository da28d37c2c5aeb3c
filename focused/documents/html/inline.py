"""Collects one run of inline content: its text as a browser would show it, its links and its markup."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate
from typing import Any

from selectolax.lexbor import LexborNode

from focused.core.blocks import Span
from focused.documents.html.tables import Attributes
from focused.documents.text import squeeze, subscript, superscript

_MAX_STRUCK = 200  # characters; a longer <s> was more likely left open by mistake, so its text stays


@dataclass(slots=True)
class Anchor:
    """A link, frame or embedded document."""

    attributes: Attributes
    text: str
    is_hidden: bool = False


def visible(text: str) -> str:
    """Less soft hyphens and stray byte-order marks, which do not show."""
    return text if text.isascii() else text.replace("\xad", "").replace("\ufeff", "")


Mark = list[Any]  # a Span whose start and end count pieces, not characters


class Run:
    """The text between two block boundaries, in the pieces that the page's text nodes give."""

    __slots__ = ("anchors", "linked", "marks", "pieces")

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.marks: list[Mark] = []
        self.anchors: list[Anchor] = []
        self.linked = 0  # how many characters are in links

    def add_marked(self, text: str, kind: str, value: str = "") -> None:
        self.marks.append([len(self.pieces), len(self.pieces) + 1, kind, value])
        self.pieces.append(text)

    def last_character(self, before: int | None = None) -> str:
        end = len(self.pieces) if before is None else before
        return "".join(self.pieces[max(end - 4, 0) : end])[-1:]

    def set_apart(self, text: str) -> None:
        """Adds a space before a text that style sheets probably set apart, as in `<b>12</b><i class=unit>Votes</i>`."""
        last, first = self.last_character(), text[:1]
        starts_word = first.isdigit() or first.isupper() or first in "$€£"
        if (starts_word and (last.islower() or last in ")%")) or (last.isdigit() and (starts_word or first.islower())):
            self.pieces.append(" ")

    def strike(self, node: LexborNode) -> bool:
        """Leaves struck-out words out of the text. Returns False if they are to be read after all."""
        text = squeeze(node.text())
        if len(text) > _MAX_STRUCK and node.tag != "del":
            return False
        if text:
            self.add_marked("", "struck", text)
        return True

    def shift(self, first: int, is_raised: bool) -> None:
        """Rewrites the pieces from `first` on as a superscript or subscript."""
        whole = "".join(self.pieces[first:])
        if not (text := whole.strip()):
            return
        shifted = (superscript if is_raised else subscript)(text, self.last_character(first))
        if shifted != text:
            self.pieces[first:] = [whole.replace(text, shifted), *[""] * (len(self.pieces) - first - 1)]

    def spans(self, text: str) -> Sequence[Span]:
        """The marks as spans over `text`, which is the pieces with their white space collapsed."""
        return LazySpans(partial(self._spans, text)) if self.marks else ()

    def _spans(self, text: str) -> list[Span]:
        offsets = self._offsets(text)
        spans = []
        for first, last, kind, value in self.marks:
            start, end = offsets[first], offsets[last]
            if start < end and text[start] == " ":
                start += 1
            if start < end and text[end - 1] == " ":
                end -= 1
            if start < end or kind == "struck":
                spans.append(Span(start, end, kind, value))
        return spans

    def _offsets(self, text: str) -> list[int]:
        offsets = [0, *accumulate(map(len, self.pieces))]
        if offsets[-1] == len(text):  # nothing was collapsed
            return offsets
        place = 0
        for number, piece in enumerate(self.pieces, 1):
            if words := squeeze(piece):
                place = max(text.find(words, place, place + len(words) + 1), place) + len(words)
            if piece[-1:].isspace() and text[place : place + 1] == " ":
                place += 1
            offsets[number] = place = min(place, len(text))
        return offsets


class LazySpans(Sequence[Span]):
    """Spans that are worked out when they are first read. A crawl seldom reads them."""

    def __init__(self, compute: Callable[[], list[Span]]) -> None:
        self._compute = compute

    @cached_property
    def _spans(self) -> list[Span]:
        return self._compute()

    def __getitem__(self, index: Any) -> Any:
        return self._spans[index]

    def __len__(self) -> int:
        return len(self._spans)

    def __eq__(self, other: object) -> bool:
        return self._spans == other

    def __repr__(self) -> str:
        return repr(self._spans)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self._spans,)


def joined_spans(parts: list[tuple[str, Run]]) -> Sequence[Span]:
    """The spans of these texts and their runs, when the texts are joined by one character each."""

    def compute() -> list[Span]:
        spans, offset = [], 0
        for text, run in parts:
            spans += [Span(start + offset, end + offset, kind, value) for start, end, kind, value in run.spans(text)]
            offset += len(text) + 1
        return spans

    return LazySpans(compute) if any(run.marks for _, run in parts) else ()
