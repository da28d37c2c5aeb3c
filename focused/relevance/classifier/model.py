"""A page classifier from `scrapy train`: its file of plain coefficients, and its use in a crawl."""

import json
import logging
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from focused.core.config import Config
from focused.core.document import Document
from focused.core.errors import Failure, Mistake
from focused.core.userfiles import read_text, user_path
from focused.relevance.base import Judgement, Relevance
from focused.relevance.classifier.features import (
    FORMAT,
    MEANING_WEIGHT,
    Features,
    heading_features,
    lead,
    page_features,
)
from focused.relevance.encoders.encoder import Encoder, load_encoder
from focused.relevance.scoring.wrapper import Wrapper

logger = logging.getLogger(__name__)

KIND = "page classifier"
FILE_NAME = "classifier.json"


@dataclass
class Linear:
    bias: float
    weights: dict[str, float]

    def score(self, features: Features) -> float:
        return self.bias + sum(self.weights.get(name, 0.0) * value for name, value in features.items())


@dataclass
class Classifier:
    """A page must pass each of a list of tests: it is like the examples, and it is unlike the counterexamples."""

    language: str | None
    lexical: list[Linear]
    semantic: list[Linear] = field(default_factory=list)  # the same tests with the encoder's vector as well
    encoder: str | None = None
    link: Linear = field(default_factory=lambda: Linear(0.0, {}))  # 1 for an anchor as telling as an example's title

    def probability(self, document: Document, encoder: Encoder | None = None) -> float:
        features = page_features(document, self.language)
        if encoder:
            features |= meaning_features(encoder.encode([lead(document)])[0].tolist())
        least = min(test.score(features) for test in (self.semantic if encoder else self.lexical))
        return (1 + math.tanh(least / 2)) / 2

    def dumps(self) -> str:
        return json.dumps({"kind": KIND, "format": FORMAT, **asdict(self)}, ensure_ascii=False, indent=1)

    @classmethod
    def load(cls, path: str | Path) -> "Classifier":
        """From its file, or from a crawl's folder that holds one."""
        path = user_path(path) / FILE_NAME if user_path(path).is_dir() else path
        try:
            data = json.loads(read_text(path, "classifier"))
            if data["kind"] != KIND:
                raise ValueError(data["kind"])
            if data["format"] != FORMAT:
                raise Mistake(f"the classifier {path} has format {data['format']!r}, not {FORMAT}; train it again")
            lexical, semantic = ([_linear(test) for test in data[name]] for name in ("lexical", "semantic"))
            if not lexical or not all(isinstance(data[name], str | None) for name in ("language", "encoder")):
                raise ValueError(path)
            return cls(data["language"], lexical, semantic, data["encoder"], _linear(data["link"]))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError):
            raise Mistake(f"{path} is damaged, or is not a page classifier from `scrapy train`") from None


def meaning_features(vector: Sequence[float]) -> Features:
    return {f"meaning:{index}": MEANING_WEIGHT * value for index, value in enumerate(vector)}


def _linear(data: Any) -> Linear:
    linear = Linear(float(data["bias"]), {name: float(weight) for name, weight in data["weights"].items()})
    if not math.isfinite(linear.bias + sum(linear.weights.values())):
        raise ValueError("not a number")
    return linear


def with_classifier(relevance: Relevance, path: str, config: Config) -> Relevance:
    """The classifier decides what is kept. Pages that it rejects are still ranked by the topic, to guide the crawl."""
    classifier, encoder = Classifier.load(path), None
    if classifier.semantic and classifier.encoder and config.relevance == "semantic":
        try:
            encoder = load_encoder(classifier.encoder)
        except (Failure, Mistake) as error:
            logger.warning("The classifier goes by words alone, as its encoder is missing: %s", error)
    return Classified(relevance, config, classifier, encoder)


class Classified(Wrapper):
    def __init__(self, inner: Relevance, config: Config, classifier: Classifier, encoder: Encoder | None) -> None:
        super().__init__(inner, config)
        self._classifier, self._encoder = classifier, encoder

    def relevance(self, document: Document, first: Judgement) -> float:
        near_miss: float = 0.9 * first.relevance * self.config.keep_threshold
        return max(self._classifier.probability(document, self._encoder), near_miss)

    def similarities(self, texts: Sequence[str]) -> list[float]:
        scores = (self._classifier.link.score(heading_features(text, self._classifier.language)) for text in texts)
        return [max(own, math.tanh(score)) for own, score in zip(self.inner.similarities(texts), scores, strict=True)]
