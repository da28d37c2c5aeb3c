"""Breadth-first: links are fetched in the order of their discovery. The baseline for all other strategies."""

from collections.abc import Iterable, Sequence

from focused.core.document import Link
from focused.strategies.base import Move, Offer, Page, Source, Strategy

SCORE = 0.5  # any one score would do, since the frontier breaks ties by discovery


class BreadthFirst(Strategy):
    def visit(self, page: Page) -> Iterable[Move]:
        return [Offer(link.url, SCORE, anchor=link.anchor) for link in page.links if link.url not in page.waiting]

    def discover(self, links: Sequence[Link], source: Source) -> Iterable[Move]:
        return [Offer(link.url, SCORE, anchor=link.anchor) for link in links]
