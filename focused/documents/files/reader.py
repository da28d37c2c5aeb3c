"""Chooses the reader for a file, and reads the documents inside a ZIP archive."""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.message import EmailMessage
from pathlib import PurePosixPath
from urllib.parse import unquote

from focused.core.blocks import Block, Heading, Paragraph, plain_text, walk
from focused.core.document import MAX_ANCHOR, MAX_LINKS, Document, Link
from focused.core.reasons import Reason, Refused
from focused.documents import kinds
from focused.documents.files.limits import FileOptions, first_blocks
from focused.documents.text import clean, links_in, squeeze

FILE_KINDS = frozenset(kinds.EXTENSIONS) - {kinds.HTML}
MAX_MEMBERS = 200  # documents that are read from one archive
MAX_MEMBER = 100_000_000  # bytes

_THOROUGH_SHARE = 0.6  # of the time for a file; after that, the pages of PDFs are read without layout or OCR
_DATA = (kinds.XLSX, kinds.XLS, kinds.ODS, kinds.CSV, kinds.JSON, kinds.XML, kinds.ZIP)  # no first line is their title
_MEMBER_KINDS = {f".{kinds.EXTENSIONS[kind]}": kind for kind in FILE_KINDS - {kinds.ZIP}} | {".tsv": kinds.CSV}


def read_file(url: str, body: bytes, kind: str, headers: Mapping[str, str], options: FileOptions) -> Document:
    deadline = time.monotonic() + _THOROUGH_SHARE * options.timeout
    document = _read(url, body, kind, headers.get("content-type", ""), options, deadline)
    document.text = document.text or plain_text(document.blocks)
    links: dict[str, Link] = {}
    for link in document.links + links_in(document.text):
        links.setdefault(link.url, link)
    document.links = list(links.values())[:MAX_LINKS]
    first_line = "" if document.content_type in _DATA else document.text[:MAX_ANCHOR].partition("\n")[0]
    document.title = squeeze(document.title or first_line or file_name(url, headers))[:MAX_ANCHOR]
    return document


def file_name(url: str, headers: Mapping[str, str]) -> str:
    """The name under which a browser would save the file."""
    message = EmailMessage()
    with suppress(ValueError, IndexError):  # the header is malformed
        value = headers.get("content-disposition", "").partition("\n")[0][:2000]
        message["content-disposition"] = value.encode("latin-1", "replace").decode("ascii", "surrogateescape")
    return clean(unquote(message.get_filename() or url.partition("?")[0]).rpartition("/")[2])


def _read(url: str, body: bytes, kind: str, declared: str, options: FileOptions, deadline: float) -> Document:
    from focused.documents.files import opendocument, plain, sheets, slides, structured, word

    if kinds.is_encrypted_package(body):
        return Document(url, kind, unreadable="encrypted")
    match kind:
        case kinds.PDF:
            from focused.documents.files.pdf.reader import read_pdf

            return read_pdf(url, body, options, deadline)
        case kinds.ODT | kinds.ODS | kinds.ODP:
            return opendocument.read_opendocument(url, body, kind)
        case kinds.TEXT | kinds.CSV:
            return plain.read_plain(url, body, declared, kind == kinds.CSV)
        case kinds.JSON:
            return structured.read_json(url, body, declared)
        case kinds.ZIP:
            return _read_zip(url, body, options, deadline)
    readers = {
        kinds.DOCX: word.read_docx,
        kinds.PPTX: slides.read_pptx,
        kinds.XLSX: sheets.read_xlsx,
        kinds.XLS: sheets.read_xls,
        kinds.XML: structured.read_xml,
    }
    return readers[kind](url, body)


def _read_zip(url: str, body: bytes, options: FileOptions, deadline: float) -> Document:
    """One document, in which each member's content stands under its name."""
    from focused.documents.files.package import Package

    document = Document(url, kinds.ZIP)
    with Package(body) as archive:
        paths = ((member, PurePosixPath(member.filename)) for member in archive.infolist())
        members = [
            (member, _MEMBER_KINDS[path.suffix.lower()])
            for member, path in paths
            if path.suffix.lower() in _MEMBER_KINDS and not path.name.startswith((".", "~$"))
            if member.file_size <= MAX_MEMBER
        ][:MAX_MEMBERS]
        if not members:
            raise Refused(Reason.UNWANTED_TYPE, "a ZIP archive with no document")
        if all(member.flag_bits & 1 for member, _ in members):
            return Document(url, kinds.ZIP, unreadable="encrypted")

        def blocks() -> Iterator[Block]:
            for member, declared in members:
                yield Heading(squeeze(clean(member.filename)), 1)
                try:
                    data = archive.read(member)
                    inner = _read(url, data, kinds.sniff(data, declared), declared, options, deadline)
                except Exception:  # noqa: BLE001 - one damaged member must not cost the others
                    inner = Document(url, declared, unreadable="damaged")
                document.links += inner.links
                document.ocr |= inner.ocr
                yield from _under_heading(inner)

        document.blocks = first_blocks(blocks())
    return document


def _under_heading(document: Document) -> list[Block]:
    for heading in (block for block in walk(document.blocks) if isinstance(block, Heading)):
        heading.level, heading.anchor = min(heading.level + 1, 6), ""
    return [Paragraph(f"[not read: {document.unreadable}]")] if document.unreadable else document.blocks
