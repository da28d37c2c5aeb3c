"""Reads a PDF with pdfium, which is not thread-safe: call it only in a process of its own."""

import ctypes
import re
import time
from collections.abc import Iterator

from pypdfium2 import PdfDocument, PdfiumError, PdfPage, PdfTextPage, raw

from focused.core.blocks import Table, plain_text
from focused.core.document import CONTEXT, MAX_ANCHOR, Document, Link
from focused.core.reasons import Reason, Refused
from focused.core.urls import canonical
from focused.documents.dates import first_date
from focused.documents.files.limits import FileOptions, within_limit
from focused.documents.files.pdf import ocr
from focused.documents.files.pdf.fragments import PageText
from focused.documents.files.pdf.layout import Line, Page, blocks_of, lay_out
from focused.documents.kinds import PDF
from focused.documents.text import clean, squeeze

_MAKESHIFT_TITLE = re.compile(r"(?i)untitled|microsoft \w+ - |.*\.(?:docx?|pdf|indd|dvi|qxd|xlsx?|pptx?|tex)$")
_LINKS_PER_PAGE = 500
_STAMP = 40  # characters; a scanner's stamp or a page number is no text
_SCAN_SHARE = 0.4  # of a page, which a scanned picture covers at least


def read_pdf(url: str, body: bytes, options: FileOptions, deadline: float) -> Document:
    try:
        pdf = PdfDocument(body)
    except PdfiumError as error:
        if error.err_code not in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Refused(Reason.BROKEN_FILE, "not a sound PDF") from None
        return Document(url, PDF, unreadable="encrypted")
    with pdf:
        document = Document(url, PDF)
        pages = dict(within_limit(_pages(pdf, document, options, deadline), lambda page: _length(page[1])))
        if not pages:
            raise Refused(Reason.BROKEN_FILE, "none of its pages can be read")
        title, author = (squeeze(clean(pdf.get_metadata_value(name))) for name in ("Title", "Author"))
        document.title, document.author = "" if _MAKESHIFT_TITLE.match(title) else title, author or None
        document.published = first_date([pdf.get_metadata_value("CreationDate")])
        document.modified = first_date([pdf.get_metadata_value("ModDate")])
        length = sum(map(_length, pages.values()))
        if not length or (length < _STAMP * len(pages) and not document.ocr and _is_scan(pdf[min(pages) - 1])):
            document.unreadable = "scanned"
    document.blocks = [] if document.unreadable else blocks_of(pages)
    return document


def _pages(pdf: PdfDocument, document: Document, options: FileOptions, deadline: float) -> Iterator[tuple[int, Page]]:
    """The content of each page, with its number. Adds the links to the document on the way."""
    scans = 0
    for number in range(min(len(pdf), options.max_pages)):
        try:
            page = pdf[number]
            characters = page.get_textpage()
        except PdfiumError:
            continue
        document.links += _links(pdf, page, characters, document.url)
        content = _content(page, characters) if time.monotonic() < deadline else _lines_only(characters)
        if _length(content) < _STAMP and _is_scan(page):
            scans += 1
            if scans <= options.ocr_pages and _length(words := _recognised(page, options, deadline)) >= _STAMP:
                content, document.ocr = words, True
        yield number + 1, content
        page.close()


def _content(page: PdfPage, characters: PdfTextPage) -> Page:
    text = PageText(page, characters)
    return lay_out(text.fragments(), text.rules)


def _lines_only(characters: PdfTextPage) -> Page:
    """Ten times as quick as the layout, for the rest of a file that is running out of time."""
    lines = [Line(text, 0) for line in characters.get_text_range().split("\n") if (text := squeeze(line))]
    return [lines] if lines else []


def _recognised(page: PdfPage, options: FileOptions, deadline: float) -> Page:
    seconds = deadline - time.monotonic()
    copy = ocr.recognise(page, options.languages, seconds) if seconds > 0 and ocr.is_available() else None
    return _content(words := copy[0], words.get_textpage()) if copy else []


def _length(page: Page) -> int:
    return sum(len(plain_text([p])) if isinstance(p, Table) else sum(len(line.text) for line in p) for p in page)


def _is_scan(page: PdfPage) -> bool:
    bounds = [picture.get_bounds() for picture in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE])]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered > _SCAN_SHARE * page.get_width() * page.get_height())


def _links(pdf: PdfDocument, page: PdfPage, characters: PdfTextPage, base: str) -> Iterator[Link]:
    place, link, area = ctypes.c_int(0), raw.FPDF_LINK(), raw.FS_RECTF()
    target = ctypes.create_string_buffer(4096)
    while place.value < _LINKS_PER_PAGE and raw.FPDFLink_Enumerate(page, ctypes.byref(place), ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        if not action or not 1 < raw.FPDFAction_GetURIPath(pdf, action, target, len(target)) <= len(target):
            continue
        if url := canonical(target.value.decode(errors="replace"), base):
            raw.FPDFLink_GetAnnotRect(link, area)
            bottom, top = sorted((area.bottom, area.top))
            anchor = squeeze(clean(characters.get_text_bounded(area.left, bottom, area.right, top)))
            line = squeeze(clean(characters.get_text_bounded(bottom=bottom, top=top)))
            yield Link(url, anchor[:MAX_ANCHOR], line[: 2 * CONTEXT])
