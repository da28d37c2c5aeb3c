"""Builds the tree of blocks from the segments that are main text."""

import re
from dataclasses import dataclass, replace
from itertools import islice
from urllib.parse import unquote

from focused.core.blocks import Block, Cell, Code, Figure, Formula, Heading, ItemList, Paragraph, Quote, Table
from focused.documents.html.code import language_of_code
from focused.documents.html.inline import Run, joined_spans
from focused.documents.html.layout import HEADINGS, PREFORMATTED, Box, Image, Layout, Segment
from focused.documents.html.media import source_of
from focused.documents.text import squeeze

MAX_DEPTH = 8  # of lists and quotes; deeper ones are flattened

_INTEGER = re.compile(r"[0-9]{1,9}")
_ROLES = HEADINGS | {"caption", "figcaption", "summary", "button", "math"}


@dataclass(frozen=True, slots=True)
class _Context:
    """What the boxes around a segment make of it."""

    containers: tuple[Box, ...] = ()  # list items and quotes, outermost first
    role: Box | None = None  # the heading or caption that it is part of


def blocks_of(layout: Layout, kept: list[bool]) -> list[Block]:
    builder = _Builder(layout)
    images = iter(layout.images)
    image, follows_text = next(images, None), False
    for place, segment in enumerate(layout.segments):
        if not segment.text or (not kept[place] and segment.box.tag == "figcaption"):
            continue
        while image and image.place <= place:
            if kept[place] and follows_text:  # a picture belongs to the main text if it stands inside it
                builder.add_image(image)
            image = next(images, None)
        if follows_text := kept[place]:
            builder.add(segment)
    return builder.finish()


class _Builder:
    def __init__(self, layout: Layout) -> None:
        self.blocks: list[Block] = []
        self._open: list[tuple[Box, list[Block]]] = []
        self._lists: dict[Box | None, ItemList] = {}
        self._contexts: dict[Box | None, _Context] = {None: _Context()}
        self._last: Box | None = None  # the box that made the last block
        self._previous: Segment
        self._extended: list[tuple[Heading | Paragraph, list[tuple[str, Run]]]] = []  # blocks of several lines
        self._level = 1  # of the last real heading
        self._numbers: dict[Box, int] = {}
        self._sections: set[Box] = set()  # list items and quotes that hold a heading only lay out the page
        counters: dict[Box, int] = {}
        for box in layout.boxes:
            parent = box.parent
            if box.tag in HEADINGS:
                while parent and parent not in self._sections:
                    self._sections.add(parent)
                    parent = parent.parent
            elif box.tag == "li" and parent and parent.tag == "ol" and _is_numbered(parent):
                stated = box.attributes.get("value") or (None if parent in counters else parent.attributes.get("start"))
                counters[parent] = int(stated) if stated and _INTEGER.fullmatch(stated) else counters.get(parent, 0) + 1
                self._numbers[box] = counters[parent]

    def add(self, segment: Segment) -> None:
        box, text = segment.box, segment.text
        context = self._context(box)
        blocks = self._enter(context.containers) if context.containers or self._open else self.blocks
        last, source = blocks[-1] if blocks else None, context.role or box
        if segment.rows:
            source = box.parent or box
            if isinstance(last, Table) and source is self._last:
                last.rows += segment.rows
            else:
                blocks.append(Table(list(segment.rows)))
        elif box.tag in PREFORMATTED:
            blocks.append(Code(text, language_of_code(box.node) if box.node else ""))
        elif source.tag == "math":
            blocks.append(Formula(text))
        elif source.tag == "caption" and source.parent:
            source = source.parent
            if isinstance(last, Table) and source is self._last:
                last.caption = f"{last.caption} {text}".strip()
            else:
                blocks.append(Table([], caption=text))
        elif source.tag == "figcaption" and isinstance(last, Figure):
            last.caption = f"{last.caption} {text}".strip()
        elif source is self._last and (isinstance(last, Heading) or (segment.runs_on and isinstance(last, Paragraph))):
            self._extend(last, segment)
        elif context.role and source.tag != "figcaption":
            blocks.append(Heading(text, self._level_of(source), _anchor_of(source), segment.run.spans(text)))
        else:
            blocks.append(Paragraph(text, segment.run.spans(text)))
        self._last, self._previous = source, segment

    def _extend(self, block: Heading | Paragraph, segment: Segment) -> None:
        if not self._extended or self._extended[-1][0] is not block:
            self._extended.append((block, [(self._previous.text, self._previous.run)]))
        self._extended[-1][1].append((segment.text, segment.run))

    def finish(self) -> list[Block]:
        for block, lines in self._extended:
            block.text = (" " if isinstance(block, Heading) else "\n").join([text for text, _ in lines])
            block.spans = joined_spans(lines)
        return _tidy(self.blocks)

    def add_image(self, image: Image) -> None:
        box = image.box
        is_in_row = box.tag in ("td", "th") and box.parent is not None and box.parent.node is None
        if not is_in_row and box.tag not in HEADINGS and (source := source_of(attributes := image.node.attributes)):
            self._enter(self._context(box).containers).append(Figure(source, squeeze(attributes.get("alt") or "")))

    def _level_of(self, box: Box) -> int:
        """The question of an accordion is a heading under the last real one."""
        if box.tag in HEADINGS:
            self._level = int(box.tag[1])
            return self._level
        stated = box.attributes.get("aria-level")
        return int(stated) if stated in ("1", "2", "3", "4", "5", "6") else min(self._level + 1, 6)

    def _context(self, box: Box) -> _Context:
        if (context := self._contexts.get(box)) is not None:
            return context
        if box.tag == "p" and (context := self._contexts.get(box.parent)) is not None:
            return context
        unknown = [box]
        while (parent := unknown[-1].parent) not in self._contexts:
            assert parent
            unknown.append(parent)
        context = self._contexts[parent]
        for each in reversed(unknown):
            if each.tag in ("li", "blockquote"):
                if each not in self._sections and len(context.containers) < MAX_DEPTH:
                    context = _Context((*context.containers, each), context.role)
            elif (each.tag in _ROLES or each.attributes.get("role") == "heading") and each.end - each.start < 5:
                context = replace(context, role=each)
            self._contexts[each] = context
        return context

    def _enter(self, containers: tuple[Box, ...]) -> list[Block]:
        """The blocks of the innermost of these containers, which are opened as needed."""
        opened = self._open
        while opened and (len(opened) > len(containers) or opened[-1][0] is not containers[len(opened) - 1]):
            opened.pop()
        for box in containers[len(opened) :]:
            outer: list[Block] = opened[-1][1] if opened else self.blocks
            inner: list[Block] = []
            items, number = self._lists.get(box.parent), self._numbers.get(box)
            if box.tag == "blockquote":
                outer.append(Quote(inner))
            elif items and outer and outer[-1] is items and number in (None, (items.start or 0) + len(items.items)):
                items.items.append(inner)
            else:
                self._lists[box.parent] = ItemList([inner], number)
                outer.append(self._lists[box.parent])
            opened.append((box, inner))
        return opened[-1][1] if opened else self.blocks


