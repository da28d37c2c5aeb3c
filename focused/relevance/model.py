"""The relevance model: the user's topic, moved toward the best pages so far and calibrated by them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from focused.documents.model import Document
from focused.relevance.base import Judgement, Vectors
from focused.relevance.gauge import Gauge
from focused.relevance.lexical import Words
from focused.relevance.passages import Passages, passages
from focused.relevance.space import Space
from focused.relevance.topic import Topic
from focused.relevance.words import stems, tokens

VERSION = 1  # of the state
BEST_PAGES = 24
MAX_EXAMPLES = 24  # for and against, each; later ones replace earlier ones
EXAMPLE_WEIGHT = 3.0  # against a page that the crawl found
ANCHOR = 0.6  # the least match with the user's own words, against a typical page on topic, of one of the best pages
LEARNT_WEIGHT = 1.0
AGAINST_WEIGHT = 1.2
MIDPOINT = 0.5  # the measure at which relevance is a half
SOFTNESS = 0.15
OFF_TOPIC = 0.3  # pages under this relevance make the background
WORDS_WEIGHT = 0.25  # beside meanings
WORDS_LINK_WEIGHT = 0.3
LEXICON_WORDS = 100


@dataclass(slots=True)
class Exemplar:
    page: Passages
    vectors: list[Vectors]  # one for each space
    measure: float = 1.0


class Model:
    def __init__(
        self, topic: Topic, settings: Mapping[str, Any], language: str | None, meanings: Space | None = None
    ) -> None:
        self.name = "semantic" if meanings else "lexical"
        self.topic, self.settings, self.language = topic, settings, language
        self.words = Words(topic, language)
        self.gauges = [Gauge(space) for space in (meanings, self.words) if space]
        self.shares = np.array([1 - WORDS_WEIGHT, WORDS_WEIGHT] if meanings else [1], np.float32)
        self.link_shares = [1 - WORDS_LINK_WEIGHT, WORDS_LINK_WEIGHT] if meanings else [1]
        self.excluded = [f" {phrase} " for text in topic.exclude if (phrase := self._phrase(text))]
        self.best: list[Exemplar] = []
        self.examples: list[Exemplar] = []
        self.counterexamples: list[Exemplar] = []
        self.pages = self.calibrated_at = 0
        self.changed = False
        self._calibrate()

    def judge(self, document: Document) -> Judgement:
        page = self._exemplar(passages(document))
        measures = np.array([gauge.measure(vector) for gauge, vector in zip(self.gauges, page.vectors, strict=True)])
        page.measure = float(self._combined(self.shares @ measures))
        relevance = 1 / (1 + math.exp(min((MIDPOINT - page.measure) / SOFTNESS, 50)))
        match = float(self.shares @ (measures[:, 0] * [gauge.level / gauge.space.typical for gauge in self.gauges]))
        first = self.gauges[0]
        similarity = float(page.vectors[0] @ first.axes[0]) * first.level
        vector = first.space.compact(page.vectors[0])
        if self.excluded and self._is_excluded(f"{document.title} {document.text}"):
            return Judgement(0.0, similarity, follow=False, keep=False, vector=vector)
        self._learn(page, relevance, match)
        follow, keep = (relevance >= self.settings[f"FOCUSED_{name}_THRESHOLD"] for name in ("FOLLOW", "KEEP"))
        return Judgement(relevance, similarity, follow, keep, vector)

    def similarities(self, texts: Sequence[str]) -> list[float]:
        total = sum(share * gauge.space.similarities(texts) for gauge, share in zip(self.gauges, self.link_shares))
        found: list[float] = np.tanh(np.maximum(total, 0)).tolist()
        if self.excluded:
            return [0.0 if self._is_excluded(text) else value for text, value in zip(texts, found, strict=True)]
        return found

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self.gauges[0].space.embed(texts)

    def lexicon(self) -> Mapping[str, float]:
        spellings: dict[str, Counter[str]] = {}
        counts = Counter(word for page in self.examples + self.best for word in set(tokens(" ".join(page.page))))
        for word, count in counts.items():
            for term in stems(word, self.language):
                spellings.setdefault(term, Counter())[word] = count
                break
        learnt = self.gauges[-1].axes[1]
        top = max(float(learnt.max()), 1e-9)
        own = {word: 1.0 for word in tokens(self.topic.description) if self._phrase(word)}
        heaviest = max(self.topic.keywords.values(), default=1.0)
        own |= {word: weight / heaviest for word, weight in self.topic.keywords.items()}
        known = set(map(self._phrase, own))
        grown = {
            words.most_common(1)[0][0]: 0.9 * float(learnt[self.words.dimensions[term]]) / top
            for term, words in spellings.items()
            if term not in known and words.total() >= min(3, len(self.examples + self.best))
        }
        best = [
            word for word in sorted(grown, key=lambda word: (-grown[word], word))[:LEXICON_WORDS] if grown[word] > 0
        ]
        return dict(sorted((own | {word: grown[word] for word in best}).items(), key=lambda item: -item[1]))

    def mark(self, document: Document, on_topic: bool) -> None:
        page = passages(document)
        for group in (self.best, self.examples, self.counterexamples):
            group[:] = [other for other in group if other.page != page]
        group = self.examples if on_topic else self.counterexamples
        group[:] = [*group, self._exemplar(page)][-MAX_EXAMPLES:]
        self._calibrate()

    def state(self) -> dict[str, Any]:
        return {}

    def restore(self, state: dict[str, Any]) -> None:
        pass

    def _exemplar(self, page: Passages) -> Exemplar:
        return Exemplar(page, [gauge.space.vector(page) for gauge in self.gauges])

    def _combined(self, measures: Vectors) -> Vectors:
        own, learnt, against = measures.T
        weight = LEARNT_WEIGHT * self.trust
        combined: Vectors = (own + weight * learnt) / (1 + weight) - AGAINST_WEIGHT * np.maximum(against, 0)
        return combined

    def _learn(self, page: Exemplar, relevance: float, match: float) -> None:
        self.pages += 1
        if relevance < OFF_TOPIC:
            for gauge, vector in zip(self.gauges, page.vectors, strict=True):
                gauge.add_background(vector)
        elif match >= ANCHOR and (len(self.best) < BEST_PAGES or page.measure > self.best[-1].measure):
            self.best = sorted([*self.best, page], key=lambda other: -other.measure)[:BEST_PAGES]
            self.changed = True
        if self.pages - self.calibrated_at > min(self.pages / (25 if self.changed else 5), 100):
            self._calibrate()

    def _calibrate(self) -> None:
        self.calibrated_at, self.changed = self.pages, False
        good = self.best + self.examples
        weights = np.array([1.0] * len(self.best) + [EXAMPLE_WEIGHT] * len(self.examples), np.float32)
        background = self.gauges[0].pages
        self.trust = float(weights.sum() / (weights.sum() + 3)) * (background + 1) / (background + 3)
        measures = sum(
            self.shares[i]
            * gauge.calibrate(
                [p.vectors[i] for p in good], weights, [p.vectors[i] for p in self.counterexamples], self.trust
            )
            for i, gauge in enumerate(self.gauges)
        )
        for page, measure in zip(good, self._combined(measures).tolist(), strict=True):
            page.measure = measure
        self.best.sort(key=lambda page: -page.measure)

    def _phrase(self, text: str) -> str:
        return " ".join(stems(text, self.language))

    def _is_excluded(self, text: str) -> bool:
        terms = f" {self._phrase(text)} "
        return any(phrase in terms for phrase in self.excluded)
