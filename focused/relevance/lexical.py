"""Relevance by the words that a page shares with the topic."""

import math
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from focused.documents.model import Document
from focused.relevance.base import Judgement, Vectors
from focused.relevance.encoder import unit
from focused.relevance.topic import Topic
from focused.relevance.words import terms


class Lexical:
    name = "lexical"

    def __init__(self, topic: Topic, settings: Mapping[str, Any], language: str | None) -> None:
        self.settings, self.language = settings, language
        self.words = dict.fromkeys(terms(" ".join([topic.description, *topic.keywords]), language), 1.0)

    def _cosine(self, text: str) -> float:
        counts = terms(text, self.language)
        length = math.hypot(*counts.values()) * math.sqrt(len(self.words))
        return sum(counts[word] for word in self.words) / (length or 1)

    def judge(self, document: Document) -> Judgement:
        text = f"{document.title} {document.text[:20000]}"
        similarity = self._cosine(text)
        relevance = similarity / (similarity + 0.08)
        follow, keep = (relevance >= self.settings[f"FOCUSED_{name}_THRESHOLD"] for name in ("FOLLOW", "KEEP"))
        return Judgement(relevance, similarity, follow, keep, self.embed([text])[0])

    def similarities(self, texts: Sequence[str]) -> list[float]:
        return [min(self._cosine(text), 1.0) for text in texts]

    def embed(self, texts: Sequence[str]) -> Vectors:
        vectors = np.zeros((len(texts), 384), np.float32)
        for row, text in zip(vectors, texts, strict=True):
            for term, count in terms(text, self.language).items():
                row[zlib.crc32(term.encode()) % 384] += count
        return unit(vectors)

    def lexicon(self) -> Mapping[str, float]:
        return self.words

    def mark(self, document: Document, on_topic: bool) -> None:
        pass

    def state(self) -> dict[str, Any]:
        return {}

    def restore(self, state: dict[str, Any]) -> None:
        pass
