"""Static token vectors, distilled from a transformer. A text is the sum of its tokens, at a hundredth of the cost."""

import logging
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from focused.core.files import replacing
from focused.relevance.base import Vectors, unit
from focused.relevance.encoders.transformer import Transformer

VERSION = 2  # of the table
MAX_CHARACTERS = 20_000  # of a text; the rest is not read
COMMON_RANK = 600  # the token of this rank in frequency has half weight
FRAGMENT_WEIGHT = 0.4  # a piece from inside a word means little alone
SYMBOL_WEIGHT = 0.01

logger = logging.getLogger(__name__)


class Static:
    def __init__(self, transformer: Transformer, table: Vectors) -> None:
        """`table` has a row for each token, then the whitening matrix, and last the mean token."""
        self.transformer, self.tokenizer = transformer, transformer.tokenizer
        self.multilingual = transformer.multilingual
        self.table, self.whitening, self.mean = table, table[-1 - table.shape[1] : -1], table[-1]

    def encode(self, texts: Sequence[str]) -> Vectors:
        vectors = np.zeros((len(texts), self.table.shape[1]), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            clean = text[:MAX_CHARACTERS].encode(errors="ignore").decode()
            ids = self.tokenizer.encode(clean, add_special_tokens=False, truncation=None).ids
            self.table.take(ids, axis=0).sum(axis=0, out=vector)
        return unit(vectors)

    def encode_exactly(self, texts: Sequence[str]) -> Vectors:
        """The transformer's own vectors, which `encode` approximates, in the same whitened space."""
        return unit((self.transformer.pool(self.transformer.tokenize(texts)) - self.mean) @ self.whitening)


def distilled(transformer: Transformer, cache: Path) -> Static:
    """The transformer's static vectors. They are made once and kept in `cache`."""
    with transformer.path.open("rb") as model:
        model.seek(transformer.path.stat().st_size // 2)  # the weights there tell one model from another
        path = cache / f"tokens-{zlib.crc32(model.read(1 << 16)):08x}-v{VERSION}.npy"
    with suppress(OSError, ValueError, EOFError):
        return Static(transformer, np.asarray(np.load(path, mmap_mode="r")))
    table = _distil(transformer)
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            np.save(draft, table)
    except OSError as error:
        logger.warning("%s cannot be written (%s), so every crawl starts slowly", path, error.strerror)
    return Static(transformer, table)


def _distil(transformer: Transformer) -> Vectors:
    """Encode each token alone, whiten the vectors, and weight each by its token's rarity."""
    tokenizer = transformer.tokenizer
    frame, size = list(tokenizer.encode("").ids), tokenizer.get_vocab_size()
    vectors = transformer.pool([[*frame[:1], token, *frame[1:]] for token in range(size)])
    weights = _weights([tokenizer.id_to_token(token) or "" for token in range(size)])
    lengths = np.linalg.norm(vectors, axis=1)  # the encoder gives informative words longer vectors
    words = weights > SYMBOL_WEIGHT
    vectors -= (mean := vectors[words].mean(axis=0))
    variances, axes = np.linalg.eigh(vectors[words].T @ vectors[words])
    whitening = axes * (variances + 0.1 * variances.mean()) ** -0.25 @ axes.T
    table = unit(vectors @ whitening) * (weights * (lengths / np.median(lengths)) ** 3)[:, None]
    return np.vstack([table, whitening, mean]).astype(np.float32)


def _weights(vocabulary: Sequence[str]) -> Vectors:
    """A stand-in for IDF, from each token's rank: a vocabulary lists its words from common to rare."""
    weights, rank = np.full(len(vocabulary), SYMBOL_WEIGHT, np.float32), 0
    for index, token in enumerate(vocabulary):
        letters = token.lstrip("#▁Ġ")
        if letters[:1].isalpha() and len(letters) > 1:
            rank += 1
            weights[index] = rank / (rank + COMMON_RANK) * (FRAGMENT_WEIGHT if token.startswith("##") else 1)
    return weights
