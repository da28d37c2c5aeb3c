"""The hosts under a country's domain, and the pages of a site, from Common Crawl's index."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote
from zlib import crc32

from focused.core.config import Config
from focused.core.urls import is_public_suffix, origin_of
from focused.core.words import url_words
from focused.documents.countries.domains import domain_of_country
from focused.seeds.providers.base import Audience, ProviderError, SearchResult, dig, url_of, without_credentials
from focused.seeds.providers.cdx import GAP, CapReached, CdxIndex, IndexBlock
from focused.seeds.providers.client import ApiClient

STEM = 6  # letters of a term's word that are looked for in a URL
MIN_STEM = 4  # A shorter word must stand alone there, or "tax" would match "syntax".
SAMPLE_PAGES = 3  # of a host, whose URLs' words describe it
NOTICEABLE_BLOCKS = 10  # from this many to download, the user is told how long it takes

logger = logging.getLogger(__name__)


class UrlMatcher:
    """Finds terms in a URL. Host names run words together, so a word may lie inside a longer one."""

    def __init__(self, terms: Sequence[str]) -> None:
        self._patterns = {
            term: re.compile(".{0,9}".join(map(_pattern, term.lower().split()))) for term in terms if term
        }
        self._any = re.compile("|".join(pattern.pattern for pattern in self._patterns.values()) or "(?!)")

    def terms_in(self, text: str) -> list[str]:
        text = unquote(text).lower()
        return [term for term, each in self._patterns.items() if each.search(text)] if self._any.search(text) else []


def _pattern(word: str) -> str:
    stem = word[:STEM] if len(word) <= MIN_STEM else word.removesuffix("s")[:STEM]
    return re.escape(stem) if len(stem) >= MIN_STEM else rf"(?<![a-z]){re.escape(stem)}(?![a-z])"


@dataclass(slots=True)
class IndexEntry:
    """A host or a page, with the evidence in its URLs."""

    url: str
    terms: list[str]  # in a host's name, or in a page's path
    pages: int = 0
    matching: int = 0  # pages whose path holds a term
    samples: list[str] = field(default_factory=list)

    def rank(self) -> tuple[float, int, int]:
        return -len(self.terms) - self.matching / (self.pages + 1), -self.pages, len(self.url)


class CommonCrawl:
    name = "commoncrawl"

    def __init__(self, config: Config, client: ApiClient) -> None:
        self._index = CdxIndex(config, client)
        self.address = without_credentials(self._index.index_url)

    def probe(self) -> bool:
        return bool(self._index.latest_crawl())

    def sites(self, terms: Sequence[str], limit: int, audience: Audience, domain: str) -> Iterator[SearchResult]:
        """The hosts under a public suffix, by default the country's, or the pages of any other domain."""
        if not (domain := domain or (domain_of_country(audience.country) if audience.country else "")):
            raise ProviderError("lists the sites of a country or a domain, and none was given", cooldown=0)
        matcher, by_host = UrlMatcher(terms), "." not in domain or is_public_suffix(domain)
        blocks, done = self._blocks(domain, matcher, by_host), 0
        entries: dict[str, IndexEntry] = {}
        try:
            for block in blocks:
                for key, record in self._index.captures(block, domain):
                    _count(entries, key, dig(record, "url"), matcher, by_host)
                done += 1
        except ProviderError as error:
            more = ", and another run goes on from there" if isinstance(error, CapReached) else ""
            stopped = ProviderError(f"{error} after {done:,} of {len(blocks):,} index blocks{more}", error.cooldown)
            stopped.partial = _best(entries, limit)
            raise stopped from None
        yield from _best(entries, limit)

    def _blocks(self, domain: str, matcher: UrlMatcher, by_host: bool) -> list[IndexBlock]:
        """In the order of reading: cached, then named like the topic, then spread evenly in case the cap is reached."""
        # A block that lies within one host adds no host to the list.
        blocks = [b for b, after in self._index.blocks(domain) if not by_host or _host(b.first_key) != _host(after)]
        missing = {block for block in blocks if not self._index.is_cached(block)}
        if len(missing) >= NOTICEABLE_BLOCKS:
            message = "Reading up to %d blocks of Common Crawl's index for %s, one every %g s. Ctrl-C keeps those read."
            logger.warning(message, len(missing), domain, GAP)
        return sorted(
            blocks,
            key=lambda b: (
                b in missing,
                not matcher.terms_in(b.first_key.decode(errors="replace")),
                crc32(b.first_key),
            ),
        )


def _host(key: bytes) -> bytes:
    return key.partition(b")")[0]


def _count(entries: dict[str, IndexEntry], key: str, address: object, matcher: UrlMatcher, by_host: bool) -> None:
    host, _, path = key.partition(")")
    terms, name = matcher.terms_in(path), host if by_host else key
    if not (entry := entries.get(name)):
        if not (url := url_of(address)):
            return
        entry = entries[name] = (
            IndexEntry(f"{origin_of(url)}/", matcher.terms_in(host)) if by_host else IndexEntry(url, terms)
        )
    if by_host:
        entry.pages += 1
        entry.matching += bool(terms)
        if terms and len(entry.samples) < SAMPLE_PAGES and (url := url_of(address)):
            entry.samples.append(url_words(url))


def _best(entries: dict[str, IndexEntry], limit: int) -> list[SearchResult]:
    best = sorted(entries.values(), key=IndexEntry.rank)[:limit]
    return [SearchResult(each.url, ", ".join(each.terms), "; ".join(each.samples)) for each in best]
