"""A page's text as a flat list of segments, and the boxes that group them."""

from collections import defaultdict
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from focused.core.blocks import Cell
from focused.documents.html.inline import Run
from focused.documents.html.tables import Attributes

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
PREFORMATTED = frozenset(("pre", "xmp", "listing", "plaintext"))


@dataclass(slots=True, eq=False)
class Box:
    """A block-level element, and the range of the page's segments that it holds."""

    tag: str
    attributes: Attributes
    parent: "Box | None"
    start: int
    end: int = 0
    node: LexborNode | None = None  # None for a row of data


@dataclass(slots=True)
class Segment:
    """A paragraph, heading, line, block of code or table row. It may hold links and no text."""

    text: str
    box: Box
    run: Run
    runs_on: bool = False  # it is the next line of the segment before
    rows: list[list[Cell]] | None = None
    is_menu: bool = False  # its text is only that of its links, a line for each


@dataclass(slots=True)
class Image:
    node: LexborNode
    box: Box
    place: int  # the number of the segment that it stands in or before


@dataclass(slots=True)
class Layout:
    segments: list[Segment] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)  # in document order, so a box comes before those inside it
    images: list[Image] = field(default_factory=list)
    controls: list[int] = field(default_factory=list)  # the segment that each button or field stands in or before
    times: list[int] = field(default_factory=list)  # likewise for each <time>
    noted: defaultdict[str, list[LexborNode]] = field(default_factory=lambda: defaultdict(list))  # by tag
