"""What corrects a running crawl: the user's marks as they come, and the closing pass when the run ends."""

import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial

from focused.core.endings import Ending
from focused.core.urls import key_of
from focused.corpus.judging import Judging
from focused.corpus.marking import carried_marks
from focused.corpus.pages import Pages, reading
from focused.corpus.revising import Revision, apply_marks
from focused.crawl.parts import Parts
from focused.relevance.collective.correction import Correction
from focused.relevance.collective.profile import Profile
from focused.relevance.collective.stacking import FEW_PAGES
from focused.relevance.scoring.exemplars import MAX_PAGES
from focused.relevance.scoring.passages import Passages, passages
from focused.relevance.scoring.wrapper import unwrapped
from focused.storage.corpus import CorpusWriter, last_fetch_id, read_profile, save_profile
from focused.storage.fetch import Fetch
from focused.storage.frontier.sqlite import SqliteFrontier
from focused.storage.marks import MARKS, Mark, add_marks, standing_marks
from focused.storage.snapshot import discard_snapshots

logger = logging.getLogger(__name__)

PLAINLY_OFF = 0.1  # a relevance
STEERING_PAGES = 2000  # the latest ones, whose corrected scores the strategies relearn from
CORRECTING_PAGES = 1000  # of those, that the relevance model relearns from
LEAST_ANSWERS = 3  # for that; fewer marks only serve as examples
STEERING_SHARE = 0.2  # of the time, at most, while marks keep coming


