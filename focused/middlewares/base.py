"""What the middlewares share."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from focused.spiders.base import spider_of
from focused.storage.fetch import Fetch


class Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.crawl = crawler, spider_of(crawler).crawl

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


def fetch_of(request: Request) -> Fetch | None:
    """The request's fetch, or None if the frontier did not lease it, as with robots.txt."""
    return request.meta.get("fetch")
