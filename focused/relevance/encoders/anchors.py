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
TOKENS_PER_PAGE = 16
MAX_SAVED_TOKENS = 4000  # the first pages, whose links decide the most, may spend this many
MIN_BATCH_TOKENS = 200  # the budget is saved up to this, as a small batch costs several times as much for each token
REMEMBERED = 20_000  # texts


class Anchors:
    def __init__(self, quick: Encoder) -> None:
        self._quick = quick
        self._exact: dict[str, Vectors | None] = {}  # None where the static vector is exact
        self._tokens = MAX_SAVED_TOKENS
        self._latest: tuple[list[str], Vectors] = [], quick.encode([])
        self._is_directed = False  # whether the caller chooses what the transformer reads

    def earn(self) -> None:
        """Add one page's share to the budget."""
        self._tokens = min(self._tokens + TOKENS_PER_PAGE, MAX_SAVED_TOKENS)

    def encode(self, texts: Sequence[str], sought: Vectors) -> Vectors:
        """Until `refine` is called, the budget goes to the texts whose static vectors are nearest to `sought`."""
        if texts != self._latest[0]:  # a caller often wants both the vectors and the similarities of some texts
            self._latest = list(texts), self._quick.encode(texts)
        vectors = self._latest[1].copy()
        if not self._is_directed and self._tokens > 0:
            self._read([texts[row] for row in np.argsort(-(vectors @ sought), kind="stable")])
        for row, text in enumerate(texts):
            if (exact := self._exact.get(text)) is not None:
                vectors[row] = exact
        return vectors

    def refine(self, texts: Sequence[str]) -> int:
        """Spend the budget on these texts, in order. Returns how many of them are now as exact as they can be."""
        self._is_directed = True
        return self._read(texts) if self._tokens >= MIN_BATCH_TOKENS else 0

    def _read(self, texts: Sequence[str]) -> int:
        if not isinstance(self._quick, Static):
            return len(texts)
        if len(self._exact) > REMEMBERED:
            self._exact = dict(list(self._exact.items())[REMEMBERED // 2 :])
        chosen, done = [], 0
        while done < len(texts) and self._tokens > 0:
            text, done = texts[done], done + 1
            if len(text) <= MAX_LENGTH and text not in self._exact:
                self._exact[text] = None
                tokens = len(self._quick.transformer.tokenize([text])[0])
                if tokens > 3:  # a single token between the two markers is in the static table already
                    chosen.append(text)
                    self._tokens -= tokens
        if chosen:
            self._exact.update(zip(chosen, self._quick.encode_exactly(chosen), strict=True))
        return done
