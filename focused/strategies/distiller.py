"""The distiller (Chakrabarti et al., 1999): an adviser that finds the crawl's hubs and raises their unvisited links."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from focused.seeds.graph import filled, hits_of, matrix, pagerank_of
from focused.strategies.base import Context, Move, Offer, Page, Strategy

WINDOW = 500  # pages in the graph
MAX_LINKS = 200  # of a page
PERIOD = 20  # pages between two runs
RAISED = 20  # links in each run
PAGERANK_WEIGHT = 0.3


@dataclass(slots=True)
class Node:
    url: str
    relevance: float
    fetched: dict[str, float]
    unvisited: list[str]


class Distiller(Strategy):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.window: deque[Node] = deque(maxlen=WINDOW)
        self.pages = 0

    def visit(self, page: Page) -> Iterable[Move]:
        unvisited = [link.url for link in page.links if link.in_main][:MAX_LINKS]
        self.window.append(Node(page.document.url, page.judgement.relevance, dict(page.fetched), unvisited))
        self.pages += 1
        return self._distil() if self.pages % PERIOD == 0 else ()

    def _distil(self) -> list[Move]:
        known = {url: r for node in self.window for url, r in [*node.fetched.items(), (node.url, node.relevance)]}
        numbers = {url: number for number, url in enumerate(known)}
        ends = [
            (numbers[node.url], numbers.setdefault(url, len(numbers)))
            for node in self.window
            for url in (*node.fetched, *node.unvisited)
        ]
        if not ends:
            return []
        sources, targets = np.array(ends).T
        links = matrix(sources, targets, len(numbers))
        relevance = filled(links, np.array([known.get(url, np.nan) for url in numbers]))
        _, authorities = hits_of(links, relevance)
        merit = (1 - PAGERANK_WEIGHT) * authorities + PAGERANK_WEIGHT * pagerank_of(links, relevance)
        merit[: len(known)] = 0
        urls = list(numbers)
        return [Offer(urls[i], float(relevance[i])) for i in np.argsort(-merit)[:RAISED] if merit[i] > 0]
