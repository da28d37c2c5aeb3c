"""The crawl loop: a link is leased, fetched, judged, and settled with one record of what came of it."""

import asyncio
import logging
import sqlite3
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from focused.core.config import Config
from focused.core.endings import Ending
from focused.core.errors import describe
from focused.core.frontier import Fate, Frontier, Lease, Outcome, Rules, Tally
from focused.core.reasons import TRANSIENT, Reason, Refused
from focused.crawl.background import BackgroundTasks
from focused.crawl.intake import Intake
from focused.crawl.navigator import Navigator
from focused.crawl.outage import OutageDetector
from focused.crawl.pacing import Pacer
from focused.crawl.scope import Scope
from focused.crawl.sidelinks import Listings, frames
from focused.crawl.throttle import Throttle
from focused.crawl.traps import Traps
from focused.documents.listings import read_listing
from focused.relevance.topics.topic import Topic
from focused.storage.database import write_meta
from focused.storage.fetch import Fetch
from focused.storage.job import Job
from focused.storage.writer import Store
from focused.strategies.base import Listed

logger = logging.getLogger(__name__)

HARVEST_WINDOW = 200  # pages
_STRAIN = (Reason.TIMEOUT, Reason.RATE_LIMITED, Reason.SERVER_ERROR)


@dataclass(eq=False)
class Crawl:
    """The parts of a running crawl. Scrapy's components reach it as `spider.crawl`; `setup.py` builds it."""

    job: Job
    topic: Topic
    config: Config
    rules: Rules
    store: Store
    frontier: Frontier
    scope: Scope
    traps: Traps
    intake: Intake
    navigator: Navigator
    tasks: BackgroundTasks
    pacer: Pacer
    outages: OutageDetector
    throttle: Throttle
    languages: list[str]  # to keep; all if empty
    free_before: int  # fetches without a page in earlier runs
    in_flight: set[Fetch] = field(default_factory=set)
    listings: Listings = field(default_factory=Listings)
    recent: deque[bool] = field(default_factory=lambda: deque(maxlen=HARVEST_WINDOW))  # whether each page was kept
    settled: int = 0  # leases, in this run
    pages: int = 0  # in this run
    failures: int = 0  # in this run, of the kinds that may pass
    errors: int = 0  # in this run, of the code
    last_tally: Tally = field(default_factory=Tally)  # as last committed
    ending: Ending | None = None
    fault: str = ""  # what kept the folder from being written
    wake: Callable[[], None] = lambda: None  # tells the scheduler that something has changed

    @property
    def has_failed(self) -> bool:
        """Once it is closed: whether it could not do its work."""
        if self.ending in (Ending.FOLDER_FAULT, Ending.OUTAGE):
            return True
        return self.ending is not Ending.STOPPED and (not self.last_tally.pages or 0 < self.pages <= self.errors)

    def begin(self, lease: Lease) -> Fetch:
        fetch = Fetch(lease, began_at=time.time(), answered_at=time.time())
        self.in_flight.add(fetch)
        return fetch

    async def digest(self, fetch: Fetch) -> None:
        """Judge a fetched page and queue its links. It is to be kept if `fetch.reason` is still None."""
        if fetch.entry.listing:
            await self._digest_listing(fetch)
            return
        new_links = await self.navigator.visit(fetch)
        document, judgement = fetch.document, fetch.judgement
        assert document
        assert judgement
        if self.traps.observe(document, (link.url for link in new_links)):
            self.frontier.save("traps", list(self.traps.retired))
        if document.frames:
            self.intake.add(frames(fetch))
        if not fetch.reason:
            forms = {} if document.noindex else {found.key: found.record() for found in fetch.search_forms}
            with self.writing():
                self.store.record_forms(document.url, forms, judgement.keep)
            if document.noindex:
                fetch.reason = Reason.NOINDEX
            elif not judgement.keep:
                fetch.reason = Reason.OFF_TOPIC
            elif self.languages and document.language and document.language not in self.languages:
                fetch.reason, fetch.detail = Reason.OTHER_LANGUAGE, document.language
            elif self.config.sitemaps and (listings := self.listings.of_host(fetch)):
                self.intake.add(listings)

    def refuse(self, fetch: Fetch, refused: Refused) -> None:
        """Settle a fetch that gave no page to judge."""
        fetch.reason, fetch.detail, fetch.judgement = refused.reason, refused.detail, None
        fate = self.settle(fetch)
        if fate in (Fate.DONE, Fate.LATER) and not fetch.entry.listing and refused.reason is not Reason.UNCHANGED:
            self.tasks.start(self.navigator.miss(fetch.entry, refused.reason))

    def postpone(self, fetch: Fetch) -> None:
        self._release(fetch, self.pacer.postponement(fetch))

    def outcome(self, fetch: Fetch) -> Outcome:
        return self.pacer.outcome(fetch)

    def settle(self, fetch: Fetch, line: Mapping[str, Any] | None = None) -> Fate:
        """The last stage. Nothing can come between these writes, so a commit holds all of them or none."""
        outcome = self.outcome(fetch)
        try:
            with self.writing():
                self._record(fetch, line)
        finally:
            self._release(fetch, outcome)
        if outcome.page:
            self.pages += 1
            self.recent.append(outcome.kept or fetch.reason is Reason.UNCHANGED)
        self.errors += fetch.reason is Reason.INTERNAL_ERROR
        self.failures += fetch.reason in TRANSIENT
        if fetch.asked or fetch.reason in TRANSIENT:
            self.outages.observe(fetch)
            self.throttle.observe(fetch.answered_at - fetch.began_at, fetch.reason in _STRAIN)
        return outcome.fate

    def commit(self, finally_: bool = False) -> None:
        """Only while the navigator is not thinking."""
        if self.fault:
            return
        with self.writing():
            self.navigator.save(finally_)
            write_meta(self.store.db, "run", self._run_record())
            if finally_:
                write_meta(self.store.db, "lexicon", dict(self.navigator.relevance.lexicon()))
            self.frontier.prepare()
            self.store.commit()
            self.frontier.commit()

    def close(self) -> None:
        self.tasks.close()
        self.navigator.close()
        for fetch in list(self.in_flight):
            self.postpone(fetch)
        self.commit(finally_=True)
        self.conclude()
        self.frontier.close()
        self.store.close()

    def conclude(self) -> None:
        """What a subclass does after the last commit."""

    @contextmanager
    def writing(self, files: bool = True) -> Iterator[None]:
        """After a failed write nothing more is committed, so the folder stays as its last commit left it.

        Around a strategy's code `files` is off, as an OSError there is its own.
        """
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):  # a bad value, which is no fault of the folder
            raise
        except (OSError, sqlite3.Error) as error:
            if isinstance(error, OSError) and not files:
                raise
            self.fault = self.fault or f"{self.store.folder}: {getattr(error, 'strerror', None) or describe(error)}"
            self.ending = Ending.FOLDER_FAULT

    def _record(self, fetch: Fetch, line: Mapping[str, Any] | None) -> None:
        if fetch.reply or fetch.asked or fetch.reason in TRANSIENT:
            self.store.record(fetch, line)
            self.store.forget_refusal(fetch.entry.url)
        elif fetch.reason:
            self.store.record_refusals([(fetch.entry, Refused(fetch.reason, fetch.detail))])

    def _release(self, fetch: Fetch, outcome: Outcome) -> None:
        self.in_flight.remove(fetch)
        self.settled += 1
        with self.writing():
            self.frontier.settle(fetch.lease, outcome)

    async def _digest_listing(self, fetch: Fetch) -> None:
        entry, fetch.reason = fetch.entry, Reason.LISTING
        assert fetch.reply
        listing = await asyncio.to_thread(read_listing, entry.url, fetch.reply.body)
        if listing.is_index:
            self.intake.add(self.listings.of_index(entry, listing))
        else:
            await self.navigator.discover(listing.links, Listed(entry.url), entry)

    def _run_record(self) -> dict[str, Any]:
        self.last_tally = self.frontier.tally()
        return {
            "tally": self.last_tally._asdict(),
            "ending": self.ending,
            "stop": self.navigator.stop,
            "closed_hosts": self.frontier.closed_hosts(100) if self.ending else {},
            "relevance": self.navigator.relevance.name,
            "updated_at": time.time(),
        }
