"""Tells the language of a few words by their spelling, with the model in `models/spelling`."""

from functools import cache
from io import BytesIO
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from focused.core.resources import bundled

BUCKETS = 2**15
SCALE = 32  # weights are stored as bytes, in these fractions
VERSION = 1

_ODD_WORD = 0.01  # the chance that a word is a name or a loan, which says nothing of the language
_ENGLISH_DOUBT = 0.05  # English borrows freely, and taking it for another language would send a crawl astray
_SURE = 0.65
_SURE_OF_NAMES = 0.9  # "Palazzo Pitti" may well be an English speaker's topic


def features(word: str) -> list[int]:
    """The buckets of a word's runs of one to five letters, and of the word itself."""
    marked = f" {word} "
    runs = [marked[start : start + size] for size in range(1, 6) for start in range(len(marked) - size + 1)]
    return [crc32(run.encode()) % BUCKETS for run in (*runs, f"={word}")]


@cache
def _model() -> tuple[list[str], NDArray[np.int8]]:
    with np.load(BytesIO(bundled("models", "spelling", f"weights.v{VERSION}.npz").read_bytes())) as arrays:
        return arrays["languages"].tolist(), arrays["weights"]


def by_spelling(words: list[str]) -> str | None:
    languages, weights = _model()
    odds = np.ones(len(languages)) / len(languages)
    for word in words:
        chances = np.exp(weights[features(word.casefold()[:30])].sum(axis=0) / SCALE)
        odds *= chances / chances.sum() + _ODD_WORD / len(languages)
        odds /= odds.sum()
    sure = _SURE_OF_NAMES if sum(map(str.istitle, words)) * 2 > len(words) else _SURE
    best = languages[odds.argmax()]
    is_mere_term = len(words) == 1 and words[0].isascii() and len(words[0]) < 8  # "lidar" is also Portuguese
    if best != "en" and (is_mere_term or odds[languages.index("en")] > _ENGLISH_DOUBT):
        return None
    return best if odds.max() >= sure else None
