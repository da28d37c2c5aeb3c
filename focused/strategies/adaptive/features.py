"""What the link model sees of a link that does not change while it waits. No feature names a topic or a site."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from focused.relevance.base import Vectors
from focused.strategies.adaptive.evidence import SECTIONS, SUMMED, Records, Sightings, sightings_of
from focused.strategies.adaptive.slots import PLACES, WORDS, slots_of
from focused.strategies.matching import Match, Matcher, folder_words

OWN = (
    *(f"words.{name}" for name in Match._fields),
    *(f"folder_words.{name}" for name in Match._fields),
    *(f"url.{name}" for name in ("depth", "index", "query", "digits", "length", "words")),
)
EVIDENCE = tuple(f"evidence.{name}" for name in Sightings._fields)

_INDEX_PAGE = re.compile(r"(?i)/((index|default|home|welcome)\.[\w.]+)?$")


class Links(NamedTuple):
    """A row for each link."""

    own: Vectors  # the features OWN
    vectors: Vectors  # of its words
    slots: NDArray[np.uint16]  # of its places and words
    records: Records

    def take(self, rows: NDArray[np.intp] | Sequence[int]) -> "Links":
        return Links(self.own[rows], self.vectors[rows], self.slots[rows], self.records.take(rows))

    def names(self) -> NDArray[np.intp]:
        """The slots of its lists, places and words."""
        return np.concatenate([self.records["sections"], self.slots], axis=1, dtype=np.intp)


def describe(urls: Sequence[str], texts: Sequence[str], records: Records, matcher: Matcher) -> Links:
    parts = list(map(_url_parts, urls))
    folders = {folder: row for row, folder in enumerate(dict.fromkeys(folder for folder, _ in parts), len(texts))}
    matches, vectors = matcher.match([*texts, *folders])
    lengths = np.log1p([text.count(" ") for text in texts])
    columns = (matches[: len(texts)], matches[[folders[folder] for folder, _ in parts]], [each for _, each in parts])
    own = np.concatenate([*columns, lengths[:, None]], axis=1, dtype=np.float32)
    return Links(own, vectors[: len(texts)], np.array(list(map(slots_of, urls, texts)), np.uint16), records)


def name_variances(variances: dict[str, float], default: float) -> list[float]:
    """A regression's prior variance for each column of `Links.names`, from those of "list", "word" and each place."""
    return [variances.get(kind, default) for kind in (*["list"] * SECTIONS, *PLACES, *["word"] * WORDS)]


def evidence_features(records: Records) -> Vectors:
    """The features EVIDENCE: sums become means, and counts their logarithms."""
    features: Vectors = records["sightings"].copy()
    sums = sightings_of(records)
    features[:, 1] /= sums.pages
    features[:, 3:SUMMED] /= sums.readings[:, None]
    features[:, 0], features[:, 2], features[:, 4] = np.log(sums.pages), np.log(sums.readings), np.log1p(5 * sums.votes)
    return features


@lru_cache(maxsize=5000)
def _url_parts(url: str) -> tuple[str, tuple[float, ...]]:
    """The words of a URL's folders, and the measures of its form."""
    path, _, query = url.partition("?")
    *folders, name = path[:500].split("/")[2:]
    digits = min(sum(map(str.isdigit, name)), 4) / 4
    is_index = bool(_INDEX_PAGE.search(path[-50:]))
    return folder_words(url), (np.log(len(folders)), is_index, bool(query), digits, np.log1p(min(len(name), 60)))
