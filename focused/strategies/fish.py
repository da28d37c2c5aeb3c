"""Fish-search (De Bra and Post, 1994): follows relevant pages, and gives up after a run of irrelevant ones."""

from collections.abc import Iterable

from focused.core.document import Link
from focused.core.entry import Evidence
from focused.strategies.base import Move, Offer, Page, Strategy

TIE_BREAK = 0.01  # among links of one score, those of the more relevant page go first


class Fish(Strategy):
    """A page is relevant or it is not, and only its first few links are favoured."""

    def visit(self, page: Page) -> Iterable[Move]:
        width, depth = self.context.settings.fish_width, child_depth(page, self.context.settings.fish_depth)
        favoured, score = (1.5 * width, 1.0) if page.judgement.follow else (width, 0.5)
        score -= TIE_BREAK * (1 - page.judgement.relevance)
        for position, link in enumerate(sorted(page.links, key=lambda link: not link.in_main)):
            if offer := better_offer(page, link, score if position < favoured else 0.0, {"depth": depth}):
                yield offer


def child_depth(page: Page, full: int) -> int:
    """How many more irrelevant pages a page's links may lead through."""
    return full if page.judgement.follow else max(int(page.entry.evidence.get("depth", full)) - 1, 0)


def better_offer(page: Page, link: Link, score: float, evidence: Evidence) -> Offer | None:
    """A link met again keeps the larger score and evidence. One that has no depth left is parked."""
    if waiting := page.waiting.get(link.url):
        score = max(score, waiting.score if waiting.score >= 0 else _unparked(waiting.score))
        earlier = evidence | waiting.evidence
        evidence = {name: max(value, earlier[name]) for name, value in evidence.items()}
    if not evidence["depth"]:
        score = _parked(score)
    if waiting and (waiting.score, waiting.evidence) == (score, evidence):
        return None
    return Offer(link.url, score, evidence, link.anchor)


def _parked(score: float) -> float:
    return score / 2 - 1  # below zero, and in the same order


def _unparked(score: float) -> float:
    return (score + 1) * 2
