"""Features of a block of pages that know no topic and no site: similarities to the topic, and among the pages."""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit

from focused.core.words import stems
from focused.relevance.base import Vectors, unit
from focused.relevance.collective.profile import Profile
from focused.relevance.scoring.calibrator import CENTROID
from focused.relevance.scoring.lexical import HASHED
from focused.relevance.scoring.model import Model
from focused.relevance.scoring.terms import Terms

NEIGHBOURS = 10
OPENING = 300  # characters
MAX_HOST_MATCH = 0.4  # a host that is named after the topic has pages off topic too
MAX_TERMS = 120  # the heaviest of a page's text, which bounds memory

# The other features match a page with the user's words, whatever pages stand beside it.
_NO_MATCH = ("base", "words: centroid", "meaning: centroid", "words: host", "few links", "not an index")
_SITE_NAME = re.compile(r" [-–—|·:] .*")
_NOT_LETTERS = re.compile(r"[\W_\d]+|\.html?$")
_NUMBER = re.compile(r"\d+")

Features = dict[str, Vectors]  # by name, a value for each page
Matrix: TypeAlias = Vectors | csr_array  # a unit row for each page


@dataclass
class Block:
    base: Vectors  # the relevance that the crawl's own model gives, once it is calibrated on the block
    features: Features
    views: dict[str, Matrix]  # the ways in which two pages can be alike


def describe(model: Model, profiles: Sequence[Profile], semantic: bool) -> Block:
    """`model` is a new one, and is calibrated here. `semantic` adds the features that need the encoder."""
    pages, measures, base = model.judge_together([profile.page for profile in profiles])
    parts = {
        "name": [f"{_SITE_NAME.sub('', each.page.title)} {each.incoming}" for each in profiles],
        "opening": [each.page.lead[:OPENING] for each in profiles],
        "path": [_path_words(each.url) for each in profiles],
    }
    hosts = [_NOT_LETTERS.sub(" ", each.url.split("/")[2].rpartition(".")[0]) for each in profiles]
    text, names = _sparse([page.vectors[-1] for page in pages]), [f"{p.page.title} {p.incoming}" for p in profiles]
    terms = Terms(model.topic)
    folders = [terms.find(_path_words(each.url.partition("?")[0].rpartition("/")[0] + "/")) for each in profiles]
    links = np.log1p([each.main_links for each in profiles], dtype=np.float32)
    features: Features = {
        "base": np.array([page.measure for page in pages], np.float32),
        "words: centroid": measures[:, -1, CENTROID],
        "words: page": text @ model.words.topic(),
        **{f"words: {name}": model.words.coverage(texts) for name, texts in parts.items()},
        "words: host": np.minimum(model.words.coverage(hosts), MAX_HOST_MATCH),
        "terms: folders": np.array(list(map(terms.coverage, folders)), np.float32),
        "phrase: folders": np.array(list(map(terms.phrase_coverage, folders)), np.float32),
        "few links": np.median(links) - links,
        "not an index": -np.array([each.link_density + each.is_index for each in profiles], np.float32),
    }
    views: dict[str, Matrix] = {
        "text": tfidf(text),
        "name": tfidf(hashed([*stems(name, model.language), *_shapes(name)] for name in names)),
        "url": tfidf(hashed(url_terms(each.url) for each in profiles)),
    }
    if semantic and model.semantic:
        query, encode = model.semantic.topic(), model.semantic.static.encode
        meanings = np.array([page.vectors[0] for page in pages])
        features |= {"meaning: centroid": measures[:, 0, CENTROID], "meaning: page": meanings @ query}
        features |= {f"meaning: {name}": encode(parts[name]) @ query for name in ("name", "opening", "path")}
        features["bursty words: page"] = text @ model.words.query(by_rarity=False)
        views |= {"meaning": _centred(meanings), "name's meaning": _centred(encode(names))}
    return Block(base, features, views)


def relational(block: Block, log_odds: Vectors) -> Features:
    """The second stage: what the first stage's scores of the other pages say about each page."""
    scores = expit(log_odds)
    features: Features = {"first stage": log_odds}
    for name, view in block.views.items():
        cosines = view @ view.T
        cosines = cosines if isinstance(cosines, np.ndarray) else cosines.toarray()
        np.fill_diagonal(cosines, 0)
        features[f"neighbours: {name}"] = _neighbours_mean(cosines, scores)
        if name in ("text", "meaning"):
            # Rocchio's contrast. The added 1 makes it fade where hardly any page, or nearly every page, is on topic.
            on, off = np.square(scores), 1 - scores
            contrast = cosines @ (on / (on.sum() + 1) - off / (off.sum() + 1))
            features[f"contrast: {name}"] = contrast / (contrast.std() + 0.02)
    return features


