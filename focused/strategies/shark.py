"""Shark-search (Hersovici et al., 1998): fish-search with degrees of relevance, which also reads each link's words."""

from collections.abc import Iterable

from focused.core.words import link_words
from focused.strategies.base import Move, Page, Strategy
from focused.strategies.fish import better_offer, child_depth

ANCHOR_MATCH = 0.5  # the similarity from which an anchor needs no support from the text around it


class Shark(Strategy):
    def visit(self, page: Page) -> Iterable[Move]:
        config, similarities = self.context.settings, self.context.relevance.similarities
        beta, gamma = config.shark_anchor_weight, config.shark_inherited_weight
        passed_on = page.judgement.relevance if page.judgement.follow else page.entry.evidence.get("inherited", 0.0)
        inherited = config.shark_decay * passed_on
        evidence = {"depth": child_depth(page, config.fish_depth), "inherited": inherited}
        anchors = similarities([link_words(link.anchor, link.url) for link in page.links])
        contexts = similarities([f"{link.heading} {link.context}" for link in page.links])
        for link, anchor, context in zip(page.links, anchors, contexts, strict=True):
            neighbourhood = beta * anchor + (1 - beta) * (1.0 if anchor >= ANCHOR_MATCH else context)
            if offer := better_offer(page, link, gamma * inherited + (1 - gamma) * neighbourhood, evidence):
                yield offer
