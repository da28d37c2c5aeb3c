"""The pages that show what the topic is: the user's examples for and against, and the best that the crawl has found."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from focused.relevance.base import Vectors
from focused.relevance.scoring.passages import Passages

MAX_PAGES = 24  # in each group; a later example replaces the earliest
EXAMPLE_WEIGHT = 3.0  # against a typical page that the crawl found
ENTRY_MATCH, STAYING_MATCH = 0.55, 0.45  # the match with the query that it takes to join the best, and to stay
MAX_MATCH = 1.0  # an overview that is full of the topic's words weighs no more than a typical page
RENEWAL = 50  # after this many candidates, the oldest of the best pages is replaced
SAME_PAGE = 0.85  # from this lexical cosine with one of the best pages, a page adds nothing


@dataclass(slots=True, eq=False)
class Exemplar:
    page: Passages
    vectors: list[Vectors]  # one for each space, the lexical one last
    measure: float = 1.0
    match: float = 1.0  # with the user's words alone; a typical page on topic has 1


class Exemplars:
    def __init__(self) -> None:
        self.best: list[Exemplar] = []  # oldest first
        self.examples: list[Exemplar] = []
        self.counterexamples: list[Exemplar] = []
        self._candidates = 0

    def weighted(self) -> tuple[list[Exemplar], Vectors]:
        """The pages on topic and their weights. Early pages that no longer match the query are dropped."""
        self.best = [page for page in self.best if page.match >= STAYING_MATCH]
        weights = [min(page.match, MAX_MATCH) ** 2 for page in self.best] + [EXAMPLE_WEIGHT] * len(self.examples)
        return self.best + self.examples, np.array(weights, np.float32)

    def consider(self, page: Exemplar) -> bool:
        """Whether the page joined the best. Only the user's own words let it in, so the topic cannot drift."""
        if page.match < ENTRY_MATCH:
            return False
        self._candidates += 1
        leaving = None
        if len(self.best) >= MAX_PAGES:
            renewing = self._candidates % RENEWAL == 0
            leaving = self.best[0] if renewing else min(self.best, key=lambda other: other.measure)
            if not renewing and leaving.measure >= page.measure:
                return False
        new = page.vectors[-1]
        least = SAME_PAGE**2 * (new @ new)
        if any((new @ old) ** 2 > least * (old @ old) for old in (other.vectors[-1] for other in self.best)):
            return False
        self.best = [*(other for other in self.best if other is not leaving), page]
        return True

    def mark(self, page: Exemplar, on_topic: bool | None) -> None:
        for group in self._groups().values():
            group[:] = [other for other in group if other.page != page.page]
        if on_topic is not None:
            group = self.examples if on_topic else self.counterexamples
            group[:] = [*group, page][-MAX_PAGES:]

    def state(self) -> dict[str, list[list[str]]]:
        """Their text, which is smaller than their vectors and suits any encoder."""
        return {name: [list(each.page) for each in group] for name, group in self._groups().items()}

    def restore(self, state: Mapping[str, Sequence[Sequence[str]]], read: Callable[[Passages], Exemplar]) -> None:
        held = {each.page for group in self._groups().values() for each in group}
        for name, group in self._groups().items():
            saved = [read(page) for parts in state[name] if (page := Passages(*parts)) not in held]
            group[:] = [*group, *saved][-MAX_PAGES:]

    def _groups(self) -> dict[str, list[Exemplar]]:
        return {"best": self.best, "examples": self.examples, "counterexamples": self.counterexamples}
