"""Reads a DOCX file."""

import re
from collections.abc import Iterator
from typing import Any, TypeAlias
from zipfile import ZipFile

from lxml import etree

from focused.core.document import MAX_ANCHOR, Document, Link
from focused.core.urls import canonical
from focused.documents.files.limits import open_package, within_limit
from focused.documents.kinds import DOCX
from focused.documents.statements import first_date
from focused.documents.text import around, clean, row_of, squeeze

_TEXT_PARTS = re.compile(r"word/(?:document\d?|footnotes|endnotes)\.xml")
_FIELD_LINK = re.compile(r'HYPERLINK\s+"(http[^"]+)"')

Element: TypeAlias = Any  # lxml is untyped


def read_docx(url: str, body: bytes) -> Document:
    document = Document(url, DOCX)
    with open_package(body) as package:
        names = sorted(filter(_TEXT_PARTS.fullmatch, package.namelist()))
        parts = (text for name in names for text in _Part(package, name, document).texts() if text)
        document.text = clean("\n\n".join(within_limit(parts)))
        properties = _parse(package, "docProps/core.xml")
        document.title = squeeze(properties.findtext("{*}title") or "")
        document.published = first_date([properties.findtext("{*}created")])
        if not document.text and any("/media/" in name for name in package.namelist()):
            document.unreadable = "scanned"
    return document


def _parse(package: ZipFile, name: str) -> Element:
    markup = package.read(name) if name in package.namelist() else b"<absent/>"
    return etree.fromstring(markup, etree.XMLParser(resolve_entities=False))


def _attribute(element: Element, name: str) -> str:
    """By its local name, since strict and transitional files differ in their namespaces."""
    return next((str(value) for key, value in element.items() if str(key).endswith(f"}}{name}")), "")


class _Part:
    """The body or the notes. Reading its text adds its links to the document."""

    def __init__(self, package: ZipFile, name: str, document: Document) -> None:
        self.root, self.document, self.heading = _parse(package, name), document, ""
        etree.strip_elements(self.root, "{*}Fallback")  # a second copy of each text box
        relations = _parse(package, f"word/_rels/{name.removeprefix('word/')}.rels")
        self.targets = {relation.get("Id"): relation.get("Target") for relation in relations}

    def texts(self, parent: Element | None = None) -> Iterator[str]:
        for element in (self.root if parent is None else parent).iterchildren("{*}*"):
            match etree.QName(element).localname:
                case "p":
                    yield self.paragraph(element)
                case "tbl":
                    rows = (row.iterchildren("{*}tc") for row in element.iterfind("{*}tr"))
                    yield "\n".join(filter(None, (row_of(" ".join(self.texts(cell)) for cell in row) for row in rows)))
                case _:
                    yield from self.texts(element)

    def paragraph(self, paragraph: Element) -> str:
        text = _text_of(paragraph)
        for link in paragraph.iter("{*}hyperlink"):
            self.add_link(self.targets.get(_attribute(link, "id")), _text_of(link), text)
        for target in _FIELD_LINK.findall("".join(field.text or "" for field in paragraph.iter("{*}instrText"))):
            self.add_link(target, "", text)
        style = paragraph.find("{*}pPr/{*}pStyle")
        if style is not None and _attribute(style, "val").lower().startswith(("heading", "title")):
            self.heading = text[:MAX_ANCHOR]
        return text

    def add_link(self, target: str | None, anchor: str, text: str) -> None:
        if target and (url := canonical(target, self.document.url)):
            start, anchor = max(text.find(anchor), 0), anchor[:MAX_ANCHOR]
            self.document.links.append(Link(url, anchor, around(text, start, start + len(anchor)), self.heading))


def _text_of(element: Element) -> str:
    pieces = element.iter("{*}t", "{*}tab", "{*}br", "{*}p")
    return squeeze("".join((piece.text or "") if str(piece.tag).endswith("}t") else " " for piece in pieces))
