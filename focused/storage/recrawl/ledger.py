"""The pages that recrawls watch, and what each visit found."""

import sqlite3
import time
from array import array
from collections.abc import Iterator
from enum import StrEnum

import orjson

from focused.core.entry import Entry
from focused.core.urls import host_of, key_of
from focused.documents.forms.filling import POST_MARK
from focused.storage.database import read_meta, write_meta
from focused.storage.duplicates import forget_kept
from focused.storage.recrawl.schedule import LONGEST_INTERVAL, History, text_digest
from focused.storage.writer import PAGES, Store

GONE_AFTER = 2  # recrawls in a row that find a 404 or 410


class ChangeKind(StrEnum):
    NEW = "new"
    CHANGED = "changed"
    GONE = "gone"


class Ledger:
    def __init__(self, store: Store) -> None:
        self.store, self.db = store, store.db
        self.run: int = read_meta(self.db, "recrawls") or 0

    def begin(self) -> None:
        """Start to watch the kept pages, the pages that led to them, and the sitemaps and feeds."""
        self.run += 1
        write_meta(self.db, "recrawls", self.run)
        now = {"now": time.time()}  # the clock may have been set back since a fetch
        watch = """INSERT INTO watched (key, url, kept, visited_at, etag, last_modified)
                   SELECT key, url, kept, min(fetched_at, :now), etag, last_modified FROM
                       (SELECT *, reason IS NULL AS kept, max(id) FROM fetches WHERE status = 200 AND ({}) GROUP BY key)
                   WHERE true ON CONFLICT DO NOTHING"""
        self.db.execute(watch.format("reason IS NULL"), now)
        self.db.execute(
            watch.format("reason = 'listing' OR url IN (SELECT parent FROM fetches WHERE reason IS NULL)"), now
        )
        if self.db.execute("SELECT 1 FROM watched WHERE kept AND digest IS NULL").fetchone():
            with (self.store.folder / PAGES).open("rb") as file:
                for page in map(orjson.loads, file):
                    self.db.execute(
                        "UPDATE watched SET digest = ? WHERE key = ? AND digest IS NULL",
                        (self._first_digest(page), key_of(page["url"])),
                    )

    def _first_digest(self, page: dict[str, str]) -> bytes:
        # Without text, a page's simhash is a hash of its bytes.
        return bytes.fromhex(page["simhash"]) if page.get("unreadable") else text_digest(page["title"], page["text"])

    def due(self, everything: bool) -> list[Entry]:
        """The likeliest to have changed first. Their scores are above those of any new link."""
        now, entries = time.time(), []
        for url, gone, misses, depth, parent, anchor, reason, _, *history in self.db.execute(
            """SELECT watched.url, gone, misses, depth, parent, anchor, reason, max(id),
                      visited_at, visits, changes, watched
               FROM watched JOIN fetches USING (key) WHERE status = 200 GROUP BY key ORDER BY visited_at"""
        ):
            past = History(*history)
            due_at = past.visited_at + LONGEST_INTERVAL if gone else now if misses else past.due_at
            if (everything or due_at <= now) and POST_MARK not in url:  # only surfacing can post that query again
                score = 1 + (0 if gone else past.chance_of_change(now) / 2)
                entries.append(Entry(url, score, depth, parent, anchor, listing=reason == "listing"))
        return sorted(entries, key=lambda entry: -entry.score)

    def row(self, url: str) -> sqlite3.Row | None:
        cursor = self.db.execute("SELECT * FROM watched WHERE key = ?", (key_of(url),))
        cursor.row_factory = sqlite3.Row
        row: sqlite3.Row | None = cursor.fetchone()
        return row

    def links(self, row: sqlite3.Row) -> set[int]:
        """The keys that the page linked to when it was last judged."""
        query = "SELECT links FROM fetches WHERE key = ? AND relevance IS NOT NULL ORDER BY id DESC LIMIT 1"
        return {key for (links,) in self.db.execute(query, (row["key"],)) for key in array("q", links)}

    def judged(self, row: sqlite3.Row) -> tuple[float, float, bool] | None:
        """The page's standing relevance and similarity, and whether it was on topic."""
        query = """SELECT relevance, similarity, reason IS NOT 'off_topic' FROM fetches
                   WHERE key = ? AND relevance NOT NULL AND reason IS NOT 'unchanged' ORDER BY id DESC LIMIT 1"""
        found = self.db.execute(query, (row["key"],)).fetchone()
        return (found[0], found[1], bool(found[2] or row["kept"])) if found else None

    def visited(self, row: sqlite3.Row, changed: bool, digest: bytes | None, headers: dict[str, str]) -> None:
        history = History(row["visited_at"], row["visits"], row["changes"], row["watched"])
        history.add(time.time(), changed)
        self.db.execute(
            """UPDATE watched SET visited_at = ?, visits = ?, changes = ?, watched = ?, misses = 0,
               digest = ifnull(?, digest), etag = ifnull(?, etag), last_modified = ifnull(?, last_modified)
               WHERE key = ?""",
            (
                *(history.visited_at, history.visits, history.changes, history.watched, digest),
                *(headers.get("etag"), headers.get("last-modified"), row["key"]),
            ),
        )

    def missed(self, row: sqlite3.Row, detail: str) -> None:
        self.db.execute("UPDATE watched SET misses = misses + 1 WHERE key = ?", (row["key"],))
        if row["misses"] + 1 >= GONE_AFTER:
            self.remove(row, detail)

    def remove(self, row: sqlite3.Row, detail: str, watch_on: bool = False) -> None:
        """Its line leaves `pages.jsonl`, and its text may be kept under another URL."""
        self.db.execute(
            "UPDATE watched SET kept = 0, gone = ?, visited_at = ?, etag = NULL, last_modified = NULL WHERE key = ?",
            (not watch_on, time.time(), row["key"]),
        )
        if row["kept"]:
            self.note(row["url"], ChangeKind.GONE, detail)
            forget_kept(self.db, row["url"])

    def keep(self, url: str, change: ChangeKind) -> None:
        self.db.execute("UPDATE watched SET kept = 1, gone = 0, misses = 0 WHERE key = ?", (key_of(url),))
        self.note(url, change)

    def note(self, url: str, change: ChangeKind, detail: str = "") -> None:
        values = (self.run, key_of(url), url, host_of(url), time.time(), change, detail)
        self.db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values)

    def live_lines(self) -> Iterator[bytes]:
        """Each live page's latest line, or its first where the good version is held."""
        query = "SELECT key FROM watched WHERE NOT kept UNION SELECT key FROM revisits WHERE held AND NOT kept"
        left_out = {key for (key,) in self.db.execute(query)}
        held = {key for (key,) in self.db.execute("SELECT key FROM revisits WHERE held")}
        latest: dict[int, int] = {}
        with (self.store.folder / PAGES).open("rb") as file:
            for number, line in enumerate(file):
                if (key := key_of(orjson.loads(line)["url"])) not in held or key not in latest:
                    latest[key] = number
            wanted = {number for key, number in latest.items() if key not in left_out}
            file.seek(0)
            yield from (line for number, line in enumerate(file) if number in wanted)
