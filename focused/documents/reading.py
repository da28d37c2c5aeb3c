"""From a reply's bytes to a Document."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import unquote

from focused.core.blocks import Paragraph, plain_text
from focused.core.config import Config
from focused.core.document import MAX_ANCHOR, MAX_LINKS, Document, Link
from focused.core.identity import robots_token
from focused.core.reasons import Reason, Refused
from focused.documents import kinds
from focused.documents.html.limits import check_markup, is_ordinary
from focused.documents.html.page import read_page
from focused.documents.isolation import isolated
from focused.documents.language import language_of
from focused.documents.statements import apply_headers
from focused.documents.text import clean, links_in, squeeze

MAX_HTML = 32_000_000  # bytes
MAX_FILE = 250_000_000
_QUICK_SIZE = 200_000
_QUICK_TAGS = 5000
_FILES = (kinds.PDF, kinds.DOCX, kinds.XLSX, kinds.XLS, kinds.CSV, kinds.TEXT)


@dataclass(frozen=True)
class Options:
    extractor: str = "builtin"  # or trafilatura
    max_pages: int = 2000  # of a PDF; the rest are left out
    timeout: float = 120.0  # seconds for one file
    media: tuple[str, ...] = ()  # which of image, audio and video are wanted
    agent: str = "focused"  # the name that robots meta tags and headers may address


def reading_options(config: Config) -> Options:
    return Options(
        extractor=config.extractor,
        max_pages=config.document_max_pages,
        timeout=config.document_timeout,
        media=tuple(config.media),
        agent=robots_token(config),
    )


_DEFAULTS = Options()


def is_quick(body: bytes, headers: Mapping[str, str], options: Options = _DEFAULTS) -> bool:
    """Whether `read` will take only milliseconds, so that it needs no worker thread."""
    if len(body) > _QUICK_SIZE or options.extractor != "builtin":
        return False
    is_html = kinds.sniff(body, headers.get("content-type", "")) == kinds.HTML
    return is_html and body.count(b"<") <= _QUICK_TAGS and is_ordinary(body)


def read(url: str, body: bytes, headers: Mapping[str, str], options: Options = _DEFAULTS) -> Document:
    """Thread-safe. Header names are in lower case, and repeated headers are joined by line breaks.

    Raises `Refused` with UNWANTED_TYPE, BROKEN_FILE or TOO_COMPLEX.
    """
    declared = headers.get("content-type", "")
    kind = kinds.sniff(body, declared)
    if kind.partition("/")[0] in options.media:
        document = Document(url, kind, _file_name(url), unreadable="media")
    elif kind != kinds.HTML and kind not in _FILES:
        raise Refused(Reason.UNWANTED_TYPE, kind)
    elif len(body) > (limit := MAX_HTML if kind == kinds.HTML else MAX_FILE):
        raise Refused(Reason.TOO_COMPLEX, f"over {limit // 10**6} MB")
    elif kind == kinds.HTML and is_ordinary(body):
        document = read_page(url, body, declared, options.agent, options.extractor)
    elif kind == kinds.HTML:
        document = isolated(_read_outsize_page, url, body, declared, options, timeout=options.timeout)
    elif kind in (kinds.TEXT, kinds.CSV) and len(body) <= _QUICK_SIZE:
        document = _read_file(url, body, kind, declared, options.max_pages)
    else:
        document = isolated(_read_file, url, body, kind, declared, options.max_pages, timeout=options.timeout)
    document.text = document.text or plain_text(document.blocks)
    document.blocks = document.blocks or [Paragraph(part) for part in document.text.split("\n\n") if part]
    apply_headers(document, headers, options.agent)
    document.language = language_of(document.text or document.margins, document.locales)
    return document


def _read_outsize_page(url: str, body: bytes, declared: str, options: Options) -> Document:
    check_markup(body)
    return read_page(url, body, declared, options.agent, options.extractor)


def _read_file(url: str, body: bytes, kind: str, declared: str, max_pages: int) -> Document:
    from focused.documents.files import plain, sheets

    if kinds.is_encrypted_package(body):
        document = Document(url, kind, unreadable="encrypted")
    elif kind == kinds.PDF:
        from focused.documents.files.pdf import read_pdf

        document = read_pdf(url, body, max_pages)
    elif kind == kinds.DOCX:
        from focused.documents.files.word import read_docx

        document = read_docx(url, body)
    elif kind in (kinds.XLSX, kinds.XLS):
        document = sheets.read_xlsx(url, body) if kind == kinds.XLSX else sheets.read_xls(url, body)
    else:
        document = plain.read_plain(url, body, declared, kind == kinds.CSV)
    links: dict[str, Link] = {}
    for link in document.links + links_in(document.text):
        links.setdefault(link.url, link)
    document.links = list(links.values())[:MAX_LINKS]
    is_table = document.content_type in (kinds.XLSX, kinds.XLS, kinds.CSV)
    first_line = "" if is_table else document.text[:MAX_ANCHOR].partition("\n")[0]
    document.title = squeeze(document.title or first_line or _file_name(url))[:MAX_ANCHOR]
    return document


def _file_name(url: str) -> str:
    return clean(unquote(url.partition("?")[0].rpartition("/")[2]))
