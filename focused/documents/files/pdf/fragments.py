"""The text of a PDF page as fragments: stretches of one line with no gap that could be a column's edge.

Fragments come in the order in which the file paints them. Most programs paint a table cell by cell and a page column
by column, so that order tells more than positions alone.
"""

import ctypes
import re
import sys
from bisect import bisect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any, NamedTuple

from pypdfium2 import PdfPage, PdfTextPage, raw

from focused.documents.files.pdf.bidi import RIGHT_TO_LEFT, reading_order
from focused.documents.text import clean, superscript

SOFT_HYPHEN = "\xad"

# Gaps, as shares of the line's height.
_TOUCHING = 0.13  # a narrower gap is kerning
_NARROWEST_SPACE = 0.22  # Arabic letters may stand this far apart inside a word
_WIDEST_SPACE = 0.9  # a wider gap separates columns, even if spaces fill it

_ASCENT, _DESCENT = 0.9, 0.25  # of the font's size; what fonts state of themselves varies too much
_THIN = 4.0  # points; a path that is no thicker is a line
_PDFIUM_HYPHEN = "\2"  # what pdfium makes of a hyphen at the end of a line


@dataclass(slots=True)
class Rectangle:
    """In points, from the top left of the page as it is shown."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def shares_columns(self, other: "Rectangle") -> bool:
        return min(self.right, other.right) - max(self.left, other.left) > 0.5

    def shares_line(self, other: "Rectangle") -> bool:
        return min(self.bottom, other.bottom) - max(self.top, other.top) > min(self.height, other.height) / 2


@dataclass(slots=True)
class Fragment(Rectangle):
    text: str
    size: float  # of its font, in points


@dataclass(slots=True)
class _Piece(Fragment):
    """A word, or the part of one that a single text object paints."""

    painter: int  # the place of that object among the page's
    follows_space: bool


class Ruling(NamedTuple):
    """The straight lines that are drawn on a page."""

    horizontal: list[Rectangle]
    vertical: list[Rectangle]


def cell_text(lines: Iterable[Fragment]) -> str:
    """In a narrow cell, a hyphen at the end of a line is more often part of the word than not."""
    return clean(re.sub(f"{SOFT_HYPHEN} ?", "-", " ".join(line.text for line in lines)))


class PageText:
    def __init__(self, page: PdfPage, characters: PdfTextPage) -> None:
        self.characters = characters
        self.rotation = page.get_rotation()
        codes = (raw.FPDFText_GetUnicode(characters.raw, at) for at in range(characters.count_chars()))
        self.text = "".join([chr(min(code, sys.maxunicode)) for code in codes])
        self.is_bidirectional = bool(RIGHT_TO_LEFT.search(self.text))
        self.painters: list[Any] = []
        self.rules = Ruling([], [])
        self._take_objects(raw.FPDFPage_GetObject(page.raw, at) for at in range(raw.FPDFPage_CountObjects(page.raw)))
        self.paints_spaces = self.is_bidirectional or self._paints_spaces()

    def fragments(self) -> list[Fragment]:
        lines: list[list[_Piece]] = []
        _blank_struck(pieces := self._in_order(list(self._pieces())), self.rules.horizontal)
        for piece in pieces:
            if lines and self._continues(lines[-1], piece):
                lines[-1].append(piece)
            else:
                lines.append([piece])
        fragments = map(self._fragment, self._join_runs(lines) if self.is_bidirectional else lines)
        return [fragment for fragment in fragments if fragment.text]

    def _join_runs(self, runs: list[list[_Piece]]) -> list[list[_Piece]]:
        """The runs of a right-to-left line may be painted in any order, so those that are neighbours are joined."""
        lines: list[list[_Piece]] = []
        for run in runs:
            while lines and any(RIGHT_TO_LEFT.match(piece.text) for piece in lines[-1] + run):
                left, right = sorted((lines[-1], run), key=lambda pieces: pieces[0].left)
                end, start = max(left, key=lambda piece: piece.right), min(right, key=lambda piece: piece.left)
                if not self._are_neighbours(end, start, start.left - end.right, _WIDEST_SPACE / 2):
                    break
                run = lines.pop() + run
            lines.append(run)
        return lines

    def _paints_spaces(self) -> bool:
        """Most programs do, and then a gap with no space is a cell's edge. TeX only leaves gaps, for pdfium to fill."""
        characters = self.characters.raw
        spaces = [match.start() + 1 for match in islice(re.finditer(r"\S \S", self.text), 100)]
        left_out = sum(
            raw.FPDFText_IsGenerated(characters, at)
            and len({bytes(raw.FPDFText_GetTextObject(characters, at + side)) for side in (-1, 1)}) == 1
            for at in spaces
        )
        return bool(2 * left_out <= len(spaces))

    def _in_order(self, pieces: list[_Piece]) -> list[_Piece]:
        """As they are painted. An object's own characters are painted from left to right, whatever pdfium says."""
        mixed = {piece.painter for piece in pieces if self.is_bidirectional and RIGHT_TO_LEFT.match(piece.text)}
        return sorted(pieces, key=lambda piece: (piece.painter, piece.right if piece.painter in mixed else 0))

    def _take_objects(self, objects: Iterator[Any], is_nested: bool = False) -> None:
        for each in objects:
            kind = raw.FPDFPageObj_GetType(each)
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.painters.append(each)
            elif kind == raw.FPDF_PAGEOBJ_FORM:
                inner = (raw.FPDFFormObj_GetObject(each, at) for at in range(raw.FPDFFormObj_CountObjects(each)))
                self._take_objects(inner, is_nested=True)
            elif kind == raw.FPDF_PAGEOBJ_PATH and not is_nested:  # a nested one has coordinates of its own
                self._take_path(each)

    def _take_path(self, path: Any) -> None:
        box = self._bounds(path)
        if box.height < _THIN < box.right - box.left:
            self.rules.horizontal.append(box)
        elif box.right - box.left < _THIN < box.height:
            self.rules.vertical.append(box)
        elif box.height > _THIN and raw.FPDFPath_CountSegments(path) in (4, 5):
            raw.FPDFPath_GetDrawMode(path, ctypes.c_int(), is_stroked := ctypes.c_int())
            if is_stroked.value:  # the outline of a rectangle
                self.rules.horizontal.extend(Rectangle(box.left, y, box.right, y) for y in (box.top, box.bottom))
                self.rules.vertical.extend(Rectangle(x, box.top, x, box.bottom) for x in (box.left, box.right))

    def _pieces(self) -> Iterator[_Piece]:
        characters, text = self.characters.raw, self.text
        places = {bytes(painter): place for place, painter in enumerate(self.painters)}  # a pointer cannot be hashed

        def painter_of(at: int) -> int:
            return places.get(bytes(raw.FPDFText_GetTextObject(characters, at)), 0)

        # pdfium misorders right-to-left text, so each of its characters is placed on its own.
        for word in re.finditer(r"\S" if self.is_bidirectional else r"[^\s\x02]+\x02?", text):
            start, end = word.span()
            is_whole = (first := painter_of(start)) == painter_of(end - 1)
            for painter, run in [(first, range(start, end))] if is_whole else groupby(range(start, end), painter_of):
                yield self._piece(list(run), painter)

    def _piece(self, run: list[int], painter: int) -> _Piece:
        characters, start, end = self.characters.raw, run[0], run[-1]
        raw.FPDFText_GetLooseCharBox(characters, start, a := raw.FS_RECTF())
        raw.FPDFText_GetLooseCharBox(characters, end, b := raw.FS_RECTF())
        box = self._as_shown(min(a.left, b.left), min(a.bottom, b.bottom), max(a.right, b.right), max(a.top, b.top))
        raw.FPDFText_GetCharOrigin(characters, start, x := ctypes.c_double(), y := ctypes.c_double())
        baseline = self._as_shown(x.value, y.value, x.value, y.value).top
        raw.FPDFText_GetMatrix(characters, start, matrix := raw.FS_MATRIX())
        size = abs(raw.FPDFText_GetFontSize(characters, start) * complex(matrix.c, matrix.d)) or max(box.height, 1)
        top, bottom = baseline - _ASCENT * size, baseline + _DESCENT * size
        follows_space = self.text[start - 1 : start].isspace() and not (
            self.paints_spaces and raw.FPDFText_IsGenerated(characters, start - 1)
        )
        return _Piece(box.left, top, box.right, bottom, self.text[start : end + 1], size, painter, follows_space)

    def _continues(self, line: list[_Piece], piece: _Piece) -> bool:
        last = line[-1]
        # pdfium lists no character for an object that paints a lone space, or the rest of a conjunct.
        for painter in self.painters[last.painter + 1 : min(piece.painter, last.painter + 9)]:
            box = self._bounds(painter)
            if box.right - box.left < 0.1:
                piece.follows_space = True
            elif box.shares_line(last) and box.left < last.right + last.height / 2:
                last.right = max(last.right, box.right)
        gap = max(piece.left - max(each.right for each in line[-3:]), min(line[0].left, last.left) - piece.right)
        is_spaced = piece.follows_space or piece.painter == last.painter
        return self._are_neighbours(last, piece, gap, _WIDEST_SPACE if is_spaced else _TOUCHING)

    def _are_neighbours(self, first: _Piece, second: _Piece, gap: float, widest: float) -> bool:
        if not first.shares_line(second) or gap > widest * second.height:
            return False
        return gap < 2 or not any(
            first.right - 1 < rule.left < second.left and rule.top < second.middle < rule.bottom
            for rule in self.rules.vertical
        )

    def _fragment(self, pieces: list[_Piece]) -> Fragment:
        is_bidirectional = any(RIGHT_TO_LEFT.match(piece.text) for piece in pieces)
        if is_bidirectional:
            pieces.sort(key=lambda piece: round(piece.right, 1))
        body = max(pieces, key=lambda piece: (piece.text[0].isalnum(), piece.size))
        parts: list[str] = []
        last, right = pieces[0], pieces[0].right
        for is_raised, run in groupby(pieces, lambda piece: _is_raised(piece, body)):
            start = len(parts)
            for piece in run:
                if parts and _is_apart(last, piece, piece.left - right, is_bidirectional):
                    parts.append(" ")
                parts.append(piece.text)
                last, right = piece, max(right, piece.right)
            if is_raised and start:
                parts[start:] = [superscript("".join(parts[start:]).strip(), parts[start - 1][-1])]
        text = "".join(reading_order(parts) if is_bidirectional else parts).replace(_PDFIUM_HYPHEN, SOFT_HYPHEN)
        left = min(piece.left for piece in pieces)
        return Fragment(left, body.top, right, body.bottom, re.sub("  +", " ", text).strip(" "), body.size)

    def _bounds(self, page_object: Any) -> Rectangle:
        edges = [ctypes.c_float() for _ in range(4)]
        raw.FPDFPageObj_GetBounds(page_object, *edges)
        return self._as_shown(*(edge.value for edge in edges))

    def _as_shown(self, left: float, bottom: float, right: float, top: float) -> Rectangle:
        match self.rotation:
            case 90:
                return Rectangle(bottom, left, top, right)
            case 180:
                return Rectangle(-right, bottom, -left, top)
            case 270:
                return Rectangle(-top, -right, -bottom, -left)
        return Rectangle(left, -top, right, -bottom)


