"""Reads a PPTX file: each slide's title, text, tables and notes."""

from collections.abc import Iterator

from lxml import etree

from focused.core.blocks import Block, Cell, Heading, ItemList, Paragraph, Table, plain_text
from focused.core.document import Document
from focused.documents.files.grids import first_rows, table_of
from focused.documents.files.inline import LinkedText
from focused.documents.files.limits import first_blocks
from focused.documents.files.package import Element, Package, attribute, name_of
from focused.documents.kinds import PPTX

_PRESENTATION = "ppt/presentation.xml"
_TITLES = ("title", "ctrTitle")
_MARGINS = ("sldNum", "dt", "ftr", "hdr")  # placeholders that repeat on every slide


def read_pptx(url: str, body: bytes) -> Document:
    document = Document(url, PPTX)
    with Package(body) as package:
        parts = package.relations(_PRESENTATION)
        names = [parts[attribute(slide, "id")] for slide in package.part(_PRESENTATION).iterfind("{*}sldIdLst/*")]
        document.blocks = first_blocks(block for name in names for block in _Slide(package, name, document).blocks())
        package.describe(document)
        if not document.blocks and package.has_pictures():
            document.unreadable = "scanned"
    return document


class _Slide:
    """A slide, or its notes. Reading its blocks adds its links to the document."""

    def __init__(self, package: Package, name: str, document: Document) -> None:
        self.package, self.document = package, document
        self.root, self.targets = package.part(name), package.relations(name)
        etree.strip_elements(self.root, "{*}Fallback")  # a second copy, for older programs

    def blocks(self) -> Iterator[Block]:
        for shape in sorted(self.root.iter("{*}sp", "{*}tbl"), key=lambda shape: _role(shape) not in _TITLES):
            if name_of(shape) == "tbl":
                yield self._table(shape)
            elif (role := _role(shape)) not in _MARGINS and (paragraphs := self._paragraphs(shape)):
                if role in _TITLES:
                    yield Heading(" ".join(each.text for each in paragraphs), 1 if role == "ctrTitle" else 2)
                elif role == "body" and len(paragraphs) > 1 and name_of(self.root) == "sld":
                    yield ItemList([[each] for each in paragraphs])
                else:
                    yield from paragraphs
        for target in self.targets.values() if name_of(self.root) == "sld" else ():
            if target.startswith("ppt/notesSlides/"):
                yield from _Slide(self.package, target, self.document).blocks()

    def _paragraphs(self, shape: Element) -> list[Paragraph]:
        paragraphs = []
        for element in shape.iterfind("{*}txBody/{*}p"):
            line = LinkedText()
            for run in element.iterchildren("{*}r", "{*}br", "{*}fld"):
                target = self.targets.get(attribute(run.find("{*}rPr/{*}hlinkClick"), "id"), "")
                is_raised = any(style.get("baseline", "0")[0] not in "0-" for style in run.iterfind("{*}rPr"))
                line.add(run.findtext("{*}t", " "), target if ":" in target else None, is_raised)
            self.document.links += line.links(self.document.url)
            paragraphs.append(line.paragraph())
        return list(filter(None, paragraphs))

    def _table(self, table: Element) -> Table:
        rows: list[list[Cell]] = []
        for row in table.iterfind("{*}tr"):
            cells: list[Cell] = []
            for element in row.iterfind("{*}tc"):
                if element.get("hMerge") in ("1", "true") and cells:
                    cells.append(cells[-1])
                elif element.get("vMerge") in ("1", "true") and rows and len(cells) < len(rows[-1]):
                    cells.append(rows[-1][len(cells)])
                else:
                    cells.append(Cell(plain_text(self._paragraphs(element)).replace("\n\n", " ")))
            rows.append(cells)
        return table_of(first_rows(rows))


def _role(shape: Element) -> str:
    """Which placeholder of the slide's layout a shape fills, if any."""
    placeholder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    return "" if placeholder is None else str(placeholder.get("type", "body"))
