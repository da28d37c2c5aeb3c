"""Chooses the reader for a file."""

from collections.abc import Mapping
from urllib.parse import unquote

from focused.core.document import MAX_ANCHOR, MAX_LINKS, Document, Link
from focused.documents import kinds
from focused.documents.files.limits import FileOptions
from focused.documents.text import clean, links_in, squeeze

FILE_KINDS = frozenset(kinds.EXTENSIONS) - {kinds.HTML}


def read_file(url: str, body: bytes, kind: str, headers: Mapping[str, str], options: FileOptions) -> Document:
    from focused.documents.files import plain, sheets

    if kinds.is_encrypted_package(body):
        document = Document(url, kind, unreadable="encrypted")
    elif kind == kinds.PDF:
        from focused.documents.files.pdf import read_pdf

        document = read_pdf(url, body, options.max_pages)
    elif kind == kinds.DOCX:
        from focused.documents.files.word import read_docx

        document = read_docx(url, body)
    elif kind in (kinds.XLSX, kinds.XLS):
        document = sheets.read_xlsx(url, body) if kind == kinds.XLSX else sheets.read_xls(url, body)
    else:
        document = plain.read_plain(url, body, headers.get("content-type", ""), kind == kinds.CSV)
    links: dict[str, Link] = {}
    for link in document.links + links_in(document.text):
        links.setdefault(link.url, link)
    document.links = list(links.values())[:MAX_LINKS]
    is_table = document.content_type in (kinds.XLSX, kinds.XLS, kinds.CSV)
    first_line = "" if is_table else document.text[:MAX_ANCHOR].partition("\n")[0]
    document.title = squeeze(document.title or first_line or file_name(url, headers))[:MAX_ANCHOR]
    return document


def file_name(url: str, headers: Mapping[str, str]) -> str:
    return clean(unquote(url.partition("?")[0].rpartition("/")[2]))