def _blank_struck(pieces: list[_Piece], rules: list[Rectangle]) -> None:
    """A line strikes words out if it runs through their middle, and begins and ends with them. They keep their room."""
    ordered = sorted(pieces, key=lambda piece: piece.middle)
    middles = [piece.middle for piece in ordered]
    for rule in rules:
        near = ordered[bisect(middles, rule.middle - 2) : bisect(middles, rule.middle + 1)]
        if crossed := [piece for piece in near if rule.left - 1 < piece.left and piece.right < rule.right + 1]:
            left, right = min(piece.left for piece in crossed), max(piece.right for piece in crossed)
            if max(left - rule.left, rule.right - right) < crossed[0].size / 3:
                for piece in crossed:
                    piece.text = " "


def _is_raised(piece: _Piece, body: _Piece) -> bool:
    return piece.size < 0.9 * body.size and piece.bottom < body.bottom - 0.15 * body.height


def _is_apart(first: _Piece, second: _Piece, gap: float, is_bidirectional: bool) -> bool:
    share = gap / min(first.height, second.height)
    if not is_bidirectional:
        return share > _TOUCHING or second.follows_space
    is_spaced = first.follows_space or second.follows_space or first.painter == second.painter
    return share > (_TOUCHING if is_spaced else _NARROWEST_SPACE)
