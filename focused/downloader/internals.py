"""Every use of a private name of Scrapy or Twisted. A test fails when one of them moves."""

from collections.abc import Callable
from typing import Any, cast

from scrapy import Request, Spider
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from twisted.web.client import HTTPConnectionPool

from focused.core.urls import suffix_list
from focused.downloader.tls import VerifyingPolicy

IDLE_CONNECTIONS = 64


def keep_cookies_offline() -> None:
    """Scrapy's cookie middleware would download the public suffix list, on the reactor thread."""
    cookies._split_domain = suffix_list()


class BoundedPool(HTTPConnectionPool):
    """Twisted keeps a connection to every host for four minutes, which a wide crawl has no file handles for."""

    def _putConnection(self, key: Any, connection: Any) -> None:  # noqa: N802
        self._connections[key] = self._connections.pop(key, [])  # The most recently used goes last.
        super()._putConnection(key, connection)  # type: ignore[no-untyped-call]
        while len(self._timeouts) > max(IDLE_CONNECTIONS, self.maxPersistentPerHost) or (
            len(self._connections) > 2 * IDLE_CONNECTIONS
        ):
            for idle in self._connections.pop(next(iter(self._connections))):
                self._timeouts.pop(idle).cancel()
                idle.transport.loseConnection()


class DownloadHandler(HTTP11DownloadHandler):
    """Scrapy's handler, with that pool and our certificate policy."""

    def __init__(self, crawler: Crawler) -> None:
        from twisted.internet import reactor

        super().__init__(crawler)
        pool = BoundedPool(reactor)  # type: ignore[no-untyped-call]
        # Every request to a proxy shares one key.
        pool.maxPersistentPerHost, pool._factory = crawler.settings.getint("CONCURRENT_REQUESTS"), self._pool._factory
        self._pool = pool
        if crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            policy: Any = VerifyingPolicy(crawler.settings["DOWNLOADER_CLIENT_TLS_CIPHERS"])
            self._contextFactory = policy


def requests_in_progress(engine: Any) -> set[Request]:
    """A request is in progress until its callback's items have passed the pipelines. No signal marks that moment."""
    return cast("set[Request]", engine._slot.inprogress)


def wake_engine(engine: Any) -> None:
    """An idle engine sleeps for 5 s."""
    engine._slot.nextcall.schedule()


def set_spider_factory(crawler: Any, factory: Callable[[], Spider]) -> None:
    crawler._create_spider = factory
