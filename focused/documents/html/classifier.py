"""A small graph network that gives each segment of a page its probability of being main text.

Each segment and each group of segments starts from its tokens and measures. In each round a segment hears from its
neighbours and from the groups around it, and a group from its segments. The card is `models/main_text/README.md`.
"""

from collections.abc import Callable, Mapping
from functools import cache
from io import BytesIO
from typing import Any, Protocol

import numpy as np

from focused.core.resources import bundled
from focused.documents.html.features import Featurizer, Floats, Graph, measures
from focused.documents.html.layout import Layout

VERSION = 1
ROUNDS = 2
ANCESTOR = 0.25  # the weight of what a segment hears from each group around it


class Edges(Protocol):
    """The linear maps between nodes. Training has its own, which work on many pages at once and have gradients."""

    def from_neighbours(self, previous: Any, following: Any) -> Any: ...
    def from_groups(self, parent: Any, ancestors: Any) -> Any: ...
    def from_members(self, segments: Any) -> Any: ...


def logits(weights: Mapping[str, Any], segments: Any, groups: Any, edges: Edges, relu: Callable[[Any], Any]) -> Any:
    """The rounds of the network, from the nodes' first states."""
    for number in range(ROUNDS):
        own, previous, following, parent, ancestors, group, members = (
            weights[f"{name}{number}"]
            for name in ("own", "previous", "following", "parent", "ancestors", "group", "members")
        )
        groups = groups + relu(groups @ group + edges.from_members(segments) @ members + weights[f"lift{number}"])
        heard = edges.from_neighbours(segments @ previous, segments @ following)
        heard = heard + edges.from_groups(groups @ parent, relu(groups @ ancestors))
        segments = segments + relu(segments @ own + heard + weights[f"bias{number}"])
    return segments @ weights["output"]


def _relu(values: Floats) -> Floats:
    return np.maximum(values, 0)


class _PageEdges:
    """Groups are ranges of segments, so every sum over them is a difference of running sums."""

    def __init__(self, graph: Graph) -> None:
        self.parents = graph.parents
        self.starts, self.ends = graph.starts[graph.size :], graph.ends[graph.size :]
        self.by_end = self.ends.argsort()
        places = graph.starts[: graph.size]
        self.opened = self.starts.searchsorted(places, "right")
        self.closed = self.ends[self.by_end].searchsorted(places, "right")
        self.sizes = np.sqrt(graph.counts[:, 1:2] + 1)
        totals = _running(self.sizes)
        self.totals = totals[self.ends] - totals[self.starts]

    def from_neighbours(self, previous: Floats, following: Floats) -> Floats:
        heard = np.zeros_like(previous)
        heard[1:] = previous[:-1]
        heard[:-1] += following[1:]
        return heard

    def from_groups(self, parent: Floats, ancestors: Floats) -> Floats:
        around = _running(ancestors).take(self.opened, 0) - _running(ancestors.take(self.by_end, 0)).take(
            self.closed, 0
        )
        return parent.take(self.parents, 0) + around * ANCESTOR

    def from_members(self, segments: Floats) -> Floats:
        sums = _running(segments * self.sizes)
        return (sums.take(self.ends, 0) - sums.take(self.starts, 0)) / self.totals


def _running(rows: Floats) -> Floats:
    sums = np.zeros((len(rows) + 1, rows.shape[1]), np.float32)
    np.add.accumulate(rows, 0, out=sums[1:])
    return sums


class MainTextClassifier:
    def __init__(self, vocabulary: list[str], weights: Mapping[str, Floats]) -> None:
        self.weights = weights
        self.featurizer = Featurizer({token: number for number, token in enumerate(vocabulary)})

    def predict_proba(self, layout: Layout, summary: str) -> list[float]:
        graph, weights = self.featurizer.graph(layout, summary), self.weights
        size, numbers = graph.size, measures(graph)
        firsts = np.concatenate(([0], graph.token_ends[:-1]))
        named = np.add.reduceat(weights["tokens"].take(graph.tokens, 0), firsts)
        segments = _relu(named[:size] + numbers[:size] @ weights["segment"])
        groups = _relu(named[size:] + numbers[size:] @ weights["box"])
        scores = logits(weights, segments, groups, _PageEdges(graph), _relu)
        probabilities: list[float] = (0.5 + 0.5 * np.tanh(scores / 2)).tolist()
        return probabilities


def load(data: bytes) -> MainTextClassifier:
    with np.load(BytesIO(data)) as arrays:
        weights = {name: arrays[name].astype(np.float32) for name in arrays if name != "vocabulary"}
        return MainTextClassifier(arrays["vocabulary"].tolist(), weights)


@cache
def bundled_classifier() -> MainTextClassifier:
    return load(bundled("models", "main_text", f"weights.v{VERSION}.npz").read_bytes())
