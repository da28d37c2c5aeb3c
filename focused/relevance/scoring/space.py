"""A vector space in which pages are compared with the topic: one of words, or one of meanings."""

from collections.abc import Sequence
from typing import Protocol

from focused.relevance.base import Vectors
from focused.relevance.scoring.passages import Passages


class Space(Protocol):
    width: int
    baseline: float  # how far a page off topic usually lies along `topic`
    typical: float  # and how much further a page on topic

    def vector(self, page: Passages) -> Vectors: ...

    def topic(self) -> Vectors:
        """The direction of the user's own words."""

    def weigh(self, background: Vectors) -> Vectors:
        """Set and return the weight of each dimension, given the mean of the pages that are off topic."""

    def aim(self, topic: Vectors, learnt: Vectors, trust: float) -> None:
        """Set what `similarities` looks for. `trust`, from 0 to 1, is how much the learnt direction counts."""

    def similarities(self, texts: Sequence[str]) -> Vectors:
        """For each short text, about 0 if it is unrelated and 1 if it names the topic."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit row for each short text."""

    def compact(self, vector: Vectors) -> Vectors:
        """A page's vector, in the space of `embed`."""
