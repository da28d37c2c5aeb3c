"""The distiller (Chakrabarti et al., 1999): an adviser that finds the crawl's hubs and raises their unvisited links.

It works on the graph of the latest pages, so its time and memory do not grow with the crawl. That graph is not saved:
it fills again after a resume.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from focused.core.entry import Entry
from focused.core.graph import Scores, filled, hits_of, matrix, pagerank_of
from focused.core.reasons import Reason
from focused.core.urls import key_of
from focused.core.words import url_words
from focused.strategies.base import Context, Move, Offer, Page, Strategy

WINDOW = 300  # pages in the graph
MAX_LINKS = 200  # of a page's unvisited links, and as many of its fetched ones
MAX_ANCHOR = 80  # characters
PERIOD = 20  # pages between two runs
SHORTLIST = 100  # authorities whose anchors are read
RAISED = 8  # authorities that are raised in each run
PAGERANK_WEIGHT = 0.3  # HITS has the rest; alone, it sees only the strongest community
LEAST_MATCH = 0.3  # of a link's words to the topic


@dataclass(slots=True)
class Node:
    key: int
    relevance: float
    score: float  # the score with which its link was fetched
    links: NDArray[np.int64]  # keys, the unvisited first
    relevances: Scores  # of those; NaN for the unvisited
    unvisited: list[tuple[str, str]]  # URL and anchor


class Distiller(Strategy):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.window: deque[Node] = deque(maxlen=WINDOW)
        self.spent: deque[int] = deque(maxlen=10 * WINDOW)  # links that were raised or proved dead
        self.pages = 0

    def visit(self, page: Page) -> Iterable[Move]:
        links = islice((link for link in page.links if link.in_main), MAX_LINKS)
        unvisited = [(link.url, link.anchor[:MAX_ANCHOR]) for link in links]
        fetched = dict(islice(page.fetched.items(), MAX_LINKS))
        keys = np.array([key_of(url) for url in (*dict(unvisited), *fetched)], np.int64)
        relevances = np.array([np.nan] * len(unvisited) + list(fetched.values()))
        own = key_of(page.entry.url), page.judgement.relevance, page.entry.score
        self.window.append(Node(*own, keys, relevances, unvisited))
        self.pages += 1
        return self._raise_best() if self.pages % PERIOD == 0 else ()

    def miss(self, entry: Entry, reason: Reason) -> Iterable[Move]:
        self.spent.append(key_of(entry.url))
        return ()

    def _raise_best(self) -> list[Move]:
        shortlist = self._authorities()
        matches = self.context.relevance.similarities([f"{anchor} {url_words(url)}" for url, anchor, _ in shortlist])
        merits = {
            url: authority**0.5 * match
            for (url, _, authority), match in zip(shortlist, matches, strict=True)
            if match >= LEAST_MATCH
        }
        best = sorted(merits, key=lambda url: -merits[url])[:RAISED]
        self.spent.extend(map(key_of, best))
        # Each strategy has its own scale, so a link is raised just above those that have lately been fetched.
        level = max(float(np.median([node.score for node in list(self.window)[-PERIOD:]])), 0.0)
        return [Offer(url, level + (1 - level) * merits[url] / 2) for url in best]

    def _authorities(self) -> list[tuple[str, str, float]]:
        """The unvisited links that the best hubs point at: URL, anchor and merit."""
        nodes = list(self.window)
        sizes = [len(node.links) for node in nodes]
        ends = np.concatenate([np.array([node.key for node in nodes], np.int64), *(node.links for node in nodes)])
        keys, numbers = np.unique(ends, return_inverse=True)
        pages, targets = numbers[: len(nodes)], numbers[len(nodes) :]
        links = matrix(np.repeat(pages, sizes), targets, len(keys))

        known = np.full(len(keys), np.nan)
        np.fmax.at(known, targets, np.concatenate([node.relevances for node in nodes]))
        known[pages] = [node.relevance for node in nodes]
        relevance = filled(links, known)
        merit = (1 - PAGERANK_WEIGHT) * hits_of(links, relevance)[1] + PAGERANK_WEIGHT * pagerank_of(links, relevance)
        merit[~np.isnan(known) | np.isin(keys, np.array(self.spent, np.int64))] = 0

        shortlist, starts = [], np.cumsum([0, *sizes])
        edge_to = np.zeros(len(keys), int)
        edge_to[targets] = np.arange(len(targets))
        for number in np.argsort(-merit, kind="stable")[: min(SHORTLIST, np.count_nonzero(merit))]:
            source = int(np.searchsorted(starts, edge_to[number], "right")) - 1
            url, anchor = nodes[source].unvisited[edge_to[number] - starts[source]]
            shortlist.append((url, anchor, float(merit[number])))
        return shortlist
