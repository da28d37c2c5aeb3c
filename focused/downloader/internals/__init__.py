"""Every use of a private name of Scrapy or Twisted. A test fails when one of them moves."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, cast
from urllib.request import getproxies

from scrapy import Request, Spider
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.http import Response
from scrapy.utils._download_handlers import wrap_twisted_exceptions
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.web.client import HTTPConnectionPool

from focused.core.reasons import Reason, Refused
from focused.core.urls import suffix_list
from focused.downloader.errors import refusal_for
from focused.downloader.internals.parser import LenientFactory
from focused.downloader.internals.proxy import ProxyUnreachable, TlsProxyAgent
from focused.downloader.tls import VerifyingPolicy

_warn_once = cache(logging.getLogger(__name__).warning)

IDLE_CONNECTIONS = 64
_TLS_FAULTS = (Reason.TLS_ERROR, Reason.BAD_CERTIFICATE)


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
    """Scrapy's handler, with that pool, a lenient parser, our certificate policy and https:// proxies."""

    def __init__(self, crawler: Crawler) -> None:
        from twisted.internet import reactor

        super().__init__(crawler)
        pool = BoundedPool(reactor)  # type: ignore[no-untyped-call]
        # Every request to a proxy shares one key.
        pool.maxPersistentPerHost, pool._factory = crawler.settings.getint("CONCURRENT_REQUESTS"), LenientFactory
        self._pool = pool
        # Scrapy takes `https_proxy=host:3128` to mean https://, where every other program takes it to mean http://.
        self._plain_proxy = "://" not in getproxies().get("https", "://")
        if crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            policy: Any = VerifyingPolicy(crawler.settings["DOWNLOADER_CLIENT_TLS_CIPHERS"])
            self._contextFactory = policy

    async def download_request(self, request: Request) -> Response:
        if self._plain_proxy and request.meta.get("_scheme_proxy") and request.meta.get("proxy"):
            request = request.replace(meta=request.meta | {"proxy": request.meta["proxy"].replace("https:", "http:")})
        scheme = (request.meta.get("proxy") or "").partition("://")[0]
        if scheme.startswith("socks"):
            raise _proxy_fault("SOCKS proxies are not supported; name an http:// or https:// proxy")
        if scheme != "https":
            return await super().download_request(request)
        is_tunnelled = request.url.startswith("https:")
        try:
            return await (self._download_by_tunnel(request) if is_tunnelled else super().download_request(request))
        except Exception as error:
            refused = None if is_tunnelled else refusal_for(error)  # With no tunnel, the only TLS is the proxy's.
            if isinstance(error, ProxyUnreachable) or (refused and refused.reason in _TLS_FAULTS):
                raise _proxy_fault(
                    "TLS with the https:// proxy failed; write http:// if it speaks plain HTTP, "
                    "or name its authority in SSL_CERT_FILE"
                ) from None
            raise

    async def _download_by_tunnel(self, request: Request) -> Response:
        agent = TlsProxyAgent(
            contextFactory=self._contextFactory,
            pool=self._pool,
            maxsize=self._default_maxsize,
            fail_on_dataloss=self._fail_on_dataloss,
            crawler=self._crawler,
        )
        with wrap_twisted_exceptions():
            return await maybe_deferred_to_future(agent.download_request(request))


def _proxy_fault(message: str) -> Refused:
    _warn_once(message)
    return Refused(Reason.CONNECTION_ERROR, message.partition(";")[0])


def requests_in_progress(engine: Any) -> set[Request]:
    """A request is in progress until its callback's items have passed the pipelines. No signal marks that moment."""
    return cast("set[Request]", engine._slot.inprogress)


def wake_engine(engine: Any) -> None:
    """An idle engine sleeps for 5 s."""
    engine._slot.nextcall.schedule()


def set_spider_factory(crawler: Any, factory: Callable[[], Spider]) -> None:
    crawler._create_spider = factory
