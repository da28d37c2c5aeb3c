"""The relevance model: the user's topic, moved toward the best pages so far and calibrated by them.

In each space a gauge places a page between the pages off topic (0) and the best pages (1), once by the user's words
and once by likeness to the best pages. Their weighted mean, the page's measure, becomes its relevance. A page joins
the best only on the strength of the user's words, so the topic cannot drift.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from focused.documents.model import Document
from focused.relevance.base import Judgement, Vectors
from focused.relevance.encoder import Encoder
from focused.relevance.gauge import AGAINST, LEARNT, OWN, Gauge
from focused.relevance.lexical import Words
from focused.relevance.lexicon import lexicon
from focused.relevance.passages import Passages, passages
from focused.relevance.semantic import Meanings
from focused.relevance.topic import Topic
from focused.relevance.words import stems

VERSION = 1  # of the state
BEST_PAGES = 24
RENEWAL = 50  # pages on topic, after which the oldest of the best pages gives up its place
SAME_PAGE = 0.85  # the cosine in words from which a page adds nothing to the best
MAX_EXAMPLES = 24  # for and against, each; later ones replace earlier ones
EXAMPLE_WEIGHT = 3.0  # against a page that the crawl found
ANCHOR = 0.6  # the least match with the user's words of one of the best pages; a typical page on topic has 1
MATCH_POWER = 2
SURE = 0.3  # a page's measure is never further than this under that match
LEARNT_WEIGHT = 1.5
AGAINST_RANGE = (0.15, 0.6)  # the likeness to the counterexamples over which a page's measure falls to nothing
MIDPOINT, SOFTNESS = 0.5, 0.15  # of the curve from measure to relevance
OFF_TOPIC = 0.3  # pages under this relevance make the background
WORDS_SHARE = 0.12  # beside meanings, on the user's axis, for a topic of one word
PER_TERM, BLUR = 0.06, 4.0
WORDS_LEARNT_SHARE = 0.9
WORDS_LINK_SHARE = 0.3
WORDS_LINK_LENGTH = 100  # characters; in a longer text, words add little to meanings


@dataclass(slots=True, eq=False)
class Exemplar:
    page: Passages
    vectors: list[Vectors]  # one for each space
    measure: float = 1.0
    match: float = 1.0


class Model:
    """Semantic if it is given an encoder, else lexical."""

    def __init__(
        self, topic: Topic, settings: Mapping[str, Any], language: str | None, encoder: Encoder | None = None
    ) -> None:
        self.name = "semantic" if encoder else "lexical"
        self.topic, self.settings, self.language = topic, settings, language
        self.multilingual = bool(encoder and encoder.multilingual)
        self.words = Words(topic, language)
        self.gauges = [Gauge(Meanings(topic, encoder, self.words))] if encoder else []
        self.gauges.append(Gauge(self.words))
        self.excluded = [phrase for phrase in map(self._phrase, topic.exclude) if phrase.strip()]
        self.best: list[Exemplar] = []  # oldest first
        self.examples: list[Exemplar] = []
        self.counterexamples: list[Exemplar] = []
        self.pages = self.off_topic = 0
        self._calibrate()

    def judge(self, document: Document) -> Judgement:
        page, first = self._exemplar(passages(document)), self.gauges[0]
        vector, similarity = (
            first.space.compact(page.vectors[0]),
            float(page.vectors[0] @ first.axes[OWN]) * first.level,
        )
        if self.excluded and self._is_excluded(f"{document.title} {document.text}"):
            return Judgement(0.0, similarity, follow=False, keep=False, vector=vector)
        foreign = self.multilingual and document.language not in (None, self.language or "en")
        shares = np.array([[1], [0]]) if foreign else self.shares  # words say nothing across languages
        measures = np.array([gauge.measure(each) for gauge, each in zip(self.gauges, page.vectors, strict=True)])
        page.measure, page.match = map(float, self._combine(measures, shares))
        relevance = 1 / (1 + math.exp(min((MIDPOINT - page.measure) / SOFTNESS, 50)))
        self._learn(page, relevance)
        follow, keep = (relevance >= self.settings[f"FOCUSED_{name}_THRESHOLD"] for name in ("FOLLOW", "KEEP"))
        return Judgement(relevance, similarity, follow, keep, vector)

    def similarities(self, texts: Sequence[str]) -> list[float]:
        total = self.gauges[0].space.similarities(texts)
        if self.name == "semantic":
            short = [index for index, text in enumerate(texts) if len(text) <= WORDS_LINK_LENGTH]
            total[short] += WORDS_LINK_SHARE * (self.words.similarities([texts[i] for i in short]) - total[short])
        found: list[float] = np.tanh(np.maximum(total, 0)).tolist()
        if self.excluded:
            return [0.0 if self._is_excluded(text) else value for text, value in zip(texts, found, strict=True)]
        return found

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self.gauges[0].space.embed(texts)

    def lexicon(self) -> Mapping[str, float]:
        pages = [each.page for each in self.examples + self.best]
        return lexicon(self.topic, self.words, pages, self.gauges[-1].axes[LEARNT])

    def mark(self, document: Document, on_topic: bool) -> None:
        page = passages(document)
        for group in self._groups().values():
            group[:] = [other for other in group if other.page != page]
        group = self.examples if on_topic else self.counterexamples
        group[:] = [*group, self._exemplar(page)][-MAX_EXAMPLES:]
        self._calibrate()

    def state(self) -> dict[str, Any]:
        arrays = [array.astype("<f2").tobytes() for array in self._arrays()]
        pages = {name: [list(each.page) for each in group] for name, group in self._groups().items()}
        return {"version": VERSION, "pages": self.pages, "off_topic": self.off_topic, "arrays": arrays, **pages}

    def restore(self, state: dict[str, Any]) -> None:
        if state.get("version") != VERSION:
            return
        for name, group in self._groups().items():
            held = {each.page for other in self._groups().values() for each in other}
            saved = [page for parts in state[name] if (page := Passages(*parts)) not in held]
            group[:] = [*group, *map(self._exemplar, saved)][-max(MAX_EXAMPLES, BEST_PAGES) :]
        if [2 * array.size for array in self._arrays()] == list(map(len, state["arrays"])):  # else the encoder differs
            self.pages, self.off_topic = state["pages"], state["off_topic"]
            for array, content in zip(self._arrays(), state["arrays"], strict=True):
                array[:] = np.frombuffer(content, "<f2")
        self._calibrate()

    def _groups(self) -> dict[str, list[Exemplar]]:
        return {"best": self.best, "examples": self.examples, "counterexamples": self.counterexamples}

    def _arrays(self) -> list[Vectors]:
        return [self.words.frequencies, *(gauge.background for gauge in self.gauges)]

    def _exemplar(self, page: Passages) -> Exemplar:
        return Exemplar(page, [gauge.space.vector(page) for gauge in self.gauges])

    def _combine(self, measures: Vectors, shares: Vectors) -> tuple[Vectors, Vectors]:
        """From measures by space and axis: the page's one measure, and its match with the user's words alone."""
        weighted = measures * shares
        match = weighted[..., OWN] @ [gauge.level / gauge.space.typical for gauge in self.gauges]
        axes, weight = weighted.sum(axis=-2), LEARNT_WEIGHT * self.trust
        measure = np.maximum((axes[..., OWN] + weight * axes[..., LEARNT]) / (1 + weight), match - SURE)
        return measure * np.interp(axes[..., AGAINST], AGAINST_RANGE, (1, 0)), match

    def _learn(self, page: Exemplar, relevance: float) -> None:
        self.pages += 1
        self.words.count(page.vectors[-1], self.pages)
        if relevance < OFF_TOPIC:
            self.off_topic += 1
            for gauge, vector in zip(self.gauges, page.vectors, strict=True):
                gauge.add_background(vector, self.off_topic)
        elif page.match >= ANCHOR:
            self._consider(page)
        if self.pages - self.calibrated_at > min(self.pages / (25 if self.changed else 5), 100):
            self._calibrate()

    def _consider(self, page: Exemplar) -> None:
        leaving = None
        if len(self.best) >= BEST_PAGES:
            renewing = (self.pages - self.off_topic) % RENEWAL == 0
            leaving = self.best[0] if renewing else min(self.best, key=lambda other: other.measure)
            if not renewing and leaving.measure >= page.measure:
                return
        new = page.vectors[-1]
        for old in (other.vectors[-1] for other in self.best):
            if (overlap := new @ old) > 0 and overlap**2 > SAME_PAGE**2 * (new @ new) * (old @ old):
                return
        self.best = [*(other for other in self.best if other is not leaving), page]
        self.changed = True

    def _calibrate(self) -> None:
        self.calibrated_at, self.changed = self.pages, False
        good = self.best + self.examples
        weights = np.array(
            [min(max(page.match, 0.1), 1.3) ** MATCH_POWER for page in self.best]
            + [EXAMPLE_WEIGHT] * len(self.examples),
            np.float32,
        )
        self.trust = float(weights.sum() / (weights.sum() + 3)) * (self.off_topic + 1) / (self.off_topic + 3)
        measures = [
            gauge.calibrate(
                [p.vectors[i] for p in good], weights, [p.vectors[i] for p in self.counterexamples], self.trust
            )
            for i, gauge in enumerate(self.gauges)
        ]
        self.shares = self._shares()
        for page, measure, match in zip(good, *self._combine(np.stack(measures, axis=1), self.shares), strict=True):
            page.measure, page.match = float(measure), float(match)

    def _shares(self) -> Vectors:
        """How much each space counts on each axis."""
        if self.name == "lexical":
            return np.ones((1, 3), np.float32)
        # Words count for more in a topic of many words, and where all pages mean much the same.
        meanings, terms = self.gauges[0], len(self._phrase(self.topic.description).split())
        own = WORDS_SHARE + PER_TERM * min(terms - 1, 5) + BLUR * max(meanings.space.typical - meanings.level, 0)
        words = np.array([min(own, 0.8) if self.words.size else 0, WORDS_LEARNT_SHARE, 0.5], np.float32)
        return np.array([1 - words, words])

    def _phrase(self, text: str) -> str:
        return f" {' '.join(stems(text, self.language))} "

    def _is_excluded(self, text: str) -> bool:
        terms = self._phrase(text)
        return any(phrase in terms for phrase in self.excluded)
