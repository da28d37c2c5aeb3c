"""Decides whether another link may be fetched now, and when the crawl is over."""

import math
import time

from focused.core.endings import FREE_FETCHES_PER_PAGE, LEAST_FREE_FETCHES, Ending
from focused.core.frontier import Lease, Lull
from focused.core.urls import origin_of
from focused.crawl.parts import Driver, Parts, RunState

ABOUT_TO_ARRIVE = 1.5  # seconds since a fetch began


class Dispatcher:
    def __init__(self, parts: Parts, run: RunState, driver: Driver) -> None:
        self.parts, self.run, self.driver = parts, run, driver
        self._free_before = parts.frontier.tally().free
        self._checking_network = False
        self._idled_at = -1  # the count of settled leases when the strategies were last told that nothing waits
        self._parked = False  # parked links are being tried
        self._probing = False  # and so are suspected traps

    def lease(self) -> Lease | None:
        if not self._may_fetch():
            return None
        lease = self.parts.frontier.lease(self._parked, self._floor())
        if isinstance(lease, Lull):
            if lease.retry_in < math.inf:
                self.driver.wake(lease.retry_in)
            if lease.dry and not (self.run.in_flight or self.parts.tasks.busy or self.parts.frontier.tally().leased):
                self._run_dry()
            return None
        self._parked &= lease.entry.score < 0
        return lease

    def _may_fetch(self) -> bool:
        run, throttle, tasks = self.run, self.parts.throttle, self.parts.tasks
        if run.ending or self._checking_network or not throttle.admits(len(run.in_flight)):
            return False
        if throttle.most == 1 and tasks.busy:  # one thing at a time makes a crawl reproducible
            return False
        if self.parts.outages.suspicious:
            if not run.in_flight:
                self._checking_network = True
                tasks.start(self._check_network())
            return False
        run.ending = self._limit_reached()
        if pause := throttle.pause():
            self.driver.wake(pause)
        return not (run.ending or pause or run.disk_full)

    def _limit_reached(self) -> Ending | None:
        rules, tally, recent = self.parts.rules, self.parts.frontier.tally(), self.run.recent
        if tally.pages >= rules.max_pages:
            return Ending.BUDGET
        if 0 < rules.max_kept <= tally.kept:
            return Ending.ENOUGH_KEPT
        if tally.free - self._free_before >= max(FREE_FETCHES_PER_PAGE * rules.max_pages, LEAST_FREE_FETCHES):
            return Ending.TOO_MANY_FAILURES
        if len(recent) == recent.maxlen and sum(recent) < self.parts.config.min_harvest * len(recent):
            return Ending.LOW_HARVEST
        return Ending.STRATEGY if self.parts.navigator.stop else None

    def _floor(self) -> float:
        """A good page that is about to arrive may bring good links, so far worse ones wait for it."""
        since = time.time() - ABOUT_TO_ARRIVE
        scores = [fetch.entry.score for fetch in self.run.in_flight if fetch.began_at > since]
        return self.parts.rules.patience * max([0.0, *scores])

    def _run_dry(self) -> None:
        """First the strategies may think of something, then parked links and traps are tried, and then it ends."""
        if self._probing and self.parts.guesses.probe_traps_at_last():
            self.driver.wake()
        elif self._idled_at != self.run.settled:
            self._idled_at = self.run.settled
            self.parts.tasks.start(self.parts.navigator.idle())
        elif not self._parked:
            self._parked = True
            self.driver.wake()
        elif not self._probing:
            self._probing = True
            self.driver.wake()
        else:
            self.run.ending = Ending.CLOSED_HOSTS if self.parts.frontier.tally().waiting else Ending.EXHAUSTED

    async def _check_network(self) -> None:
        parts = self.parts
        waiting = (origin_of(entry.url) for entry in parts.frontier.best(500) if not parts.intake.scope.refusal(entry))
        came_back = await parts.outages.wait_for_network(self.driver.probe, waiting)
        if came_back:
            parts.pacer.forgive()
            parts.frontier.revive(everything=True)
        elif came_back is False:
            self.run.ending = Ending.OUTAGE
        self._checking_network = False
