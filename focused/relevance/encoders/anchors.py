"""Vectors for anchors and other short texts, within a budget of CPU for each page.

Static vectors know little of names and rare words, which is what most anchors are. So the transformer reads as many of
them as the budget allows, the most promising first.
"""

from collections.abc import Sequence

import numpy as np

from focused.relevance.base import Vectors
from focused.relevance.encoders.encoder import Encoder
from focused.relevance.encoders.static import Static

MAX_LENGTH = 64  # characters of a text that the transformer reads
TOKENS_PER_PAGE = 16  # about 3 ms; more finds no more pages
MAX_SAVED_TOKENS = 4000  # the first pages, whose links decide the most, may spend this many
REMEMBERED = 20_000  # texts


class Anchors:
    def __init__(self, quick: Encoder) -> None:
        self._quick = quick
        self._exact: dict[str, Vectors] = {}
        self._tokens = MAX_SAVED_TOKENS

    def earn(self) -> None:
        """A page was fetched."""
        self._tokens = min(self._tokens + TOKENS_PER_PAGE, MAX_SAVED_TOKENS)

    def encode(self, texts: Sequence[str], sought: Vectors) -> Vectors:
        new = [text for text in dict.fromkeys(texts) if text not in self._exact]
        rough = dict(zip(new, self._quick.encode(new), strict=True))
        if isinstance(self._quick, Static) and self._tokens > 0:
            self._refine(self._quick, rough, sought)
        vectors = np.array([self._exact[text] if text in self._exact else rough[text] for text in texts], np.float32)
        if len(self._exact) > REMEMBERED:
            self._exact = dict(list(self._exact.items())[REMEMBERED // 2 :])
        return vectors.reshape(len(texts), len(sought))

    def _refine(self, static: Static, rough: dict[str, Vectors], sought: Vectors) -> None:
        chosen = []
        short = [text for text in rough if len(text) <= MAX_LENGTH and text.strip()]
        for text in sorted(short, key=lambda text: -float(rough[text] @ sought)):
            if self._tokens <= 0:
                break
            tokens = len(static.transformer.tokenize([text])[0])
            if tokens > 3:  # one token and its frame are in the table already
                chosen.append(text)
                self._tokens -= tokens
            else:
                self._exact[text] = rough[text].copy()
        if chosen:
            self._exact.update(zip(chosen, static.encode_exactly(chosen), strict=True))
