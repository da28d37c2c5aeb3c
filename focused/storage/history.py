"""Queries on what a crawl has fetched, and on what its recrawls have found, for the exports."""

import sqlite3
from collections.abc import Collection, Iterator

from focused.core.reasons import Reason
from focused.core.urls import key_of
from focused.storage.reader import CrawlFolder


def fetches_by_reason(folder: CrawlFolder, reasons: Collection[Reason]) -> Iterator[sqlite3.Row]:
    """The latest fetch of each URL, where it ended for one of these reasons."""
    latest = "SELECT *, max(id) FROM fetches WHERE reason IS NOT 'unchanged' GROUP BY key"
    marks = ", ".join("?" * len(reasons))
    return folder.db.execute(f"SELECT * FROM ({latest}) WHERE reason IN ({marks}) ORDER BY id", tuple(reasons))


def judged_fetch(folder: CrawlFolder, url: str) -> sqlite3.Row | None:
    """The URL's latest fetch that was judged or, if none was, its latest."""
    query = "SELECT * FROM fetches WHERE key = ? ORDER BY relevance IS NULL, id DESC LIMIT 1"
    row: sqlite3.Row | None = folder.db.execute(query, (key_of(url),)).fetchone()
    return row


def pages_by_host(folder: CrawlFolder) -> dict[str, int]:
    return dict(folder.db.execute("SELECT host, count(DISTINCT key) FROM fetches WHERE page GROUP BY host"))


def noticed_changes(folder: CrawlFolder) -> Iterator[sqlite3.Row]:
    return folder.db.execute("SELECT * FROM changes ORDER BY id")
