"""Queries one crawl's index for the matching pages and their BM25 scores."""

import json
import math
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from focused.core.errors import Failure
from focused.core.urls import key_of
from focused.search.catalogue import Catalogue, Counts, Ids
from focused.search.query import Query, term_expression
from focused.storage.index.database import transaction
from focused.storage.index.indexer import INDEX, Indexer, digest_of, discard_index, is_damage, open_index, page_of
from focused.storage.marks import MARKS, read_marks
from focused.storage.writer import PAGES

TITLE_WEIGHT = 8.0  # a word in the title counts as so many in the text
MOST_RANKED = 2000  # FTS5 takes microseconds to score a page, so of more matches only the likeliest are scored
MOST_FAVOURED = 100
K1 = 1.2  # BM25's term-frequency saturation, as FTS5 fixes it


@dataclass
class Matches:
    scores: dict[int, float]  # by page id, the best first
    favoured: list[int]  # the matches whose title and lead have most of a profession's words


class IndexReset(Failure):
    """The index proved damaged, and is now empty. It must catch up before it is asked again."""


class Index:
    """Thread-safe."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        self._marks: tuple[object, Ids] = None, np.zeros(0, np.int64)
        self._open()

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def catch_up(self) -> Iterator[int]:
        """Indexes new pages in batches, and yields the bytes left before each."""
        with self._using():
            if self._inode() != self._opened:  # it was discarded, or the whole folder was made anew
                self._db.close()
                self._open()
            yield from self._indexer.steps()

    def stamp(self) -> str:
        """A string that changes whenever the indexed pages do."""
        with self._using():
            done = self._indexer.checkpoint()
        return f"{self.folder.name} {done.rewrites} {done.length} {done.last_digest} {self._marks_size()}"

    def search(self, query: Query, any_term: bool, favour: Sequence[str], counts: Counts) -> Matches:
        """Scores the best matches, and adds all matches to `counts`."""
        expression = query.expression(any_term)
        with self._reading() as catalogue:
            found = catalogue.present(self._ids("words", expression))
            ids = counts.add(catalogue, found[~np.isin(catalogue.keys[found], self._marked_off())])
            favoured = self._favoured(ids, favour)
            chosen = ids if len(ids) <= MOST_RANKED else np.append(self._likeliest(query, ids), np.array(favoured, int))
            return Matches(self._scores(expression, chosen), favoured)

    def ceiling(self, query: Query) -> float:
        """The upper bound of BM25 for this query. Dividing by it makes the scores of different indexes comparable."""
        with self._reading() as catalogue:
            count = "SELECT count(*) FROM words WHERE words MATCH ?"
            counts = [self._db.execute(count, (term_expression(term),)).fetchone()[0] for term in query.terms]
        odds = (max(catalogue.size - count + 0.5, 0.5) / (count + 0.5) for count in counts)
        return (K1 + 1) * sum(max(math.log(value), 1e-6) for value in odds)

    def keys(self, ids: Sequence[int]) -> dict[int, int]:
        """The URL key of each page, by id."""
        query = "SELECT id, key FROM pages WHERE id IN (SELECT value FROM json_each(?))"
        with self._using():
            return dict(self._db.execute(query, (json.dumps(ids),)))

    def pages(self, ids: Sequence[int]) -> dict[int, dict[str, Any]]:
        """Each page's line of pages.jsonl, by id. Lines that a concurrent rewrite has moved are left out."""
        query = "SELECT id, start, size, digest FROM pages WHERE id IN (SELECT value FROM json_each(?))"
        with self._using():
            rows = self._db.execute(query, (json.dumps(ids),)).fetchall()
        pages = {}
        with (self.folder / PAGES).open("rb") as file:
            for number, start, size, digest in rows:
                file.seek(start)
                if digest_of(line := file.read(size)) == digest and (page := page_of(line)):
                    pages[number] = page
        return pages

    def _open(self) -> None:
        self._db = open_index(self.folder)
        self._db.execute("PRAGMA mmap_size = 2000000000")  # a crawl does without this, to bound its memory
        self._indexer, self._catalogue, self._opened = Indexer(self.folder, self._db), Catalogue(-1), self._inode()

    def _marks_size(self) -> int:
        path = self.folder / MARKS
        return path.stat().st_size if path.exists() else 0

    def _marked_off(self) -> Ids:
        """The keys of pages marked off topic. They are hidden at once, even while pages.jsonl still holds them."""
        if (state := (self._marks_size(), self._indexer.checkpoint().rewrites)) != self._marks[0]:  # as by a new topic
            keys = [key_of(url) for url, on_topic in read_marks(self.folder).items() if not on_topic]
            self._marks = state, np.array(keys, np.int64)
        return self._marks[1]

    def _inode(self) -> int | None:
        path = self.folder / INDEX
        return path.stat().st_ino if path.exists() else None

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
                self._db.close()
                discard_index(self.folder)
                self._open()
                raise IndexReset(f"the search index of {self.folder} cannot be built: {error}") from None

    @contextmanager
    def _reading(self) -> Iterator[Catalogue]:
        with self._using(), transaction(self._db, write=False):
            if (changes := self._indexer.checkpoint().changes) != self._catalogue.changes:
                self._catalogue = Catalogue(changes)
            self._catalogue.extend(self._db)
            yield self._catalogue

    def _ids(self, table: str, expression: str) -> Ids:
        # One string is several times quicker to hand over than a row for each page.
        query = f"SELECT group_concat(rowid) FROM {table} WHERE {table} MATCH ?"
        return np.fromstring(self._db.execute(query, (expression,)).fetchone()[0] or "", np.int64, sep=",")

    def _scores(self, expression: str, ids: Ids) -> dict[int, float]:
        if not len(ids):
            return {}
        wanted = np.zeros(ids.max() + 1, np.uint8)
        wanted[ids] = 1
        rows = self._db.execute(
            f"""SELECT rowid, -bm25(words, {TITLE_WEIGHT}, 1) FROM words
                WHERE words MATCH ? AND rowid BETWEEN ? AND ? AND substr(?, rowid + 1, 1) = x'01' ORDER BY 2 DESC, 1""",
            (expression, int(ids.min()), int(ids.max()), wanted.tobytes()),
        )
        return dict(rows)

    def _likeliest(self, query: Query, ids: Ids) -> Ids:
        """Pages with the query's terms in their titles come first, then those with them in their leads."""
        priority = np.zeros(len(ids))
        for term in map(term_expression, query.terms):
            in_title, in_head = (np.isin(ids, self._ids("heads", text)) for text in (f"title: {term}", term))
            priority += (2 * in_title + in_head) / math.log(2 + in_head.sum())  # as with IDF, a rare term weighs more
        grades = (priority * (255 / (priority.max() or 1))).astype(np.uint8)  # bytes sort in linear time
        return ids[np.argsort(~grades, kind="stable")[:MOST_RANKED]]

    def _favoured(self, ids: Ids, words: Sequence[str]) -> list[int]:
        if not words or not len(ids):
            return []
        counts = sum(np.isin(ids, self._ids("heads", term_expression((word,)))).astype(int) for word in words)
        best = np.argsort(-np.asarray(counts), kind="stable")[: min(np.count_nonzero(counts), MOST_FAVOURED)]
        return [int(number) for number in ids[best]]
