"""robots.txt, fetched once a day for each origin. The frontier keeps the copies, for a resume and for other workers."""

import asyncio
import time

from cachetools import LRUCache, TTLCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured

from focused.core.entry import Entry
from focused.core.frontier import Lease
from focused.core.http import retry_after
from focused.core.identity import robots_token, user_agent
from focused.core.reasons import NO_ANSWER, Reason, Refused
from focused.core.urls import canonical, origin_of, twins_of
from focused.downloader import SLOT
from focused.downloader.errors import refusal_for
from focused.downloader.robots import Robots, is_unreachable, rules_text
from focused.middlewares.base import Middleware, fetch_of, is_own, redirect
from focused.middlewares.replies import reply_of
from focused.storage.fetch import Fetch, Postponed

FRESH_FOR = 24 * 3600.0
MAX_DOWNLOAD = 16 * 1024 * 1024
CACHED_CHARACTERS = 4_000_000  # Parsed files take some 30 times their length in memory.
_PERMANENT = (Reason.BAD_CERTIFICATE, Reason.TLS_ERROR, Reason.PRIVATE_ADDRESS)


class RobotsMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.crawl.config.robotstxt_obey:
            raise NotConfigured
        # Our User-Agent also says Scrapy, so a site that addresses Scrapy means us too.
        config = self.crawl.config
        self.tokens = [robots_token(config), *(["scrapy"] if "scrapy" in user_agent(config).lower() else [])]
        self._parsed: LRUCache[str, tuple[float, Robots, int]] = LRUCache(CACHED_CHARACTERS, lambda copy: copy[2])
        self._failed: TTLCache[str, tuple[Reason, str]] = TTLCache(10_000, 600)  # Origins with a permanent failure.
        self._unanswered: TTLCache[str, None] = TTLCache(10_000, 600)
        self._fetching: dict[str, asyncio.Event] = {}

    async def process_request(self, request: Request) -> None:
        if not (fetch := fetch_of(request)):
            if ("part_of" in request.meta or is_own(request)) and not request.meta.get("dont_obey_robotstxt"):
                await self._check_unleased(request)
            return
        origin = origin_of(fetch.entry.url)
        if origin in self._failed:
            raise Refused(*self._failed[origin])
        waited = not (robots := self._cached(origin))
        if not robots:
            robots = await self._obtain_or_redirect(origin, fetch)
        fetch.crawl_delay = 0.0 if self.crawl.job.replay else robots.crawl_delay
        fetch.sitemaps, request.meta["robots"] = robots.sitemaps, robots
        # Fetching robots.txt counts as a request, so the page waits out the delay in the frontier.
        if (waited and (self.crawl.rules.delay or fetch.crawl_delay)) or fetch.crawl_delay > fetch.lease.crawl_delay:
            raise Postponed
        fetch.asked = False
        if not robots.allows(fetch.entry.url):
            raise Refused(Reason.ROBOTS)

    async def _check_unleased(self, request: Request) -> None:
        """Check a request of a rendered page's scripts, or of the user's own code. It waits here for robots.txt."""
        if not (url := canonical(request.url)):
            return
        if not (robots := self._cached(origin := origin_of(url))):
            if origin in self._failed or origin in self._unanswered:
                raise Refused(Reason.ROBOTS_UNREACHABLE)
            try:
                robots = await self._obtain(origin, Fetch(Lease(0, Entry(url, 0.0), time.time())))
            except Refused:
                self._unanswered[origin] = None
                raise
        request.meta["robots"] = robots
        if not robots.allows(request.url):
            raise Refused(Reason.ROBOTS)

    def _cached(self, origin: str) -> Robots | None:
        copy = self._parsed.get(origin)
        if not copy or not -60 <= time.time() - copy[0] <= FRESH_FOR:
            saved = self.crawl.frontier.load(f"robots/{origin}")
            if not saved or not -60 <= time.time() - saved[0] <= FRESH_FOR:
                return None
            copy = self._parsed[origin] = (saved[0], Robots(saved[1], *self.tokens), len(saved[1]) + 1000)
        return copy[1]

    async def _obtain_or_redirect(self, origin: str, fetch: Fetch) -> Robots:
        """If this origin does not answer and its http, https or www twin does, redirect the link to the twin."""
        twin = None if fetch.entry.hops else next(filter(self._cached, twins_of(origin)), None)
        try:
            if not (twin and origin in self._unanswered):
                return await self._obtain(origin, fetch)
        except Refused as refused:
            if not twin or refused.reason not in NO_ANSWER:
                raise
            self._unanswered[origin] = None
        raise redirect(fetch, twin + fetch.entry.url.removeprefix(origin))

    async def _obtain(self, origin: str, fetch: Fetch) -> Robots:
        if origin in self._fetching:
            await self._fetching[origin].wait()
        else:
            self._fetching[origin] = asyncio.Event()
            try:
                self.crawl.frontier.save(f"robots/{origin}", [time.time(), await self._download(origin, fetch)])
            finally:
                self._fetching.pop(origin).set()
        if not (robots := self._cached(origin)):
            raise Postponed  # The download failed, which is recorded for the fetch that began it.
        return robots

    async def _download(self, origin: str, fetch: Fetch) -> str:
        meta = {"on_behalf_of": fetch, "download_slot": SLOT, "download_maxsize": MAX_DOWNLOAD, "site_file": True}
        try:
            response = await self.crawler.engine.download_async(Request(f"{origin}/robots.txt", meta=meta))
        except IgnoreRequest:  # There were too many redirects.
            return ""
        except Postponed:
            raise
        except Exception as error:  # noqa: BLE001 - whatever went wrong, the rules are unknown
            refused = refusal_for(error) or Refused(Reason.ROBOTS_UNREACHABLE, type(error).__name__)
            if refused.reason in _PERMANENT:
                self._failed[origin] = (refused.reason, refused.detail)
            elif refused.reason not in NO_ANSWER:
                refused = Refused(Reason.ROBOTS_UNREACHABLE, refused.reason)
            fetch.host_failed = True
            raise refused from None
        reply = reply_of(response)
        if is_unreachable(reply.status):
            fetch.host_failed, fetch.retry_after = True, retry_after(reply.header_map())
            raise Refused(Reason.ROBOTS_UNREACHABLE, f"HTTP {reply.status}")
        text, final = rules_text(reply.status, reply.body), canonical(response.url) or ""
        if final.endswith("/robots.txt") and origin_of(final) in twins_of(origin):  # Pages will redirect there too.
            self.crawl.frontier.save(f"robots/{origin_of(final)}", [time.time(), text])
        return text