def _is_numbered(items: Box) -> bool:
    """Lists that count down or by letters become bullets, since their numbers would be made up."""
    return items.attributes.get("type") in (None, "1") and "reversed" not in items.attributes


def _anchor_of(heading: Box) -> str:
    """Its own id, or that of a link in it, of the section that it opens, or of an empty element just before it."""
    if (name := heading.attributes.get("id")) or (node := heading.node) is None:
        return name or ""
    inner = [each.attributes for each in islice(node.traverse(), 8) if each.tag in ("a", "span")]
    if name := next(filter(None, (each.get("id") or each.get("name") for each in inner)), None):
        return name
    box = heading
    while (parent := box.parent) and parent.start == heading.start and parent.tag in ("section", "div", "details"):
        if name := parent.attributes.get("id"):
            return name
        box = parent
    if link := next((href for each in inner if (href := each.get("href") or "").startswith("#")), None):
        return unquote(link[1:])
    before = node.prev.prev if node.prev is not None and node.prev.is_text_node else node.prev
    if before is not None and before.tag in ("a", "span") and before.first_child is None:
        return before.id or before.attrs.get("name") or ""
    return ""


def _tidy(blocks: list[Block]) -> list[Block]:
    """Counts the header rows of each table, and turns one that has a single column of text into paragraphs."""
    tidy: list[Block] = []
    for block in blocks:
        if isinstance(block, Quote):
            block.blocks = _tidy(block.blocks)
        elif isinstance(block, ItemList):
            block.items = [_tidy(item) for item in block.items]
        elif isinstance(block, Table):
            if all(len({id(cell) for cell in row if cell.text}) < 2 for row in block.rows):
                cells = {id(cell): cell for row in block.rows for cell in row if cell.text}.values()
                tidy += [Paragraph(each.text, each.spans) for each in (Cell(block.caption), *cells) if each.text]
                continue
            is_header = (all(cell.is_header or not cell.text for cell in row) for row in block.rows)
            block.header_rows = next((count for count, is_so in enumerate(is_header) if not is_so), 1)
        tidy.append(block)
    return tidy