class Feedback:
    def __init__(self, parts: Parts, commit: Callable[[], None], deliver: Callable[[Fetch], Awaitable[None]]) -> None:
        self.parts, self.store, self.commit, self.deliver = parts, parts.store, commit, deliver
        self._model, self._size = unwrapped(parts.navigator.relevance), 0
        self._is_worker = not isinstance(parts.frontier, SqliteFrontier)
        self._is_stale, self._steer_after = bool(parts.frontier.load("rejudged")), 0.0
        self._marks = self._read_marks()
        if parts.config.marks:
            carried = carried_marks(parts.config.marks)
            add_marks(self.store.folder, [mark for mark in carried if key_of(mark.url) not in self._marks])
            self._marks = self._read_marks()
        if self._may_revise and self.store.meta("provisional") is None:
            self.store.set_meta("provisional", last_fetch_id(self.store.db))  # earlier pages have been delivered

    def overrule(self, fetch: Fetch) -> None:
        """A page that was marked before this fetch keeps its verdict."""
        if fetch.judgement and (mark := self._marks.get(key_of(fetch.entry.url))):
            fetch.judgement = replace(fetch.judgement, keep=bool(mark.on_topic), follow=bool(mark.on_topic))

    async def take_marks(self) -> None:
        navigator = self.parts.navigator
        if self._has_new_marks():
            async with navigator.lock:
                with self.store.writing():
                    self._marks = self._read_marks()
                    await self._teach()
                    await self._revise()
        if self._is_stale and time.monotonic() > self._steer_after and not (self._is_worker or self.store.fault):
            self._is_stale, began = False, time.monotonic()
            async with navigator.lock:
                self.parts.frontier.save("rejudged", False)
                self.commit()
                relevances = await navigator.in_thread(self._corrected)
            await navigator.correct(relevances)
            self._steer_after = began + (time.monotonic() - began) / STEERING_SHARE

    async def close_run(self, ending: Ending | None) -> None:
        """The closing pass. Call it with the navigator's lock, straight after a commit."""
        if not self._may_revise or self.store.fault or ending is Ending.OUTAGE:
            return
        delivered, scores = self.store.meta("provisional"), None
        if delivered < last_fetch_id(self.store.db):
            discard_snapshots(self.store.folder)
            if self.parts.config.closing_pass and ending is not Ending.ENOUGH_KEPT:
                scores, made = await self.parts.navigator.in_thread(self._judge_together)
                for (key, fetch_id), profile in made.items():
                    save_profile(self.store.db, key, fetch_id, profile)
        if scores or self._marks:
            await self._revise(scores, delivered)
        self.store.set_meta("provisional", None)

    def apply_last_marks(self) -> None:
        """After the last commit, for marks that came too late or during a recrawl."""
        if isinstance(frontier := self.parts.frontier, SqliteFrontier) and not self.store.fault and self._read_marks():
            with self.store.writing():
                apply_marks(self.store, frontier, self.parts.config)

    @property
    def _may_revise(self) -> bool:
        """A worker holds only a part of its crawl, and during a recrawl the file holds pages' old lines as well."""
        return not (self._is_worker or self.store.meta("before_recrawl"))

    def _has_new_marks(self) -> bool:
        path = self.store.folder / MARKS
        before, self._size = self._size, path.stat().st_size if path.exists() else 0
        return before != self._size

    def _read_marks(self) -> dict[int, Mark]:
        return standing_marks(self.store.folder, self.store.meta("marks_topic"))

    async def _teach(self) -> None:
        """The latest marks become the relevance model's examples."""
        frontier, marks = self.parts.frontier, {mark.url: mark for mark in self._marks.values() if not mark.audit}
        taken, verdicts = frontier.load("marks") or {}, {url: mark.on_topic for url, mark in marks.items()}
        news = {url: verdicts.get(url) for url in [*taken, *verdicts] if verdicts.get(url) != taken.get(url)}
        for side in (None, False, True):
            for url in [url for url in news if news[url] is side][-MAX_PAGES if side is not None else 0 :]:
                if page := self._passages(url, marks.get(url)):
                    await self.parts.navigator.in_thread(partial(self._model.add_example, page, side))
        frontier.save("marks", verdicts)
        self._is_stale |= bool(verdicts or news)

    def _passages(self, url: str, mark: Mark | None) -> Passages | None:
        if profile := read_profile(self.store.db, key_of(url)):
            return Profile.unpack(profile).page
        if mark and mark.text:
            return Passages(*mark.text)
        return passages(fetch.document) if (fetch := self.parts.guesses.archived(url)) and fetch.document else None

    def _corrected(self) -> dict[str, float]:
        """The latest pages' scores by the answers. The relevance model goes by them from now on."""
        with reading(self.store.folder, self.parts.config) as (pages, db):
            latest = {page.key for page in sorted(pages.all)[-STEERING_PAGES:]}
            among = [page for page in pages.all if page.key in latest or page.key in pages.marks]
            judging = Judging(pages, db, self._model, among)
            verdicts = {key: float(bool(mark.on_topic)) for key, mark in pages.marks.items() if not mark.audit}
            scores = judging.scores() | verdicts
            keys = sorted(judging.keys, key=lambda key: key not in verdicts)[:CORRECTING_PAGES]
            profiles = [judging.profile(db, key) for key in keys]
        is_taught = len(verdicts) >= LEAST_ANSWERS and profiles
        self._model.correction = Correction(self._model, profiles, [scores[key] for key in keys]) if is_taught else None
        return {page.url: scores[page.key] for page in among if page.key in scores}

    def _judge_together(self) -> tuple[dict[int, float], dict[tuple[int, int], bytes]]:
        """The scores, and by key and fetch the profiles that an earlier release had not stored."""
        with reading(self.store.folder, self.parts.config) as (pages, db):
            if len(pages.all) < FEW_PAGES[0] and not pages.marks:
                return {}, {}
            judging = Judging(pages, db, self._model)
        scores, threshold = judging.scores(), pages.config.keep_threshold
        if len(pages.all) < FEW_PAGES[1] and not pages.marks:  # so few pages are too little evidence to remove one by
            doubted = {page.key for page in pages.all if not page.reason and scores.get(page.key, 1) < threshold}
            scores = {key: score for key, score in scores.items() if key not in doubted or score < PLAINLY_OFF}
        return scores, {(key, pages.by_key[key].id): profile for key, profile in judging.made.items()}

    async def _revise(self, scores: Mapping[int, float] | None = None, delivered: int = 0) -> None:
        if not self._may_revise or self.store.fault:
            return
        pages, writer = Pages.read(self.store.folder, self.store.db, self.parts.config), CorpusWriter(self.store)
        with writer.all_or_nothing():
            revision = Revision(pages, pages.decide(scores, delivered), writer, self.parts.guesses.duplicates)
            writer.write()
        self.commit()
        for decision, fetch in revision.arrivals():
            if not fetch.line:
                await self.deliver(fetch)
            revision.admit(decision, fetch)
        if revision.change.went and self.parts.config.get("FEEDS"):
            count = len(revision.change.went)
            logger.warning("%s pages in the feed have since left pages.jsonl; `scrapy export` gives the corpus", count)
