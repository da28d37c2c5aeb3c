"""Telling dead links from a dead network, so that an outage pauses the crawl and does not drain it."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable

from focused.core.reasons import NO_ANSWER, Reason
from focused.core.urls import origin_of
from focused.storage.fetch import Fetch

logger = logging.getLogger(__name__)

WITNESSES = 5  # the origins that answered last, which are asked again
SUSPICIOUS_RUN = 3  # failures in a row, if a witness is among them
SUSPICIOUS_RUN_OF_STRANGERS = 15
LONGEST_PAUSE = 30.0  # between two rounds of asking
FIRST_PATIENCE = 5.0  # for a run that no host has answered yet: its user is still there to be told
GATEWAY_ERRORS = (502, 503, 504)  # how a proxy reports a dead network


class OutageDetector:
    def __init__(self, patience: float, delay: float, witnesses: Iterable[str] = ()) -> None:
        self.patience, self.delay = patience, delay
        self.witnesses = dict.fromkeys(witnesses, 0.0)  # origin and Crawl-delay, the latest last
        self._heard = False  # in this run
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
            self._heard, self._run, self._witness_failed = True, 0, False
            self.witnesses.pop(origin, None)
            if fetch.lease.crawl_delay <= LONGEST_PAUSE or not self.witnesses:  # all hosts would wait for it
                self.witnesses[origin] = fetch.lease.crawl_delay
            if len(self.witnesses) > WITNESSES:
                del self.witnesses[next(iter(self.witnesses))]

    async def wait_for_network(self, answers: Callable[[str], Awaitable[bool]], others: Iterable[str]) -> bool | None:
        """None if it was never away, True once it is back, False if it stayed away. Nothing else may be in flight.

        `others` are origins with waiting links: the witnesses may have gone down by themselves.
        """
        delay = max(self.delay, *self.witnesses.values())
        patience = self.patience if self._heard else min(self.patience, FIRST_PATIENCE)
        origins = list(dict.fromkeys([*reversed(self.witnesses), *others]))[: 2 * WITNESSES]
        began, pause, away = time.monotonic(), delay, False
        while True:
            await asyncio.sleep(pause)
            if (silent := await _silent_before_an_answer(origins, answers)) is not None:
                break
            if time.monotonic() - began >= patience:
                return False
            if not away:
                logger.warning("No host answers. The crawl pauses until one does, for %.0f s at most.", patience)
            away, pause = True, max(delay, min((time.monotonic() - began) / 4 + 0.5, LONGEST_PAUSE))
        await asyncio.sleep(delay)
        self.witnesses = {origin: wait for origin, wait in self.witnesses.items() if origin not in silent}
        self._run, self._witness_failed = 0, False
        if away:
            logger.warning("The hosts answer again. The crawl goes on.")
        return away or None


async def _silent_before_an_answer(origins: list[str], answers: Callable[[str], Awaitable[bool]]) -> list[str] | None:
    for number, origin in enumerate(origins):
        if await answers(origin):
            return origins[:number]
    return None
