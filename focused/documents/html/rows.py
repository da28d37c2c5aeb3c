"""Makes one segment of each table row that holds data. Rows that only lay out the page are left as they are."""

from selectolax.lexbor import LexborNode

from focused.core.blocks import Cell, row_text
from focused.documents.html.inline import Run, joined_spans, visible
from focused.documents.html.layout import HEADINGS, PREFORMATTED, Box, Layout, Segment
from focused.documents.html.looks import is_styling
from focused.documents.html.tables import Attributes, Grid
from focused.documents.text import squeeze

_SEPARATE_ROWS = 100  # of a table; later rows without links join the segment before them, to save memory
_MAX_SEGMENTS = 50  # in a cell of a table that is known to hold data
_MAX_SEGMENTS_UNKNOWN = 4  # in a cell of any other table
_MAX_TEXT_UNKNOWN = 500
_MAX_LABEL = 20  # characters; a longer one describes a picture
_LABELLED = "img[alt], [aria-label], svg > title, .sr-only, .visually-hidden"


class Rows:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._grids = [Grid(is_layout=True)]  # of the open tables
        self._last_table = 0  # its place among the boxes

    def open_table(self, table: Box) -> None:
        is_layout = table.attributes.get("role") in ("presentation", "none")
        self._grids.append(Grid(is_layout, spanned=self._grids[-1].spanned))
        self._last_table = len(self._layout.boxes) - 1

    def close_table(self) -> None:
        closed = self._grids.pop()
        self._grids[-1].spanned = closed.spanned

    def open_group(self, tag: str) -> None:
        self._grids[-1].open_spans = {}  # a cell cannot span beyond its group
        self._grids[-1].in_head = tag == "thead"

    def add_plain_row(self, row: Box, node: LexborNode) -> bool:
        """Adds the row and returns True if its cells hold only text, as those of most long tables do."""
        cells = []
        for cell in node.iter():
            tag, child, attributes = cell.tag, cell.first_child, cell.attributes
            if tag not in ("td", "th") or (attributes and _may_be_hidden(attributes)):
                return False
            if child is not None and (child.next is not None or child.tag != "-text"):
                return False
            text = " ".join(visible(child.text_content or "").split()) if child is not None else ""
            cells.append((Cell(text, tag == "th"), attributes))
        if len(cells) < 2 or self._grids[-1].is_layout:
            return False
        self._add(row, cells, Run())
        return True

    def join_cells(self, row: Box, first_box: int) -> None:
        """Call when the row's content has been laid out, in the boxes from `first_box` on."""
        segments, boxes = self._layout.segments, self._layout.boxes
        inner = boxes[first_box:] if self._last_table < first_box else []  # a row that holds a table is layout
        cells = [box for box in inner if box.parent is row and box.tag in ("td", "th")]
        if not self._holds_data(cells, inner):
            self._grids[-1].place([(Cell(""), cell.attributes) for cell in cells])
            return
        run = Run()
        for segment in segments[row.start :]:
            run.anchors += segment.run.anchors
            run.linked += segment.run.linked
        joined = [(_cell_of(cell, segments[cell.start : cell.end]), cell.attributes) for cell in cells]
        if self._grids[-1].has_headers:
            for (cell, _), box in zip(joined, cells, strict=True):
                cell.text = cell.text or _label_of_icon(box)
        del segments[row.start :], boxes[first_box:]
        self._add(row, joined, run)

    def _holds_data(self, cells: list[Box], inner: list[Box]) -> bool:
        grid, segments = self._grids[-1], self._layout.segments
        if grid.is_layout or not cells:
            return False
        is_known = grid.has_headers or grid.data_rows > 1 or any(cell.tag == "th" for cell in cells)
        if len(cells) == 1 and not grid.open_spans:  # a row across the table, such as a subheading or a note
            is_across = cells[0].attributes.get("colspan") not in (None, "1") or (is_known and grid.data_rows > 0)
            if not is_across or cells[0].end - cells[0].start > 1:
                return False
        for box in inner:
            if box.tag in HEADINGS and not (grid.has_headers or (box.parent and box.parent.tag == "th")):
                return False
            if box.tag in PREFORMATTED and box.end > box.start and (not is_known or "\n" in segments[box.start].text):
                return False
        return all(_fits_in_cell(segments[cell.start : cell.end], is_known) for cell in cells)

    def _add(self, row: Box, cells: list[tuple[Cell, Attributes]], run: Run) -> None:
        grid, segments = self._grids[-1], self._layout.segments
        if grid.in_head:
            for cell, _ in cells:
                cell.is_header = True
        placed = grid.place(cells)
        row.node = None  # it would keep the whole tree of a deferred part in memory
        grid.has_headers = grid.has_headers or (len(cells) > 1 and cells[0][0].is_header)
        last = segments[-1] if grid.data_rows > _SEPARATE_ROWS and not run.anchors else None
        if last and last.rows and last.box.parent is row.parent:
            last.rows.append(placed)
            self._layout.boxes.pop()
        elif (text := row_text(placed) if any(cell.text for cell, _ in cells) else "") or run.anchors:
            segments.append(Segment(text, row, run, grid.data_rows > 0, [placed]))
            grid.data_rows += len(cells) > 1


def _may_be_hidden(attributes: Attributes) -> bool:
    return (
        "hidden" in attributes
        or "none" in (attributes.get("style") or "").lower()
        or is_styling(attributes.get("class"))
    )


def _label_of_icon(cell: Box) -> str:
    """A tick or a cross is the value of its cell, and says so in words for those who cannot see it."""
    if cell.node is None or cell.node.css_first("a, button, input") or not (icon := cell.node.css_first(_LABELLED)):
        return ""
    label = squeeze(icon.attributes.get("alt") or icon.attributes.get("aria-label") or icon.text())
    return label if len(label) <= _MAX_LABEL else ""


def _fits_in_cell(segments: list[Segment], is_known: bool) -> bool:
    if len(segments) < 2 or is_known:
        return len(segments) <= _MAX_SEGMENTS
    return len(segments) <= _MAX_SEGMENTS_UNKNOWN and sum(len(each.text) for each in segments) < _MAX_TEXT_UNKNOWN


def _cell_of(box: Box, segments: list[Segment]) -> Cell:
    parts = [(segment.text, segment.run) for segment in segments if segment.text]
    return Cell(" ".join([text for text, _ in parts]), box.tag == "th", joined_spans(parts))
