"""Keeps `index.sqlite` in step with the committed lines of `pages.jsonl`.

The index holds no text, only where each line is. It can always be made again, so a damaged one is just replaced.
"""

import logging
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import orjson

from focused.core.urls import host_of, key_of
from focused.core.words import url_words
from focused.storage.database import open_database, read_meta
from focused.storage.index.database import connect, transaction, version_of
from focused.storage.index.text import TOKENIZER, fold
from focused.storage.reader import CrawlFolder
from focused.storage.writer import PAGES

logger = logging.getLogger(__name__)

INDEX = "index.sqlite"
FORMAT = 2  # an index of another format is rebuilt
BATCH = 500  # pages in a transaction
LEAD = 300  # characters
MOST_STALE = 0.3  # the share of words that may belong to replaced pages before all is indexed anew
_RELEVANCE = re.compile(rb'"relevance":[-+.\de]+')

SCHEMA = f"""
CREATE TABLE pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, as its rows in the FTS tables outlive it
    key INTEGER NOT NULL UNIQUE, start INTEGER NOT NULL, size INTEGER NOT NULL, digest INTEGER NOT NULL,
    host TEXT NOT NULL, country TEXT NOT NULL, type TEXT NOT NULL, day TEXT NOT NULL
);
CREATE VIRTUAL TABLE words USING fts5(title, body, content='', tokenize="{TOKENIZER}");
CREATE VIRTUAL TABLE heads USING fts5(title, lead, content='', tokenize="{TOKENIZER}");
INSERT INTO words (words, rank) VALUES ('hashsize', 16000000), ('automerge', 8);
CREATE TABLE progress (rewrites, length, last_size, last_digest, stale, changes);
INSERT INTO progress VALUES (0, 0, 0, 0, 0, 0)
"""


class Checkpoint(NamedTuple):
    rewrites: int  # of pages.jsonl, as the crawl counts them
    length: int  # indexed so far
    last_size: int  # of the line that ends there
    last_digest: int
    stale: int  # rows of `words` whose page is gone
    changes: int  # grows whenever pages are moved or removed


def digest_of(line: bytes) -> int:
    """It ignores the relevance, which is not indexed, and which a review changes in nearly every line."""
    return int.from_bytes(blake2b(_RELEVANCE.sub(b"", line, 1), digest_size=8).digest(), signed=True)


def discard_index(folder: Path) -> None:
    """Deletes the index, with every word of removed pages. The next search or crawl rebuilds it."""
    for suffix in ("", "-wal", "-shm"):
        (folder / f"{INDEX}{suffix}").unlink(missing_ok=True)


