"""Links that the crawl follows whatever the strategy: a page's frames, and the sitemaps and feeds of good hosts."""

from collections.abc import Iterator

from cachetools import LRUCache

from focused.core.entry import Entry
from focused.core.urls import canonical, host_of, site_of
from focused.documents.listings import Listing
from focused.storage.fetch import Fetch

PROOF = 3  # kept pages that prove a host on topic
LISTINGS_PER_HOST = 20
FEEDS_PER_HOST = 2  # a blog has a feed of comments for every post


def frames(fetch: Fetch) -> Iterator[Entry]:
    """A frame from the page's own site is a part of that page, so it is as good as the link that led there."""
    entry, document, judgement = fetch.entry, fetch.document, fetch.judgement
    if document and judgement and not document.nofollow and (judgement.follow or len(document.text) < 200):
        for url in document.frames:
            if site_of(host_of(url)) == site_of(host_of(entry.url)):
                yield Entry(url, max(entry.score, judgement.relevance), entry.depth + 1, entry.url, entry.anchor)


class Listings:
    def __init__(self) -> None:
        self._kept: LRUCache[str, int] = LRUCache(10_000)
        self._offered: LRUCache[str, int] = LRUCache(10_000)

    def of_host(self, fetch: Fetch) -> list[Entry]:
        """The host's sitemaps and feeds, when this kept page is the one that proves it on topic."""
        entry, host = fetch.entry, host_of(fetch.entry.url)
        self._kept[host] = self._kept.get(host, 0) + 1
        if self._kept[host] != PROOF or not fetch.document or not fetch.judgement:
            return []
        urls = [canonical(url, entry.url) for url in (*fetch.sitemaps, *fetch.document.feeds[:FEEDS_PER_HOST])]
        return self._limited(host, [url for url in urls if url], entry, fetch.judgement.relevance, entry.depth + 1)

    def of_index(self, entry: Entry, listing: Listing) -> list[Entry]:
        return self._limited(host_of(entry.url), [link.url for link in listing.links], entry, entry.score, entry.depth)

    def _limited(self, host: str, urls: list[str], parent: Entry, score: float, depth: int) -> list[Entry]:
        offered = self._offered.get(host, 0)
        urls = urls[: LISTINGS_PER_HOST - offered]
        self._offered[host] = offered + len(urls)
        return [Entry(url, score, depth, parent.url, listing=True) for url in urls]
