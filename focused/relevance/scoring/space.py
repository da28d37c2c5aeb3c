"""A vector space in which pages are compared with the topic: lexical or semantic."""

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
        """The query vector, made from the user's own words."""

    def update_idf(self, background: Vectors) -> Vectors:
        """Set and return each dimension's inverse document frequency, from the centroid of the pages off topic."""

    def expand_query(self, topic: Vectors, learnt: Vectors, confidence: float) -> None:
        """Move the query that `similarities` uses toward the learnt centroid, by a `confidence` from 0 to 1."""

    def similarities(self, texts: Sequence[str]) -> Vectors:
        """For each short text, about 0 if it is unrelated and 1 if it names the topic."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit row for each short text."""

    def refine(self, texts: Sequence[str]) -> int: ...

    def compact(self, vector: Vectors) -> Vectors:
        """A page's vector, in the space of `embed`."""
