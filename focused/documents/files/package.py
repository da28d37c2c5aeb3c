"""Office files are ZIP packages of XML parts. This opens them within a limit, and reads what they have in common."""

import posixpath
from io import BytesIO
from typing import Any, TypeAlias
from zipfile import ZipFile

from lxml import etree

from focused.core.document import Document
from focused.core.reasons import Reason, Refused
from focused.documents.dates import first_date
from focused.documents.text import clean, squeeze

MAX_UNPACKED = 500_000_000  # bytes, less pictures

Element: TypeAlias = Any  # lxml is untyped


class Package(ZipFile):
    def __init__(self, body: bytes) -> None:
        super().__init__(BytesIO(body))
        # No member yields more than its stated size, so the sum of those bounds the work.
        if sum(member.file_size for member in self.infolist() if not _is_picture(member.filename)) > MAX_UNPACKED:
            raise Refused(Reason.TOO_COMPLEX, f"it unpacks to over {MAX_UNPACKED // 10**6} MB")

    def has_pictures(self) -> bool:
        return any(map(_is_picture, self.namelist()))

    def part(self, name: str) -> Element:
        """An empty element if there is no such part."""
        return parse_xml(self.read(name) if name in self.NameToInfo and not _is_picture(name) else b"<absent/>")

    def relations(self, name: str) -> dict[str, str]:
        """What a part refers to, by id: a URL, or the name of another part."""
        folder, file = posixpath.split(name)
        targets = {each.get("Id"): each.get("Target", "") for each in self.part(f"{folder}/_rels/{file}.rels")}
        return {
            key: target if ":" in target else posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            for key, target in targets.items()
        }

    def describe(self, document: Document) -> None:
        """Gives the document the title, author and dates that the file states."""
        properties = self.part("meta.xml" if "meta.xml" in self.NameToInfo else "docProps/core.xml")

        def stated(*names: str) -> str:
            return squeeze(clean(next(filter(None, (properties.findtext(f".//{{*}}{name}") for name in names)), "")))

        document.title, document.author = stated("title"), stated("initial-creator", "creator") or None
        document.published = first_date([stated("created", "creation-date")])
        document.modified = first_date([stated("modified", "date")])


def parse_xml(markup: bytes) -> Element:
    return etree.fromstring(markup, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True))


def name_of(element: Element) -> str:
    """Its name without the namespace, which differs between versions of a format."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    """A namespaced attribute, by its name without the namespace."""
    pairs = () if element is None else element.items()
    return next((str(value) for key, value in pairs if key.endswith(f"}}{name}")), "")


def _is_picture(name: str) -> bool:
    return "/media/" in name or name.startswith("Pictures/")
