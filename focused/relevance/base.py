"""Is this page on topic? The contract between the relevance models and those who ask them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from focused.core.document import Document

Vectors = NDArray[np.float32]


def term_idf(frequencies: Vectors) -> Vectors:
    """The smoothed IDF of a topic's terms, from the share of the pages that hold each. It is never 0."""
    idf: Vectors = np.log(1.2 / (frequencies + 0.1))
    return idf


def unit(vectors: Vectors) -> Vectors:
    """Scale each row to length 1. Rows of zeros stay zero."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    scaled: Vectors = vectors / np.maximum(lengths, 1e-12)[..., None]
    return scaled


@dataclass(slots=True)
class Judgement:
    relevance: float  # 0 to 1, calibrated to the topic
    similarity: float  # to the topic, on the model's own scale
    follow: bool  # close enough that its links are promising
    keep: bool  # close enough for the output
    vector: Vectors | None = None  # in the space of `Relevance.embed`


class Relevance(Protocol):
    """Called from one thread at a time."""

    name: str  # lexical or semantic

    def judge(self, document: Document) -> Judgement:
        """Judge a fetched page, and calibrate by it."""

    def similarities(self, texts: Sequence[str]) -> list[float]:
        """How near each short text, such as an anchor, is to the topic: 0 to 1."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit row for each short text."""

    def refine(self, texts: Sequence[str]) -> int:
        """Read the first of these texts more exactly from now on, while the CPU budget lasts. Returns how many."""

    def lexicon(self) -> Mapping[str, float]:
        """The topic's words and those learnt from the best pages, with their weights, best first."""

    def mark(self, document: Document, on_topic: bool) -> None:
        """Take a user's verdict on a page."""

    def state(self) -> dict[str, Any]:
        """What has been learnt, as plain data: dicts, lists, strings, numbers and bytes."""

    def restore(self, state: dict[str, Any]) -> None: ...
