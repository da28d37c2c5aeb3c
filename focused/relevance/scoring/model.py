"""The relevance model: the user's topic, with pseudo-relevance feedback from the best pages so far (Rocchio).

A page is a vector in the lexical space and, with an encoder, in the semantic one. In each space a calibrator scores it
against the query (the user's words) and against the centroid of the best pages, on a scale from the pages off topic (0)
to the best pages (1). A weighted mean of those scores, the page's measure, becomes its relevance.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from focused.core.config import Config
from focused.core.document import Document
from focused.core.words import stems
from focused.relevance.base import Judgement, Vectors
from focused.relevance.encoders.encoder import Encoder
from focused.relevance.scoring.calibrator import CENTROID, NEGATIVE, QUERY, Calibrator
from focused.relevance.scoring.exemplars import Exemplar, Exemplars
from focused.relevance.scoring.lexical import LexicalSpace
from focused.relevance.scoring.lexicon import lexicon
from focused.relevance.scoring.passages import Passages, passages
from focused.relevance.scoring.semantic import SemanticSpace
from focused.relevance.topics.topic import Topic

VERSION = 2  # of the state
FEEDBACK_WEIGHT = {"semantic": 1.1, "lexical": 2.2}  # of the centroid at full confidence; the query has 1
CONFIDENT_PAGES = 10  # with this many best pages, the confidence in their centroid is a half
MAX_SHORTFALL = 0.25  # a page's measure is at most this far under its match with the query
NEGATIVE_RANGE = (0.15, 0.6)  # similarity to the counterexamples, over which a page's measure falls to 0
OFF_TOPIC, OFF_TOPIC_MATCH = 0.3, 0.3  # pages under this relevance and this match make the background
MAX_CALIBRATION_PERIOD = 100  # pages
CALIBRATION_PAGES = 400  # of those that are judged together

# The weight of the lexical space; the semantic one has the rest.
QUERY_SHARE = 0.12  # on the query axis, for each step of the topic's specificity
BLURRED_SHARE = 4.0  # added as far as the best pages fail to stand out in the semantic space
MAX_QUERY_SHARE = 0.8
CENTROID_SHARE = 0.9  # on the centroid axis
LINK_SHARE = 0.4  # in the similarity of a short text
SHORT_TEXT = 100  # characters


class Model:
    """Semantic if it is given an encoder, else lexical."""

    def __init__(self, topic: Topic, config: Config, language: str | None, encoder: Encoder | None = None) -> None:
        self.name = "semantic" if encoder else "lexical"
        self.topic, self.config, self.language, self.encoder = topic, config, language, encoder
        self.multilingual = bool(encoder and encoder.multilingual)
        self.words = LexicalSpace(topic, language)
        self.semantic = SemanticSpace(topic, encoder, self.words) if encoder else None
        self.calibrators = [Calibrator(space) for space in (self.semantic, self.words) if space]
        self.excluded = [phrase for phrase in map(self._phrase, topic.exclude) if phrase.strip()]
        self.exemplars = Exemplars()
        self.correction: Callable[[str, Passages, float], float] | None = None  # what the user's answers have taught
        self.pages = self.off_topic = 0
        self._calibrate()

    def blank(self) -> "Model":
        """A model of the same topic that has learnt nothing. It shares the encoder, and the stems found so far."""
        model = Model(self.topic, self.config, self.language, self.encoder)
        model.words.chunks = self.words.chunks
        return model

    def judge(self, document: Document) -> Judgement:
        page, first = self._read(passages(document)), self.calibrators[0]
        similarity = float(page.vectors[0] @ first.axes[QUERY]) * first.level
        vector = first.space.compact(page.vectors[0])
        if self.excluded and self._is_excluded(f"{document.title} {document.text}"):
            return Judgement(0.0, similarity, follow=False, keep=False, vector=vector)
        foreign = self.multilingual and document.language not in (None, self.language or "en")
        shares = np.array([[1], [0]]) if foreign else self._shares  # words say nothing across languages
        page.measure, page.match = map(float, self._combine(self._measures(page), shares))
        relevance = _relevance(page.measure)
        if self.correction:
            relevance = self.correction(document.url, page.page, relevance)
        self._learn(page, relevance)
        follow, keep = relevance >= self.config.follow_threshold, relevance >= self.config.keep_threshold
        return Judgement(relevance, similarity, follow, keep, vector)

    def relevance_of(self, page: Passages) -> float:
        """Before any correction. Nothing is learnt from it."""
        return _relevance(float(self._combine(self._measures(self._read(page)), self._shares)[0]))

    def judge_together(self, texts: Sequence[Passages]) -> tuple[list[Exemplar], Vectors, Vectors]:
        """Calibrate first and judge afterwards. Returns the pages, their measures by space and axis, and relevances."""
        pages = list(map(self._read, texts))
        for page in pages[:CALIBRATION_PAGES]:
            page.measure, page.match = map(float, self._combine(self._measures(page), self._shares))
            self._learn(page, _relevance(page.measure))
        self._calibrate()
        measures = np.array([self._measures(page) for page in pages])
        for page, measure in zip(pages, self._combine(measures, self._shares)[0], strict=True):
            page.measure = float(measure)
        return pages, measures, np.array([_relevance(page.measure) for page in pages], np.float32)

    def similarities(self, texts: Sequence[str]) -> list[float]:
        total = self.calibrators[0].space.similarities(texts)
        if self.name == "semantic":
            short = [index for index, text in enumerate(texts) if len(text) <= SHORT_TEXT]
            total[short] += LINK_SHARE * (self.words.similarities([texts[i] for i in short]) - total[short])
        found: list[float] = np.tanh(np.maximum(total, 0)).tolist()
        if self.excluded:
            return [0.0 if self._is_excluded(text) else value for text, value in zip(texts, found, strict=True)]
        return found

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self.calibrators[0].space.embed(texts)

    def refine(self, texts: Sequence[str]) -> int:
        return self.calibrators[0].space.refine(texts)

    def lexicon(self) -> Mapping[str, float]:
        pages = [each.page for each in self.exemplars.examples + self.exemplars.best]
        return lexicon(self.topic, self.words, pages, self.calibrators[-1].axes[CENTROID])

    def mark(self, document: Document, on_topic: bool) -> None:
        self.add_example(passages(document), on_topic)

    def add_example(self, page: Passages, on_topic: bool | None) -> None:
        """With None, the page is no longer an example."""
        self.exemplars.mark(self._read(page), on_topic)
        self._calibrate()

    def state(self) -> dict[str, Any]:
        arrays = [array.astype("<f2").tobytes() for array in self._arrays()]
        counts = {"pages": self.pages, "off_topic": self.off_topic}
        learnt = {"arrays": arrays, "burstiness": self.words.burstiness.astype("<f2").tobytes()}
        return {"version": VERSION, **counts, **learnt, "exemplars": self.exemplars.state()}

    def restore(self, state: dict[str, Any]) -> None:
        if state.get("version") != VERSION:
            return
        self.exemplars.restore(state["exemplars"], self._read)
        if [2 * array.size for array in self._arrays()] == list(map(len, state["arrays"])):  # else the encoder differs
            self.pages, self.off_topic = state["pages"], state["off_topic"]
            for array, content in zip(self._arrays(), state["arrays"], strict=True):
                array[:] = np.frombuffer(content, "<f2")
            if "burstiness" in state:  # a state of release 0.1.0 has none
                self.words.burstiness[:] = np.frombuffer(state["burstiness"], "<f2")
        for _ in range(2):  # the first finds how well each of the best pages matches, which weights it in the second
            self._calibrate()

    def _arrays(self) -> list[Vectors]:
        return [self.words.frequencies, *(calibrator.background for calibrator in self.calibrators)]

    def _read(self, page: Passages) -> Exemplar:
        return Exemplar(page, [calibrator.space.vector(page) for calibrator in self.calibrators])

    def _measures(self, page: Exemplar) -> Vectors:
        return np.array([each.measure(vector) for each, vector in zip(self.calibrators, page.vectors, strict=True)])

    def _combine(self, measures: Vectors, shares: Vectors) -> tuple[Any, Any]:
        """From the measures by space and axis of one page or many: its measure, and its match with the user's words."""
        weighted = measures * shares
        match = weighted[..., QUERY] @ np.array(
            [calibrator.level / calibrator.space.typical for calibrator in self.calibrators]
        )
        axes, weight = weighted.sum(axis=-2), FEEDBACK_WEIGHT[self.name] * self._confidence
        measure = np.maximum((axes[..., QUERY] + weight * axes[..., CENTROID]) / (1 + weight), match - MAX_SHORTFALL)
        return measure * np.interp(axes[..., NEGATIVE], NEGATIVE_RANGE, (1, 0)), match

    def _learn(self, page: Exemplar, relevance: float) -> None:
        self.pages += 1
        self.words.count(page.vectors[-1], self.pages)
        if relevance < OFF_TOPIC and page.match < OFF_TOPIC_MATCH:
            self.off_topic += 1
            for calibrator, vector in zip(self.calibrators, page.vectors, strict=True):
                calibrator.add_background(vector, self.off_topic)
        else:
            self._changed |= self.exemplars.consider(page)
        if self.pages - self._calibrated > min(self.pages / (25 if self._changed else 5), MAX_CALIBRATION_PERIOD):
            self._calibrate()

    def _calibrate(self) -> None:
        self._calibrated, self._changed = self.pages, False
        (good, weights), bad = self.exemplars.weighted(), self.exemplars.counterexamples
        # The centroid is reliable only with enough pages on topic, and a few off topic to compare them with.
        contrast = (self.off_topic + 1) / (self.off_topic + 3)
        self._confidence = contrast * float(weights.sum() / (weights.sum() + CONFIDENT_PAGES))
        measures = [
            calibrator.calibrate(
                [page.vectors[i] for page in good], weights, [page.vectors[i] for page in bad], self._confidence
            )
            for i, calibrator in enumerate(self.calibrators)
        ]
        self._shares = self._space_weights()
        for page, measure, match in zip(good, *self._combine(np.stack(measures, axis=1), self._shares), strict=True):
            page.measure, page.match = float(measure), float(match)

    def _space_weights(self) -> Vectors:
        """How much each space counts on each axis."""
        if self.name == "lexical":
            return np.ones((1, 3), np.float32)
        meanings = self.calibrators[0]
        own = QUERY_SHARE * self.words.specificity + BLURRED_SHARE * max(meanings.space.typical - meanings.level, 0)
        words = np.array([min(own, MAX_QUERY_SHARE) if self.words.size else 0, CENTROID_SHARE, 0.5], np.float32)
        return np.array([1 - words, words])

    def _phrase(self, text: str) -> str:
        return f" {' '.join(stems(text, self.language))} "

    def _is_excluded(self, text: str) -> bool:
        terms = self._phrase(text)
        return any(phrase in terms for phrase in self.excluded)


def _relevance(measure: float) -> float:
    """A logistic curve through (0.5, 0.5). Its upper half is flatter, so that pages on topic can still be ranked."""
    softness = 0.3 if measure > 0.5 else 0.15
    return 1 / (1 + math.exp(min((0.5 - measure) / softness, 50)))
