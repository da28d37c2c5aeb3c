"""The crawl loop: a link is leased, fetched, judged, and settled with one record of what came of it."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterable

from focused.core.document import Document
from focused.core.endings import Ending
from focused.core.entry import Entry
from focused.core.frontier import Fate, Outcome, Tally
from focused.core.reasons import TRANSIENT, Reason, Refused
from focused.crawl.dispatcher import Dispatcher
from focused.crawl.feedback import Feedback
from focused.crawl.parts import Driver, Parts, RunState
from focused.crawl.sidelinks import Listings, frames, is_missed_guess
from focused.crawl.upkeep import Upkeep
from focused.documents.countries.evidence import Evidence, summary
from focused.documents.forms.filling import Submission
from focused.documents.listings import read_listing
from focused.documents.permissions import refused_uses
from focused.storage.fetch import Fetch
from focused.storage.forms import record_relevance
from focused.storage.warc import Reply
from focused.strategies.base import Listed

logger = logging.getLogger(__name__)

_OVERLOAD = (Reason.TIMEOUT, Reason.RATE_LIMITED, Reason.SERVER_ERROR)


class Crawl:
    """Scrapy's components reach it as `spider.crawl`. They read its attributes, and change it only by its methods.

    Whichever stage refuses a link or a page raises `Refused`, which the spider notes on the fetch. The scheduler calls
    `settle` once for each fetch, when Scrapy has finished with its request.
    """

    def __init__(self, parts: Parts) -> None:
        self.job, self.topic, self.config, self.rules = parts.job, parts.topic, parts.config, parts.rules
        self.scope, self.frontier, self.throttle = parts.intake.scope, parts.frontier, parts.throttle
        self.parts, self.folder, self.run = parts, parts.store.folder, RunState()
        self.on_settled: list[Callable[[Fetch, Outcome], None]] = []
        self._listings, self._tally = Listings(parts.intake), Tally()  # as last committed
        if self.config.sitemaps:
            self.on_settled.append(self._listings.observe)
        self._feedback = Feedback(parts, self.commit, self.deliver)
        self._closing_begun = False

    def open(self, driver: Driver) -> None:
        self._driver, self._dispatcher = driver, Dispatcher(self.parts, self.run, driver)
        self._upkeep = asyncio.ensure_future(
            Upkeep(self.parts, self.run, self._feedback, self.commit, driver.wake).repeat()
        )
        self.parts.tasks.on_done = self._task_done
        self.parts.guesses.probe_walls()
        self._appeals = self.parts.tasks.start(self._hear_appeals())

    @property
    def is_over(self) -> bool:
        return self._closing_begun and self._closing.done()

    @property
    def fault(self) -> str:
        """What kept the folder from being written, if anything has."""
        return self.parts.store.fault

    @property
    def has_failed(self) -> bool:
        """Once it is closed: whether it could not do its work."""
        run = self.run
        if run.ending in (Ending.FOLDER_FAULT, Ending.OUTAGE):
            return True
        return run.ending is not Ending.STOPPED and (not self._tally.pages or 0 < run.pages <= run.errors)

    def add_links(self, entries: Iterable[Entry]) -> None:
        """Queue links that no strategy has scored, if they are in scope."""
        self.parts.intake.add(entries)
        self._driver.wake()

    def archive(self, reply: Reply) -> None:
        """Archive a reply that is no fetch's, such as a robots.txt."""
        with self.parts.store.writing():
            if self.config.warc == "all" and reply.request:
                self.parts.store.archive.write(reply.request.url, reply, time.time())

    def submission(self, fetch: Fetch) -> Submission | None:
        """The POST request to make for this fetch, if it is not a GET."""
        return self.parts.navigator.submission(fetch.entry.url)

    def next_fetch(self) -> Fetch | None:
        """None if nothing may be fetched now. The driver is woken when that may have changed."""
        run = self.run
        with self.parts.store.writing():
            if not self.fault and (lease := self._dispatcher.lease()):
                fetch = Fetch(lease, began_at=time.time(), answered_at=time.time())
                run.in_flight.add(fetch)
                return fetch
        if self.fault:
            run.ending = Ending.FOLDER_FAULT
        if run.ending and not (run.in_flight or self._closing_begun):
            self._closing_begun, self._closing = True, self.parts.tasks.start(self._finish())
        return None

    async def judge(self, fetch: Fetch) -> None:
        """Judge a fetched page and queue its links. Raises `Refused` unless the page is to be kept."""
        with self.parts.store.writing(files=False):
            await (self._read_listing(fetch) if fetch.entry.listing else self._judge_page(fetch))
        if self.fault:
            raise Refused(Reason.INTERNAL_ERROR, self.fault)

    def check_wall(self, document: Document) -> None:
        """Raises `Refused` for a wall, unless the user has overruled that."""
        self.parts.guesses.check_wall(document)

    def check_duplicate(self, fetch: Fetch) -> None:
        """Raises `Refused` for a near-duplicate of a kept page."""
        with self.parts.store.writing():
            self.parts.guesses.check_duplicate(fetch)

    async def deliver(self, fetch: Fetch) -> None:
        """Sends a judged page from the archive through the pipelines. It then has a line or a reason."""
        self.run.delivering.add(fetch)
        try:
            await self._driver.deliver(fetch)
        finally:
            self.run.delivering.remove(fetch)
        self._check_dropped(fetch)

    def settle(self, fetch: Fetch) -> None:
        """The last stage. Nothing can come between its writes, so a commit holds all of them or none."""
        self._check_dropped(fetch)
        outcome = self.parts.pacer.postponement(fetch) if fetch.postponed else self._outcome(fetch)
        self.run.in_flight.remove(fetch)
        self.run.settled += 1
        with self.parts.store.writing():
            try:
                if not (fetch.postponed or is_missed_guess(fetch)):
                    self._record(fetch, outcome)
            finally:
                self.frontier.settle(fetch.lease, outcome)
            for listener in self.on_settled:
                listener(fetch, outcome)

    def commit(self, final: bool = False) -> None:
        """Call only while no page is being scored: the strategies' state is read here."""
        store, navigator = self.parts.store, self.parts.navigator
        if self.fault:
            return
        with store.writing():
            navigator.save(final)
            store.set_meta("run", self._run_record())
            if final:
                store.set_meta("lexicon", dict(navigator.relevance.lexicon()))
            self.frontier.prepare()
            store.commit()
            self.frontier.commit()

    def close(self) -> None:
        self._upkeep.cancel()
        self.parts.tasks.close()
        self.parts.navigator.close()
        self.run.ending = self.run.ending or Ending.STOPPED
        for fetch in list(self.run.in_flight):
            fetch.postponed = True
            self.settle(fetch)
        self._last_commit()
        self._feedback.apply_last_marks()
        if self.fault:
            self.run.ending = Ending.FOLDER_FAULT
        self.frontier.close()
        self.parts.store.close()

    async def _finish(self) -> None:
        """The run has ended by itself and nothing is in flight, but the pipelines are still open."""
        await asyncio.wait([self._appeals])
        async with self.parts.navigator.lock:
            with self.parts.store.writing():
                self.parts.guesses.withdraw_placeholders()
            self.commit()
            await self._feedback.close_run(self.run.ending)

    async def _hear_appeals(self) -> None:
        """Pages whose refusal no longer stands are judged again from the archive, or else fetched again."""
        parts = self.parts
        for page in list(parts.guesses.appeals()):
            if self.fault or 0 < self.rules.max_kept <= self.frontier.tally().kept:
                return
            fetch = await asyncio.to_thread(parts.guesses.archived, page.entry.url)
            if not (fetch and fetch.document) or (self.job.countries and not fetch.judgement):
                self.frontier.requeue([page.entry])  # a wall's country was never looked for
                continue
            try:
                self.check_wall(fetch.document)
                await self._judge_page(fetch)
                await self.deliver(fetch)
            except Refused as refused:
                fetch.refuse(refused)
            with parts.store.writing():
                self._revise(page.id, fetch)

    def _revise(self, fetch_id: int, fetch: Fetch) -> None:
        self.parts.store.revise(fetch_id, fetch)
        self.frontier.count_kept(bool(fetch.line))

    def _check_dropped(self, fetch: Fetch) -> None:
        if not (fetch.reason or fetch.line or fetch.postponed):
            fetch.reason = Reason.DROPPED
        if fetch.simhash is not None and not fetch.line and fetch.reason is Reason.DROPPED:
            with self.parts.store.writing():
                self.parts.guesses.duplicates.forget(fetch.entry.url)

    def _last_commit(self) -> None:
        self.commit(final=True)

    async def _judge_page(self, fetch: Fetch) -> None:
        parts = self.parts
        new_links = await parts.navigator.visit(fetch)
        self._feedback.overrule(fetch)
        document, judgement = fetch.document, fetch.judgement
        assert document
        assert judgement
        if document.frames:
            parts.intake.add(frames(fetch))
        parts.guesses.check_page(fetch, (link.url for link in new_links))
        if self.job.countries and fetch.country not in self.job.countries:
            evidence = [Evidence(**piece) for piece in fetch.country_evidence]
            raise Refused(Reason.OTHER_COUNTRY, summary(fetch.country, evidence))
        listed = (found for found in fetch.search_forms if found.is_on_topic)
        forms = {} if document.noindex else {found.key: found.record() for found in listed}
        with parts.store.writing():
            parts.store.record_forms(document.url, forms, judgement.keep)
            if (inherited := record_relevance(parts.store.db, document.url)) > judgement.relevance:
                judgement.relevance, judgement.follow = inherited, True
                judgement.keep |= inherited >= self.config.keep_threshold
        if document.noindex:
            raise Refused(Reason.NOINDEX)
        if refused := refused_uses(document.permissions, self.config.opt_outs):
            raise Refused(Reason.OPTED_OUT, ", ".join(refused))
        if not document.text and not document.unreadable:
            raise Refused(Reason.NO_TEXT, "see FOCUSED_RENDER" if document.is_shell else "")
        if not (judgement.keep or parts.guesses.overrules.keeps(document.url)):
            raise Refused(Reason.OFF_TOPIC)
        if parts.languages and document.language and document.language not in parts.languages:
            raise Refused(Reason.OTHER_LANGUAGE, document.language)

    async def _read_listing(self, fetch: Fetch) -> None:
        assert fetch.reply
        entry, listing = fetch.entry, await asyncio.to_thread(read_listing, fetch.entry.url, fetch.reply.body)
        if listing.is_index:
            self.parts.intake.add(self._listings.of_index(entry, listing))
        else:
            await self.parts.navigator.discover(listing.links, Listed(entry.url), entry)
        raise Refused(Reason.LISTING)

    def _outcome(self, fetch: Fetch) -> Outcome:
        return self.parts.pacer.outcome(fetch)

    def _record(self, fetch: Fetch, outcome: Outcome) -> None:
        parts, run, reason = self.parts, self.run, fetch.reason
        if fetch.reply or fetch.asked or reason in TRANSIENT:
            parts.store.record(fetch)
        elif reason:
            parts.store.record_refusals([(fetch.entry, Refused(reason, fetch.detail))])
        if outcome.page:
            run.pages += 1
            run.recent.append(outcome.kept or reason is Reason.UNCHANGED)
        run.errors += reason is Reason.INTERNAL_ERROR
        run.failures += reason in TRANSIENT
        if fetch.asked or reason in TRANSIENT:
            parts.outages.observe(fetch)
            self.throttle.observe(fetch.answered_at - fetch.began_at, reason in _OVERLOAD)
        given_up = outcome.fate in (Fate.DONE, Fate.LATER) and not (fetch.judgement or fetch.entry.listing)
        if reason and given_up and reason is not Reason.UNCHANGED:
            parts.tasks.start(parts.navigator.miss(fetch.entry, reason))

    def _task_done(self, error: BaseException | None) -> None:
        if error:
            try:
                with self.parts.store.writing(files=False):
                    raise error
            except Exception:
                logger.exception("A strategy or a search failed; the crawl goes on")
        self._driver.wake()

    def _run_record(self) -> dict[str, object]:
        self._tally, navigator = self.frontier.tally(), self.parts.navigator
        return {
            "tally": self._tally._asdict(),
            "ending": self.run.ending,
            "stop": navigator.stop,
            "closed_hosts": self.frontier.closed_hosts(100) if self.run.ending else {},
            "relevance": navigator.relevance.name,
            "updated_at": time.time(),
        }
