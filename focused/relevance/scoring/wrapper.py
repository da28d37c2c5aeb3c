"""The base of models that adjust another model's judgements."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from focused.core.config import Config
from focused.core.document import Document
from focused.relevance.base import Judgement, Relevance, Vectors
from focused.relevance.scoring.model import Model


class Wrapper:
    """Subclasses write `relevance`."""

    def __init__(self, inner: Relevance, config: Config) -> None:
        self.inner, self.config, self.name = inner, config, inner.name

    def relevance(self, document: Document, first: Judgement) -> float:
        raise NotImplementedError

    def judge(self, document: Document) -> Judgement:
        first = self.inner.judge(document)
        if first.relevance == 0:  # ruled out by an excluded word
            return first
        relevance = self.relevance(document, first)
        follow = first.follow or relevance >= self.config.follow_threshold
        return replace(first, relevance=relevance, follow=follow, keep=relevance >= self.config.keep_threshold)

    def similarities(self, texts: Sequence[str]) -> list[float]:
        return self.inner.similarities(texts)

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self.inner.embed(texts)

    def refine(self, texts: Sequence[str]) -> int:
        return self.inner.refine(texts)

    def lexicon(self) -> Mapping[str, float]:
        return self.inner.lexicon()

    def mark(self, document: Document, on_topic: bool) -> None:
        self.inner.mark(document, on_topic)

    def state(self) -> dict[str, Any]:
        return self.inner.state()

    def restore(self, state: dict[str, Any]) -> None:
        self.inner.restore(state)


def unwrapped(relevance: Relevance) -> Model:
    while isinstance(relevance, Wrapper):
        relevance = relevance.inner
    assert isinstance(relevance, Model)
    return relevance
