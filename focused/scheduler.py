"""Scrapy's scheduler, over a frontier. It decides late: a Request is made only when its host may be asked now."""

import asyncio
import logging
import math
import time
from collections import deque
from typing import Self

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider

from focused.core.endings import FREE_FETCHES_PER_PAGE, LEAST_FREE_FETCHES, Ending
from focused.core.frontier import Lease, Lull
from focused.core.urls import origin_of
from focused.crawl.outage import GATEWAY_ERRORS
from focused.crawl.upkeep import Upkeep
from focused.downloader import SLOT
from focused.spiders.base import FocusedSpider, spider_of

logger = logging.getLogger(__name__)

ABOUT_TO_ARRIVE = 1.5  # seconds since a fetch began
# An idle engine sleeps for 5 s and has no call to wake it, but a new request does.
_WAKE = Request("data:,")


class Scheduler(BaseScheduler):
    def __init__(self, crawler: Crawler, spider: FocusedSpider) -> None:
        self.crawler, self.spider, self.crawl = crawler, spider, spider.crawl
        self.upkeep = Upkeep(self.crawl)
        self._own: deque[Request] = deque()  # requests that a user's spider made itself
        self._alarm: asyncio.TimerHandle | None = None
        self._task: asyncio.Task[None] | None = None
        self._checking_network = False
        self._idled_at = -1  # the count of settled leases when the strategies were last told that nothing waits
        self._parked = False  # parked links are being tried

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        scheduler = cls(crawler, spider_of(crawler))
        crawler.signals.connect(scheduler._name_the_ending, signals.spider_idle)
        return scheduler

    def open(self, spider: Spider) -> None:
        self.crawl.wake, self.crawl.tasks.on_done = self._wake, self._errand_done
        self._task = asyncio.ensure_future(self.upkeep.run())

    def close(self, reason: str) -> None:
        self.crawl.wake = lambda: None
        for pending in (self._alarm, self._task):
            if pending:
                pending.cancel()
        self.crawl.ending = self.crawl.ending or Ending.STOPPED
        self.crawl.close()

    def has_pending_requests(self) -> bool:
        return bool(self._own or self.crawl.in_flight) or not self.crawl.ending

    def enqueue_request(self, request: Request) -> bool:
        if request is not _WAKE:
            self._own.append(request)
        return True

    def next_request(self) -> Request | None:
        if self._own:
            return self._own.popleft()
        with self.crawl.writing():
            if self._may_fetch() and (lease := self._lease()):
                return self.spider.request_for(self.crawl.begin(lease))
        return None

    def _may_fetch(self) -> bool:
        crawl = self.crawl
        if crawl.ending or self._checking_network or not crawl.throttle.admits(len(crawl.in_flight)):
            return False
        if crawl.throttle.most == 1 and crawl.tasks.busy:  # one thing at a time makes a crawl reproducible
            return False
        if crawl.outages.suspicious:
            if not crawl.in_flight:
                self._checking_network = True
                crawl.tasks.start(self._check_network())
            return False
        crawl.ending = self._limit_reached()
        if pause := crawl.throttle.pause():
            self._wake_in(pause)
        return not (crawl.ending or pause or self.upkeep.disk_full)

    def _limit_reached(self) -> Ending | None:
        crawl, tally = self.crawl, self.crawl.frontier.tally()
        recent = crawl.recent
        if tally.pages >= crawl.rules.max_pages:
            return Ending.BUDGET
        if 0 < crawl.rules.max_kept <= tally.kept:
            return Ending.ENOUGH_KEPT
        if tally.free - crawl.free_before >= max(FREE_FETCHES_PER_PAGE * crawl.rules.max_pages, LEAST_FREE_FETCHES):
            return Ending.TOO_MANY_FAILURES
        if len(recent) == recent.maxlen and sum(recent) < crawl.config.min_harvest * len(recent):
            return Ending.LOW_HARVEST
        return Ending.STRATEGY if crawl.navigator.stop else None

    def _lease(self) -> Lease | None:
        crawl = self.crawl
        lease = crawl.frontier.lease(self._parked, self._floor())
        if isinstance(lease, Lull):
            if lease.retry_in < math.inf:
                self._wake_in(lease.retry_in)
            if lease.dry and not (crawl.in_flight or crawl.tasks.busy or crawl.frontier.tally().leased):
                self._run_dry()
            return None
        self._parked &= lease.entry.score < 0
        return lease

    def _floor(self) -> float:
        """A good page that is about to arrive may bring good links, so far worse ones wait for it."""
        since = time.time() - ABOUT_TO_ARRIVE
        scores = [fetch.entry.score for fetch in self.crawl.in_flight if fetch.began_at > since]
        return self.crawl.rules.patience * max([0.0, *scores])

    def _run_dry(self) -> None:
        """First the strategies may think of something, then parked links are tried, and then the crawl ends."""
        crawl = self.crawl
        if self._idled_at != crawl.settled:
            self._idled_at = crawl.settled
            crawl.tasks.start(crawl.navigator.idle())
        elif not self._parked:
            self._parked = True
            self._wake()
        else:
            crawl.ending = Ending.CLOSED_HOSTS if crawl.frontier.tally().waiting else Ending.EXHAUSTED

    async def _check_network(self) -> None:
        waiting = (entry for entry in self.crawl.frontier.best(500) if not self.crawl.scope.refusal(entry))
        came_back = await self.crawl.outages.wait_for_network(self._answers, (origin_of(each.url) for each in waiting))
        if came_back:
            self.crawl.pacer.forgive()
            self.crawl.frontier.revive(everything=True)
        elif came_back is False:
            self.crawl.ending = Ending.OUTAGE
        self._checking_network = False

    async def _answers(self, origin: str) -> bool:
        meta = {"download_slot": SLOT, "download_timeout": 10, "dont_redirect": True}
        try:
            response = await self.crawler.engine.download_async(Request(f"{origin}/robots.txt", meta=meta))
        except Exception:  # noqa: BLE001 - whatever went wrong, it is no answer
            return False
        return response.status not in GATEWAY_ERRORS

    def _errand_done(self, error: BaseException | None) -> None:
        if error:
            try:
                with self.crawl.writing(files=False):
                    raise error
            except Exception:
                logger.exception("A strategy or a search failed; the crawl goes on")
        self.crawl.wake()

    def _wake(self) -> None:
        self.crawler.engine.crawl(_WAKE)

    def _wake_in(self, seconds: float) -> None:
        if self._alarm:
            self._alarm.cancel()
        self._alarm = asyncio.get_running_loop().call_later(seconds, self._wake)

    def _name_the_ending(self) -> None:
        raise CloseSpider(self.crawl.ending or Ending.EXHAUSTED)
