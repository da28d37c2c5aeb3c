"""What kind of file a reply holds. Its bytes decide, since servers often mislabel them."""

import re
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from w3lib.encoding import read_bom

HTML = "text/html"
TEXT = "text/plain"
CSV = "text/csv"
PDF = "application/pdf"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
XLS = "application/vnd.ms-excel"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
ODT = "application/vnd.oasis.opendocument.text"
ODS = "application/vnd.oasis.opendocument.spreadsheet"
ODP = "application/vnd.oasis.opendocument.presentation"
JSON = "application/json"
XML = "application/xml"
ZIP = "application/zip"
FEED = "application/rss+xml"  # also Atom feeds and sitemaps, which are read as lists of links
BINARY = "application/octet-stream"

# The kinds that are read
EXTENSIONS = {
    HTML: "html",
    PDF: "pdf",
    DOCX: "docx",
    XLSX: "xlsx",
    XLS: "xls",
    CSV: "csv",
    TEXT: "txt",
    PPTX: "pptx",
    ODT: "odt",
    ODS: "ods",
    ODP: "odp",
    JSON: "json",
    XML: "xml",
    ZIP: "zip",
}
MEDIA = ("image", "audio", "video")

_NEVER_READ = re.compile(
    r"font/|model/|text/(css|javascript|ecmascript|event-stream|calendar|vcard)"
    r"|application/(x-)?(javascript|ecmascript|manifest\+json|wasm|font|tar|7z|rar|bzip|xz|iso9660|msi|java-"
    r"|shockwave|postscript|dvi|bittorrent|apple-diskimage|debian|rpm|epub|vnd\.(rar|android|debian|ms-fontobject))"
)
_BINARY_KINDS = (PDF, DOCX, XLSX, PPTX, ODT, ODS, ODP)
_MAIN_PARTS = {"word/document": DOCX, "xl/workbook.xml": XLSX, "ppt/presentation.xml": PPTX}
_JSON_START = re.compile(rb'\s*(?:\[\s*)*\{\s*"[^"\n]*"\s*:')
_SIGNATURES = {
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/tiff": rb"II\*\0|MM\0\*",
    "image/avif": rb"\0...ftypavi",
    "image/heic": rb"\0...ftyphei",
    "audio/mp4": rb"\0...ftypM4A",
    "audio/mpeg": rb"ID3[\2-\4]|\xff[\xfb\xf3\xf2]",
    "audio/wav": rb"RIFF....WAVE",
    "audio/flac": rb"fLaC",
    "audio/ogg": rb"OggS\0",
    "video/mp4": rb"\0...ftyp",
    "video/webm": rb"\x1a\x45\xdf\xa3",
    "video/x-msvideo": rb"RIFF....AVI ",
    "application/postscript": rb"\4?%!",
    "application/rtf": rb"\{\\rtf",
    "application/gzip": rb"\x1f\x8b",
}
_SIGNATURE = re.compile(b"(?s)" + b"|".join(b"(%s)" % pattern for pattern in _SIGNATURES.values()))
_CONTROLS = bytes([*range(8), *range(14, 26), *range(28, 32)])
_FIRST_TAG = re.compile(rb"(?is)(?:\s|<\?.*?>|<!--.*?-->)*+<(?:!doctype\s+)?([a-z][\w:.-]*)[\s/>]")
_HTML_TAG = re.compile(
    rb"(?i)html|head|body|title|meta|link|base|script|style|h[1-6]|div|table|center|font|pre|br|[abp]"
)
_XML_ROOTS = {b"svg": "image/svg+xml"} | dict.fromkeys((b"rss", b"feed", b"rdf:rdf", b"urlset", b"sitemapindex"), FEED)


def bare_type(content_type: str) -> str:
    """A Content-Type header without its parameters; of repeated headers, the last."""
    return content_type.rpartition("\n")[2].partition(";")[0].strip().lower()


def unwanted(content_type: str, media: tuple[str, ...]) -> bool:
    """Whether the header alone is reason to stop a download. Vague types go on: octet-stream may be a PDF."""
    declared = bare_type(content_type)
    family = declared.partition("/")[0]
    return family not in media if family in MEDIA else _NEVER_READ.match(declared) is not None


def sniff(body: bytes, content_type: str) -> str:
    """The media type of a whole body."""
    declared, head = bare_type(content_type), body[:2048]
    if codec := read_bom(head)[0]:
        head = head.decode(codec, "replace").lstrip("\ufeff").encode()
    if signature := _SIGNATURE.match(head):
        return list(_SIGNATURES)[(signature.lastindex or 1) - 1]
    if head.startswith(b"PK\3\4"):
        return _zip_type(body, declared)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return _compound_type(body, declared)
    tag = _FIRST_TAG.match(head)
    if head.lstrip().startswith(b"%PDF-") or (b"%PDF-1." in head[:1024] and (not tag or declared == PDF)):
        return PDF
    if not tag and (len(head) - len(head.translate(None, _CONTROLS))) * 50 > len(head) + 100:
        return declared if declared.startswith(MEDIA) or declared in _BINARY_KINDS else BINARY
    return _text_type(head, tag[1].lower() if tag else b"", declared)


def _zip_type(body: bytes, declared: str) -> str:
    """Office files are ZIP archives too. An OpenDocument file begins with its media type."""
    if body[30:38] == b"mimetype":
        return next((kind for kind in (ODT, ODS, ODP) if kind.encode() in body[:200]), BINARY)
    names = _listed_names(body)
    kind = next((kind for part, kind in _MAIN_PARTS.items() if any(name.startswith(part) for name in names)), None)
    return kind or (declared if declared in _BINARY_KINDS else ZIP)


def _listed_names(body: bytes) -> list[str]:
    try:
        return ZipFile(BytesIO(body)).namelist()
    except (BadZipFile, ValueError, NotImplementedError, OverflowError):
        return []


def _compound_type(body: bytes, declared: str) -> str:
    """Office's old container holds XLS and DOC files, and the newer formats when they are encrypted."""
    if is_encrypted_package(body):
        return declared if declared in (DOCX, PPTX) else XLSX
    if "WordDocument".encode("utf-16-le") in body:
        return "application/msword"
    return XLS if declared == XLS or "ook\0".encode("utf-16-le") in body else BINARY  # its stream is Workbook or Book


def is_encrypted_package(body: bytes) -> bool:
    return body.startswith(b"\xd0\xcf\x11\xe0") and "EncryptedPackage".encode("utf-16-le") in body


def _text_type(head: bytes, first_tag: bytes, declared: str) -> str:
    if first_tag in _XML_ROOTS and not (first_tag == b"svg" and declared == HTML):
        return _XML_ROOTS[first_tag]
    if declared in (HTML, "application/xhtml+xml") or _HTML_TAG.fullmatch(first_tag):
        return HTML
    if declared in (CSV, "application/csv", "text/tab-separated-values", XLS):  # Windows serves CSV as Excel's type
        return CSV
    if first_tag and (declared.endswith(("/xml", "+xml")) or head.lstrip().startswith(b"<?xml")):
        return declared if declared.startswith(MEDIA) else XML
    if unwanted(declared, ()) or declared in _BINARY_KINDS:
        return declared
    return JSON if declared.endswith(("json", "/jsonl")) or _JSON_START.match(head) else TEXT
