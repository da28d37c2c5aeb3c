"""The second stage of ranking: the best matches are reordered by meaning, and for a profession."""

import logging
import math
import threading
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from cachetools import LRUCache

from focused.core.config import Config
from focused.core.errors import Failure
from focused.core.words import stems, terms
from focused.relevance.base import Vectors
from focused.relevance.encoders.encoder import Encoder, load_encoder, quick
from focused.search.professions import Profession

logger = logging.getLogger(__name__)

RERANKED = 20  # the best pages, which the encoder reads
LEAD = 400  # characters of a page that the encoder reads
OPENING = 3000  # characters that are compared with a profession
MEANING_WEIGHT = 1.0  # against the words' score, which is 1 for the best page
PROFESSION_WEIGHT = 1.0


@dataclass
class RankedText:
    title: str
    text: str
    language: str | None
    score: float


class Reranker:
    """Thread-safe. It uses the encoder only if that has been downloaded already."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._vectors: LRUCache[tuple[bool, str], Vectors] = LRUCache(20_000)
        self._lock = threading.Lock()

    @cached_property
    def encoder(self) -> Encoder | None:
        if self._config.relevance != "semantic":
            return None
        try:
            encoder = load_encoder(self._config.encoder, download=False)
            encoder.encode(["ready"])
        except Failure as failure:
            logger.warning("Results are ranked by their words alone: %s", failure)
            return None
        return encoder

    def warm_up(self) -> None:
        """Load the encoder ahead of the first search."""
        self.rerank("ready", [RankedText("ready", "", None, 1)], None)

    def rerank(
        self, query: str, candidates: Sequence[RankedText], profession: Profession | None, words_only: bool = False
    ) -> list[float]:
        """A new score from 0 to 1 for each text. With `words_only`, the encoder is not used."""
        if not candidates:
            return []
        scores, most = _shares([candidate.score for candidate in candidates]), 1.0
        with nullcontext() if words_only else self._lock:
            by_meaning = not words_only and self._can_read(query, candidates)
            if profession:
                # The square root rewards being in the field at all more than being at its centre.
                scores += PROFESSION_WEIGHT * np.sqrt(self._suitability(profession, candidates, by_meaning))
                most += PROFESSION_WEIGHT
            if by_meaning:
                best = np.argsort(-scores, kind="stable")[:RERANKED]
                leads = [f"{candidates[at].title}. {candidates[at].text[:LEAD]}" for at in best]
                scores[best] += MEANING_WEIGHT * self._similarities(query, leads, roughly=False)
                most += MEANING_WEIGHT
        return [float(score) for score in scores / most]

    def _can_read(self, query: str, candidates: Sequence[RankedText]) -> bool:
        if not self.encoder:
            return False
        english = sum(candidate.language in ("en", None) for candidate in candidates)
        return self.encoder.multilingual or (2 * english > len(candidates) and max(query) < "\u0370")

    def _suitability(self, profession: Profession, candidates: Sequence[RankedText], by_meaning: bool) -> Vectors:
        openings = [f"{candidate.title}. {candidate.text[:OPENING]}" for candidate in candidates]
        description = " ".join(profession.words)
        wanted = set(stems(description))
        by_words = _shares([sum(math.log1p(counts[stem]) for stem in wanted) for counts in map(terms, openings)])
        if not by_meaning:
            return by_words
        return _shares(by_words + _shares(self._similarities(description, openings, roughly=True)))

    def _similarities(self, text: str, others: list[str], roughly: bool) -> Vectors:
        vectors = {item: self._vectors.get((roughly, item)) for item in (text, *others)}
        if new := [item for item, vector in vectors.items() if vector is None]:
            assert self.encoder
            for item, vector in zip(new, (self._quick if roughly else self.encoder).encode(new), strict=True):
                vectors[item] = self._vectors[roughly, item] = vector
        rows = np.array([vectors[item] for item in (text, *others)])
        similarities: Vectors = np.clip(rows[1:] @ rows[0], 0, 1)
        return similarities

    @cached_property
    def _quick(self) -> Encoder:
        assert self.encoder
        return quick(self.encoder)


def _shares(values: Sequence[float] | Vectors) -> Vectors:
    """The values divided by their maximum."""
    array = np.array(values, np.float32)
    return array / (array.max() or 1)
