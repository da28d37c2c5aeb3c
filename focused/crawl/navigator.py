"""Asks the relevance model and the strategies about each page, and carries out their moves.

They see one page at a time. Slow work runs in a thread, to keep the reactor free. Quick work does not, as two threads
that contend for the interpreter cost a quarter of a crawl's CPU time. All I/O for them happens here.
"""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import TypeVar

from focused.core.document import Document, Link
from focused.core.entry import Entry
from focused.core.reasons import Reason
from focused.core.urls import canonical
from focused.core.words import url_words
from focused.crawl.background import BackgroundTasks
from focused.crawl.intake import Intake
from focused.documents.forms.filling import Submission
from focused.documents.forms.relevance import form_relevance
from focused.relevance.base import Relevance
from focused.storage.fetch import Fetch
from focused.storage.forms import record_surfaced
from focused.strategies.backoff import Backoff
from focused.strategies.base import (
    Backlinks,
    Move,
    Offer,
    Page,
    Rescore,
    Review,
    Search,
    Source,
    Stop,
    Strategy,
    Surfaced,
)
from focused.strategies.surfacer import Surfacer

logger = logging.getLogger(__name__)
T = TypeVar("T")
Moves = list[tuple[Strategy, list[Move]]]

QUICK_TEXT, QUICK_LINKS = 200_000, 1000  # a larger page is always scored in the thread
QUICK_SECONDS, PACE_MEMORY = 0.02, 10  # and so is every page, while the latest so many took longer than this on average
BACKED_OFF_LINKS = 10_000  # of a host, that are parked or brought back at a time
SAVING_SHARE = 0.02  # of the time, at most, goes into saving what was learnt


