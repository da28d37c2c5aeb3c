"""Fits the classifier's weights with Adam. The loss is each page's soft word F1, plus cross-entropy."""

from dataclasses import dataclass

import autograd.numpy as anp
import numpy as np
from autograd import grad
from autograd.extend import defvjp, primitive
from scipy import sparse

from focused.documents.html import classifier
from focused.documents.html.features import Graph, measures

WIDTH = 32
BATCH = 12  # pages
RATE = 0.006
DECAY = 0.2
TOKEN_DROPOUT = 0.4
ENTROPY = 0.5  # the weight of cross-entropy, on a page that also has an F1
BLIND = 0.25  # the share of pages that are shown without their class names
LAYERS = ("own", "previous", "following", "parent", "ancestors", "group", "members")


@dataclass
class Example:
    graph: Graph
    labels: np.ndarray  # for each segment, the share of its words that are main text; NaN where that is not known
    words: np.ndarray
    wanted: int  # the words of the labelled text, or 0 if only some segments are labelled
    weight: float = 1.0


@primitive
def times(matrix, rows):
    return matrix @ rows


@primitive
def relu(values):
    return np.maximum(values, 0)


defvjp(times, None, lambda result, matrix, rows: lambda gradient: matrix.T @ gradient)
defvjp(relu, lambda result, values: lambda gradient: gradient * (result > 0))


def matrix_of(values, columns, row_ends, width):
    return sparse.csr_array((np.float32(values), columns, np.append(0, row_ends)), (len(row_ends), width))


class Batch:
    """Several pages as one graph, with its edges as sparse matrices."""

    def __init__(self, examples, kinds, random):
        graphs = [example.graph for example in examples]
        sizes = np.array([graph.size for graph in graphs])
        firsts, total = np.cumsum(sizes) - sizes, sizes.sum()
        starts = np.concatenate([g.starts[g.size :] + first for g, first in zip(graphs, firsts, strict=True)])
        lengths = np.concatenate([(g.ends - g.starts)[g.size :] for g in graphs])
        members = np.arange(lengths.sum()) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
        weights = np.sqrt(np.concatenate([graph.counts[:, 1] for graph in graphs]) + 1)[members]
        weights /= np.repeat(np.add.reduceat(weights, np.cumsum(lengths) - lengths), lengths)
        self.members = matrix_of(weights, members, np.cumsum(lengths), total)
        self.ancestors = matrix_of(np.full(len(members), classifier.ANCESTOR), members, np.cumsum(lengths), total).T
        groups = np.cumsum([0, *(len(graph.starts) - graph.size for graph in graphs)])
        parents = np.concatenate([graph.parents + first for graph, first in zip(graphs, groups, strict=False)])
        self.parents = matrix_of(np.ones(total), parents, np.arange(1, total + 1), len(starts))
        joined = np.ones(total, np.float32)
        joined[firsts] = 0
        self.previous = sparse.diags_array(joined[1:], offsets=-1, shape=(total, total), format="csr")
        self.pages = matrix_of(np.ones(total), np.arange(total), np.cumsum(sizes), total)

        is_segment = np.concatenate([np.arange(len(graph.starts)) < graph.size for graph in graphs])
        tokens = np.concatenate([graph.tokens for graph in graphs])
        counts = np.concatenate([np.diff(graph.token_ends, prepend=0) for graph in graphs])
        shown = np.concatenate([_shown(kinds[graph.tokens], random) for graph in graphs])
        bags = matrix_of(shown, tokens, np.cumsum(counts), len(kinds))
        numbers = np.concatenate([measures(graph) for graph in graphs])
        self.inputs = [(bags[chosen], numbers[chosen]) for chosen in (is_segment, ~is_segment)]

        labels = np.concatenate([example.labels for example in examples])
        self.labels = np.float32(np.nan_to_num(labels))
        self.words = np.float32(np.concatenate([example.words for example in examples]))
        self.wanted = np.float32([example.wanted for example in examples])
        self.page_weights = np.float32([example.weight for example in examples])
        importance = np.where(np.isnan(labels), 0, np.where(np.repeat(self.wanted, sizes), self.words**0.6, 1))
        scales = self.page_weights * np.where(self.wanted, ENTROPY, 1) / (self.pages @ importance + 1)
        self.importance = np.float32(importance * np.repeat(scales, sizes))

    def from_neighbours(self, previous, following):
        return times(self.previous, previous) + times(self.previous.T, following)

    def from_groups(self, parent, ancestors):
        return times(self.parents, parent) + times(self.ancestors, ancestors)

    def from_members(self, segments):
        return times(self.members, segments)


def _shown(kinds, random):
    """Dropout of tokens, so that the network copes with sites whose class names it does not know."""
    shown = (random.random(len(kinds)) > TOKEN_DROPOUT) / (1 - TOKEN_DROPOUT)
    return np.where(kinds == ".", shown * (random.random() > BLIND), 1)


def loss(weights, batch):
    segments, groups = (
        relu(times(bags, weights["tokens"]) + anp.dot(numbers, weights[name]))
        for (bags, numbers), name in zip(batch.inputs, ("segment", "box"), strict=True)
    )
    scores = classifier.logits(weights, segments, groups, batch, relu)
    entropy = anp.sum(batch.importance * (anp.logaddexp(np.float32(0), scores) - scores * batch.labels))
    kept = (anp.tanh(scores / 2) + 1) / 2 * batch.words
    f1 = 2 * times(batch.pages, kept * batch.labels) / (times(batch.pages, kept) + batch.wanted + 1)
    return entropy - anp.sum(f1 * (batch.wanted > 0) * batch.page_weights)


def fit(examples, vocabulary, epochs, seed=0):
    random = np.random.default_rng(seed)
    inputs = measures(examples[0].graph).shape[1]
    shapes = {"tokens": (len(vocabulary), WIDTH), "segment": (inputs, WIDTH), "box": (inputs, WIDTH), "output": WIDTH}
    for number in range(classifier.ROUNDS):
        shapes |= {f"{name}{number}": (WIDTH, WIDTH) for name in LAYERS}
        shapes |= {f"{name}{number}": WIDTH for name in ("lift", "bias")}
    scales = {"tokens": 0.02, "segment": 0.2, "box": 0.2}
    weights = {name: np.float32(random.normal(0, scales.get(name, 0.05), shape)) for name, shape in shapes.items()}
    means, squares = ({name: np.zeros_like(each) for name, each in weights.items()} for _ in range(2))
    kinds = np.array([token[:1] for token in vocabulary])
    order = np.concatenate([random.permutation(len(examples)) for _ in range(epochs)])
    steps = len(order) // BATCH
    for step in range(1, steps + 1):
        batch = Batch([examples[number] for number in order[(step - 1) * BATCH : step * BATCH]], kinds, random)
        gradients = grad(loss)(weights, batch)
        norm = np.sqrt(sum(float((each**2).sum()) for each in gradients.values()))
        rate = RATE * min(step / 50, 1) * (1 - step / steps)
        for name, gradient in gradients.items():
            clipped = gradient * min(1, BATCH / (norm + 1e-9))
            means[name] += 0.1 * (clipped - means[name])
            squares[name] += 0.01 * (clipped**2 - squares[name])
            floor = 3e-3 if name == "tokens" else 1e-6  # a rare token must not take full steps
            change = means[name] / (np.sqrt(squares[name] / (1 - 0.99**step)) + floor)
            weights[name] -= rate * (change + DECAY * weights[name])
    return weights
