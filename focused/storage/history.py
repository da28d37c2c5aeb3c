"""Queries on what a crawl has fetched, and on the versions of each page that its archive holds."""

import sqlite3
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from focused.core.reasons import Reason
from focused.core.urls import key_of
from focused.storage.reader import CrawlFolder


class Version(NamedTuple):
    """Where one response stands in the archive."""

    url: str
    fetched_at: float
    file: Path | None  # None if it was not archived, or its WARC file has been moved away
    offset: int


def versions(folder: CrawlFolder, url: str) -> list[Version]:
    """The versions of a page that were judged, oldest first. A visit that found it unchanged made none."""
    rows = folder.db.execute(
        """SELECT url, fetched_at, warc, warc_offset FROM fetches
           WHERE key = ? AND status = 200 AND relevance IS NOT NULL AND reason IS NOT 'unchanged' ORDER BY id""",
        (key_of(url),),
    )
    found = ((url, when, name and folder.file(name), offset) for url, when, name, offset in rows)
    return [Version(url, when, file if file and file.exists() else None, offset) for url, when, file, offset in found]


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


def noticed_changes(folder: CrawlFolder, url: str | None = None, after: int = 0) -> Iterator[sqlite3.Row]:
    """Those of one page or of all, with ids above `after`, oldest first."""
    query = "SELECT * FROM changes WHERE id > ? AND key = ifnull(?, key) ORDER BY id"
    return folder.db.execute(query, (after, url and key_of(url)))


def last_change_id(folder: CrawlFolder) -> int:
    return int(folder.db.execute("SELECT ifnull(max(id), 0) FROM changes").fetchone()[0])


def describe_change(db: sqlite3.Connection, change_id: int, detail: str) -> None:
    db.execute("UPDATE changes SET detail = ? WHERE id = ?", (detail, change_id))
