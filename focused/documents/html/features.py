"""What the main-text classifier sees of a page: a graph of its segments and of the boxes that group them."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

from focused.documents.html.layout import HEADINGS, Box, Layout

Floats = NDArray[np.float32]
Integers = NDArray[np.intp]

_NAME = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_DIGIT = re.compile(r"\d").search
_NAMING = frozenset(("role", "itemprop", "itemtype", "aria-label", "data-testid"))
_FLAGS = frozenset(("hidden", "aria-hidden", "aria-expanded", "aria-modal"))
_SENTENCE_ENDS = frozenset('.!?。！？।”"')
_LABEL = 40  # characters; any label or date has as many, so only those past them count as prose


@dataclass(slots=True)
class Graph:
    """A node is a range of segments: first each segment alone, then each range of several that some box holds."""

    size: int  # how many of the nodes are segments
    starts: Integers
    ends: Integers
    parents: Integers  # for each segment, the smallest group that holds it, counted from the first group
    counts: Floats  # a row of counts for each segment
    twins: Floats  # for each node, how many have the same tokens, as the posts of a thread do
    tokens: Integers  # the numbers of all nodes' tokens, one node after another
    token_ends: Integers


class Featurizer:
    """Tokens are tags (`<nav`) and the words of classes and ids (`.footer`). The words of the text play no part."""

    def __init__(self, vocabulary: Mapping[str, int]) -> None:
        self._vocabulary = vocabulary
        self._names = lru_cache(20_000)(self._names_in)

    def graph(self, layout: Layout, summary: str) -> Graph:
        """`summary` is the page's title and description, which its main text tends to repeat."""
        segments = layout.segments
        size = len(segments)
        names = self._names
        tokens: list[tuple[int, ...]] = [(0,)] * size  # every node has the token 0, which is the bias
        starts, ends, parents = [*range(size), 0], [*range(1, size + 1), size], [0] * size
        tokens.append((0,))
        for box in layout.boxes[2:]:  # the classes of <body> describe the page, not a part of it
            start, end = box.start, box.end
            if start == end:
                continue
            attributes = box.attributes
            found = names(box.tag, attributes.get("class"))
            if len(attributes) > ("class" in attributes):
                found += self._other_names(box, layout)
            if end - start == 1:
                tokens[start] += found
            elif start == starts[-1] and end == ends[-1]:  # wrappers of the same segments make one node
                tokens[-1] += found
            else:
                parents[start:end] = [len(starts) - size] * (end - start)
                starts.append(start)
                ends.append(end)
                tokens.append((0, *found))
        siblings = Counter(tokens)
        return Graph(
            size,
            np.array(starts),
            np.array(ends),
            np.array(parents),
            _counts(layout, summary),
            np.fromiter(map(siblings.__getitem__, tokens), np.float32),
            np.fromiter(chain.from_iterable(tokens), np.intp),
            np.fromiter(accumulate(map(len, tokens)), np.intp),
        )

    def _other_names(self, box: Box, layout: Layout) -> tuple[int, ...]:
        found: tuple[int, ...] = ()
        for key, value in box.attributes.items():
            if key in _NAMING:
                found += self._names(f"{key}={value}"[:60], value)
            elif key in _FLAGS:
                found += self._names(key, None)
            elif key == "id" and value and not _is_named_for_its_heading(box, value, layout):
                found += self._names(key, value)
        return found

    def _names_in(self, tag: str, names: str | None) -> tuple[int, ...]:
        words = dict.fromkeys(_NAME.findall(names[:120])) if names else ()
        tokens = [f"<{tag}", *[f".{word.lower()}" for word in words]]
        return tuple(filter(None, map(self._vocabulary.get, tokens)))


def _is_named_for_its_heading(box: Box, name: str, layout: Layout) -> bool:
    """Manuals make a section's id from its heading, which may be about cookies or navigation."""
    first = layout.segments[box.start]
    if first.box.tag not in HEADINGS and first.box.tag != "dt":
        return False
    return first.box is box or all(word.lower() in first.text.lower() for word in _NAME.findall(name))


def _counts(layout: Layout, summary: str) -> Floats:
    segments = layout.segments
    texts, tags = [each.text for each in segments], [each.box.tag for each in segments]
    repeats = Counter(texts)
    repeats[""] = 0
    images = [image.place for image in layout.images]
    columns = (
        map(len, texts),
        [each.run.linked for each in segments],
        [1 if text.isascii() or not "\u3000" < text[len(text) // 2] < "\ud7b0" else 2 for text in texts],
        [len(each.run.anchors) for each in segments],
        [text.count(",", 0, 400) for text in texts],
        [text[-1:] in _SENTENCE_ENDS for text in texts],
        [tag in HEADINGS for tag in tags],
        [tag == "h1" for tag in tags],
        [len(text) > 8 and text[:50] in summary for text in texts],
        [repeats[text] > 1 for text in texts],
        [each.runs_on for each in segments],
        [len(text) < _LABEL and _DIGIT(text) is not None for text in texts],
        *(_tally(places, len(segments)) for places in (images, layout.controls, layout.times)),
    )
    counts = np.ones((len(columns) + 2, len(segments)), np.float32)
    counts[1:-1] = np.fromiter(chain(*columns), np.int32).reshape(len(columns), -1)
    size, linked, density = counts[1:4]  # a Chinese, Japanese or Korean character counts twice
    np.minimum(linked, size, out=linked)
    counts[1:3] *= density
    counts[3] = np.maximum(size - linked - _LABEL, 0)  # prose
    counts[-1] = linked * 2 > size
    return counts.T


def _tally(places: list[int], size: int) -> list[int]:
    counts = [0] * size
    for place in places:
        counts[min(place, size - 1)] += 1
    return counts


def measures(graph: Graph) -> Floats:
    """For each node and count: its logarithm, its share of the page's, the share before it, and its mean."""
    before = np.zeros((graph.size + 1, graph.counts.shape[1]))
    np.cumsum(graph.counts, axis=0, out=before[1:])
    earlier, page = before[graph.starts], before[-1] + 1e-6
    sums = before[graph.ends] - earlier
    twins = np.log(graph.twins)[:, None] / 2
    parts = (np.log1p(sums) / 3, np.sqrt(sums / page), earlier / page, np.log1p(sums / sums[:, :1]) / 2, twins)
    return np.concatenate(parts, axis=1, dtype=np.float32)
