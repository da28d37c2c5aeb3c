"""Best-first: a link scores the relevance of the best page that points to it."""

from collections.abc import Iterable

from focused.strategies.base import Move, Offer, Page, Strategy


class BestFirst(Strategy):
    def visit(self, page: Page) -> Iterable[Move]:
        relevance = page.judgement.relevance
        for link in page.links:
            if link.url not in page.waiting or page.waiting[link.url].score < relevance:
                yield Offer(link.url, relevance, anchor=link.anchor)
