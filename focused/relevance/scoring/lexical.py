"""The lexical space: stems and the topic's phrases, weighted much as BM25 weights them. It needs no download."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from statistics import median

import numpy as np
from numpy.typing import NDArray

from focused.core.words import Chunks, stems
from focused.relevance.base import Vectors, term_idf, unit
from focused.relevance.scoring.passages import Passages
from focused.relevance.scoring.terms import ALTERNATIVES
from focused.relevance.topics.topic import Topic

HASHED = 1 << 14  # dimensions that all words share but the topic's own
COMPACT = 512  # dimensions of `embed`
TITLE_REPEATS = 3
SATURATION = 1.2  # BM25's k1: in a text of usual length, this many occurrences give half of the full weight
SHORT_LENGTH, USUAL_LENGTH = 40, 300  # terms
MIN_FREQUENCY = 0.02  # caps the IDF: no word counts as being on a smaller share of pages
MAX_SPECIFICITY = 5  # terms
# A topic's term weighs by these powers of its IDF and its burstiness. IDF alone would mislead: a crawl that goes well
# has the key term on every page. They were fitted to rank the pages of 90 crawls on the link model's training topics.
IDF_POWER, BURSTINESS_POWER = 0.75, 5.7
EMPHASIS, MAX_EMPHASIS = 0.8, 2.5  # the power of IDF where it counts alone, by the topic's specificity
USUAL_BURSTINESS, PRIOR_PAGES = 0.5, 3
FREQUENCY_MEMORY = 1000  # pages
ENOUGH_TERMS = 3  # a page need not hold every term of a topic: its heaviest few make a full match
PART_OF_PHRASE = 0.2  # the weight of a phrase's words alone
FEEDBACK_POWER = 0.5  # flattens the learnt weights, so that the lesser words count for a link too
LENGTH_POWER = 0.75  # how much a short text's other words dilute those that match

_Terms = tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]


class _Dimensions(dict[str, int]):
    """The topic's terms have dimensions of their own, so that no other word passes for them."""

    def __init__(self, own: Iterable[str]) -> None:
        super().__init__((term, HASHED + index) for index, term in enumerate(own))

    def __missing__(self, term: str) -> int:
        return zlib.crc32(term.encode()) % HASHED


