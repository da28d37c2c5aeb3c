"""What a crawl has done so far, for the dashboard. A page counts once, however often it was fetched."""

import sqlite3
import sys
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from focused.core.endings import Ending
from focused.core.frontier import Tally
from focused.core.reasons import Reason
from focused.core.urls import key_of
from focused.storage.journal import Journal
from focused.storage.reader import CrawlFolder

# Each page's first fetch gives its place in the order, and its latest judged fetch gives its present state.
_PAGES = """
    SELECT first.id, now.url, now.host, now.title, now.relevance,
           coalesce(now.reason, (SELECT 'not_found' FROM watched WHERE key = now.key AND NOT kept)) AS outcome
    FROM fetches AS first JOIN fetches AS now ON now.id = (
        SELECT id FROM fetches WHERE key = first.key AND page AND reason IS NOT 'unchanged'
        ORDER BY relevance IS NULL, id DESC LIMIT 1)
    WHERE first.id = (SELECT min(id) FROM fetches WHERE key = first.key AND page)"""


@dataclass
class Overview:
    name: str
    topic: str
    spider: str
    max_pages: int
    tally: Tally
    running: bool
    ending: Ending | None  # None while it runs, or if it was killed
    updated_at: float
    forms: int
    recrawls: int

    @property
    def harvest(self) -> float:
        return self.tally.kept / max(self.tally.pages, 1)


class PageRow(NamedTuple):
    id: int
    url: str
    host: str
    title: str | None
    relevance: float | None
    reason: Reason | None  # None if the page is in the corpus


@dataclass
class Activity:
    kept: list[bool] = field(default_factory=list)  # for each page, in the order of fetching
    pages_by_host: Counter[str] = field(default_factory=Counter)
    kept_by_host: Counter[str] = field(default_factory=Counter)


def read_overview(folder: CrawlFolder) -> Overview | None:
    """None if the crawl has not begun."""
    job, run = folder.meta("job"), folder.meta("run")
    if not job or not run:
        return None
    ending, running = run["ending"] and Ending(run["ending"]), not run["ending"] and folder.is_running()
    [forms] = folder.db.execute("SELECT count(*) FROM forms WHERE written").fetchone()
    tally = Tally(**run["tally"])
    if before := folder.meta("before_recrawl"):  # the tally counts the unfinished recrawl alone
        tally = tally._replace(pages=before[0], kept=sum(host["kept"] for host in Journal(folder.db).hosts()))
    about = (folder.path.name, folder.meta("topic")["name"], job["spider"], job["max_pages"], tally)
    return Overview(*about, running, ending, run["updated_at"], forms, folder.meta("recrawls") or 0)


def read_activity(folder: CrawlFolder) -> Activity:
    activity = Activity()
    for host, reason in folder.db.execute(f"SELECT host, outcome FROM ({_PAGES}) ORDER BY id"):
        activity.kept.append(not reason)
        activity.pages_by_host[host] += 1
        activity.kept_by_host[host] += not reason
    return activity


def latest_pages(
    folder: CrawlFolder, limit: int, before: int | None = None, after: int | None = None, only_kept: bool = False
) -> list[PageRow]:
    """The pages just before or just after an id, the latest first. Unlike offsets, ids hold as a crawl grows."""
    condition, order = ("first.id > ?", "ASC") if after is not None else ("first.id < ?", "DESC")
    query = f"{_PAGES} AND {condition} AND (outcome IS NULL OR NOT ?) ORDER BY first.id {order} LIMIT ?"
    rows = folder.db.execute(query, (after if after is not None else before or sys.maxsize, only_kept, limit))
    return sorted(map(_page_row, rows), reverse=True)


def last_change(folder: CrawlFolder) -> int:
    """The number of the latest change that a recrawl noticed."""
    return int(folder.db.execute("SELECT ifnull(max(id), 0) FROM changes").fetchone()[0])


def page_row(folder: CrawlFolder, url: str) -> PageRow | None:
    row = folder.db.execute(f"{_PAGES} AND first.key = ?", (key_of(url),)).fetchone()
    return _page_row(row) if row else None


def _page_row(row: sqlite3.Row) -> PageRow:
    return PageRow._make([*row[:5], row["outcome"] and Reason(row["outcome"])])
