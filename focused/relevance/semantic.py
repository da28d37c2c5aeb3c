"""The space of meanings: a sentence encoder's vectors, in which a penguin is near the birds."""

from collections.abc import Sequence

import numpy as np

from focused.relevance.base import Vectors
from focused.relevance.encoder import Encoder, quick, unit
from focused.relevance.passages import Passages
from focused.relevance.topic import Topic

PASSAGE_WEIGHTS = (0.3, 1.0, 1.0)  # title, lead and body
LEARNT_WEIGHT = 1.5
FULL_MATCH = 0.6  # the cosine of a short text that names the topic


class Meanings:
    typical = 0.4

    def __init__(self, topic: Topic, encoder: Encoder) -> None:
        self.encoder = quick(encoder)
        description = unit(self.embed([topic.description]) + encoder.encode([topic.description]))[0]
        self.width = len(description)
        weights = np.array(list(topic.keywords.values()), np.float32)
        self._topic = (
            unit(description + unit(weights @ self.embed(list(topic.keywords)))) if len(weights) else description
        )
        self._sought = self._topic

    def vector(self, page: Passages) -> Vectors:
        title, lead, body = PASSAGE_WEIGHTS
        filled = min(len(page.body) / max(len(page.lead), 1), 1)
        return unit(np.array([title, lead, body * filled], np.float32) @ self.embed(page))

    def rarity(self, background: Vectors) -> Vectors:
        return np.ones_like(background)

    def topic(self, rarity: Vectors) -> Vectors:
        return self._topic

    def aim(self, topic: Vectors, learnt: Vectors, trust: float) -> None:
        self._sought = unit(topic + LEARNT_WEIGHT * trust * unit(learnt))

    def similarities(self, texts: Sequence[str]) -> Vectors:
        return self.embed(texts) @ self._sought / FULL_MATCH

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self.encoder.encode(texts)

    def compact(self, vector: Vectors) -> Vectors:
        return vector
