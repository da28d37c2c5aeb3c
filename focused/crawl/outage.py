"""Telling dead links from a dead network, so that an outage pauses the crawl and does not drain it."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from focused.crawl.fetch import Fetch
from focused.documents.urls import origin_of
from focused.reasons import NO_ANSWER, Reason

logger = logging.getLogger(__name__)

WITNESSES = 5  # the origins that answered last, which are asked again
SUSPICIOUS_RUN = 3  # failures in a row, if a witness is among them
SUSPICIOUS_RUN_OF_STRANGERS = 15
LONGEST_PAUSE = 30.0  # between two rounds of asking
GATEWAY_ERRORS = (502, 503, 504)  # how a proxy reports a dead network


class Watch:
    def __init__(self, patience: float, delay: float) -> None:
        self.patience, self.delay = patience, delay
        self.witnesses: dict[str, float] = {}  # origin and Crawl-delay, the latest last
        self._run, self._witness_failed = 0, False

    @property
    def suspicious(self) -> bool:
        limit = SUSPICIOUS_RUN if self._witness_failed else SUSPICIOUS_RUN_OF_STRANGERS
        return self._run >= limit and bool(self.witnesses) and self.patience > 0

    def observe(self, fetch: Fetch) -> None:
        origin = origin_of(fetch.entry.url)
        gateway_error = fetch.reply is not None and fetch.reply.status in GATEWAY_ERRORS and not fetch.retry_after
        if gateway_error or fetch.reason in NO_ANSWER or fetch.reason is Reason.ROBOTS_UNREACHABLE:
            self._run += 1
            self._witness_failed |= origin in self.witnesses
        elif fetch.reply:
            self._run, self._witness_failed = 0, False
            self.witnesses.pop(origin, None)
            self.witnesses[origin] = fetch.lease.crawl_delay
            if len(self.witnesses) > WITNESSES:
                del self.witnesses[next(iter(self.witnesses))]

    async def wait_for_network(self, answers: Callable[[str], Awaitable[bool]]) -> bool | None:
        """None if it was never away, True once it is back, False if it stayed away. Nothing else may be in flight."""
        delay = max(self.delay, *self.witnesses.values())
        began, pause, away = time.monotonic(), delay, False
        while True:
            await asyncio.sleep(pause)
            if await self._any(answers):
                break
            if time.monotonic() - began >= self.patience:
                return False
            if not away:
                logger.warning("No host answers. The crawl pauses until one does, for %.0f s at most.", self.patience)
            away, pause = True, max(delay, min((time.monotonic() - began) / 4 + 0.5, LONGEST_PAUSE))
        await asyncio.sleep(delay)
        self._run, self._witness_failed = 0, False
        if away:
            logger.warning("The hosts answer again. The crawl goes on.")
        return away or None

    async def _any(self, answers: Callable[[str], Awaitable[bool]]) -> bool:
        for origin in reversed(list(self.witnesses)):
            if await answers(origin):
                return True
        return False
