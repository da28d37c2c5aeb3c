"""From a reply's bytes to a Document."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from focused.core.blocks import Paragraph, plain_text
from focused.core.config import Config
from focused.core.document import Document
from focused.core.identity import robots_token
from focused.core.reasons import Reason, Refused
from focused.documents import kinds
from focused.documents.files.limits import FileOptions
from focused.documents.files.reader import FILE_KINDS, file_name, read_file
from focused.documents.html.limits import check_markup, is_ordinary
from focused.documents.html.page import read_page
from focused.documents.isolation import isolated
from focused.documents.language import language_of
from focused.documents.statements import apply_headers

MAX_HTML = 32_000_000  # bytes
MAX_FILE = 250_000_000
_QUICK_SIZE = 200_000
_QUICK_TAGS = 5000


@dataclass(frozen=True)
class Options:
    extractor: str = "builtin"  # or trafilatura
    max_pages: int = 2000  # of a PDF; the rest are left out
    timeout: float = 120.0  # seconds for one file
    media: tuple[str, ...] = ()  # which of image, audio and video are wanted
    agent: str = "focused"  # the name that robots meta tags and headers may address
    ocr_pages: int = 30  # scanned pages of a PDF that are recognised
    languages: tuple[str, ...] = ()  # in which they are recognised

    @property
    def for_files(self) -> FileOptions:
        return FileOptions(self.max_pages, self.timeout, self.ocr_pages, self.languages)


def reading_options(config: Config, languages: Iterable[str] = ()) -> Options:
    return Options(
        extractor=config.extractor,
        max_pages=config.document_max_pages,
        timeout=config.document_timeout,
        media=tuple(config.media),
        agent=robots_token(config),
        ocr_pages=config.ocr_pages,
        languages=tuple(languages),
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
        document = Document(url, kind, file_name(url, headers), unreadable="media")
    elif kind != kinds.HTML and kind not in FILE_KINDS:
        raise Refused(Reason.UNWANTED_TYPE, kind)
    elif len(body) > (limit := MAX_HTML if kind == kinds.HTML else MAX_FILE):
        raise Refused(Reason.TOO_COMPLEX, f"over {limit // 10**6} MB")
    elif kind == kinds.HTML and is_ordinary(body):
        document = read_page(url, body, declared, options.agent, options.extractor)
    elif kind == kinds.HTML:
        document = isolated(_read_outsize_page, url, body, declared, options, timeout=options.timeout)
    elif kind in (kinds.TEXT, kinds.CSV) and len(body) <= _QUICK_SIZE:
        document = read_file(url, body, kind, headers, options.for_files)
    else:
        document = isolated(read_file, url, body, kind, dict(headers), options.for_files, timeout=options.timeout)
    document.text = document.text or plain_text(document.blocks)
    document.blocks = document.blocks or [Paragraph(part) for part in document.text.split("\n\n") if part]
    apply_headers(document, headers, options.agent)
    document.language = language_of(document.text or document.margins, document.locales)
    return document


def _read_outsize_page(url: str, body: bytes, declared: str, options: Options) -> Document:
    check_markup(body)
    return read_page(url, body, declared, options.agent, options.extractor)
