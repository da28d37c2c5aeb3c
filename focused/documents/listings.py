"""Sitemaps, feeds and llms.txt files, as lists of links.

They are scanned rather than parsed as XML: real ones have bare ampersands, wrong namespaces and missing ends, and a
scan expands no entities.
"""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from html import unescape

from w3lib.encoding import html_to_unicode

from focused.core.document import CONTEXT, MAX_ANCHOR, MAX_LINKS, Link
from focused.core.reasons import Reason, Refused
from focused.core.urls import canonical
from focused.documents.text import clean, squeeze

MAX_LISTING = 60_000_000  # This counts unpacked bytes. The sitemap protocol allows 50 MiB.

LLMS_TXT = "/llms.txt"

_KINDS = {"urlset": "urlset", "sitemapindex": "sitemapindex", "rss": "rss", "rdf": "rss", "feed": "atom"}
_ENTRIES = {"urlset": "url", "sitemapindex": "sitemap", "rss": "item", "atom": "entry"}
_ROOT = re.compile(r"<(?:[\w.-]++:)?([a-zA-Z][\w.-]*+)[\s/>]")
_LITERAL = re.compile(r"(?s)<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)")
_ELEMENT = re.compile(r"<(?:[\w.-]++:)?(loc|link|guid|id|title|description|summary)(\s[^<>]*+)?/?>([^<]*)")
_ATTRIBUTE = re.compile(r"""\s(href|rel)\s*=\s*["']([^"']*)""")
_URL_LINE = re.compile(r"(?i)(?<![^\r\n])[ \t]*+(https?://[^\r\n]+)")
_MARKDOWN_LINK = re.compile(
    r"(?m)^#+ +(.*)|\[([^][\n]{0,500})\]\(<?((?:[^\s()<>]|\([^\s()]*\))++)>?[^()\n]*\)(?:: *(.*))?"
)
_ENTITY = re.compile(r"&#?\w{1,8};")
_TAG = re.compile(r"<[^<>]*>")


@dataclass(slots=True)
class Listing:
    kind: str  # It is urlset, sitemapindex, text, llms, rss or atom.
    links: list[Link]

    @property
    def is_index(self) -> bool:
        """Whether its links are further sitemaps."""
        return self.kind == "sitemapindex"


def is_listing(url: str, body: bytes, bare_urls: bool = True) -> bool:
    """Whether a reply is a sitemap, a feed or an llms.txt. With `bare_urls`, a text of nothing but URLs counts."""
    start = body[:5000]
    if start[:15].lower().startswith((b"<!doctype html", b"<html")):
        return False
    if start.startswith(b"\x1f\x8b"):
        with suppress(zlib.error):
            start = zlib.decompressobj(wbits=31).decompress(start, 5000)
    text = html_to_unicode(None, start)[1].strip()
    if text.startswith("<"):
        return (root := _ROOT.search(_LITERAL.sub("", text))) is not None and root[1].lower() in _KINDS
    lines = text.split()
    return url.endswith(LLMS_TXT) or (bare_urls and bool(lines) and all(map(_URL_LINE.match, lines[:-1] or lines)))


def read_listing(url: str, body: bytes) -> Listing:
    """Raises `Refused` if it is no listing, or damaged, or too large."""
    text = html_to_unicode(None, _unpacked(body))[1].replace("\0", "").strip()
    if url.endswith(LLMS_TXT) and not text.startswith("<"):
        return Listing("llms", _distinct(_markdown_links(text, url)))
    if "<" not in text[:1000]:
        links = _distinct(Link(target) for line in _URL_LINE.finditer(text) if (target := canonical(line[1])))
        if not links:
            raise Refused(Reason.UNWANTED_TYPE, "not a sitemap or feed")
        return Listing("text", links)
    text = _LITERAL.sub(lambda match: (match[1] or "").replace("&", "&amp;").replace("<", "&lt;"), text)
    kind = next(filter(None, (_KINDS.get(name.lower()) for name in _ROOT.findall(text, 0, 5000)[:8])), "")
    if not kind:
        raise Refused(Reason.UNWANTED_TYPE, "not a sitemap or feed")
    entries = _entries(text, _ENTRIES[kind])
    return Listing(kind, _distinct(link for entry in entries if (link := _link_of(entry, kind, url))))


def _unpacked(body: bytes) -> bytes:
    for _ in range(2):  # Some servers compress a .gz file again.
        if body.startswith(b"\x1f\x8b"):
            try:
                body = zlib.decompressobj(wbits=31).decompress(body, MAX_LISTING + 1)
            except zlib.error:
                raise Refused(Reason.BROKEN_FILE, "not sound gzip") from None
        if len(body) > MAX_LISTING:
            raise Refused(Reason.TOO_COMPLEX, f"a listing of over {MAX_LISTING // 10**6} MB")
    return body


def _markdown_links(text: str, base: str) -> Iterator[Link]:
    """An llms.txt has lines such as `- [name](url): notes`, under headings."""
    section = ""
    for heading, name, reference, notes in _MARKDOWN_LINK.findall(text):
        section = heading or section
        if reference and (url := canonical(reference, base)):
            yield Link(url, _words(name)[:MAX_ANCHOR], _words(notes)[: 2 * CONTEXT], _words(section)[:MAX_ANCHOR])


def _entries(text: str, name: str) -> Iterator[str]:
    """What follows each opening tag, up to the next tag of that name."""
    start = None
    for tag in re.finditer(rf"<(/?)(?:[\w.-]++:)?{name}(?:\s[^<>]*+)?>", text):
        if start is not None:
            yield text[start : tag.start()]
        start = None if tag[1] else tag.end()
    if start is not None and (end := text.rfind("</", start)) > 0:  # The file is cut off.
        yield text[start:end]


def _link_of(entry: str, kind: str, base: str) -> Link | None:
    fields: dict[str, str] = {}
    for name, attributes, content in _ELEMENT.findall(entry):
        given = dict(_ATTRIBUTE.findall(attributes)) if name == "link" else {}
        if given.get("rel", "alternate") == "alternate" and (value := given.get("href") or content.strip()):
            fields.setdefault(name, value)
    if kind in ("rss", "atom"):
        reference, fallback = fields.get("link"), fields.get("guid") or fields.get("id")
    else:
        reference, fallback = fields.get("loc"), entry.partition("<")[0]
    url = canonical(_unescaped(reference), base) if reference else canonical(_unescaped(fallback or ""))
    if url is None:
        return None
    summary = fields.get("description") or fields.get("summary") or ""
    return Link(url, _words(fields.get("title", ""))[:MAX_ANCHOR], _words(summary)[: 2 * CONTEXT])


def _unescaped(text: str) -> str:
    """Only whole entities: in `?a=1&copy=2` there is none."""
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text)


def _words(escaped_html: str) -> str:
    return squeeze(clean(_unescaped(_TAG.sub(" ", _unescaped(escaped_html[:5000]))))) if escaped_html else ""


def _distinct(links: Iterator[Link]) -> list[Link]:
    found: dict[str, Link] = {}
    for link in links:
        found.setdefault(link.url, link)
        if len(found) == MAX_LINKS:
            break
    return list(found.values())
