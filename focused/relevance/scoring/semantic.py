"""The semantic space: a sentence encoder's vectors, in which a penguin is near the birds."""

from collections.abc import Sequence

import numpy as np

from focused.relevance.base import Vectors, unit
from focused.relevance.encoders.anchors import Anchors
from focused.relevance.encoders.encoder import Encoder, quick
from focused.relevance.scoring.lexical import LexicalSpace
from focused.relevance.scoring.passages import Passages
from focused.relevance.topics.topic import Topic

TITLE_WEIGHT = 0.2  # against the lead, and against the body
MAX_DESCRIPTION_WORDS = 100  # that are weighed one by one
WHOLE_WEIGHT = 0.3  # the description as a sentence, against its words
FEEDBACK_WEIGHT = 1.5  # Rocchio's beta for links, at full confidence; the query has 1
BATCH = 1000  # texts, so that a huge page of links needs little memory
FULL_MATCH = 0.6  # the cosine of a short text that names the topic


class SemanticSpace:
    """Pages get the encoder's static vectors, which judge them as well as the encoder itself."""

    baseline, typical = 0.1, 0.36

    def __init__(self, topic: Topic, encoder: Encoder, words: LexicalSpace) -> None:
        self.static, self._words = quick(encoder), words
        self._parts = topic.description.split()[:MAX_DESCRIPTION_WORDS]
        self._anchors = Anchors(self.static)
        texts = [topic.description, *self._parts]
        vectors = unit(encoder.encode(texts) + self.static.encode(texts))
        self._description, self._part_vectors, self.width = vectors[0], vectors[1:], vectors.shape[1]
        self._keywords = unit(
            np.array(list(topic.keywords.values()), np.float32) @ self.static.encode(list(topic.keywords))
        )
        self._expanded = self.topic()

    def vector(self, page: Passages) -> Vectors:
        self._anchors.earn()
        body_weight = min(len(page.body) / max(len(page.lead), 1), 1)
        return unit(np.array([TITLE_WEIGHT, 1, body_weight], np.float32) @ self.static.encode(page))

    def topic(self) -> Vectors:
        parts = unit(self._words.emphasis(self._parts) @ self._part_vectors)
        return unit(unit(WHOLE_WEIGHT * self._description + parts) + self._keywords)

    def update_idf(self, background: Vectors) -> Vectors:
        return np.ones_like(background)

    def expand_query(self, topic: Vectors, learnt: Vectors, confidence: float) -> None:
        self._expanded = unit(topic + FEEDBACK_WEIGHT * confidence * unit(learnt))

    def similarities(self, texts: Sequence[str]) -> Vectors:
        cosines = np.zeros(len(texts), np.float32)
        for start in range(0, len(texts), BATCH):
            cosines[start : start + BATCH] = self.embed(texts[start : start + BATCH]) @ self._expanded
        return cosines / FULL_MATCH

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self._anchors.encode(texts, self._expanded)

    def refine(self, texts: Sequence[str]) -> int:
        return self._anchors.refine(texts)

    def compact(self, vector: Vectors) -> Vectors:
        return vector
