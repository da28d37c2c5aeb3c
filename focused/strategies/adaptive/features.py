"""What the learner sees of a link, and what it expects before it has seen any."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from focused.core.urls import host_of
from focused.core.words import stems
from focused.relevance.base import Vectors
from focused.strategies.adaptive.evidence import SECTIONS, Records, name_of, sightings_of

# The weights with which every crawl starts, in log-odds.
PRIOR = {
    "bias": -3.5,
    "words": 1.0,  # how near the link's anchor and URL are to the topic as it now stands
    "anchor": 1.0,  # this and the next six are means over the pages that point to it
    "context": 1.5,
    "heading": 0.7,
    "neighbours": 1.5,
    "hub": 1.0,
    "below": -0.7,  # the parts of a good page, such as its appendices, seldom stand on their own
    "worth": 0.3,
    "on_topic": 0.3,  # how many pages on topic point to it
    "off_topic": -1.2,  # and how many off topic, which marks what everything links to
    "votes": 1.0,
    "main": 0.7,
    "frame": 3.0,
    "trail": 0.3,
}
WORDS = 8  # of an anchor and URL, that have weights of their own
HOST, FOLDER, SHAPE = range(3)  # the first columns of `Features.names`; the words follow, and then the sections
NAMES = 3 + WORDS + SECTIONS
SLOTS = 1 << 16  # among which the names' weights are hashed; slot 0 stands for no name

_VARYING = re.compile(r"(?<=~)[^/]+|\d+|(?<==)[^&]*|[^/.?]+(?=(\.\w+)?/?$)")


class Features(NamedTuple):
    """A row for each link."""

    values: Vectors  # those of PRIOR, and then the vector of the link's words
    names: NDArray[np.intp]  # the slots of its host, folder, URL shape, words and sections


def features(
    urls: Sequence[str], texts: Sequence[str], records: Records, similarities: Vectors, vectors: Vectors
) -> Features:
    notes = sightings_of(records)
    values = np.empty((len(urls), len(PRIOR) + vectors.shape[1]), np.float32)
    means = (notes.anchor, notes.context, notes.heading, notes.neighbours, notes.hub, notes.below, notes.worth)
    counts = (notes.worth, notes.pages - notes.worth, 5 * notes.votes)
    values[:, 0], values[:, 1], values[:, len(PRIOR) :] = 1, similarities, vectors
    values.T[2 : len(PRIOR)] = [*np.divide(means, notes.pages), *np.log1p(counts), notes.main, notes.frame, notes.trail]
    names = np.empty((len(urls), NAMES), np.intp)
    names[:, :-SECTIONS] = list(map(_names, urls, texts))
    names[:, -SECTIONS:] = records["sections"] % SLOTS
    return Features(values, names)


def host_slot(url: str) -> int:
    return name_of(f"host {host_of(url)}") % SLOTS


@lru_cache(maxsize=5000)
def _names(url: str, text: str) -> list[int]:
    folder, shape = url.partition("?")[0].rstrip("/").rpartition("/")[0], _VARYING.sub("*", url.split("/", 3)[3][:200])
    words = list(dict.fromkeys(stems(text)))[:WORDS]
    slots = [name_of(name) % SLOTS for name in (folder, f"shape {shape}", *words)]
    return [host_slot(url), *slots, *[0] * (WORDS - len(words))]
