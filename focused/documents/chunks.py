"""Cuts a document into chunks of Markdown that follow its headings, for search and for language models."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from hashlib import blake2b
from urllib.parse import quote

from focused.core.blocks import Block, Code, Heading, ItemList, Paragraph, Quote, Span, Table
from focused.core.document import Document
from focused.documents.markdown import Writer

DEFAULT_SIZE = 2000  # characters
MIN_SIZE = 100

_BREAKS = (re.compile(r"(?s).*(?:\n|[.!?।] |[。！？])"), re.compile(r"(?s).* "))  # after a sentence, or else a word


@dataclass(frozen=True, slots=True)
class Chunk:
    id: str  # the same for as long as the page's address and the chunk's headings and text are
    url: str  # with the anchor of the nearest heading that has one
    headings: tuple[str, ...]  # the outermost first
    text: str


def chunks(document: Document, size: int = DEFAULT_SIZE) -> list[Chunk]:
    """No chunk is longer than `size` or crosses a heading. A block that fits in one is never cut."""
    if size < MIN_SIZE:
        raise ValueError(f"a chunk's size must be at least {MIN_SIZE} characters")
    writer, found = Writer(document.base or document.url), []
    seen: Counter[str] = Counter()
    for path, blocks in _sections(document.blocks):
        anchor = next((heading.anchor for heading in reversed(path) if heading.anchor), "")
        url = f"{document.url}#{quote(anchor, '/:?=@')}" if anchor and "#" not in document.url else document.url
        headings = tuple(heading.text for heading in path)
        for text in _section_texts(writer, blocks, size):
            key = "\0".join((document.url, *headings, text))
            seen[key] += 1
            digest = blake2b(f"{key}\0{seen[key]}".encode(errors="replace"), digest_size=12)
            found.append(Chunk(digest.hexdigest(), url, headings, text))
    return found


def _sections(blocks: list[Block]) -> Iterator[tuple[list[Heading], list[Block]]]:
    """Each section with its path. A heading with only a subheading under it joins that one's section."""
    path: list[Heading] = []
    section: list[Block] = []
    for block in blocks:
        if isinstance(block, Heading):
            if section and not (isinstance(section[-1], Heading) and section[-1].level < block.level):
                yield path, section
                section = []
            path = [*(heading for heading in path if heading.level < block.level), block]
        section.append(block)
    if section:
        yield path, section


def _section_texts(writer: Writer, blocks: list[Block], size: int) -> Iterator[str]:
    """A block that must be cut leaves room for the headings, so that they do not make a chunk by themselves."""
    lead = len(writer.blocks(block for block in blocks if isinstance(block, Heading))) + 2
    pieces: list[str] = []
    for block in blocks:
        text = writer.block(block)
        pieces += [text] if len(text) <= size else _pieces(writer, block, max(size - lead, size // 2))
    return _packed(filter(None, pieces), "\n\n", size)


def _pieces(writer: Writer, block: Block, size: int) -> list[str]:
    """The block as Markdown, in as many blocks of its own kind as it takes."""
    if len(text := writer.block(block)) <= size:
        return [text]
    if isinstance(block, Table) and len(head := _head_of(writer, block)) < size * 3 // 4:
        room = size - len(head) - 1
        rows = (part for row in block.rows[block.header_rows :] for part in _cut(writer.row(row), room))
        return [f"{head}\n{part}" for part in _packed(rows, "\n", room)]
    if isinstance(block, Code) and (room := size - len(text) + len(block.text)) > size // 2:
        lines = (part for line in block.text.split("\n") for part in _cut(line, room))
        return [writer.block(replace(block, text=part)) for part in _packed(lines, "\n", room)]
    if isinstance(block, Paragraph):
        return list(_sentences(writer, block, size))
    if isinstance(block, ItemList):
        return list(_packed(_items(writer, block, size), "\n", size))
    if isinstance(block, Quote):
        return [piece for inner in block.blocks for piece in _quoted(writer, inner, size)]
    return list(_cut(text, size))


def _head_of(writer: Writer, table: Table) -> str:
    return "\n".join([writer.table_head(table), *map(writer.row, table.rows[1 : table.header_rows])])


def _items(writer: Writer, items: ItemList, size: int) -> Iterator[str]:
    for place, item in enumerate(items.items):
        text = writer.block(ItemList([item], None if items.start is None else items.start + place))
        if len(text) <= size:
            yield text
        else:  # its blocks stand alone, each after a blank line
            yield from (f"\n{piece}" for block in item for piece in _pieces(writer, block, size - 1))


def _quoted(writer: Writer, block: Block, size: int) -> list[str]:
    return [text] if len(text := writer.block(Quote([block]))) <= size else _pieces(writer, block, size)


def _sentences(writer: Writer, paragraph: Paragraph, size: int) -> Iterator[str]:
    """Runs of whole sentences. Links make the Markdown longer than the text, so a run shrinks until it fits."""
    start, first_span = 0, 0
    while start < len(paragraph.text):
        while first_span < len(paragraph.spans) and paragraph.spans[first_span].end < start:
            first_span += 1
        near, room = paragraph.spans[first_span : first_span + size], size
        while True:
            end = _break_after(paragraph.text, start, room)
            part = paragraph.text[start:end].rstrip()
            spans = [
                Span(begin - start, stop - start, kind, value)
                for begin, stop, kind, value in near
                if start <= begin < end and stop <= start + len(part) and room > size // 8
            ]
            if len(text := writer.block(Paragraph(part, spans))) <= size:
                break
            room = room * 3 // 4
        yield text
        start = end


def _cut(text: str, size: int) -> Iterator[str]:
    start = 0
    while (end := _break_after(text, start, size)) < len(text):
        yield text[start:end]
        start = end
    yield text[start:]


def _break_after(text: str, start: int, size: int) -> int:
    if start + size >= len(text):
        return len(text)
    breaks = (pattern.match(text, start + size // 3, start + size) for pattern in _BREAKS)
    return next((found.end() for found in breaks if found), start + size)


def _packed(parts: Iterable[str], between: str, size: int) -> Iterator[str]:
    """The parts in order, joined for as long as they fit."""
    pack: list[str] = []
    length = 0
    for part in parts:
        if pack and length + len(part) > size:
            yield between.join(pack).strip("\n")
            pack, length = [], 0
        pack.append(part)
        length += len(part) + len(between)
    if pack:
        yield between.join(pack).strip("\n")
