"""What a fetch means for its link and its host: retries, back-off, redirects, and closing a host."""

import math
import random
import time
from dataclasses import dataclass, replace

from cachetools import LRUCache

from focused.core.frontier import Fate, Outcome
from focused.core.reasons import TRANSIENT, Reason
from focused.core.urls import canonical, host_of, origin_of
from focused.storage.fetch import Fetch

LONGEST_WAIT = 120.0  # a host that asks for more is closed, and the crawl may end without it
LONGEST_BACK_OFF = 60.0
RETRY_LATER = 600.0  # after a round of failed tries; each further round waits four times as long
ROUNDS = 3  # and after these, only a resume tries again
REFUSAL_WAIT = 24 * 3600.0  # for a host that keeps refusing the crawler
FAILING_RUN = 10  # links in a row that close a host; one that has given pages is allowed as many more, up to 40
REFUSALS = (Reason.FORBIDDEN, Reason.RATE_LIMITED, Reason.BOT_CHALLENGE)


@dataclass(slots=True)
class HostHealth:
    pages: int = 0
    failures: int = 0  # tries in a row
    failed_links: int = 0  # links in a row


@dataclass
class Pacer:
    delay: float
    jitter: float  # only ever lengthens the delay
    tries: int  # in a round
    max_hops: int

    def __post_init__(self) -> None:
        self._health: LRUCache[str, HostHealth] = LRUCache(10_000)

    def forgive(self) -> None:
        """Forget all failures, as the network was down and the hosts were not at fault."""
        self._health.clear()

    def outcome(self, fetch: Fetch) -> Outcome:
        fetch.asked |= fetch.reason is Reason.DNS_ERROR  # a failed look-up counts as a request, so back-off applies
        outcome = Outcome(Fate.DONE, fetch.entry, page=fetch.is_page, kept=fetch.reason is None)
        outcome.free = not fetch.is_page and (fetch.reply is not None or fetch.reason in TRANSIENT)
        outcome.relevance = fetch.judgement.relevance if fetch.judgement else None
        self._set_delay(fetch, outcome)
        if fetch.reason is Reason.REDIRECT:
            self._redirect(fetch, outcome)
        elif fetch.reason in TRANSIENT and not fetch.is_page:
            self._retry(fetch, outcome)
        elif fetch.reason is Reason.INTERNAL_ERROR:
            outcome.fate = Fate.LATER  # a resume may run with corrected code
        elif fetch.reply is None and fetch.reason is not Reason.UNWANTED_TYPE:
            outcome.fate = Fate.LATER  # a resume may have other rules and limits
        if fetch.asked:
            self._track_failures(fetch, outcome)
        return outcome

    def postponement(self, fetch: Fetch) -> Outcome:
        outcome = Outcome(Fate.AGAIN, fetch.entry)
        self._set_delay(fetch, outcome)
        return outcome

    def _set_delay(self, fetch: Fetch, outcome: Outcome) -> None:
        """The delay runs from the reply, so the server never sees two requests closer than that."""
        outcome.asked, outcome.crawl_delay, outcome.address = fetch.asked, fetch.crawl_delay, fetch.address
        if fetch.asked:
            crawl_delay = fetch.lease.crawl_delay if fetch.crawl_delay is None else fetch.crawl_delay
            asked_for = max(crawl_delay, fetch.retry_after)
            delay = max(asked_for, self.delay * (1 + self.jitter * random.random()))
            outcome.wait = max(0.0, fetch.answered_at + delay - time.time())
            if asked_for > LONGEST_WAIT:
                outcome.closed = Reason.RATE_LIMITED

    def _redirect(self, fetch: Fetch, outcome: Outcome) -> None:
        """The target waits in the frontier like any link, so scope, robots.txt and politeness all apply to it."""
        entry, location = fetch.entry, fetch.headers.get("location", "").partition("\n")[0]
        target = canonical(_as_sent(location), entry.url) if location else None
        if target and entry.hops < self.max_hops:
            fetch.detail = target
            outcome.fate, outcome.entry = Fate.MOVED, replace(entry, url=target, hops=entry.hops + 1, attempts=0)
            outcome.entry.listing &= not target.endswith((".html", ".htm")) and target != f"{origin_of(target)}/"
        else:
            fetch.reason, fetch.detail = Reason.REDIRECT_LOOP, location[:200]

    def _retry(self, fetch: Fetch, outcome: Outcome) -> None:
        outcome.entry = replace(fetch.entry, attempts=fetch.entry.attempts + 1)
        rounds, tries = divmod(outcome.entry.attempts, self.tries)
        later = RETRY_LATER * 4 ** (rounds - 1) if rounds < ROUNDS else math.inf
        outcome.fate = Fate.AGAIN
        if tries:
            return
        if fetch.host_failed:
            outcome.closed, outcome.wait = outcome.closed or fetch.reason, max(outcome.wait, min(later, REFUSAL_WAIT))
        else:
            outcome.fate, outcome.later = Fate.LATER, later

    def _track_failures(self, fetch: Fetch, outcome: Outcome) -> None:
        host = host_of(fetch.entry.url)
        if not (health := self._health.get(host)):
            health = self._health[host] = HostHealth()
        if fetch.reason not in TRANSIENT and fetch.reason not in REFUSALS:
            health.pages, health.failures, health.failed_links = health.pages + fetch.is_page, 0, 0
            return
        health.failures += 1
        health.failed_links += outcome.fate is not Fate.AGAIN
        if fetch.reason in TRANSIENT:
            outcome.wait = max(outcome.wait, min(self.delay * 2 ** min(health.failures, 16), LONGEST_BACK_OFF))
        if health.failed_links >= FAILING_RUN + min(health.pages, 40):
            refuses = fetch.reason in REFUSALS
            outcome.closed = Reason.HOST_REFUSES if refuses else fetch.reason
            outcome.wait = max(outcome.wait, REFUSAL_WAIT if refuses else RETRY_LATER)


def _as_sent(header: str) -> str:
    """Servers put raw UTF-8, and worse, in a Location. Escaping each byte requests exactly that path."""
    return "".join(character if character.isascii() else f"%{ord(character):02X}" for character in header)
