"""Identifies the language of a few words by their character n-grams, with the model in `models/spelling`."""

from functools import cache
from io import BytesIO
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from focused.core.resources import bundled

BUCKETS = 2**15
SCALE = 32  # weights are stored as bytes, multiplied by this
VERSION = 1

_LOAN_PRIOR = 0.01  # the probability that a word is a name or a loan, which says nothing of the language
_MAX_ENGLISH = 0.05  # above this, no other language is named: English borrows freely
_MIN_CONFIDENCE = 0.65
_MIN_CONFIDENCE_OF_NAMES = 0.9  # "Palazzo Pitti" may well be an English speaker's topic


def features(word: str) -> list[int]:
    """The buckets of a word's 1- to 5-grams, and of the word itself."""
    marked = f" {word} "
    ngrams = [marked[start : start + size] for size in range(1, 6) for start in range(len(marked) - size + 1)]
    return [crc32(ngram.encode()) % BUCKETS for ngram in (*ngrams, f"={word}")]


@cache
def _model() -> tuple[list[str], NDArray[np.int8]]:
    with np.load(BytesIO(bundled("models", "spelling", f"weights.v{VERSION}.npz").read_bytes())) as arrays:
        return arrays["languages"].tolist(), arrays["weights"]


def by_spelling(words: list[str]) -> str | None:
    languages, weights = _model()
    posterior = np.ones(len(languages)) / len(languages)
    for word in words:
        likelihoods = np.exp(weights[features(word.casefold()[:30])].sum(axis=0) / SCALE)
        posterior *= likelihoods / likelihoods.sum() + _LOAN_PRIOR / len(languages)
        posterior /= posterior.sum()
    threshold = _MIN_CONFIDENCE_OF_NAMES if sum(map(str.istitle, words)) * 2 > len(words) else _MIN_CONFIDENCE
    best = languages[posterior.argmax()]
    is_short_term = len(words) == 1 and words[0].isascii() and len(words[0]) < 8  # "lidar" is also Portuguese
    if best != "en" and (is_short_term or posterior[languages.index("en")] > _MAX_ENGLISH):
        return None
    return best if posterior.max() >= threshold else None
