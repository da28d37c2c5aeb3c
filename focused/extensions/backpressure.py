"""Caps the memory that large downloads hold, by pausing their connections."""

import asyncio
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from focused.downloader.internals import requests_in_progress
from focused.spiders.base import spider_of

LARGE = 1024 * 1024  # A smaller reply is neither counted nor paused, so pages keep flowing past large files.
CHECK_EVERY = 0.05  # No signal says when Scrapy has finished with a request, so paused ones look this often.


class Backpressure:
    """The oldest large reply is never paused, so the crawl always moves, and the cap is passed by one reply at most."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.cap = crawler, spider_of(crawler).crawl.config.max_bytes_in_flight
        if not self.cap:
            raise NotConfigured
        self._held: dict[Request, int] = {}  # The oldest comes first.
        self._check: asyncio.TimerHandle | None = None
        crawler.signals.connect(self._count, signals.bytes_received)
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _count(self, data: bytes, request: Request) -> None:
        if (transfer := request.meta.get("transfer")) and (size := transfer.count(data)) > LARGE:
            self._held[request] = size
            self._regulate()

    def _regulate(self) -> None:
        in_progress = requests_in_progress(self.crawler.engine)
        self._held = {request: size for request, size in self._held.items() if request in in_progress}
        is_full = sum(self._held.values()) > self.cap
        for place, request in enumerate(self._held):
            if transfer := request.meta.get("transfer"):
                (transfer.pause if is_full and place else transfer.resume)()
        if self._held and not self._check:
            self._check = asyncio.get_running_loop().call_later(CHECK_EVERY, self._check_again)

    def _check_again(self) -> None:
        self._check = None
        self._regulate()

    def _close(self) -> None:
        if self._check:
            self._check.cancel()
