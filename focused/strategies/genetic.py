"""A genetic crawl (after Yohanes et al., 2011): pages are the individuals, and the links they share their offspring.

Selection and crossover are applied to each page as it arrives, against the previous generation. So downloads never wait
for a generation's slowest page, and a link's ancestry is kept in the frontier and not in memory.
"""

import heapq
import logging
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import islice
from operator import itemgetter
from random import Random
from statistics import fmean
from typing import Any
from zlib import crc32

from focused.core.document import Link
from focused.core.words import terms, url_words
from focused.seeds.matching import matches
from focused.strategies.base import Context, Move, Offer, Page, Search, Source, Stop, Strategy

RELEVANCE_WEIGHT, WORD_WEIGHT, LINK_WEIGHT = 0.65, 0.15, 0.2  # in fitness; the last two weigh Jaccard similarities
LEXICON_WORDS = 50  # and as many of a page's commonest words
TEXT_READ = 20_000  # characters
LINK_SAMPLE = 64  # hashes in the MinHash sketch of a page's links
MAX_ELITE = 50  # survivors whose links a page's are compared with
OWN_VOTES = 3.0  # a link's own words count for as much as so many parents
SMOOTHING = 0.5  # parents of no fitness that every link starts with, so that two fit parents beat one
MUTATION_WORDS = 3
SLOWDOWN = 25  # after every so many generations, mutations come one generation further apart
MAX_RESCUES = 3  # mutations in a row for an empty frontier that bring no page on topic

logger = logging.getLogger(__name__)


@dataclass
class Generation:
    number: int = 0
    lexicon: dict[str, float] = field(default_factory=dict)
    fitness: list[float] = field(default_factory=list)  # of each page so far
    survivors: list[tuple[float, list[int]]] = field(default_factory=list)  # the fittest: fitness and links


class Genetic(Strategy):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.config = context.settings
        self.parents, self.current = Generation(), Generation()
        self.mutation_due = 1  # generation
        self.rescues = 0
        self.searching = False
        if not context.can_search and self.config.genetic_mutation_rate:
            logger.warning("genetic runs without mutation, which needs a search provider (FOCUSED_SEARCH)")

    def visit(self, page: Page) -> Iterable[Move]:
        if not self.current.fitness:
            self.current.lexicon = self._lexicon()
        links = heapq.nsmallest(LINK_SAMPLE, {crc32(link.url.encode()) for link in page.document.links})
        fitness = self._fitness(page, links)
        self.current.fitness.append(fitness)
        if page.judgement.keep:
            self.rescues = 0
        if survives := self._select(fitness):
            self.current.survivors = sorted([*self.current.survivors, (fitness, links)], key=itemgetter(0))[-MAX_ELITE:]
        moves: list[Move] = list(self._crossover(page, fitness if survives else 0.0))
        if len(self.current.fitness) >= self.config.genetic_population:
            moves += self._next_generation()
        return moves

    def discover(self, links: Sequence[Link], source: Source) -> Iterable[Move]:
        if not isinstance(source, Search):
            return super().discover(links, source)
        self.searching = False
        if not links and self.rescues:  # nothing new, and the crawl would now end
            return self.idle()
        # The mutation rate is the share of a generation that the best results are lifted into.
        mutants = math.ceil(self.config.genetic_mutation_rate * self.config.genetic_population)
        ranked = sorted(zip(links, matches(links, self.context.relevance), strict=True), key=lambda pair: -pair[1])
        return [
            Offer(link.url, (1 + match) / 2 if place < mutants else match, anchor=link.anchor)
            for place, (link, match) in enumerate(ranked)
        ]

    def idle(self) -> Iterable[Move]:
        self.rescues += 1
        return self._mutate() if self.rescues <= MAX_RESCUES else ()

    def state(self) -> dict[str, Any]:
        generations = {"parents": asdict(self.parents), "current": asdict(self.current)}
        return {**generations, "mutation_due": self.mutation_due, "rescues": self.rescues}

    def restore(self, state: dict[str, Any]) -> None:
        self.parents, self.current = Generation(**state["parents"]), Generation(**state["current"])
        self.mutation_due, self.rescues = state["mutation_due"], state["rescues"]

    def _fitness(self, page: Page, links: list[int]) -> float:
        document, language = page.document, self.context.topic.language
        words = terms(f"{document.title} {document.text[:TEXT_READ]}", language).most_common(LEXICON_WORDS)
        by_words = jaccard({word for word, _ in words}, set(terms(" ".join(self.current.lexicon), language)))
        survivors = self.parents.survivors or self.current.survivors
        own = set(links)
        by_links = max((fitness * jaccard(own, set(theirs)) for fitness, theirs in survivors), default=0.0)
        return RELEVANCE_WEIGHT * page.judgement.relevance + WORD_WEIGHT * by_words + LINK_WEIGHT * by_links

    def _select(self, fitness: float) -> bool:
        """A page's chance is in proportion to its fitness, and the crossover rate is that of an average page."""
        mean = fmean(self.parents.fitness + self.current.fitness)
        return self._rng("selection").random() * mean < self.config.genetic_crossover_rate * fitness

    def _crossover(self, page: Page, fitness: float) -> Iterable[Offer]:
        """The sum of the surviving parents' fitness, over the number of all parents.

        The plain sum would favour the pages that everything links to, whatever they are about.
        """
        texts = [f"{link.anchor} {url_words(link.url)}" for link in page.links]
        for link, words in zip(page.links, self.context.relevance.similarities(texts), strict=True):
            known = page.waiting[link.url].evidence if link.url in page.waiting else {}
            evidence = {
                "fitness": known.get("fitness", 0.0) + fitness,
                "parents": known.get("parents", 0) + 1,
                "words": max(known.get("words", 0.0), words),
            }
            votes = evidence["fitness"] + OWN_VOTES * evidence["words"]
            yield Offer(link.url, votes / (evidence["parents"] + OWN_VOTES + SMOOTHING), evidence, link.anchor)

    def _next_generation(self) -> list[Move]:
        number = self.current.number + 1
        self.parents, self.current = self.current, Generation(number)
        if 0 < self.config.genetic_generations <= number:
            return [Stop(f"generation {number} was the last (FOCUSED_GENETIC_GENERATIONS)")]
        if number < self.mutation_due or self.searching:  # a slow provider gets no queue of searches
            return []
        self.mutation_due = number + 1 + number // SLOWDOWN
        return self._mutate()

    def _mutate(self) -> list[Move]:
        """Search for random words of the lexicon, drawn by their weights."""
        if not self.context.can_search or not self.config.genetic_mutation_rate:
            return []
        self.searching = True
        lexicon = self._lexicon() or {self.context.topic.name: 1.0}
        words = self._rng(f"mutation {self.rescues}").choices(list(lexicon), list(lexicon.values()), k=MUTATION_WORDS)
        return [Search(" ".join(dict.fromkeys(words)), self.config.search_results)]

    def _lexicon(self) -> dict[str, float]:
        words = islice(self.context.relevance.lexicon().items(), LEXICON_WORDS)
        return {word: float(weight) for word, weight in words if weight > 0}

    def _rng(self, purpose: str) -> Random:
        """A generator that depends only on the seed and the crawl's progress, so a resume draws the same numbers."""
        return Random(f"{self.config.random_seed} {self.current.number} {len(self.current.fitness)} {purpose}")


def jaccard(one: set[Any], other: set[Any]) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if shared else 0.0
