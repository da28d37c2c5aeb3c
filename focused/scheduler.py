"""Scrapy's scheduler, which drives the crawl loop. A Request is made only when its host may be asked now."""

import asyncio
import heapq
import logging
from itertools import count
from typing import Self

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.utils.misc import build_from_crawler, load_object
from twisted.python.failure import Failure

from focused.crawl.outage import GATEWAY_ERRORS
from focused.downloader import SLOT
from focused.downloader.internals import requests_in_progress, wake_engine
from focused.items import PageItem
from focused.spiders.base import LEASED, spider_of
from focused.storage.fetch import Fetch

logger = logging.getLogger(__name__)


class Scheduler(BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.spider = crawler, spider_of(crawler)
        self.crawl = self.spider.crawl
        self._dupefilter = build_from_crawler(load_object(crawler.settings["DUPEFILTER_CLASS"]), crawler)
        self._leased: dict[Fetch, Request] = {}  # those that Scrapy is working on
        self._queue: list[tuple[bool, int, int, Request]] = []  # the spider's own requests, after replaced ones of ours
        self._own: set[Request] = set()  # in progress
        self._order = count()
        self._alarm: asyncio.TimerHandle | None = None
        self._closed = False

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        scheduler = cls(crawler)
        crawler.signals.connect(scheduler._name_the_ending, signals.spider_idle)
        return scheduler

    def open(self, spider: Spider) -> None:
        self._dupefilter.open()
        self.crawl.open(self)

    def close(self, reason: str) -> None:
        self._closed = True
        self._settle_finished()
        self._dupefilter.close(reason)
        self.crawl.close()

    def has_pending_requests(self) -> bool:
        return bool(self._queue) or not self.crawl.is_over

    def enqueue_request(self, request: Request) -> bool:
        is_own = request.callback != self.spider.fetched
        if not is_own:  # a downloader middleware has replaced a request of ours
            self._leased.pop(request.meta["fetch"], None)
        elif not request.dont_filter and self._dupefilter.request_seen(request):
            self._dupefilter.log(request, self.spider)
            return False
        elif "fetch" in request.meta:  # it was copied from a page's response
            for name in ("fetch", *LEASED):
                request.meta.pop(name, None)
        heapq.heappush(self._queue, (is_own, -request.priority, next(self._order), request))
        self.crawler.stats.inc_value("scheduler/enqueued")
        return True

    def next_request(self) -> Request | None:
        self._settle_finished()
        # The spider's own requests wait for their hosts inside the downloader, so they get half of it at most.
        if self._queue and not (self._queue[0][0] and 2 * len(self._own) >= self.crawl.config.concurrent_requests):
            request = heapq.heappop(self._queue)[-1]
        elif fetch := self.crawl.next_fetch():
            request = self._leased[fetch] = self.spider.request_for(fetch)
            if not self._announce(request):
                self.wake()
                return None
        else:
            return None
        if request.callback == self.spider.fetched:
            self._leased[request.meta["fetch"]] = request
        else:
            self._own.add(request)
        self.crawler.stats.inc_value("scheduler/dequeued")
        return request

    def wake(self, seconds: float = 0.0) -> None:
        if seconds:
            if self._alarm:
                self._alarm.cancel()
            self._alarm = asyncio.get_running_loop().call_later(seconds, self.wake)
        elif not self._closed:
            wake_engine(self.crawler.engine)

    async def probe(self, origin: str) -> bool:
        meta = {"download_slot": SLOT, "download_timeout": 10, "dont_redirect": True}
        try:
            response = await self.crawler.engine.download_async(Request(f"{origin}/robots.txt", meta=meta))
        except Exception:  # noqa: BLE001 - whatever went wrong, it is no answer
            return False
        return response.status not in GATEWAY_ERRORS

    async def deliver(self, fetch: Fetch) -> None:
        await self.crawler.engine.scraper.start_itemproc_async(PageItem.of(fetch), response=None)

    def _settle_finished(self) -> None:
        """A lease ends when Scrapy has finished with its request, whatever the middlewares and pipelines made of it."""
        in_progress = requests_in_progress(self.crawler.engine)
        self._own &= in_progress
        for fetch in [fetch for fetch, request in self._leased.items() if request not in in_progress]:
            del self._leased[fetch]
            try:
                self.crawl.settle(fetch)
            except Exception:
                logger.exception("%s could not be recorded; the crawl goes on", fetch.entry.url)

    def _announce(self, request: Request) -> bool:
        """Sends `request_scheduled`, whose handlers may veto a request as they may in any crawl."""
        answers = self.crawler.signals.send_catch_log(
            signals.request_scheduled, request=request, spider=self.spider, dont_log=IgnoreRequest
        )
        self.crawler.stats.inc_value("scheduler/enqueued")
        return not any(isinstance(answer, Failure) and isinstance(answer.value, IgnoreRequest) for _, answer in answers)

    def _name_the_ending(self) -> None:
        raise CloseSpider(self.crawl.run.ending or "finished")