class Navigator:
    """The first strategy is the spider's. The others advise: they see the same pages, and can raise links."""

    def __init__(
        self, relevance: Relevance, strategies: Sequence[Strategy], intake: Intake, tasks: BackgroundTasks
    ) -> None:
        self.relevance, self.strategies, self.intake, self.tasks = relevance, strategies, intake, tasks
        self.frontier = intake.frontier
        self.lock = asyncio.Lock()  # held from reading a page's links in the frontier until their scores are written
        self.stop: str | None = None
        self._thread = ThreadPoolExecutor(1, "navigator")
        self._save_after = 0.0
        self._pace = 2 * QUICK_SECONDS  # the first pages load models
        self._backoff = Backoff()
        self._learners: dict[str, Relevance | Strategy | Backoff] = {f"relevance/{relevance.name}": relevance}
        self._learners["backoff"] = self._backoff
        self._learners |= {note_name(type(each), relevance.name): each for each in strategies}
        for name, learner in self._learners.items():
            if (state := self.frontier.load(name)) is not None:
                learner.restore(state)

    async def visit(self, fetch: Fetch) -> list[Link]:
        """Judge the page, unless an earlier judgement stands, and queue its links. Returns the new ones."""
        entry, document = fetch.entry, fetch.document
        assert document
        async with self.lock:
            self._back_off(entry.url, None)
            screened = self.intake.screen([] if document.nofollow else document.links, entry.url, entry.depth + 1)

            def score() -> Moves:
                fetch.judgement = fetch.judgement or self.relevance.judge(_as_judged(document, entry))
                for found in fetch.search_forms:
                    topic = self.strategies[0].context.topic
                    found.relevance = form_relevance(
                        found, document, fetch.judgement.relevance, topic.description, not entry.parent
                    )
                page = Page(entry, document, fetch.judgement, *screened, fetch.search_forms)
                return [(strategy, list(strategy.visit(page))) for strategy in self.strategies]

            small = len(document.text) < QUICK_TEXT and len(screened.links) < QUICK_LINKS
            moves = await self._work(score, small)
            await self._carry_out(moves, entry.url, entry.depth + 1, {link.url for link in screened.links})
        return [link for link in screened.links if link.url not in screened.waiting]

    async def discover(
        self, links: list[Link], source: Source, by: Entry | None, asker: Strategy | None = None
    ) -> None:
        """Have links from a search or a sitemap scored."""
        strategy, parent, depth = asker or self.strategies[0], by.url if by else None, by.depth if by else 0
        async with self.lock:
            links, waiting, _ = self.intake.screen(links, parent, depth)
            links = [link for link in links if link.url not in waiting or waiting[link.url].score < 1]  # not seeds
            moves = await self.in_thread(lambda: [(strategy, list(strategy.discover(links, source)))])
            await self._carry_out(moves, parent, depth, {link.url for link in links})

    async def miss(self, entry: Entry, reason: Reason) -> None:
        async with self.lock:
            self._back_off(entry.url, reason)
        await self._broadcast(lambda strategy: strategy.miss(entry, reason), small=True)

    def submission(self, url: str) -> Submission | None:
        """The POST request that a leased URL stands for, if it is a query of a form."""
        return next((each.submission(url) for each in self.strategies if isinstance(each, Surfacer)), None)

    async def correct(self, relevances: Mapping[str, float]) -> None:
        await self._broadcast(lambda strategy: strategy.correct(relevances))

    async def idle(self) -> None:
        await self._broadcast(lambda strategy: strategy.idle())

    async def in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    def save(self, final: bool = False) -> None:
        """Call only while holding `lock`, or after `close`. A large state is saved less often than a small one."""
        began = time.monotonic()
        if final or began >= self._save_after:
            for name, learner in self._learners.items():
                self._save(name, learner)
            self._save_after = began + (time.monotonic() - began) / SAVING_SHARE

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    async def _work(self, work: Callable[[], T], small: bool) -> T:
        if not small:
            return await self.in_thread(work)
        return self._timed(work) if self._pace < QUICK_SECONDS else await self.in_thread(partial(self._timed, work))

    def _timed(self, work: Callable[[], T]) -> T:
        began, result = time.thread_time(), work()
        self._pace += (time.thread_time() - began - self._pace) / PACE_MEMORY
        return result

    def _save(self, name: str, learner: Relevance | Strategy | Backoff) -> None:
        try:
            self.frontier.save(name, learner.state())
        except (TypeError, ValueError, OverflowError) as error:
            logger.warning("The state of %s is no plain data, so a resume will lack it: %s", name, error)
            self._learners = {other: each for other, each in self._learners.items() if other != name}

    async def _broadcast(self, tell: Callable[[Strategy], Iterable[Move]], small: bool = False) -> None:
        async with self.lock:
            moves = await self._work(lambda: [(each, list(tell(each))) for each in self.strategies], small)
            await self._carry_out(moves, None, 0)

    async def _carry_out(
        self, all_moves: Moves, parent: str | None, depth: int, screened: Collection[str] = ()
    ) -> None:
        for strategy, moves in all_moves:
            self._offer([move for move in moves if isinstance(move, Offer)], parent, depth, screened)
            for move in moves:
                match move:
                    case Rescore(scores):
                        self.frontier.rescore({url: self._score(url, score) for url, score in scores.items()})
                    case Review(limit, host):
                        answer = await self.in_thread(partial(_review, strategy, self.frontier.best(limit, host)))
                        await self._carry_out([(strategy, answer)], None, 0)
                    case Search() | Backlinks():
                        self.tasks.start(self._ask(strategy, move))
                    case Surfaced():
                        record_surfaced(self.intake.store.db, *move)
                    case Stop(why):
                        self.stop = why

    def _offer(self, offers: list[Offer], parent: str | None, depth: int, screened: Collection[str]) -> None:
        replacing: list[Entry] = []
        raising: list[Entry] = []
        elsewhere = []
        for offer in offers:
            if offer.url not in screened:
                elsewhere.append(offer._replace(url=canonical(offer.url) or ""))
            else:
                score = self._score(offer.url, offer.score)
                entry = Entry(offer.url, score, depth, parent, offer.anchor, offer.evidence or {})
                (raising if offer.evidence is None else replacing).append(entry)
        if elsewhere:  # not on this page: one that waits keeps its path, and a new one is screened
            waiting = self.frontier.known([offer.url for offer in elsewhere if offer.url]).waiting
            for offer in filter(lambda offer: offer.url, elsewhere):
                entry = waiting.get(offer.url) or Entry(offer.url, 0, depth, parent, offer.anchor)
                entry = replace(entry, score=self._score(offer.url, offer.score), evidence=offer.evidence or {})
                (raising if offer.evidence is None else replacing).extend(self.intake.admit([entry]))
        if replacing:
            self.frontier.offer(replacing)
        if raising:
            self.frontier.offer(raising, raise_only=True)

    def _score(self, url: str, value: float) -> float:
        """A numpy number would be stored as bytes, and NaN not at all."""
        return self._backoff.adjust(url, float(value) if math.isfinite(value) else 0.0)

    def _back_off(self, url: str, reason: Reason | None) -> None:
        for host in self._backoff.observe(url, reason):
            entries = self.frontier.best(BACKED_OFF_LINKS, host)
            self.frontier.rescore({entry.url: self._score(entry.url, entry.score) for entry in entries})

    async def _ask(self, strategy: Strategy, move: Search | Backlinks) -> None:
        await self.discover(await self.tasks.answer(move), move, None, strategy)


def note_name(strategy: type[Strategy], relevance_name: str) -> str:
    """What a strategy has learnt holds only for the same version of it and the same kind of vectors."""
    return f"strategy/{strategy.__name__}/{strategy.version}/{relevance_name}"


def _review(strategy: Strategy, entries: list[Entry]) -> list[Move]:
    return list(strategy.review(entries))


def _as_judged(document: Document, entry: Entry) -> Document:
    """A file with no readable text is judged by its link."""
    if not document.unreadable:
        return document
    return replace(document, text=f"{entry.anchor}\n\n{url_words(entry.url)}")
