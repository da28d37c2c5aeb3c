"""Links that the crawl follows whatever the strategy: a page's frames, and the sitemaps and feeds of good hosts."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field

from cachetools import LRUCache

from focused.core.entry import Entry
from focused.core.frontier import Outcome
from focused.core.reasons import TRANSIENT, Reason
from focused.core.urls import canonical, host_of, origin_of, site_of
from focused.crawl.intake import Intake
from focused.documents.listings import LLMS_TXT, Listing
from focused.storage.fetch import Fetch

logger = logging.getLogger(__name__)

PROOF = 3  # This many kept pages prove a host on topic.
LISTINGS_PER_HOST = 20
LISTINGS_PER_SEED = 500  # The user named this index, so more of it is read.
FEEDS_PER_HOST = 2  # A blog has a feed of comments for every post.
SITEMAP_XML = "/sitemap.xml"


def frames(fetch: Fetch) -> Iterator[Entry]:
    """A frame from the page's own site is a part of that page, so it is as good as the link that led there."""
    entry, document, judgement = fetch.entry, fetch.document, fetch.judgement
    if document and judgement and not document.nofollow and (judgement.follow or len(document.text) < 200):
        for url in document.frames:
            if site_of(host_of(url)) == site_of(host_of(entry.url)):
                yield Entry(url, max(entry.score, judgement.relevance), entry.depth + 1, entry.url, entry.anchor)


def is_missed_guess(fetch: Fetch) -> bool:
    """Whether it looked for a listing at a usual place, and there was none. No page is missing then."""
    entry, reason = fetch.entry, fetch.reason
    is_guess = entry.listing and entry.depth > 0 and entry.url.endswith((SITEMAP_XML, LLMS_TXT))
    return is_guess and reason not in (Reason.LISTING, Reason.REDIRECT, Reason.UNCHANGED, *TRANSIENT)


@dataclass(slots=True)
class _HostListings:
    kept: int = 0
    offered: int = 0
    found: list[Entry] = field(default_factory=list)  # These listings wait until the host is worth them.
    is_listed: bool = False


class Listings:
    """Queues a host's listings once it has proved on topic, or sooner if its links run out."""

    def __init__(self, intake: Intake) -> None:
        self.intake = intake
        self._hosts: LRUCache[str, _HostListings] = LRUCache(10_000)

    def observe(self, fetch: Fetch, outcome: Outcome) -> None:
        entry, name = fetch.entry, host_of(fetch.entry.url)
        is_promising = fetch.judgement is not None and (fetch.line is not None or entry.parent is None)
        host = self._hosts.setdefault(name, _HostListings()) if is_promising else self._hosts.get(name)
        if not host or host.is_listed:
            return
        if is_promising:
            host.kept += fetch.line is not None
            if not host.found or (fetch.document and fetch.document.feeds):  # Often only the front page names a feed.
                host.found = _listings_of(fetch)
        if host.kept >= PROOF or not any(link.score >= 0 for link in self.intake.frontier.best(1, name)):
            self.intake.add(self._limited(host, host.found))
            host.found, host.is_listed = [], True

    def of_index(self, entry: Entry, listing: Listing) -> list[Entry]:
        entries = [Entry(link.url, entry.score, entry.depth, entry.url, listing=True) for link in listing.links]
        host = self._hosts.setdefault(host_of(entry.url), _HostListings())
        chosen = self._limited(host, entries, LISTINGS_PER_HOST if entry.depth else LISTINGS_PER_SEED)
        if not entry.depth and len(chosen) < len(entries):
            logger.warning("Only %d of the %d sitemaps in %s are read", len(chosen), len(entries), entry.url)
        return chosen

    def _limited(self, host: _HostListings, entries: list[Entry], limit: int = LISTINGS_PER_HOST) -> list[Entry]:
        entries = entries[: max(limit - host.offered, 0)]
        host.offered += len(entries)
        return entries


def _listings_of(fetch: Fetch) -> list[Entry]:
    assert fetch.document
    assert fetch.judgement
    entry, score = fetch.entry, fetch.judgement.relevance
    references = (*fetch.document.feeds[:FEEDS_PER_HOST], *(fetch.sitemaps or [SITEMAP_XML]))
    urls = [*filter(None, (canonical(reference, entry.url) for reference in references))]
    urls.insert(min(len(urls), 5), origin_of(entry.url) + LLMS_TXT)
    return [Entry(url, score, entry.depth + 1, entry.url, listing=True) for url in urls[:LISTINGS_PER_HOST]]
