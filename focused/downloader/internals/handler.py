"""Scrapy's HTTP/1.1 download handler, with what a wide crawl needs of it."""

import logging
from functools import cache
from typing import Any
from urllib.request import getproxies

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler, _ScrapyAgent
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils._download_handlers import wrap_twisted_exceptions
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.web.client import HTTPConnectionPool

from focused.core.reasons import Reason, Refused
from focused.downloader.errors import refusal_for
from focused.downloader.internals.parser import LenientFactory
from focused.downloader.internals.proxy import ProxyUnreachable, tunnel_agent
from focused.downloader.tls import VerifyingPolicy

_warn_once = cache(logging.getLogger(__name__).warning)

IDLE_CONNECTIONS = 64
_FOR_EVER = 1e9
_TLS_FAULTS = (Reason.TLS_ERROR, Reason.BAD_CERTIFICATE)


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


class Transfer:
    """A body on its way. While it lasts, it is the request's `meta["transfer"]`. Its time limit stops in a pause."""

    def __init__(self, transport: Any, timeout: Any) -> None:
        self._transport, self._timeout = transport, timeout
        self._seconds_left: float | None = None
        self._size = 0

    def count(self, data: bytes) -> int:
        """Add this part of the body, and return the size so far."""
        self._size += len(data)
        return self._size

    def pause(self) -> None:
        if self._seconds_left is None and self._timeout.active():
            self._seconds_left = self._timeout.getTime() - self._timeout.seconds()
            self._timeout.reset(_FOR_EVER)
            self._transport.pauseProducing()

    def resume(self) -> None:
        seconds, self._seconds_left = self._seconds_left, None
        if seconds is not None and self._timeout.active():
            self._timeout.reset(seconds)
            self._transport.resumeProducing()


class _Agent(_ScrapyAgent):
    proxy = ""

    def _get_agent(self, request: Request, timeout: float) -> Any:
        if self.proxy.startswith("https:") and request.url.startswith("https:"):
            authorization = request.headers.get(b"Proxy-Authorization")
            return tunnel_agent(self.proxy, authorization, self._contextFactory, self._pool, timeout)
        if self.proxy != (request.meta.get("proxy") or ""):
            request = request.replace(meta=request.meta | {"proxy": self.proxy})
        return super()._get_agent(request, timeout)

    def _cb_bodyready(self, txresponse: Any, request: Request) -> Any:
        request.meta["transfer"] = Transfer(txresponse._transport, self._timeout_cl)
        return super()._cb_bodyready(txresponse, request)


class DownloadHandler(HTTP11DownloadHandler):
    """Adds the bounded pool, a lenient parser, our certificate policy, https:// proxies and pauses."""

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
        proxy = request.meta.get("proxy") or ""
        if proxy.startswith("socks"):
            raise _proxy_fault("SOCKS proxies are not supported; name an http:// or https:// proxy")
        if self._plain_proxy and request.meta.get("_scheme_proxy"):
            proxy = proxy.replace("https:", "http:", 1)
        agent = _Agent(
            contextFactory=self._contextFactory,
            bindAddress=self._bind_address,
            pool=self._pool,
            maxsize=getattr(self._crawler.spider, "download_maxsize", self._default_maxsize),
            warnsize=self._default_warnsize,
            fail_on_dataloss=self._fail_on_dataloss,
            crawler=self._crawler,
            tls_verbose_logging=self._tls_verbose_logging,
        )
        agent.proxy = proxy
        try:
            with wrap_twisted_exceptions():
                return await maybe_deferred_to_future(agent.download_request(request))
        except Exception as error:
            # A request for an http:// URL is not tunnelled, so its only TLS is the proxy's.
            refused = refusal_for(error) if proxy.startswith("https:") and request.url.startswith("http:") else None
            if isinstance(error, ProxyUnreachable) or (refused and refused.reason in _TLS_FAULTS):
                raise _proxy_fault(
                    "TLS with the https:// proxy failed; write http:// if it speaks plain HTTP, "
                    "or name its authority in SSL_CERT_FILE"
                ) from None
            raise
        finally:
            request.meta.pop("transfer", None)


def _proxy_fault(message: str) -> Refused:
    _warn_once(message)
    return Refused(Reason.CONNECTION_ERROR, message.partition(";")[0])
