"""Reads a DOCX file."""

import re
from collections.abc import Iterator
from itertools import groupby

from lxml import etree

from focused.core.blocks import Block, Cell, Heading, ItemList, Paragraph, Table
from focused.core.document import MAX_ANCHOR, Document
from focused.documents.files.grids import first_rows, table_of
from focused.documents.files.inline import LinkedText
from focused.documents.files.limits import MAX_COLUMNS, first_blocks
from focused.documents.files.package import Element, Package, attribute, name_of
from focused.documents.kinds import DOCX

_TEXT_PARTS = re.compile(r"word/(?:document\d?|footnotes|endnotes)\.xml")
_FIELD_LINK = re.compile(r'HYPERLINK\s+"(http[^"]+)"')
_HEADING_STYLE = re.compile(r"(?i)heading ?(\d)|title")
# The signs of the Symbol font that stand among figures.
_SYMBOLS = {"F02D": "−", "F06D": "µ", "F0A3": "≤", "F0B0": "°", "F0B1": "±", "F0B3": "≥", "F0B4": "×"}


def read_docx(url: str, body: bytes) -> Document:
    document = Document(url, DOCX)
    with Package(body) as package:
        names = sorted(filter(_TEXT_PARTS.fullmatch, package.namelist()))
        parts = (_Part(package, name, document) for name in names)
        document.blocks = first_blocks(block for part in parts for block in part.blocks(part.root))
        package.describe(document)
        if not document.blocks and package.has_pictures():
            document.unreadable = "scanned"
    return document


class _Part:
    """The body or the notes. Reading its blocks adds its links to the document."""

    def __init__(self, package: Package, name: str, document: Document) -> None:
        self.root, self.targets, self.document = package.part(name), package.relations(name), document
        self.heading = ""
        # A style's id is in the author's language, but the names of the built-in ones are always English.
        styles = package.part("word/styles.xml").iterfind("{*}style")
        self.styles = {attribute(style, "styleId"): attribute(style.find("{*}name"), "val") for style in styles}
        etree.strip_elements(self.root, "{*}Fallback", "{*}moveFrom")  # second copies of text boxes and moved text

    def blocks(self, parent: Element) -> Iterator[Block]:
        for is_list, elements in groupby(_nearest(parent, "p", "tbl"), self._is_list_item):
            blocks = filter(None, (self._paragraph(e) if name_of(e) == "p" else self._table(e) for e in elements))
            if not is_list:
                yield from blocks
            elif items := list(blocks):
                yield ItemList([[item] for item in items])

    def _is_list_item(self, element: Element) -> bool:
        is_numbered = _property(element, "pPr/{*}numPr/{*}numId") not in ("", "0")
        return (is_numbered or self._style(element).startswith("List ")) and not self._level(element)

    def _style(self, paragraph: Element) -> str:
        style = _property(paragraph, "pPr/{*}pStyle")
        return self.styles.get(style, style)

    def _level(self, paragraph: Element) -> int:
        heading = _HEADING_STYLE.fullmatch(self._style(paragraph))
        return min(max(int(heading[1] or 1), 1), 6) if heading else 0

    def _paragraph(self, paragraph: Element) -> Heading | Paragraph | None:
        line = LinkedText()
        for piece in paragraph.iter("{*}t", "{*}tab", "{*}br", "{*}p", "{*}noBreakHyphen", "{*}sym"):
            run = piece.getparent()
            if _is_on(run, "vanish") or _is_on(run, "strike") or _is_on(run, "dstrike"):
                continue
            text = {"t": piece.text or "", "noBreakHyphen": "-"}.get(name_of(piece), " ")
            if name_of(piece) == "sym":
                text = _SYMBOLS.get(attribute(piece, "char").upper(), " ")
            if name_of(part := run.getparent()) == "den" and run is part.find("{*}r"):  # of a fraction in an equation
                text = f"/{text}"
            target = self.targets.get(attribute(next(piece.iterancestors("{*}hyperlink"), None), "id"))
            line.add(text, target, _is_raised(run))
        for target in _FIELD_LINK.findall("".join(field.text or "" for field in paragraph.iter("{*}instrText"))):
            line.add("", target)
        self.document.links += line.links(self.document.url, self.heading)
        if line.text and (level := self._level(paragraph)):
            self.heading = line.text[:MAX_ANCHOR]
            return Heading(line.text, level)
        return line.paragraph()

    def _table(self, table: Element) -> Table | None:
        rows = list(_nearest(table, "tr"))
        header_rows = sum(row.find("{*}trPr/{*}tblHeader") is not None for row in rows)
        found = table_of(first_rows(self._rows(rows)), header_rows if header_rows < len(rows) else 0)
        return found if found.rows else None

    def _rows(self, rows: list[Element]) -> Iterator[list[Cell]]:
        above: list[Cell] = []
        for row in rows:
            cells = [Cell("") for _ in range(_count(_property(row, "trPr/{*}gridBefore"), 0))]
            for element in _nearest(row, "tc"):
                merge = element.find("{*}tcPr/{*}vMerge")
                if merge is not None and attribute(merge, "val") != "restart" and len(cells) < len(above):
                    cell = above[len(cells)]
                else:
                    cell = Cell(" ".join(each.text for each in map(self._paragraph, _nearest(element, "p")) if each))
                cells += [cell] * _count(_property(element, "tcPr/{*}gridSpan"), 1)
            yield (above := cells[:MAX_COLUMNS])


def _nearest(parent: Element, *names: str) -> Iterator[Element]:
    """The outermost elements of these names, also inside wrappers such as content controls."""
    for child in parent:
        yield from [child] if name_of(child) in names else _nearest(child, *names)


def _property(element: Element, path: str) -> str:
    return attribute(element.find(f"{{*}}{path}"), "val")


def _is_raised(run: Element) -> bool:
    if name_of(run.getparent()) == "sup":  # in an equation
        return True
    return _property(run, "rPr/{*}vertAlign") == "superscript" or _count(_property(run, "rPr/{*}position"), 0) > 3


def _is_on(run: Element, name: str) -> bool:
    switch = run.find(f"{{*}}rPr/{{*}}{name}")
    return switch is not None and attribute(switch, "val") not in ("0", "false", "off")


def _count(value: str, default: int) -> int:
    return min(int(value), MAX_COLUMNS) if value.isdecimal() else default
