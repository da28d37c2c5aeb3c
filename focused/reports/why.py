"""Why a page was fetched, or why it was not fetched or not kept."""

from dataclasses import dataclass
from sqlite3 import Row

from focused.core.reasons import Reason, Refused
from focused.core.urls import key_of
from focused.storage.journal import NO_PAGE, NOT_FETCHED, NOT_KEPT, Journal
from focused.storage.marks import PERSON, standing_marks
from focused.storage.reader import CrawlFolder

LONGEST_PATH = 200


@dataclass
class Hop:
    url: str
    anchor: str
    score: float  # of the link
    relevance: float | None  # of the page
    parent: str | None
    origin: str  # seed, search, sitemap or link


@dataclass
class Explanation:
    outcome: str
    cause: str
    reason: Reason | None
    path: list[Hop]  # from a seed to the URL; empty if the crawl never met it
    kept: bool = False

    @property
    def verdict(self) -> str:
        """With the reason's code, for the terminal."""
        return f"{self.outcome} ({self.reason}): {self.cause}" if self.reason else self.sentence

    @property
    def sentence(self) -> str:
        return f"{self.outcome}{',' if self.kept else ':'} {self.cause}"


def explain(folder: CrawlFolder, url: str) -> Explanation:
    journal = Journal(folder.db)
    if (row := journal.judged(url)) and not row["reason"]:
        cause = f"with relevance {row['relevance']:.2f}"
        if (mark := standing_marks(folder.path, folder.meta("marks_topic")).get(key_of(url))) and mark.on_topic:
            cause = f"as {'you' if mark.by == PERSON else 'a language model'} marked it on topic"
        return Explanation("kept", cause, None, _path(folder, row), kept=True)
    if row := (refusal := journal.refusal(url)) or folder.last_fetch(url):
        outcome = NOT_FETCHED if refusal else NOT_KEPT if row["page"] else NO_PAGE
        reason = Reason(row["reason"] or Reason.NOT_FOUND)
        return Explanation(outcome, str(Refused(reason, row["detail"])), reason, _path(folder, row))
    if not (row := journal.waiting(url)):
        return Explanation("never met", "no fetched page offered a link to it", None, [])
    if row["closed"]:
        return Explanation(NOT_FETCHED, Reason(row["closed"]).meaning, Reason(row["closed"]), _path(folder, row))
    waits = f"it waits with score {row['score']:.2f}, behind {row['ahead']:,} better links"
    cause = "parked, to be tried if all other links run out" if row["score"] < 0 else waits
    return Explanation("not fetched yet", cause, None, _path(folder, row))


def _path(folder: CrawlFolder, last: Row) -> list[Hop]:
    path: list[Hop] = []
    row: Row | None = last
    while row and len(path) < LONGEST_PATH:
        parent = folder.last_fetch(row["parent"]) if row["parent"] else None
        if row["parent"]:
            origin = "sitemap" if parent and parent["reason"] == Reason.LISTING else "link"
        else:
            origin = "search" if row["anchor"] else "seed"  # a search result's title stands as its anchor
        path.insert(0, Hop(row["url"], row["anchor"], row["score"], row["relevance"], row["parent"], origin))
        row = parent
    return path
