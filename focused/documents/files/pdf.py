"""Reads a PDF with pdfium, which is not thread-safe: call it only in a process of its own."""

import ctypes
import re
from collections.abc import Iterator

import pypdfium2
from pypdfium2 import raw

from focused.core.document import CONTEXT, MAX_ANCHOR, Document, Link
from focused.core.reasons import Reason, Refused
from focused.core.urls import canonical
from focused.documents.files.limits import within_limit
from focused.documents.kinds import PDF
from focused.documents.statements import first_date
from focused.documents.text import clean, squeeze

_MAKESHIFT_TITLE = re.compile(r"(?i)untitled|microsoft \w+ - |.*\.(?:docx?|pdf|indd|dvi|qxd|xlsx?|pptx?|tex)$")
_LINKS_PER_PAGE = 500


def read_pdf(url: str, body: bytes, max_pages: int) -> Document:
    """Of a longer file, the first `max_pages` pages."""
    document = Document(url, PDF)
    try:
        pdf = pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError as error:
        if error.err_code not in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Refused(Reason.BROKEN_FILE, "not a sound PDF") from None
        document.unreadable = "encrypted"
        return document
    with pdf:
        pages = list(within_limit(_page_texts(pdf, max_pages, document)))
        if not pages:
            raise Refused(Reason.BROKEN_FILE, "none of its pages can be read")
        title = squeeze(clean(pdf.get_metadata_value("Title")))
        document.title = "" if _MAKESHIFT_TITLE.match(title) else title
        document.published = first_date([pdf.get_metadata_value("CreationDate")])
        document.text = "\n\n".join(filter(None, pages))
        if not document.text or (len(document.text) < 40 * len(pages) and _begins_with_picture(pdf)):
            document.text, document.unreadable = "", "scanned"  # a scanner's stamp or page number is no text
    return document


def _page_texts(pdf: pypdfium2.PdfDocument, max_pages: int, document: Document) -> Iterator[str]:
    """Adds each page's links to the document on the way."""
    for number in range(min(len(pdf), max_pages)):
        try:
            page = pdf[number]
            letters = page.get_textpage()
        except pypdfium2.PdfiumError:
            continue
        document.links += _links(pdf, page, letters, document.url)
        yield _paragraphs(clean(letters.get_text_range()))
        page.close()


def _paragraphs(text: str) -> str:
    """A PDF has only lines. One that ends a sentence well short of the margin ends a paragraph."""
    lines = [line for line in map(squeeze, text.split("\n")) if line]
    short = 0.8 * max(map(len, lines), default=0)
    return "".join(line + ("\n\n" if len(line) < short and line[-1] in ".!?。।" else "\n") for line in lines).strip()


def _links(
    pdf: pypdfium2.PdfDocument, page: pypdfium2.PdfPage, letters: pypdfium2.PdfTextPage, base: str
) -> Iterator[Link]:
    place, link, area = ctypes.c_int(0), raw.FPDF_LINK(), raw.FS_RECTF()
    target = ctypes.create_string_buffer(4096)
    while place.value < _LINKS_PER_PAGE and raw.FPDFLink_Enumerate(page, ctypes.byref(place), ctypes.byref(link)):
        action = raw.FPDFLink_GetAction(link)
        if not action or not 1 < raw.FPDFAction_GetURIPath(pdf, action, target, len(target)) <= len(target):
            continue
        if url := canonical(target.value.decode(errors="replace"), base):
            raw.FPDFLink_GetAnnotRect(link, area)
            bottom, top = sorted((area.bottom, area.top))
            anchor = squeeze(clean(letters.get_text_bounded(area.left, bottom, area.right, top)))
            line = squeeze(clean(letters.get_text_bounded(bottom=bottom, top=top)))
            yield Link(url, anchor[:MAX_ANCHOR], line[: 2 * CONTEXT])


def _begins_with_picture(pdf: pypdfium2.PdfDocument) -> bool:
    return any(True for _ in pdf[0].get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
