"""An adviser for crawls that began without seeds: when harvest collapses, it searches with the words learnt."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

from focused.core.document import Link
from focused.core.words import terms
from focused.seeds.matching import matches
from focused.strategies.base import Context, Move, Offer, Page, Search, Source, Strategy

WINDOW = 30  # pages over which harvest is measured
COLLAPSE = 0.25  # harvest has collapsed at this share of its best
MAX_WAIT = 2000  # pages between two searches while harvest stays low; the wait doubles up to this
NEW_WORDS = 2  # in each query, beside the topic's name
LEXICON_WORDS = 100  # the best, from which they are taken
RESULTS = 10  # of each search: one request, as providers allow few
MAX_FRUITLESS = 3  # searches in a row that lead to no kept page


@dataclass
class ReseederState:
    recent: list[bool] = field(default_factory=list)  # whether each of the last pages was kept
    best: float = 0.0  # harvest of any window
    wait: int = WINDOW  # pages until a collapse may be answered
    searches: int = 0
    fruitless: int = 0
    used: list[str] = field(default_factory=list)  # terms
    offered: list[str] = field(default_factory=list)  # by the last search


class Reseeder(Strategy):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.progress = ReseederState()

    def visit(self, page: Page) -> Iterable[Move]:
        progress = self.progress
        progress.recent = [*progress.recent, page.judgement.keep][-WINDOW:]
        progress.wait -= 1
        harvest = sum(progress.recent) / WINDOW
        progress.best = max(progress.best, harvest)
        if page.judgement.keep and page.entry.url in progress.offered:
            progress.fruitless = 0
        return self._search() if progress.wait <= 0 and harvest <= COLLAPSE * progress.best else ()

    def idle(self) -> Iterable[Move]:
        return self._search() if self.progress.fruitless < MAX_FRUITLESS else ()

    def discover(self, links: Sequence[Link], source: Source) -> Iterable[Move]:
        if not isinstance(source, Search):
            return ()
        if not links:  # nothing new, and an empty frontier would now end the crawl
            return self.idle()
        self.progress.offered = [link.url for link in links]
        scores = matches(links, self.context.relevance)
        return [Offer(link.url, score, anchor=link.anchor) for link, score in zip(links, scores, strict=True)]

    def state(self) -> dict[str, Any]:
        return asdict(self.progress)

    def restore(self, state: dict[str, Any]) -> None:
        self.progress = ReseederState(**state)

    def _search(self) -> list[Move]:
        progress = self.progress
        progress.wait = min(WINDOW * 2**progress.searches, MAX_WAIT)
        if not self.context.can_search or not (words := list(islice(self._unused_words(), NEW_WORDS))):
            return []
        progress.searches += 1
        progress.fruitless += 1
        return [Search(" ".join([self.context.topic.name, *words]), RESULTS)]

    def _unused_words(self) -> Iterable[str]:
        """The best words that no query has held. Each word that is taken is noted as used."""
        topic = self.context.topic
        named = terms(topic.name, topic.language)
        for word in islice(self.context.relevance.lexicon(), LEXICON_WORDS):
            if new := [
                term for term in terms(word, topic.language) if term not in named and term not in self.progress.used
            ]:
                self.progress.used += new
                yield word
