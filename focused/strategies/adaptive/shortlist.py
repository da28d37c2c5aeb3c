"""The best waiting links, with their features at hand, so that all of them can be scored anew in one product."""

from collections.abc import Iterable, Sequence

import numpy as np

from focused.relevance.base import Vectors
from focused.strategies.adaptive.features import NAMES, Features

CAPACITY = 4000  # links; the others keep their last score until a page or a review brings them back
HEAD = 32  # links that may be fetched before the next rescoring
REACH = 0.5  # while a host cools, links are fetched that score this share of the best
TOLERANCE = 0.03  # a change of score that is not worth a write, at the head of the frontier
FAR_TOLERANCE = 0.25  # and within reach of it


class Shortlist:
    def __init__(self, width: int) -> None:
        self.urls: list[str] = []
        self._rows: dict[str, int] = {}
        self._values = np.zeros((CAPACITY, width), np.float32)
        self._names = np.zeros((CAPACITY, NAMES), np.intp)
        self._scores = np.zeros(CAPACITY, np.float32)  # as the frontier has them

    def __contains__(self, url: str) -> bool:
        return url in self._rows

    def features(self) -> Features:
        return Features(self._values[: len(self.urls)], self._names[: len(self.urls)])

    def put(self, urls: Sequence[str], links: Features, scores: Vectors) -> None:
        """Add or replace at most half the capacity in links. The worst of the others make room."""
        if (excess := len(self.urls) + len(urls) - CAPACITY) > 0:
            worst = np.argsort(self._scores[: len(self.urls)])[: excess + CAPACITY // 20]
            self.remove([self.urls[row] for row in worst])
        for url in urls:
            if url not in self._rows:
                self._rows[url] = len(self.urls)
                self.urls.append(url)
        rows = [self._rows[url] for url in urls]
        self._values[rows], self._names[rows], self._scores[rows] = *links, scores

    def remove(self, urls: Iterable[str]) -> None:
        for url in urls:
            if (row := self._rows.pop(url, None)) is not None:
                moved = self.urls.pop()
                if (last := len(self.urls)) != row:
                    self.urls[row], self._rows[moved] = moved, row
                    for array in (self._values, self._names, self._scores):
                        array[row] = array[last]

    def above(self, score: float) -> list[str]:
        return [self.urls[row] for row in np.flatnonzero(self._scores[: len(self.urls)] > score)]

    def rescore(self, scores: Vectors) -> dict[str, float]:
        """Take new scores for all, and return the changes that could alter what is fetched next."""
        if not self.urls:
            return {}
        old, head = self._scores[: len(scores)], min(HEAD, len(scores))
        bar, higher = np.partition(scores, -head)[-head], np.maximum(old, scores)
        change = np.abs(scores - old) / higher
        rows = np.flatnonzero(
            (higher >= bar) & (change > TOLERANCE) | (higher >= REACH * bar) & (change > FAR_TOLERANCE)
        )
        old[rows] = scores[rows]
        return dict(zip([self.urls[row] for row in rows], scores[rows].tolist(), strict=True))