def extremes(block: Block, weights: Mapping[str, float], log_odds: Vectors) -> Features:
    """One value each, for the whole block: how good its poor pages are, and how good its best.

    `weights` are the first stage's, and `log_odds` the second's.
    """
    match = np.sum([weights[name] * values for name, values in block.features.items() if name not in _NO_MATCH], axis=0)
    levels = {"base": block.base, "match": match}
    own = {name: values for name, values in block.features.items() if name.endswith(": page")}
    poor = {f"poor {name}": np.quantile(values, [0.15]) for name, values in (own | levels).items()}
    good = {f"good {name}": np.quantile(values, [0.9]) for name, values in levels.items()}
    return poor | good | {"best": np.quantile(log_odds, [0.97])}


def _neighbours_mean(cosines: Vectors, scores: Vectors) -> Vectors:
    """A page with no near neighbours keeps its own score."""
    count = min(NEIGHBOURS, len(scores))
    nearest = np.argpartition(cosines, -count, axis=1)[:, -count:]
    weights = np.square(np.maximum(np.take_along_axis(cosines, nearest, axis=1), 0))
    means: Vectors = ((weights * scores[nearest]).sum(axis=1) + 0.01 * scores) / (weights.sum(axis=1) + 0.01)
    return means


def _shapes(text: str) -> list[str]:
    """`0.0.0` for a version number, for instance."""
    return re.findall(r"0[.0]*", _NUMBER.sub("0", text))


def _path_words(url: str) -> str:
    return _NOT_LETTERS.sub(" ", unquote(url.split("/", 3)[-1][:300]))


def url_terms(url: str) -> list[str]:
    """Its host, each folder above it, its words, and its shape."""
    parts = url[:300].split("/")[2:]
    return [
        *("/".join(parts[:end]) + "/" for end in range(1, len(parts))),
        *stems(_path_words(url)),
        _NUMBER.sub("0", url),
    ]


def columns_of(terms: Iterable[str]) -> NDArray[np.int32]:
    return np.fromiter({zlib.crc32(term.encode(errors="ignore")) % HASHED for term in set(terms)}, np.int32)


def hashed(rows: Iterable[Iterable[str]]) -> csr_array:
    columns = list(map(columns_of, rows))
    return matrix_of(columns, [np.ones(len(each), np.float32) for each in columns], HASHED)


def _sparse(vectors: Sequence[Vectors]) -> csr_array:
    columns = [np.flatnonzero(vector > 0) for vector in vectors]
    return matrix_of(columns, [vector[each] for vector, each in zip(vectors, columns, strict=True)], len(vectors[0]))


def matrix_of(columns: Sequence[Iterable[int]], values: Sequence[Vectors], width: int) -> csr_array:
    starts = np.cumsum([0, *map(len, values)], dtype=np.int32)
    indices = np.concatenate([np.asarray(each, np.int32) for each in columns])
    return csr_array((np.concatenate(values), indices, starts), shape=(len(values), width))


def tfidf(counts: csr_array) -> csr_array:
    """A term on one page alone makes no two pages alike, so it is left out."""
    pages = np.bincount(counts.indices, minlength=counts.shape[1])
    weights = (
        counts.data * ((1 + np.log(counts.shape[0] / np.maximum(pages, 1))) * (pages > 1))[counts.indices]
    ).astype(np.float32)
    columns, values = [], []
    for start, end in zip(counts.indptr, counts.indptr[1:], strict=False):
        heaviest = start + np.argsort(-weights[start:end], kind="stable")[:MAX_TERMS]
        columns.append(counts.indices[heaviest])
        values.append(weights[heaviest] / (np.linalg.norm(weights[heaviest]) or np.float32(1)))
    return matrix_of(columns, values, counts.shape[1])


def _centred(vectors: Vectors) -> Vectors:
    """Less what all of the block's pages share."""
    return unit(vectors - vectors.sum(axis=0) / (len(vectors) + 1))
