"""How well the words of a link or a title match the topic."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np

from focused.core.words import stems
from focused.relevance.base import Relevance, Vectors
from focused.relevance.topics.topic import Topic

TITLE = 60  # characters that are matched, as sites end a title with their own name
MAX_PHRASES = 24
ENOUGH_TERMS = 5  # for full coverage
PREFIX = 6  # letters of a stem that must occur, anywhere in a word, as URLs run words together

_ALTERNATIVES = re.compile(r"(?i)[,;&/]|\b(?:and|or)\b")
_NOT_LETTERS = re.compile(r"[\W\d_]+")


class Match(NamedTuple):
    """A column of each, for many texts."""

    similarity: Any  # by the relevance model, whose idea of the topic moves with the crawl
    cosine: Any  # to the user's own words, which stay as they are
    phrase_cosine: Any  # to the nearest of the topic's alternatives and keywords
    coverage: Any  # the share of the topic's terms that occur
    phrase_coverage: Any  # and of its best-covered phrase


@lru_cache(maxsize=5000)
def folder_words(url: str) -> str:
    """The words of a URL's last two folders, of which the host counts as the first."""
    folders = url.partition("?")[0][:500].split("/")[2:-1]
    return _NOT_LETTERS.sub(" ", unquote(" ".join(folders[-2:]))).strip()


class Matcher:
    """Beside the relevance model's similarity it gives plain ones, which a wrong idea of the topic cannot mislead."""

    def __init__(self, topic: Topic, relevance: Relevance) -> None:
        self.relevance = relevance
        keywords = sorted(topic.keywords, key=lambda word: -topic.keywords[word])
        alternatives = [part.strip() for part in _ALTERNATIVES.split(topic.description)]
        phrases = [phrase for phrase in (*alternatives, *keywords) if phrase][:MAX_PHRASES] or [topic.name]
        relevance.refine([topic.description, *phrases])
        vectors = relevance.embed([topic.description, *phrases])
        whole = vectors[0] + vectors[1:].mean(axis=0)
        self.directions = np.vstack([whole / max(np.linalg.norm(whole), 1e-9), vectors[1:]]).T
        self.width = len(whole)
        self._phrases = [{stem[:PREFIX] for stem in stems(phrase, topic.language)} for phrase in phrases]
        terms = sorted(set().union(*self._phrases), key=lambda term: (-len(term), term))
        # A short term would occur inside many words by chance.
        patterns = [rf"(?<![a-z]){re.escape(term)}" if len(term) < 5 else re.escape(term) for term in terms]
        self._terms, self._size = re.compile("|".join(patterns) or "(?!)"), min(max(len(terms), 1), ENOUGH_TERMS)
        self._coverage = lru_cache(maxsize=1000)(self._coverage_of)

    def match(self, texts: Sequence[str]) -> tuple[Vectors, Vectors]:
        """The columns of `Match` for each text, and its vector."""
        vectors = self.relevance.embed(texts)
        columns = np.empty((len(texts), len(Match._fields)), np.float32)
        columns[:, 0] = self.relevance.similarities(texts)
        columns[:, 1:3] = self.cosines(vectors)
        columns[:, 3:] = [self._coverage(frozenset(self._terms.findall(text.lower()))) for text in texts]
        columns[columns[:, 0] == 0] = 0  # an excluded word outweighs any match
        return columns, vectors

    def cosines(self, vectors: Vectors) -> Vectors:
        """For each vector, `Match.cosine` and `Match.phrase_cosine`."""
        cosines = vectors @ self.directions
        cosines[:, 1] = cosines[:, 1:].max(axis=1)
        return cosines[:, :2]

    def _coverage_of(self, found: frozenset[str]) -> tuple[float, float]:
        best = max(len(found & phrase) / max(len(phrase), 1) for phrase in self._phrases)
        return min(len(found) / self._size, 1), best
