"""How well the words of a link or a title match the topic."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from focused.core.words import stems, tokens
from focused.relevance.base import Relevance, Vectors, term_idf, unit
from focused.relevance.scoring.terms import ENOUGH_TERMS, PREFIX, Terms
from focused.relevance.topics.topic import Topic

TITLE = 60  # characters that are matched, as sites end a title with their own name
RARITY_POWER = 2  # of a term's IDF
RARITY_PERIOD, RARITY_MEMORY = 8, 300  # pages

_NOT_LETTERS = re.compile(r"[\W\d_]+")


class Match(NamedTuple):
    """A column of each, for many texts."""

    similarity: Any  # by the relevance model, whose idea of the topic moves with the crawl
    cosine: Any  # to the user's own words, which stay as they are
    rare_cosine: Any  # to those of them that few of the crawl's pages hold, which tell its pages apart
    phrase_cosine: Any  # to the nearest of the topic's alternatives and keywords
    coverage: Any  # the share of the topic's terms that occur
    rare_coverage: Any  # of those rare ones
    phrase_coverage: Any  # and of its best-covered phrase


@lru_cache(maxsize=5000)
def folder_words(url: str) -> str:
    """The words of a URL's last two folders, of which the host counts as the first."""
    folders = url.partition("?")[0][:500].split("/")[2:-1]
    return _NOT_LETTERS.sub(" ", unquote(" ".join(folders[-2:]))).strip()


class Matcher:
    """Beside the relevance model's similarity it gives plain ones, which a wrong idea of the topic cannot mislead."""

    def __init__(self, topic: Topic, relevance: Relevance) -> None:
        self.relevance, self._terms = relevance, Terms(topic)
        phrases, terms = self._terms.phrases, self._terms.all
        relevance.refine([topic.description, *phrases])
        vectors = relevance.embed([topic.description, *phrases])
        whole = vectors[0] + vectors[1:].mean(axis=0)
        self.directions = np.vstack([unit(whole), unit(whole), vectors[1:]]).T
        self.width = len(whole)
        self._coverage = lru_cache(maxsize=1000)(self._coverage_of)
        words = {stem[:PREFIX]: word for word in tokens(" ".join(phrases)) for stem in stems(word, topic.language)}
        self._term_vectors = relevance.embed([words.get(term, term) for term in terms])
        self.frequencies, self._pages = dict.fromkeys(terms, 0.0), 0  # the share of the pages that hold each term
        self._weigh_terms()

    def match(self, texts: Sequence[str]) -> tuple[Vectors, Vectors]:
        """The columns of `Match` for each text, and its vector."""
        vectors = self.relevance.embed(texts)
        columns = np.empty((len(texts), len(Match._fields)), np.float32)
        columns[:, 0] = self.relevance.similarities(texts)
        columns[:, 1:4] = self.cosines(vectors)
        columns[:, 4:] = [self._coverage(self._terms.find(text)) for text in texts]
        columns[columns[:, 0] == 0] = 0  # an excluded word outweighs any match
        return columns, vectors

    def cosines(self, vectors: Vectors) -> Vectors:
        """For each vector, the three cosines of `Match`."""
        cosines = vectors @ self.directions
        cosines[:, 2] = cosines[:, 2:].max(axis=1)
        return cosines[:, :3]

    def count(self, text: str) -> tuple[float, float, float]:
        """Count the topic's terms in a page's text, and return its three coverages."""
        found, self._pages = self._terms.find(text), self._pages + 1
        for term, frequency in self.frequencies.items():
            self.frequencies[term] += ((term in found) - frequency) / min(self._pages + 3, RARITY_MEMORY)
        if self._pages % RARITY_PERIOD == 0:
            self._weigh_terms()
        return self._coverage(found)

    def state(self) -> dict[str, Any]:
        return {"pages": self._pages, "frequencies": self.frequencies}

    def restore(self, state: dict[str, Any]) -> None:
        self._pages, self.frequencies = state["pages"], {t: state["frequencies"].get(t, 0) for t in self.frequencies}
        self._weigh_terms()

    def _weigh_terms(self) -> None:
        weights = term_idf(np.array(list(self.frequencies.values()), np.float32)) ** RARITY_POWER
        self.directions[:, 1] = unit(weights @ self._term_vectors)
        full = np.sort(weights)[-ENOUGH_TERMS:].sum()
        self._rarities: dict[str, float] = dict(zip(self.frequencies, (weights / full).tolist(), strict=True))
        self._coverage.cache_clear()

    def _coverage_of(self, found: frozenset[str]) -> tuple[float, float, float]:
        rare = min(sum(map(self._rarities.__getitem__, found)), 1)
        return self._terms.coverage(found), rare, self._terms.phrase_coverage(found)
