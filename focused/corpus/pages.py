"""A crawl's judged pages with their marks, and the rules by which a score or a verdict decides what is kept."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple, Self

from focused.core.config import DEFAULTS, Config
from focused.core.errors import Mistake
from focused.core.overrules import Overrules
from focused.core.reasons import Reason
from focused.core.urls import key_of
from focused.relevance.topics.topic import Topic
from focused.storage.corpus import JudgedPage, judged_pages
from focused.storage.database import read_meta
from focused.storage.job import Job, languages_to_keep, lasting_config
from focused.storage.marks import PERSON, Mark, standing_marks
from focused.storage.reader import CrawlFolder

COPY_OF = ", as a copy of "


class Decision(NamedTuple):
    page: JudgedPage
    relevance: float
    wanted: bool
    mark: Mark | None
    score: float  # the model's

    @property
    def detail(self) -> str:
        """Why it is off topic, if the model's score does not say so."""
        if not self.mark or self.wanted:
            return ""
        marked = "marked so by you" if self.mark.by == PERSON else "marked so by a language model"
        return marked if key_of(self.mark.url) == self.page.key else f"{marked}{COPY_OF}{self.mark.url}"


class Moved(NamedTuple):
    url: str
    title: str
    relevance: float


@dataclass
class Change:
    kept: int  # the corpus's size after it
    came: list[Moved] = field(default_factory=list)
    went: list[Moved] = field(default_factory=list)
    unavailable: int = 0  # pages on topic that stay out, as the archive lacks them
    pending: bool = False  # a running crawl holds the folder, and takes up the marks itself


@dataclass
class Pages:
    folder: Path
    job: Job
    topic: Topic
    config: Config
    all: list[JudgedPage]
    marks: dict[int, Mark]

    def __post_init__(self) -> None:
        self.languages = languages_to_keep(self.job, self.topic, self.config)
        self.by_key = {page.key: page for page in self.all}

    @classmethod
    def read(cls, folder: Path, db: Connection, config: Config = DEFAULTS) -> Self:
        """The crawl's own settings hold, unless `config` was given others."""
        if not (job := read_meta(db, "job")):
            raise Mistake(f"the crawl in {folder} has not begun")
        if read_meta(db, "shared"):
            raise Mistake(f"{folder} is one worker's folder; first run: scrapy merge {folder.parents[1]}")
        topic, config = Topic(**read_meta(db, "topic")), lasting_config(read_meta(db, "settings"), config)
        marks = standing_marks(folder, read_meta(db, "marks_topic"))
        return cls(folder, Job(**job), topic, config, judged_pages(db), marks)

    @property
    def kept(self) -> int:
        return sum(not page.reason for page in self.all)

    def is_candidate(self, page: JudgedPage) -> bool:
        """Whether its relevance alone decides that it is kept or not."""
        is_foreign = self.languages and page.language and page.language not in self.languages
        return not page.reason or (page.reason == Reason.OFF_TOPIC and not is_foreign)

    def decide(self, scores: Mapping[int, float] | None = None, delivered: int = 0) -> list[Decision]:
        """By the marks and by these new scores. A kept page of a fetch up to `delivered` yields only to a mark."""
        decisions, overrules = [], Overrules(self.config)
        for page in self.all:
            mark = self.marks.get(page.key) or self._originals_mark(page)
            is_rescored = scores is not None and page.key in scores and bool(page.reason or page.id > delivered)
            score = round(scores[page.key], 4) if scores and is_rescored else page.score
            if mark:
                decisions.append(Decision(page, float(bool(mark.on_topic)), bool(mark.on_topic), mark, score))
            elif is_rescored or page.is_overruled:
                wanted = score >= self.config.keep_threshold or overrules.keeps(page.url)
                decisions.append(Decision(page, score, wanted, None, score))
        return decisions

    def _originals_mark(self, page: JudgedPage) -> Mark | None:
        """A verdict on a page is one on its copies."""
        original = page.detail if page.reason == Reason.DUPLICATE else page.detail.partition(COPY_OF)[2]
        return self.marks.get(key_of(original)) if original else None

    def moves(self, decisions: list[Decision]) -> tuple[list[Decision], list[Decision]]:
        """The pages that would come, best first, and those that would go. `max_kept` limits those that come."""
        going = [each for each in decisions if not (each.wanted or each.page.reason)]
        gone = {each.page.url for each in going}
        coming = [
            each
            for each in decisions
            if each.wanted and each.page.reason and (self.is_candidate(each.page) or each.page.detail in gone)
        ]
        coming.sort(key=lambda each: -each.relevance)
        if self.job.max_kept:
            room = self.job.max_kept - self.kept + len(going)
            coming = [each for place, each in enumerate(coming) if place < room or each.mark]
        return coming, going

    def preview(self, decisions: list[Decision]) -> Change:
        coming, going = self.moves(decisions)
        return Change(self.kept + len(coming) - len(going), list(map(moved, coming)), list(map(moved, going)))


def moved(decision: Decision) -> Moved:
    return Moved(decision.page.url, decision.page.title, decision.relevance)


@contextmanager
def reading(folder: Path, config: Config = DEFAULTS) -> Iterator[tuple[Pages, Connection]]:
    """The pages as of one commit, also while the crawl runs."""
    with CrawlFolder(folder) as crawl:
        crawl.db.execute("BEGIN")
        yield Pages.read(folder, crawl.db, config), crawl.db
