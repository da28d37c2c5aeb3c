"""One walk over a page's tree, which lays its text out as blocks inside boxes."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from focused.documents.text import CELL, squeeze

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_BOXES = HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "dir"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend"),
    *("li", "main", "menu", "nav", "noscript", "ol", "p", "pre", "search", "section", "summary", "table", "td", "th"),
    *("tr", "ul", "xmp", "listing", "plaintext"),
}
_UNSEEN = frozenset(("-comment", "button", "datalist", "noembed", "rp", "rt", "select", "style", "svg", "template"))
_NOTED = frozenset(("base", "img", "link", "meta", "noframes", "script", "source", "textarea", "title", "track"))
_NOTED_AND_READ = frozenset(("audio", "time", "video"))
_EMBEDDED = frozenset(("area", "embed", "frame", "iframe"))
_PREFORMATTED = frozenset(("pre", "xmp", "listing", "plaintext"))
_SPECIAL = _BOXES | _UNSEEN | _NOTED | _NOTED_AND_READ | _EMBEDDED | {"a", "br", "annotation", "object"}

Attributes = dict[str, str | None]
Anchor = tuple[LexborNode, Attributes, str]  # the element, its attributes and its text
_Closer = Callable[[], None] | None


@dataclass(slots=True)
class Box:
    """A block-level element, and the range of the page's blocks that it holds."""

    tag: str
    attributes: Attributes
    parent: "Box | None"
    start: int
    end: int = 0


@dataclass(slots=True)
class Block:
    """A paragraph, heading, line or table row."""

    text: str
    box: Box
    anchors: list[Anchor]
    linked: int  # how many of its characters are in links
    runs_on: bool  # it is the next line of the block before


@dataclass(slots=True)
class Layout:
    blocks: list[Block] = field(default_factory=list)
    boxes: list[Box] = field(default_factory=list)  # in document order, so a box comes before those inside it
    noted: defaultdict[str, list[LexborNode]] = field(default_factory=lambda: defaultdict(list))  # by tag


def lay_out(root: LexborNode) -> Layout:
    return _Walk().over(root)


class _Walk:
    """It keeps its own stack, since pages nest deeper than Python recurses."""

    def __init__(self) -> None:
        self.box = Box("html", {}, None, 0)
        self.layout = Layout(boxes=[self.box])
        self.pieces: list[str] = []
        self.anchors: list[Anchor] = []
        self.linked = 0
        self.open_links = 0
        self.open_pres = 0
        self.runs_on = False

    def over(self, root: LexborNode) -> Layout:
        add = self.pieces.append
        stack: list[tuple[LexborNode | None, _Closer]] = [(root.first_child, None)]
        while stack:
            node, close = stack.pop()
            if close:
                close()
            while node is not None:
                tag = node.tag
                if tag == "-text":
                    add(node.text_content or "")
                elif tag not in _SPECIAL:
                    stack.append((node.next, None))
                    node = node.first_child
                    continue
                elif close := self.open(node, tag):
                    stack.append((node.next, close))
                    node = node.first_child
                    continue
                node = node.next
        self.close_box()
        return self.layout

    def open(self, node: LexborNode, tag: str) -> _Closer:
        """Returns what to call after the element's children, or None to skip them."""
        if tag in _BOXES:
            return self.open_box(node, tag)
        if tag == "a":
            return self.open_link(node)
        if tag == "br":
            had_text = self.end_block()
            self.runs_on = had_text  # a second <br> makes a new paragraph
        elif tag in _EMBEDDED:
            self.anchors.append((node, node.attributes, ""))
        elif tag in _NOTED:
            self.layout.noted[tag].append(node)
        elif tag in _NOTED_AND_READ or tag == "object":
            self.layout.noted[tag].append(node)
            return _nothing
        return None

    def open_link(self, node: LexborNode) -> _Closer:
        attributes = node.attributes
        if "href" not in attributes:
            return _nothing
        if (before := node.prev) is not None and before.tag == "a":  # style sheets set such links apart
            self.pieces.append(" ")
        child = node.first_child
        if child is not None and child.next is None and child.tag == "-text":  # most links are just text
            text = child.text_content or ""
            if text not in "¶#§🔗":  # the mark of a heading's own address
                self.pieces.append(text)
                self.linked += len(text.strip())
            self.anchors.append((node, attributes, text))
            return None
        first_piece, first_block = len(self.pieces), len(self.layout.blocks)
        ends_line = bool(
            self.anchors or "".join(self.pieces[-3:]).strip()
        )  # if it wraps blocks, the first is not its own
        anchors, place = self.anchors, len(self.anchors)
        anchors.append((node, attributes, ""))
        self.open_links += 1

        def close() -> None:
            self.open_links -= 1
            is_inline = anchors is self.anchors  # else it wraps blocks, as a teaser card does
            text = squeeze("".join(self.pieces[first_piece if is_inline else 0 :]))
            self.linked += len(text)
            if not is_inline:
                wrapped = self.layout.blocks[first_block + ends_line : first_block + 8]
                text = " ".join([*(block.text for block in wrapped), text])
            anchors[place] = (node, attributes, text)

        return close

    def open_box(self, node: LexborNode, tag: str) -> _Closer:
        self.end_block()
        self.runs_on = False
        self.box = Box(tag, node.attributes, self.box, len(self.layout.blocks))
        self.layout.boxes.append(self.box)
        if tag in _PREFORMATTED:
            self.open_pres += 1
        return self.close_box

    def close_box(self) -> None:
        self.end_block()
        self.runs_on = False
        box = self.box
        if box.tag == "tr":
            self.join_cells(box)
        elif box.tag in _PREFORMATTED:
            self.open_pres -= 1
        box.end = len(self.layout.blocks)
        self.box = box.parent or box

    def end_block(self) -> bool:
        """Whether there was one to end."""
        if not self.pieces and not self.anchors:
            return False
        text = "".join(self.pieces)
        self.pieces.clear()
        if text.isspace() and not self.anchors:
            return False
        text = text.rstrip().lstrip("\n") if self.open_pres else squeeze(text)
        if not text and not self.anchors:
            return False
        linked = len(text) if self.open_links else min(self.linked, len(text))
        self.layout.blocks.append(Block(text, self.box, self.anchors, linked, self.runs_on))
        self.anchors, self.linked = [], 0
        return True

    def join_cells(self, row: Box) -> None:
        """Makes one block of a row of data. A row that lays out the page is left as it is."""
        blocks, boxes = self.layout.blocks, self.layout.boxes
        cells: list[Box] = []
        place = len(boxes) - 1
        while (box := boxes[place]) is not row:
            if box.tag == "table" or box.tag in HEADINGS or box.end - box.start > 4:
                return
            if box.parent is row:
                cells.append(box)
            place -= 1
        parts = blocks[row.start :]
        if len(cells) < 2 or not parts:
            return
        texts = [" ".join([block.text for block in blocks[cell.start : cell.end]]).strip() for cell in reversed(cells)]
        text = CELL.join(texts).strip() if sum(map(bool, texts)) > 1 else "".join(texts)
        anchors = [anchor for block in parts for anchor in block.anchors]
        follows_row = row.parent is not None and row.start > row.parent.start
        blocks[row.start :] = [Block(text, row, anchors, sum([block.linked for block in parts]), follows_row)]
        del boxes[place + 1 :]


def _nothing() -> None:
    pass
