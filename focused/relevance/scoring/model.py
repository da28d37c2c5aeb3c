"""The relevance model: the user's topic, moved toward the best pages so far and calibrated by them.

In each space a gauge places a page between the pages off topic (0) and the best pages (1), once by the user's words
and once by likeness to the best pages. The weighted mean of those, the page's measure, becomes its relevance.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from focused.core.config import Config
from focused.core.document import Document
from focused.core.words import stems
from focused.relevance.base import Judgement, Vectors
from focused.relevance.encoders.encoder import Encoder
from focused.relevance.scoring.calibrator import AGAINST, LEARNT, OWN, Calibrator
from focused.relevance.scoring.exemplars import Exemplar, Exemplars
from focused.relevance.scoring.lexical import Words
from focused.relevance.scoring.lexicon import lexicon
from focused.relevance.scoring.passages import Passages, passages
from focused.relevance.scoring.semantic import Meanings
from focused.relevance.topics.topic import Topic

VERSION = 2  # of the state
LEARNT_WEIGHT = {"semantic": 1.1, "lexical": 2.2}  # likeness to the best pages, at full trust, against the user's words
TRUSTED_PAGES = 10  # so many of the best pages earn half of that trust
MAX_SHORTFALL = 0.25  # of a page's measure under its match with the user's words
AGAINST_RANGE = (0.15, 0.6)  # the likeness to the counterexamples over which a page's measure falls to nothing
OFF_TOPIC, OFF_TOPIC_MATCH = 0.3, 0.3  # pages under this relevance and this match make the background
MAX_CALIBRATION_PERIOD = 100  # pages

# The share of words beside meanings.
OWN_SHARE = 0.12  # in the match with the user's words, for each step of the topic's narrowness
BLURRED_SHARE = 4.0  # and more, by how little the best pages stand out in meaning
MAX_OWN_SHARE = 0.8
LEARNT_SHARE = 0.9  # in likeness to the best pages
LINK_SHARE = 0.4  # in the similarity of a short text
SHORT_TEXT = 100  # characters


class Model:
    """Semantic if it is given an encoder, else lexical."""

    def __init__(self, topic: Topic, settings: Config, language: str | None, encoder: Encoder | None = None) -> None:
        self.name = "semantic" if encoder else "lexical"
        self.topic, self.settings, self.language = topic, settings, language
        self.multilingual = bool(encoder and encoder.multilingual)
        self.words = Words(topic, language)
        self.gauges = [Calibrator(Meanings(topic, encoder, self.words))] if encoder else []
        self.gauges.append(Calibrator(self.words))
        self.excluded = [phrase for phrase in map(self._phrase, topic.exclude) if phrase.strip()]
        self.exemplars = Exemplars()
        self.pages = self.off_topic = 0
        self._calibrate()

    def judge(self, document: Document) -> Judgement:
        page, first = self._read(passages(document)), self.gauges[0]
        similarity = float(page.vectors[0] @ first.axes[OWN]) * first.level
        vector = first.space.compact(page.vectors[0])
        if self.excluded and self._is_excluded(f"{document.title} {document.text}"):
            return Judgement(0.0, similarity, follow=False, keep=False, vector=vector)
        foreign = self.multilingual and document.language not in (None, self.language or "en")
        shares = np.array([[1], [0]]) if foreign else self._shares  # words say nothing across languages
        measures = np.array([gauge.measure(each) for gauge, each in zip(self.gauges, page.vectors, strict=True)])
        page.measure, page.match = map(float, self._combine(measures, shares))
        relevance = _relevance(page.measure)
        self._learn(page, relevance)
        follow, keep = (relevance >= self.settings[f"FOCUSED_{name}_THRESHOLD"] for name in ("FOLLOW", "KEEP"))
        return Judgement(relevance, similarity, follow, keep, vector)

    def similarities(self, texts: Sequence[str]) -> list[float]:
        total = self.gauges[0].space.similarities(texts)
        if self.name == "semantic":
            short = [index for index, text in enumerate(texts) if len(text) <= SHORT_TEXT]
            total[short] += LINK_SHARE * (self.words.similarities([texts[i] for i in short]) - total[short])
        found: list[float] = np.tanh(np.maximum(total, 0)).tolist()
        if self.excluded:
            return [0.0 if self._is_excluded(text) else value for text, value in zip(texts, found, strict=True)]
        return found

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self.gauges[0].space.embed(texts)

    def lexicon(self) -> Mapping[str, float]:
        pages = [each.page for each in self.exemplars.examples + self.exemplars.best]
        return lexicon(self.topic, self.words, pages, self.gauges[-1].axes[LEARNT])

    def mark(self, document: Document, on_topic: bool) -> None:
        self.exemplars.mark(self._read(passages(document)), on_topic)
        self._calibrate()

    def state(self) -> dict[str, Any]:
        arrays = [array.astype("<f2").tobytes() for array in self._arrays()]
        counts = {"pages": self.pages, "off_topic": self.off_topic}
        return {"version": VERSION, **counts, "arrays": arrays, "exemplars": self.exemplars.state()}

    def restore(self, state: dict[str, Any]) -> None:
        if state.get("version") != VERSION:
            return
        self.exemplars.restore(state["exemplars"], self._read)
        if [2 * array.size for array in self._arrays()] == list(map(len, state["arrays"])):  # else the encoder differs
            self.pages, self.off_topic = state["pages"], state["off_topic"]
            for array, content in zip(self._arrays(), state["arrays"], strict=True):
                array[:] = np.frombuffer(content, "<f2")
        for _ in range(2):  # the first finds how well each of the best pages matches, which weights it in the second
            self._calibrate()

    def _arrays(self) -> list[Vectors]:
        return [self.words.frequencies, *(gauge.background for gauge in self.gauges)]

    def _read(self, page: Passages) -> Exemplar:
        return Exemplar(page, [gauge.space.vector(page) for gauge in self.gauges])

    def _combine(self, measures: Vectors, shares: Vectors) -> tuple[Any, Any]:
        """From the measures by space and axis of one page or many: its measure, and its match with the user's words."""
        weighted = measures * shares
        match = weighted[..., OWN] @ np.array([gauge.level / gauge.space.typical for gauge in self.gauges])
        axes, weight = weighted.sum(axis=-2), LEARNT_WEIGHT[self.name] * self._trust
        measure = np.maximum((axes[..., OWN] + weight * axes[..., LEARNT]) / (1 + weight), match - MAX_SHORTFALL)
        return measure * np.interp(axes[..., AGAINST], AGAINST_RANGE, (1, 0)), match

    def _learn(self, page: Exemplar, relevance: float) -> None:
        self.pages += 1
        self.words.count(page.vectors[-1], self.pages)
        if relevance < OFF_TOPIC and page.match < OFF_TOPIC_MATCH:
            self.off_topic += 1
            for gauge, vector in zip(self.gauges, page.vectors, strict=True):
                gauge.add_background(vector, self.off_topic)
        else:
            self._changed |= self.exemplars.consider(page)
        if self.pages - self._calibrated > min(self.pages / (25 if self._changed else 5), MAX_CALIBRATION_PERIOD):
            self._calibrate()

    def _calibrate(self) -> None:
        self._calibrated, self._changed = self.pages, False
        (good, weights), bad = self.exemplars.weighted(), self.exemplars.counterexamples
        # What marks the topic shows only with enough pages on it, and a few others to tell them from.
        contrast = (self.off_topic + 1) / (self.off_topic + 3)
        self._trust = contrast * float(weights.sum() / (weights.sum() + TRUSTED_PAGES))
        measures = [
            gauge.calibrate([page.vectors[i] for page in good], weights, [page.vectors[i] for page in bad], self._trust)
            for i, gauge in enumerate(self.gauges)
        ]
        self._shares = self._share_out()
        for page, measure, match in zip(good, *self._combine(np.stack(measures, axis=1), self._shares), strict=True):
            page.measure, page.match = float(measure), float(match)

    def _share_out(self) -> Vectors:
        """How much each space counts on each axis."""
        if self.name == "lexical":
            return np.ones((1, 3), np.float32)
        meanings = self.gauges[0]
        own = OWN_SHARE * self.words.narrowness + BLURRED_SHARE * max(meanings.space.typical - meanings.level, 0)
        words = np.array([min(own, MAX_OWN_SHARE) if self.words.size else 0, LEARNT_SHARE, 0.5], np.float32)
        return np.array([1 - words, words])

    def _phrase(self, text: str) -> str:
        return f" {' '.join(stems(text, self.language))} "

    def _is_excluded(self, text: str) -> bool:
        terms = self._phrase(text)
        return any(phrase in terms for phrase in self.excluded)


def _relevance(measure: float) -> float:
    """A half at the midpoint. It rises more gently than it falls, so that the pages on topic can be ranked by it."""
    softness = 0.3 if measure > 0.5 else 0.15
    return 1 / (1 + math.exp(min((0.5 - measure) / softness, 50)))