class LexicalSpace:
    def __init__(self, topic: Topic, language: str | None) -> None:
        self.language, self.by_rarity = language, False
        usual = median(topic.keywords.values() or [1.0])
        own = dict.fromkeys(stems(topic.description, language), usual) | self._weights(topic.keywords)
        self.size = len(own)  # of the topic, in terms
        options = ALTERNATIVES.split(topic.description)  # several terms narrow a topic, unless they are alternatives
        self.specificity = min(max(len(list(stems(option, language))) for option in options), MAX_SPECIFICITY)
        # Few pages hold every one of several terms, and a single mention of a single term says little.
        self.baseline = 0.0
        self.typical, self._in_passing = (0.68, 0.5) if self.size == 1 else (0.45, 0.25)
        related = self._weights(topic.related)
        self.dimensions = _Dimensions(own | related)
        self.chunks = Chunks(language, self.dimensions.__getitem__)
        self.width = HASHED + (len(self.dimensions) // COMPACT + 1) * COMPACT
        self.frequencies = np.zeros(self.width - HASHED, np.float32)  # the share of pages with each of those terms
        self.burstiness = np.full_like(self.frequencies, USUAL_BURSTINESS)  # its mean weight on those pages
        self._phrases: dict[int, list[tuple[list[int], int]]] = defaultdict(list)  # by their first term
        for phrase in [term for term in self.dimensions if " " in term]:
            parts = [self.dimensions[term] for term in phrase.split()]
            self._phrases[parts[0]].append((parts, self.dimensions[phrase]))
        self._own, self._related = self._spread(own), self._spread(related)
        self._signs = np.where(np.arange(self.width) // COMPACT % 2, -1, 1).astype(np.float32)
        self._signed_idf, self._expanded = self._signs, self._own
        self._latest: tuple[list[str], _Terms] | None = None

    def vector(self, page: Passages) -> Vectors:
        found = self._read(page.title) * TITLE_REPEATS + self._read(page.lead + page.body)
        dimensions, counts = np.unique(np.array(found, np.intp), return_counts=True)
        half = SATURATION * min(len(found) / SHORT_LENGTH, 1) * (0.8 + 0.2 * len(found) / USUAL_LENGTH)
        vector = np.zeros(self.width, np.float32)
        vector[dimensions] = 1 - half / (counts - self._in_passing + half)
        return vector

    def count(self, vector: Vectors, pages: int) -> None:
        """Update the statistics of the topic's terms. `pages` counts those seen so far."""
        own, remembered = vector[HASHED:], min(pages + PRIOR_PAGES, FREQUENCY_MEMORY)
        self.frequencies += ((own > 0) - self.frequencies) / remembered
        self.burstiness += (own > 0) * (own - self.burstiness) / (self.frequencies * remembered + PRIOR_PAGES)

    def emphasis(self, texts: Sequence[str]) -> Vectors:
        """The mean query weight of each of these parts of the topic's description."""
        rows, dimensions, lengths = self._read_all(texts)
        return (np.bincount(rows, self.topic()[dimensions], len(texts)) / np.maximum(lengths, 1)).astype(np.float32)

    def coverage(self, texts: Sequence[str]) -> Vectors:
        """The share of the query's weight that each short text holds."""
        query = self.topic()
        return np.minimum(np.array([query[list(set(self._read(text)))].sum() for text in texts], np.float32), 1)

    def topic(self) -> Vectors:
        return self.query(self.by_rarity)

    def query(self, by_rarity: bool) -> Vectors:
        """The topic's terms, weighted by how much pages dwell on them, or else by their IDF alone."""
        weights, idf = self._own.copy(), term_idf(self.frequencies)
        emphasis = min(EMPHASIS * self.specificity, MAX_EMPHASIS)
        weights[HASHED:] *= idf**emphasis if by_rarity else idf**IDF_POWER * self.burstiness**BURSTINESS_POWER
        weights /= max(np.sort(weights[HASHED:])[-ENOUGH_TERMS:].sum(), 1e-9)
        return weights

    def update_idf(self, background: Vectors) -> Vectors:
        idf: Vectors = np.log((1 + MIN_FREQUENCY) / (background + MIN_FREQUENCY))
        self._signed_idf = idf * self._signs
        return idf

    def expand_query(self, topic: Vectors, learnt: Vectors, confidence: float) -> None:
        given = np.maximum(topic / max(topic.max(), 1e-9), self._related)
        grown = (np.maximum(learnt, 0) / max(learnt.max(), 1e-9)) ** FEEDBACK_POWER
        self._expanded = np.maximum(given, confidence * grown)

    def similarities(self, texts: Sequence[str]) -> Vectors:
        rows, dimensions, lengths = self._read_all(texts)
        sums = np.bincount(rows, self._expanded[dimensions], len(texts))
        return (sums / ((lengths + 1) / 2) ** LENGTH_POWER).astype(np.float32)

    def embed(self, texts: Sequence[str]) -> Vectors:
        rows, dimensions, _ = self._read_all(texts)
        sums = np.bincount(rows * COMPACT + dimensions % COMPACT, self._signed_idf[dimensions], len(texts) * COMPACT)
        return unit(sums.reshape(-1, COMPACT).astype(np.float32))

    def refine(self, texts: Sequence[str]) -> int:
        return len(texts)

    def compact(self, vector: Vectors) -> Vectors:
        return unit((vector * self._signed_idf).reshape(-1, COMPACT).sum(axis=0))

    def _read(self, text: str) -> list[int]:
        """The dimension of each term, and of each of the topic's phrases that occurs."""
        found = list(self.chunks.read(text))
        if self._phrases and not self._phrases.keys().isdisjoint(found):
            found += [
                phrase
                for place, first in enumerate(found)
                for parts, phrase in self._phrases.get(first, ())
                if found[place : place + len(parts)] == parts
            ]
        return found

    def _read_all(self, texts: Sequence[str]) -> _Terms:
        """Which text each term is from, its dimension, and each text's length."""
        if self._latest and texts == self._latest[0]:  # a caller often wants both vectors and similarities
            return self._latest[1]
        found = list(map(self._read, texts))
        lengths = np.fromiter(map(len, found), np.intp)
        terms = np.repeat(np.arange(len(found)), lengths), np.fromiter(chain.from_iterable(found), np.intp), lengths
        self._latest = list(texts), terms
        return terms

    def _weights(self, phrases: Mapping[str, float]) -> dict[str, float]:
        weights: dict[str, float] = {}
        for phrase, weight in phrases.items():
            if parts := list(stems(phrase, self.language)):
                for term, share in (dict.fromkeys(parts, PART_OF_PHRASE) | {" ".join(parts): 1.0}).items():
                    weights[term] = max(weights.get(term, 0.0), share * weight)
        return weights

    def _spread(self, weights: Mapping[str, float]) -> Vectors:
        vector = np.zeros(self.width, np.float32)
        vector[[self.dimensions[term] for term in weights]] = list(weights.values())
        return vector
