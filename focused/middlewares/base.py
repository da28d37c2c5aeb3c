"""What the middlewares share."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from focused.core.entry import Entry
from focused.core.reasons import Reason, Refused
from focused.spiders.base import spider_of
from focused.storage.fetch import Fetch


class Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.crawl = crawler, spider_of(crawler).crawl

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def may_redirect(self, entry: Entry) -> bool:
        config = self.crawl.config
        return config.redirect_enabled and entry.hops < config.redirect_max_times


def fetch_of(request: Request) -> Fetch | None:
    """The request's fetch, or None if the frontier did not lease it, as with robots.txt."""
    return request.meta.get("fetch")


def is_own(request: Request) -> bool:
    """Whether it was made outside the frontier, as by a user's `parse`. The first middleware marks such requests."""
    return "own" in request.meta and "fetch" not in request.meta


def redirect(fetch: Fetch, url: str) -> Refused:
    """The refusal that sends this link to another URL, as an HTTP redirect would."""
    fetch.headers = {"location": url}
    return Refused(Reason.REDIRECT)
