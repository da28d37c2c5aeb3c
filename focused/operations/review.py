"""A sitting of questions about one crawl: a review, or an audit."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from focused.core.config import Config
from focused.corpus.audit import Audit, Quality, read_quality
from focused.corpus.marking import mark
from focused.corpus.pages import Change
from focused.corpus.review import Question, Review
from focused.operations.crawl import CrawlView
from focused.storage.marks import MARKS

GROWTH = 1.25  # a running crawl is read again once it has grown by this factor


@dataclass(frozen=True)
class Answered:
    url: str
    title: str
    verdict: bool
    change: Change | None = None  # what the answer did to the corpus, once it is applied


@dataclass(frozen=True)
class ReviewState:
    question: Question | None  # None if no page is left to ask about
    answers: tuple[Answered, ...]  # of this sitting, without the skips
    kept: int
    kept_at_first: int
    quality: Quality | None  # as audited
    expected: tuple[float, float] | None  # the model's own precision and recall
    is_interim: bool = False  # the figures are those from before the last answer


class Sitting:
    """For one thread at a time, but any may read `interim`."""

    def __init__(self, path: Path, config: Config, audit: bool) -> None:
        self._crawl, self._config, self._is_audit = CrawlView(path), config, audit
        self._answers: list[Answered] = []
        self._kept_at_first = self._kept()
        self._shown: ReviewState | None = None
        self.interim: ReviewState | None = None  # the next question, while the last answer is not yet applied
        self._open()

    def state(self) -> ReviewState:
        """With every answer applied, so that it agrees with the files."""
        self.apply()
        asker, quality = self._current(), read_quality(self._crawl.path)
        expected = asker.expected() if isinstance(asker, Review) else None
        figures = self._kept(), self._kept_at_first, quality, expected
        self._shown, self.interim = ReviewState(asker.question(), tuple(self._answers), *figures), None
        return self._shown

    def answer(self, url: str, verdict: bool | None, by: str) -> None:
        """Saves the mark; None skips the page. An answer that is sent twice counts once."""
        if self._answers and (self._answers[-1].url, self._answers[-1].verdict) == (url, verdict):
            return
        self.apply()
        asker = self._current()
        asker.answer(url, verdict, by)
        self._version = self._read_version()
        if verdict is not None:
            self._answers.append(Answered(url, self._crawl.page(url).title or "", verdict))
        if self._shown:
            self.interim = replace(self._shown, question=asker.question(), answers=(*self._answers,), is_interim=True)

    def apply(self) -> None:
        if self._answers and not self._answers[-1].change:
            self._answers[-1] = replace(self._answers[-1], change=self._current().apply())
            self._version = self._read_version()

    def undo(self) -> None:
        if self._answers:
            asker, url, self.interim = self._current(), self._answers.pop().url, None
            if asker.undo() == url:
                asker.apply()
                self._version = self._read_version()
            else:  # the answer was given before the crawl was read again
                mark(self._crawl.path, {url: None})

    def _current(self) -> Review | Audit:
        """The crawl is read again if anything else has changed it: a run, a mark, or a command in a terminal."""
        if self._version != self._read_version():
            self._open()
        return self._asker

    def _open(self) -> None:
        self._version, path = self._read_version(), self._crawl.path
        self._asker = Audit(path, self._config) if self._is_audit else Review(path, self._config)

    def _read_version(self) -> object:
        overview, marks = self._crawl.overview(), self._crawl.path / MARKS
        marks_size = marks.stat().st_size if marks.exists() else 0
        if overview and overview.running:
            return marks_size, int(math.log(overview.tally.pages + 1, GROWTH))
        return marks_size, overview

    def _kept(self) -> int:
        overview = self._crawl.overview()
        return overview.tally.kept if overview else 0
