"""What each host, folder and list of links has yielded so far, and what it may still hold."""

import numpy as np
from numpy.typing import NDArray

from focused.relevance.base import Vectors
from focused.strategies.adaptive.evidence import SECTIONS
from focused.strategies.adaptive.slots import PLACES, SLOTS

GROUPS = ("list", *PLACES[:5])
MEASURES = (
    "pages",  # fetched
    "reward",  # this and the next three are means over those pages
    "relevance",
    "cosine",
    "credit",  # the reward of the pages that they led to
    "recent",  # reward, as a moving average
    "discovery",  # likewise, the logarithm of each page's number of new links
    "waiting",  # links on the shortlist
    "promise",  # the root mean square of their words' similarity to the topic
)
PAGES, REWARD, RELEVANCE, COSINE, CREDIT, RECENT, DISCOVERY, WAITING, PROMISE = range(len(MEASURES))
FEATURES = tuple(f"{group}.{measure}" for measure in MEASURES for group in GROUPS)
RECENCY = 0.3  # the weight of the latest page in a moving average
FADING_PERIOD, FADING = 200, 0.93  # pages, and what is left after them, so that old names free their slots
_GROUPED = SECTIONS + len(GROUPS) - 1  # the first columns of a link's names

Slots = NDArray[np.intp]


class Yields:
    def __init__(self) -> None:
        self._table = np.zeros((SLOTS, len(MEASURES)), np.float32)
        self._count = 0

    def add_page(self, names: Slots, grades: tuple[float, float, float], new_links: int) -> None:
        """`names` are those of the page's link, and `grades` its reward, relevance and cosine."""
        groups = names[:_GROUPED]
        rows = self._table[groups]
        rows[:, :CREDIT] += (1, *grades)
        steps = np.maximum(RECENCY, 1 / rows[:, [PAGES]])
        rows[:, RECENT:WAITING] += steps * ((grades[0], np.log1p(new_links)) - rows[:, RECENT:WAITING])
        self._table[groups] = rows
        self._table[0] = 0
        self._count += 1
        if self._count % FADING_PERIOD == 0:
            self._table[:, :WAITING] *= FADING

    def credit(self, names: Slots, reward: float) -> None:
        """The page of a link with these names has led to a page with this reward."""
        self._table[names[:_GROUPED], CREDIT] += reward
        self._table[0] = 0

    def add_waiting(self, names: Slots, similarities: Vectors, sign: int) -> None:
        """Count links in or, with a sign of -1, out."""
        cells, table = (names[:, :_GROUPED] * len(MEASURES)).ravel(), self._table.reshape(-1)
        np.add.at(table, cells + WAITING, np.float32(sign))
        np.add.at(table, cells + PROMISE, np.repeat(sign * similarities**2, _GROUPED))
        self._table[0] = 0

    def waiting(self, slots: Slots) -> Vectors:
        return np.asarray(self._table[slots, WAITING])

    def forget_pages(self) -> None:
        self._table[:, :WAITING] = 0

    def features(self, names: Slots) -> Vectors:
        """A column of FEATURES for each link."""
        sums = self._table.take(names[:, :_GROUPED].T, axis=0)
        sums[SECTIONS - 1] = sums[:SECTIONS].sum(axis=0)  # a link's lists count as one
        sums = np.ascontiguousarray(sums[SECTIONS - 1 :].transpose(2, 0, 1))
        sums[REWARD:RECENT] /= sums[PAGES] + 1
        sums[RECENT:WAITING, 0] /= SECTIONS
        sums[PROMISE] /= sums[WAITING] + 1
        for measure in (PAGES, CREDIT, WAITING):
            np.log1p(sums[measure], out=sums[measure])
        for measure in (REWARD, RECENT, PROMISE):  # roots tell small values apart
            np.sqrt(np.abs(sums[measure]), out=sums[measure])
        return sums.reshape(-1, len(names))
