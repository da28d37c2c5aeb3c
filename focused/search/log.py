"""The query log. A `QueryLog` belongs to one asker, and has no way to reach another's rows."""

import json
import time
import unicodedata
from dataclasses import asdict, dataclass
from typing import NamedTuple

import orjson
import regex

from focused.search.results import ResultPage
from focused.search.users import UserDatabase
from focused.storage.index.text import fold, tidy

MAX_QUERIES = 10_000  # of one asker; the longest unused go first
SUGGESTIONS = 6
TOP_RESULTS = 2  # shown with each


@dataclass
class LoggedQuery:
    text: str
    web: bool
    crawl: str  # the crawl that was searched; empty for all
    personal: bool
    total: int
    top: list[tuple[str, str]]  # titles and URLs
    answered_at: float
    id: int = 0


class Logged(NamedTuple):
    answer: ResultPage
    answered_at: float


class QueryLog:
    def __init__(self, user_db: UserDatabase, asker: str) -> None:
        self._users, self.asker = user_db, asker

    @property
    def enabled(self) -> bool:
        with self._users.open() as db:
            return not db.execute("SELECT 1 FROM unlogged WHERE asker = ?", (self.asker,)).fetchone()

    def switch(self, on: bool) -> None:
        """A log that is off records, answers and suggests nothing. Its entries stay until they are erased."""
        with self._users.open(write=True) as db:
            change = "DELETE FROM unlogged WHERE asker = ?" if on else "INSERT OR IGNORE INTO unlogged VALUES (?)"
            db.execute(change, (self.asker,))

    def record(self, key: str, stamp: str, entry: LoggedQuery, answer: ResultPage) -> None:
        if not self.enabled:
            return
        with self._users.open(write=True) as db:
            db.execute("DELETE FROM queries WHERE asker = ? AND key = ?", (self.asker, key))
            row = (self.asker, key, time.time(), _searchable(entry.text), json.dumps(asdict(entry)))
            number = db.execute("INSERT INTO queries VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
            db.execute("INSERT INTO answers VALUES (?, ?, ?)", (number, stamp, orjson.dumps(answer).decode()))
            oldest = "SELECT id FROM queries WHERE asker = ? ORDER BY asked_at DESC LIMIT -1 OFFSET ?"
            db.execute(f"DELETE FROM queries WHERE id IN ({oldest})", (self.asker, MAX_QUERIES))

    def recall(self, key: str, stamp: str) -> Logged | None:
        """An earlier answer, if it was given for the same state of the crawls."""
        if not self.enabled:
            return None
        with self._users.open() as db:
            query = (
                "SELECT id, entry, answer FROM queries JOIN answers USING (id) WHERE (asker, key, stamp) = (?, ?, ?)"
            )
            row = db.execute(query, (self.asker, key, stamp)).fetchone()
        if not row:
            return None
        with self._users.open(write=True) as db:
            db.execute("UPDATE queries SET asked_at = ? WHERE id = ? AND asker = ?", (time.time(), row[0], self.asker))
        return Logged(ResultPage.from_json(orjson.loads(row[2])), json.loads(row[1])["answered_at"])

    def suggestions(self, typed: str) -> list[LoggedQuery]:
        distinct: dict[tuple[str, bool], LoggedQuery] = {}
        for entry in self.entries(typed, limit=4 * SUGGESTIONS) if self.enabled else ():
            distinct.setdefault((entry.text.casefold(), entry.web), entry)
        return list(distinct.values())[:SUGGESTIONS]

    def entries(self, typed: str = "", limit: int = 50, skip: int = 0) -> list[LoggedQuery]:
        """The latest queries in which each typed word begins a word."""
        words = [f" {word}" for word in _searchable(typed[:200]).split()]
        narrowing = " AND instr(folded, ?)" * len(words)
        with self._users.open() as db:
            rows = db.execute(
                f"SELECT id, entry FROM queries WHERE asker = ?{narrowing} ORDER BY asked_at DESC LIMIT ? OFFSET ?",
                (self.asker, *words, limit, skip),
            )
            return [LoggedQuery(**json.loads(entry) | {"id": number}) for number, entry in rows]

    def entry(self, number: int) -> LoggedQuery | None:
        with self._users.open() as db:
            row = db.execute("SELECT entry FROM queries WHERE asker = ? AND id = ?", (self.asker, number)).fetchone()
        return LoggedQuery(**json.loads(row[0])) if row else None

    def erase(self, number: int | None = None) -> int:
        """Erases one query, or all, and returns how many were erased."""
        with self._users.open(write=True) as db:
            query = "DELETE FROM queries WHERE asker = ?1 AND (?2 IS NULL OR id = ?2)"
            return db.execute(query, (self.asker, number)).rowcount


def _searchable(text: str) -> str:
    plain = regex.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", fold(tidy(text)).casefold()))
    return "".join(f" {word}" for word in regex.findall(r"\w+", plain))
