"""The judged pages of a crawl, and changing which of them stand in `pages.jsonl`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from sqlite3 import Connection, Row
from typing import Any, NamedTuple

import orjson
from isal import isal_zlib

from focused.core.errors import describe
from focused.core.reasons import Reason
from focused.core.urls import key_of
from focused.storage.database import signed
from focused.storage.fetch import Fetch
from focused.storage.journal import JUDGED
from focused.storage.writer import PAGES, Store, json_line

UNREAD = (Reason.BROKEN_FILE, Reason.TOO_COMPLEX, Reason.UNWANTED_TYPE)  # another reader may do better


class JudgedPage(NamedTuple):
    id: int  # of its fetch
    key: int
    url: str
    title: str
    language: str | None
    relevance: float
    reason: str | None
    detail: str
    score: float  # the model's, which is its relevance unless a mark has overruled that
    is_overruled: bool
    has_profile: bool


def judged_pages(db: Connection) -> list[JudgedPage]:
    """In the order of their keys, which is as good as random and owes nothing to the order of fetching."""
    rows = db.execute(
        f"""SELECT id, page.key, url, ifnull(title, ''), language, relevance, reason, detail,
                   ifnull(overruled.score, relevance), overruled.score NOT NULL, profiles.fetch IS id
            FROM ({JUDGED}) AS page LEFT JOIN overruled USING (key) LEFT JOIN profiles USING (key) ORDER BY page.key"""
    )
    return list(map(JudgedPage._make, rows))


def fetch_row(db: Connection, fetch_id: int) -> dict[str, Any]:
    cursor = db.execute("SELECT * FROM fetches WHERE id = ?", (fetch_id,))
    return dict(Row(cursor, tuple(cursor.fetchone())))


def unread_fetches(db: Connection) -> list[int]:
    """Archived files that no reader could read."""
    query = f"""SELECT id FROM (SELECT *, max(id) FROM fetches WHERE page GROUP BY key)
                WHERE warc NOT NULL AND reason IN (?, ?, ?) AND key NOT IN (SELECT key FROM ({JUDGED}))"""
    return [fetch_id for (fetch_id,) in db.execute(query, UNREAD)]


def last_fetch_id(db: Connection) -> int:
    return int(db.execute("SELECT ifnull(max(id), 0) FROM fetches").fetchone()[0])


def read_profile(db: Connection, key: int) -> bytes | None:
    row = db.execute("SELECT profile FROM profiles WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def save_profile(db: Connection, key: int, fetch_id: int, profile: bytes) -> None:
    query = "INSERT INTO profiles VALUES (?, ?2, ?3, 0) ON CONFLICT DO UPDATE SET fetch = ?2, profile = ?3"
    db.execute(query, (key, fetch_id, profile))


class CorpusWriter:
    """Changes pages' rows, and then makes `pages.jsonl` follow them. Nothing counts until the store commits.

    A line that leaves the file is kept in the table `spare_lines`. So it can come back without the archive, and with
    whatever the user's pipelines made of it.
    """

    def __init__(self, store: Store) -> None:
        self.store, self.db = store, store.db
        self._relevances: dict[int, float] = {}
        self._leaving: dict[int, int] = {}  # the fetch, by key
        self._coming: list[int] = []
        self._is_written = False
        self.db.execute("CREATE TEMP TABLE IF NOT EXISTS reread (key INTEGER PRIMARY KEY, fields BLOB)")

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """For a running crawl, which commits now and then: after an error here, it commits nothing more."""
        try:
            yield
        except Exception as error:
            self.store.fault = self.store.fault or f"{self.store.folder}: {describe(error)}"
            raise

    def rescore(self, page: JudgedPage, relevance: float, overruled: float | None) -> None:
        """`overruled` is the model's score, if a mark has set the relevance."""
        self.db.execute("UPDATE fetches SET relevance = ? WHERE id = ?", (relevance, page.id))
        self.db.execute("UPDATE links SET relevance = ? WHERE key = ?", (relevance, page.key))
        if overruled is not None:
            self.db.execute("INSERT OR REPLACE INTO overruled VALUES (?, ?)", (page.key, overruled))
        elif page.is_overruled:
            self.db.execute("DELETE FROM overruled WHERE key = ?", (page.key,))
        if not page.reason and relevance != page.relevance:
            self._relevances[page.key] = relevance

    def reread(self, fetch_id: int, key: int, fields: dict[str, Any], line: bytes | None) -> None:
        """Takes what a reader now makes of a page. `line` is for a kept page, compressed."""
        self.db.execute(
            """UPDATE fetches SET title = :title, language = :language, content_type = :content_type,
                   reason = iif(relevance IS NULL, 'off_topic', reason), detail = iif(relevance IS NULL, '', detail),
                   similarity = ifnull(similarity, 0), relevance = ifnull(relevance, 0) WHERE id = :id""",
            {**fields, "id": fetch_id},
        )
        if line and not self.db.execute("SELECT 1 FROM profiles WHERE key = ? AND edited", (key,)).fetchone():
            self.db.execute("INSERT OR REPLACE INTO reread VALUES (?, ?)", (key, line))

    def leave_out(self, page: JudgedPage, reason: Reason, detail: str = "") -> None:
        self.db.execute("UPDATE fetches SET reason = ?, detail = ? WHERE id = ?", (reason, detail, page.id))
        if not page.reason:
            self._leaving[page.key] = page.id
            self._count(page, -1)

    def spare_line(self, page: JudgedPage) -> dict[str, Any] | None:
        row = self.db.execute(
            "SELECT line FROM spare_lines WHERE key = ? AND fetch = ?", (page.key, page.id)
        ).fetchone()
        return row and self._refreshed(page.key, orjson.loads(isal_zlib.decompress(row[0])))

    def admit(self, page: JudgedPage, fetch: Fetch) -> None:
        assert fetch.line
        simhash = fetch.simhash and signed(fetch.simhash)
        self.db.execute("UPDATE fetches SET reason = NULL, detail = '', simhash = ? WHERE id = ?", (simhash, page.id))
        self.db.execute("UPDATE profiles SET edited = edited OR ? WHERE key = ?", (fetch.is_edited, page.key))
        self._count(page, 1)
        self.store.record_forms(page.url, {}, on_topic=True)
        if self._is_written:
            self.db.execute("DELETE FROM spare_lines WHERE key = ?", (page.key,))
            self.store.files.append(PAGES, json_line(fetch.line))
        else:
            self._spare(page.key, page.id, json_line(fetch.line))
            self._coming.append(page.key)

    def write(self) -> None:
        """Commit straight after this. Pages that are admitted later are appended."""
        if self._relevances or self._leaving or self._coming or self.db.execute("SELECT 1 FROM reread").fetchone():
            self.store.files.flush()
            self.store.files.rewrite(PAGES, self._lines())
        self._is_written = True

    def rescore_links(self, score: Callable[[list[tuple[str, str, float]]], Iterable[float]]) -> None:
        """`score` gets each waiting link's URL, anchor and parent's relevance. Seeds keep their place."""
        self.db.create_function("key_of", 1, key_of, deterministic=True)
        query = """SELECT id, url, anchor, ifnull((SELECT relevance FROM links WHERE key = key_of(own.parent)), 0)
                   FROM links AS own WHERE id > ? AND +state IN ('waiting', 'later', 'leased') AND parent NOT NULL
                   ORDER BY id LIMIT 1000"""
        last = 0
        while rows := self.db.execute(query, (last,)).fetchall():
            scores, last = score([row[1:] for row in rows]), rows[-1][0]
            changes = zip(scores, (row[0] for row in rows), strict=True)
            self.db.executemany("UPDATE links SET score = ?, evidence = NULL WHERE id = ?", changes)

    def hosts(self) -> list[str]:
        return [host for (host,) in self.db.execute("SELECT name FROM hosts")]

    def forget_what_was_learnt(self) -> None:
        self.db.execute("DELETE FROM notes WHERE name LIKE 'relevance/%' OR name LIKE 'strategy/%' OR name = 'marks'")

    def _lines(self) -> Iterator[bytes]:
        with (self.store.folder / PAGES).open("rb") as file:
            for line in file:
                fields = orjson.loads(line)
                key = key_of(fields["url"])
                if key in self._leaving:
                    self._spare(key, self._leaving[key], line)
                    continue
                changed = self._refreshed(key, fields) | {"relevance": self._relevances.get(key, fields["relevance"])}
                yield line if changed == fields else json_line(changed)
        for key in self._coming:
            [(line,)] = self.db.execute("DELETE FROM spare_lines WHERE key = ? RETURNING line", (key,)).fetchall()
            yield isal_zlib.decompress(line)

    def _refreshed(self, key: int, fields: dict[str, Any]) -> dict[str, Any]:
        row = self.db.execute("SELECT fields FROM reread WHERE key = ?", (key,)).fetchone()
        return fields | orjson.loads(isal_zlib.decompress(row[0])) if row else fields

    def _spare(self, key: int, fetch_id: int, line: bytes) -> None:
        self.db.execute(
            "INSERT OR REPLACE INTO spare_lines VALUES (?, ?, ?)", (key, fetch_id, isal_zlib.compress(line))
        )

    def _count(self, page: JudgedPage, change: int) -> None:
        self.db.execute("UPDATE tally SET kept = kept + ?", (change,))
        self.db.execute("UPDATE watched SET kept = ? WHERE key = ?", (change > 0, page.key))
