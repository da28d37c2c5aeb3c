"""The best waiting links, with their features at hand, so that many can be scored anew in one product."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from focused.relevance.base import Vectors
from focused.strategies.adaptive.evidence import RECORD, Records
from focused.strategies.adaptive.features import OWN, Links
from focused.strategies.adaptive.slots import PLACES, WORDS
from focused.strategies.adaptive.yields import Yields

CAPACITY = 8000  # links; the others keep their last score until a page or a review brings them back
HEAD = 32  # links that may be fetched before the next rescoring
REACH = 0.5  # while a host cools, links are fetched that score this share of the best
TOLERANCE = 0.05  # a change of score that is not worth a write, at the head of the frontier
FAR_TOLERANCE = 0.3  # and within reach of it

Rows = NDArray[np.intp]


class Shortlist:
    def __init__(self, width: int, yields: Yields) -> None:
        self.rows: dict[str, int] = {}  # by URL
        self.urls, self.texts = [""] * CAPACITY, [""] * CAPACITY
        self.links = Links(
            np.zeros((CAPACITY, len(OWN)), np.float32),
            np.zeros((CAPACITY, width), np.float32),
            np.zeros((CAPACITY, len(PLACES) + WORDS), np.uint16),
            np.zeros(CAPACITY, RECORD),
        )
        self.scores = np.zeros(CAPACITY, np.float32)  # the latest; 0 in a free row
        self.is_refined = np.zeros(CAPACITY, bool)  # whether the transformer has had its words
        self._written = np.zeros(CAPACITY, np.float32)  # as the frontier has them
        self._free = list(reversed(range(CAPACITY)))
        self._yields = yields

    def put(self, urls: Sequence[str], texts: Sequence[str], links: Links) -> Rows:
        """Add or replace at most half the capacity in links, which must then be scored. The worst others make room."""
        self.remove(urls)
        self.make_room(len(urls))
        rows = [self._free.pop() for _ in urls]
        for row, url, text in zip(rows, urls, texts, strict=True):
            self.rows[url], self.urls[row], self.texts[row] = row, url, text
        indexes = np.array(rows, np.intp)
        own, vectors, slots, records = self.links
        own[indexes], vectors[indexes], slots[indexes], records[indexes] = links
        self.is_refined[indexes] = False
        self._count(indexes, 1)
        return indexes

    def make_room(self, count: int) -> None:
        if (lacking := count - len(self._free)) > 0:
            self.remove([self.urls[row] for row in self.best(CAPACITY)[-(lacking + CAPACITY // 20) :]])

    def text_of(self, url: str) -> str | None:
        return self.texts[self.rows[url]] if url in self.rows else None

    def note(self, rows: Rows, records: Records) -> None:
        """Take newer evidence on these links."""
        self._count(rows, -1)
        self.links.records[rows] = records
        self._count(rows, 1)

    def refine(self, rows: Rows, matches: Vectors, vectors: Vectors) -> None:
        """Take a more exact reading of these links' words."""
        self._count(rows, -1)
        self.links.own[rows, : matches.shape[1]], self.links.vectors[rows], self.is_refined[rows] = (
            matches,
            vectors,
            True,
        )
        self._count(rows, 1)

    def remove(self, urls: Iterable[str]) -> None:
        if rows := [row for url in urls if (row := self.rows.pop(url, None)) is not None]:
            self._count(np.array(rows), -1)
            self.scores[rows] = self._written[rows] = 0
            self._free += rows

    def best(self, limit: int) -> Rows:
        """Best first."""
        rows = np.flatnonzero(self.scores)
        if len(rows) > limit:
            rows = rows[np.argpartition(-self.scores[rows], limit)[:limit]]
        return rows[np.argsort(-self.scores[rows], kind="stable")]

    def above(self, score: float) -> list[str]:
        return [self.urls[row] for row in np.flatnonzero(self._written > score)]

    def offer(self, rows: Rows, scores: Vectors) -> list[float]:
        """Take scores that are all written to the frontier."""
        self.scores[rows] = self._written[rows] = scores
        return list(map(float, scores.tolist()))

    def rescore(self, rows: Rows, scores: Vectors) -> dict[str, float]:
        """Take new scores, and return the changes that could alter what is fetched next."""
        self.scores[rows] = scores
        bar = self.scores[self.best(HEAD)].min(initial=1)
        higher, change = np.maximum(self._written, self.scores), np.abs(self.scores - self._written)
        near, within_reach = higher >= bar, higher >= REACH * bar
        rows = np.flatnonzero(near & (change > TOLERANCE * higher) | within_reach & (change > FAR_TOLERANCE * higher))
        return dict(zip([self.urls[row] for row in rows], self.offer(rows, self.scores[rows]), strict=True))

    def _count(self, rows: Rows, sign: int) -> None:
        links = self.links
        names = np.concatenate([links.records["sections"][rows], links.slots[rows]], axis=1, dtype=np.intp)
        self._yields.add_waiting(names, links.own[rows, 0], sign)
