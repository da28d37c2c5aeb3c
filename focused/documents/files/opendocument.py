"""Reads OpenDocument texts, spreadsheets and presentations, which share one vocabulary."""

from collections.abc import Iterator
from itertools import chain, repeat

from focused.core.blocks import Block, Heading, ItemList, plain_text
from focused.core.document import Document
from focused.documents.files.grids import Merge, Row, cells_of, first_rows, merge_cells, sheet_blocks, table_of
from focused.documents.files.inline import LinkedText
from focused.documents.files.limits import MAX_COLUMNS, MAX_ROWS, first_blocks
from focused.documents.files.package import Element, Package, attribute, name_of
from focused.documents.kinds import ODS

_UNSEEN = ("tracked-changes", "annotation", "note-citation", "desc", "title", "binary-data", "forms")
_MARGINS = ("page-number", "date-time", "footer", "header")  # frames that repeat on every slide


def read_opendocument(url: str, body: bytes, kind: str) -> Document:
    document = Document(url, kind)
    with Package(body) as package:
        if package.part("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
            return Document(url, kind, unreadable="encrypted")
        content = package.part("content.xml")
        document.blocks = first_blocks(_Reader(document, content).blocks(content.find("{*}body")))
        package.describe(document)
        if not document.blocks and package.has_pictures():
            document.unreadable = "scanned"
    return document


class _Reader:
    """Reading the blocks adds their links to the document."""

    def __init__(self, document: Document, content: Element) -> None:
        self.document = document
        styles = {attribute(each.getparent(), "name"): each for each in content.iter("{*}text-properties")}
        positions = {name: attribute(style, "text-position") or "0" for name, style in styles.items()}
        self.raised = {name for name, position in positions.items() if not position.startswith(("0", "-", "sub"))}
        lines = {name: attribute(style, "text-line-through-style") for name, style in styles.items()}
        self.struck = {name for name, line in lines.items() if line not in ("", "none")}

    def blocks(self, parent: Element) -> Iterator[Block]:
        for element in parent:
            name, role = name_of(element), attribute(element, "class")
            if name in ("p", "h"):
                yield from self._paragraph(element)
            elif name == "list":
                yield ItemList([item for child in element if (item := list(self.blocks(child)))])
            elif name == "table":
                yield from self._table(element)
            elif name == "frame" and role == "title":
                yield from (Heading(text, 2) for text in [self._text(element)] if text)
            elif name not in _UNSEEN and role not in _MARGINS:
                yield from self.blocks(element)

    def _paragraph(self, element: Element) -> Iterator[Block]:
        line, insets = LinkedText(), list[Element]()
        self._add_runs(element, line, insets)
        self.document.links += line.links(self.document.url)
        if paragraph := line.paragraph():
            level = min(_count(element, "outline-level"), 6)
            yield Heading(paragraph.text, level) if name_of(element) == "h" else paragraph
        for inset in insets:
            yield from self.blocks(inset)

    def _add_runs(self, element: Element, line: LinkedText, insets: list[Element], target: str = "") -> None:
        """Footnotes and text boxes go to `insets`, to be read after the paragraph."""
        name, style = name_of(element), attribute(element, "style-name")
        target = attribute(element, "href") if name == "a" else target
        if name in ("note", "frame", "custom-shape"):
            insets.append(element)
        elif name in ("s", "tab", "line-break"):
            line.add(" ")
        elif name not in _UNSEEN and style not in self.struck:
            line.add(element.text or "", target, style in self.raised)
            for child in element:
                self._add_runs(child, line, insets, target)
                line.add(child.tail or "", target, style in self.raised)

    def _text(self, element: Element) -> str:
        return " ".join(plain_text(self.blocks(element)).split())

    def _table(self, table: Element) -> Iterator[Block]:
        merges: list[Merge] = []
        rows = first_rows(self._rows(table, merges))
        merge_cells(rows, merges)
        if self.document.content_type != ODS:
            yield table_of(rows, len(table.findall("{*}table-header-rows/{*}table-row")))
        elif any(rows):
            yield Heading(attribute(table, "name"), 2)
            yield from sheet_blocks(rows)

    def _rows(self, table: Element, merges: list[Merge]) -> Iterator[Row]:
        """Equal rows and cells are stored once with a count, and a sheet ends in a million empty ones."""
        top = 0
        for row in (row for row in table.iter("{*}table-row") if next(row.iterancestors("{*}table")) is table):
            runs, left = [], 0
            for cell in row.iterchildren("{*}table-cell", "{*}covered-table-cell"):
                runs.append((self._text(cell), _count(cell, "number-columns-repeated")))
                if (size := (_count(cell, "number-rows-spanned"), _count(cell, "number-columns-spanned"))) != (1, 1):
                    merges.append(Merge(top, left, *size))
                left += runs[-1][1]
            while runs and not runs[-1][0]:
                runs.pop()
            for _ in range(_count(row, "number-rows-repeated") if runs else 1):
                top += 1
                yield cells_of(chain.from_iterable(repeat(text, min(count, MAX_COLUMNS)) for text, count in runs))


def _count(element: Element, name: str) -> int:
    value = attribute(element, name)
    return min(max(int(value), 1), MAX_ROWS) if value.isdecimal() else 1
