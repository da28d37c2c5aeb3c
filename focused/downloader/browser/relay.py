"""Relays the requests of a page's scripts.

The browser has no network. Its requests go through Scrapy's downloader, so the address guard, the proxy, robots.txt,
the certificate policy and a replayed archive apply to them, and to their redirects, as to any other request.
"""

import asyncio
from collections import defaultdict
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from cachetools import TTLCache
from playwright.async_api import Error, Route
from playwright.async_api import Request as BrowserRequest
from scrapy import Request
from scrapy.crawler import Crawler

from focused.core.urls import canonical, host_of, is_logout, site_of
from focused.downloader import SLOT
from focused.storage.fetch import Fetch

T = TypeVar("T")

MAX_REQUESTS = 150  # This many are relayed for one page.
MAX_REPLY_BYTES = 20 * 1024 * 1024
CACHED_BYTES = 40 * 1024 * 1024  # Scripts are cached, since a site's pages share them.
CACHED_FOR = 3600.0

_FETCHED = ("script", "xhr", "fetch")
_NOT_PASSED_ON = ("content-encoding", "content-length", "transfer-encoding", "connection")


class Answer(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


Scripts = TTLCache[str, Answer]
NO_CONTENT = Answer(204, {}, b"")  # A browser that gets this for a navigation stays where it is.


def script_cache() -> Scripts:
    return TTLCache(CACHED_BYTES, CACHED_FOR, getsizeof=lambda answer: len(answer.body) + 1000)


async def run_on(loop: asyncio.AbstractEventLoop, work: Coroutine[Any, Any, T]) -> T:
    """Run the work on an event loop that may be another thread's."""
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))


class Relay:
    """Answers the requests of one page."""

    def __init__(self, crawler: Crawler, fetch: Fetch, html: bytes, scripts: Scripts) -> None:
        self.crawler, self.fetch, self.scripts = crawler, fetch, scripts
        self.page: Answer | None = Answer(200, {"content-type": "text/html; charset=utf-8"}, html)
        self.navigations: list[str] = []  # The scripts tried to send the browser to these URLs.
        self.requests = self.pending = 0
        self.is_open = True
        self._crawler_loop = asyncio.get_running_loop()
        at_once = crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._slots: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(at_once))

    async def route(self, route: Route) -> None:
        self.pending += 1
        try:
            answer = await run_on(self._crawler_loop, self._answer(route.request))
            with suppress(Error):  # The page has been closed meanwhile.
                await (route.fulfill(**answer._asdict()) if answer else route.abort())
        finally:
            self.pending -= 1

    async def _answer(self, request: BrowserRequest) -> Answer | None:
        url, kind = canonical(request.url), request.resource_type
        if request.is_navigation_request():
            answer, self.page = self.page or NO_CONTENT, None
            if answer is NO_CONTENT and url and request.method == "GET" and len(self.navigations) < MAX_REQUESTS:
                self.navigations.append(url)
            return answer
        if kind == "stylesheet":  # Some applications stop if one fails to load.
            return Answer(200, {"content-type": "text/css"}, b"")
        self.requests += 1
        if not url or is_logout(url) or kind not in _FETCHED or self.requests > MAX_REQUESTS:
            return None
        # Applications read their own data by POST too; what they post to other sites is mostly tracking.
        is_own = site_of(host_of(url)) == site_of(host_of(self.fetch.entry.url))
        if request.method != "GET" and not (request.method == "POST" and is_own):
            return None
        async with self._slots[host_of(url)]:
            return self.scripts.get(request.url) or (await self._download(request) if self.is_open else None)

    async def _download(self, asked: BrowserRequest) -> Answer | None:
        meta = {"part_of": self.fetch, "download_slot": SLOT, "download_maxsize": MAX_REPLY_BYTES, "verbatim_url": True}
        headers = {name: value for name, value in asked.headers.items() if not name.startswith("sec-ch-")}
        try:
            request = Request(asked.url, method=asked.method, headers=headers, body=asked.post_data_buffer, meta=meta)
            response = await self.crawler.engine.download_async(request)
        except Exception:  # noqa: BLE001 - whatever the cause, the script sees a failed request
            return None
        if 300 <= response.status < 400:  # Scrapy did not follow it, so the browser must not.
            return None
        fields = {
            name.decode("latin-1").lower(): value[-1].decode("latin-1")
            for name, value in response.headers.items()
            if value
        }
        answer = Answer(response.status, {k: v for k, v in fields.items() if k not in _NOT_PASSED_ON}, response.body)
        if asked.resource_type == "script" and answer.status == 200:
            self.scripts[asked.url] = answer
        return answer
