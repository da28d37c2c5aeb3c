"""Politeness for the requests that the frontier does not schedule: those that a user's own code makes."""

import asyncio
import time
from dataclasses import dataclass, field

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from focused.core.http import retry_after
from focused.core.reasons import Reason, Refused
from focused.crawl.pacing import LONGEST_WAIT
from focused.middlewares.base import Middleware, is_own
from focused.middlewares.replies import reply_of


@dataclass
class _Traffic:
    active: int = 0
    answered_at: float = 0.0
    retry_at: float = 0.0
    is_shared: bool = False  # It has had requests from outside the frontier, which the frontier does not know of.
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    answered: asyncio.Event = field(default_factory=asyncio.Event)


class PolitenessMiddleware(Middleware):
    """Sees all of a host's requests. Once the user's are among them, it spaces them all as the frontier would."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._hosts: LRUCache[str, _Traffic] = LRUCache(10_000)
        self._active: dict[Request, _Traffic] = {}

    async def process_request(self, request: Request) -> None:
        if "part_of" in request.meta:  # As in a browser, a page's scripts follow it at once.
            return
        name = urlparse_cached(request).netloc.removeprefix("www.")
        host = self._hosts.get(name) or self._hosts.setdefault(name, _Traffic())
        host.is_shared |= is_own(request)
        if host.is_shared:
            crawl_delay = robots.crawl_delay if (robots := request.meta.get("robots")) else 0.0
            if is_own(request) and max(crawl_delay, host.retry_at - time.monotonic()) > LONGEST_WAIT:
                raise Refused(Reason.RATE_LIMITED, f"a wait of over {LONGEST_WAIT:g} s")
            async with host.queue:
                await self._wait(host, min(crawl_delay, LONGEST_WAIT))
        host.active += 1
        self._active[request] = host

    def process_response(self, request: Request, response: Response) -> Response:
        if (host := self._release(request)) and response.status in (429, 503):
            host.retry_at = host.answered_at + retry_after(reply_of(response).header_map())
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._release(request)

    async def _wait(self, host: _Traffic, crawl_delay: float) -> None:
        rules = self.crawl.rules
        while True:
            ready_at = max(host.answered_at + max(rules.delay, crawl_delay), host.retry_at)
            if host.active >= (1 if crawl_delay else rules.per_host):
                host.answered.clear()
                await host.answered.wait()
            elif (left := min(ready_at, host.answered_at + LONGEST_WAIT + rules.delay) - time.monotonic()) > 0:
                await asyncio.sleep(left)
            else:
                return

    def _release(self, request: Request) -> _Traffic | None:
        if host := self._active.pop(request, None):
            host.active, host.answered_at = host.active - 1, time.monotonic()
            host.answered.set()
        return host