def is_damage(error: Exception) -> bool:
    """Whether the file itself is at fault, and not a lock or a full disk. SQLITE_ERROR reports a missing table."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)


def open_index(folder: Path) -> sqlite3.Connection:
    CrawlFolder(folder).db.close()  # a folder that is no crawl's gets no index, and a damaged one is named
    if not os.access(folder, os.W_OK):
        logger.warning("%s cannot be written, so its pages are indexed anew for each run", folder)
        version_of(db := connect(""), SCHEMA, FORMAT)
        return db
    db = connect(folder / INDEX)
    try:
        if version_of(db, SCHEMA, FORMAT) == FORMAT and db.execute("SELECT 1 FROM progress").fetchone():
            db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
            return db
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            db.close()
            raise
    db.close()
    discard_index(folder)
    return open_index(folder)


class Indexer:
    """Several indexers may work on one folder at once, such as a crawl's and a search's."""

    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder, self.db = folder, db

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(*self.db.execute("SELECT * FROM progress").fetchone())

    def steps(self) -> Iterator[int]:
        """Indexes new pages, one transaction at a time, and yields the bytes left before each."""
        with closing(open_database(self.folder)) as crawl, transaction(crawl, write=False):
            rewrites = read_meta(crawl, "rewrites") or 0
            [length] = crawl.execute("SELECT length FROM files WHERE name = ?", (PAGES,)).fetchone() or [0]
        with (self.folder / PAGES).open("rb") as file:
            length = min(length, os.fstat(file.fileno()).st_size)
            while (done := self.checkpoint()).length < length or not self._follows(file, done, rewrites):
                yield max(length - done.length, 0)
                with transaction(self.db):
                    if self.checkpoint() != done:  # another indexer has done this batch
                        continue
                    if os.fstat(file.fileno()).st_ino != (self.folder / PAGES).stat().st_ino:
                        return
                    if not self._follows(file, done, rewrites):
                        self._realign(file, length, rewrites)
                    elif not self._add(file, done, length):
                        return

    @staticmethod
    def _follows(file: BinaryIO, done: Checkpoint, rewrites: int) -> bool:
        """Whether the file has only grown since it was last read."""
        file.seek(done.length - done.last_size)
        return done.rewrites == rewrites and (
            not done.length or digest_of(file.read(done.last_size)) == done.last_digest
        )

    def _add(self, file: BinaryIO, done: Checkpoint, length: int) -> bool:
        lines = list(islice(_lines(file, done.length, length), BATCH))
        if lines:
            self._insert(lines)
            self._reached(*lines[-1])
        return bool(lines)

    def _realign(self, file: BinaryIO, length: int, rewrites: int) -> None:
        """After a rewrite most lines have only moved, and their words need not be read again."""
        ids = dict(self.db.execute("SELECT digest, id FROM pages"))
        moved, new, last = [], [], (0, b"")
        for last in _lines(file, 0, length):
            if number := ids.pop(digest_of(last[1]), None):
                moved.append((last[0], len(last[1]), number))
            else:
                new.append((last[0], len(last[1])))
        stale = self.checkpoint().stale + len(ids)
        if stale + len(new) > MOST_STALE * (stale + len(moved)):
            self.db.execute("DELETE FROM pages")
            for table in ("words", "heads"):
                self.db.execute(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")
            stale, new, last = 0, [], (0, b"")
        else:
            self.db.executemany("DELETE FROM pages WHERE id = ?", zip(ids.values()))
            self.db.executemany("UPDATE pages SET start = ?, size = ? WHERE id = ?", moved)
        self.db.execute("UPDATE progress SET rewrites = ?, stale = ?, changes = changes + 1", (rewrites, stale))
        for at in range(0, len(new), BATCH):
            self._insert([next(_lines(file, start, start + size)) for start, size in new[at : at + BATCH]])
        self._reached(*last)

    def _reached(self, start: int, line: bytes) -> None:
        values = (start + len(line), len(line), digest_of(line))
        self.db.execute("UPDATE progress SET length = ?, last_size = ?, last_digest = ?", values)

    def _insert(self, lines: list[tuple[int, bytes]]) -> None:
        """A later line for the same URL replaces an earlier one."""
        texts, replaced = [], 0
        for start, line in lines:
            if not (page := page_of(line)):
                continue
            key = key_of(page["url"])
            replaced += self.db.execute("DELETE FROM pages WHERE key = ? AND start < ?", (key, start)).rowcount
            row = (key, start, len(line), digest_of(line), host_of(page["url"]), *facts_of(page))
            added = self.db.execute("INSERT OR IGNORE INTO pages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)
            if added.rowcount:
                title = page["title"] or url_words(page["url"])
                texts.append((added.lastrowid, fold(title), fold(page["text"] or page.get("anchor") or "")))
        self.db.executemany("INSERT INTO words (rowid, title, body) VALUES (?, ?, ?)", texts)
        heads = [(number, title, body[:LEAD]) for number, title, body in texts]
        self.db.executemany("INSERT INTO heads (rowid, title, lead) VALUES (?, ?, ?)", heads)
        self.db.execute("UPDATE progress SET stale = stale + ?1, changes = changes + ?1", (replaced,))


def page_of(line: bytes) -> dict[str, Any] | None:
    """None for a line that is no page, as after an edit by hand."""
    try:
        page: dict[str, Any] = orjson.loads(line)
        is_web = page["url"].startswith(("http://", "https://")) and page["url"].count("/") > 2
        return page if is_web and isinstance(page["title"], str) and isinstance(page["text"], str) else None
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def facts_of(page: dict[str, Any]) -> tuple[str, str, str]:
    """Country, content type and day: that of publication where the page tells it, else that of the fetch."""
    day = page.get("published") or page.get("fetched_at") or ""
    return page.get("country") or "", page.get("content_type") or "", day[:10]


def _lines(file: BinaryIO, start: int, end: int) -> Iterator[tuple[int, bytes]]:
    file.seek(start)
    for line in file:
        if start + len(line) > end or not line.endswith(b"\n"):
            return
        yield start, line
        start += len(line)
