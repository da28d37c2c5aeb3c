"""Static token vectors distilled from a transformer: a text is the weighted sum of its tokens."""

import io
import logging
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np

from focused.relevance.base import Vectors
from focused.relevance.encoder import unit, write_whole
from focused.relevance.transformer import Transformer

VERSION = 0


class Static:
    def __init__(self, transformer: Transformer, table: Vectors) -> None:
        self.tokenizer, self.multilingual, self.table = transformer.tokenizer, transformer.multilingual, table

    def encode(self, texts: Sequence[str]) -> Vectors:
        vectors = np.zeros((len(texts), self.table.shape[1]), np.float32)
        for i, text in enumerate(texts):
            ids = self.tokenizer.encode(
                text.encode(errors="ignore").decode(), add_special_tokens=False, truncation=None
            ).ids
            vectors[i] = self.table[ids].sum(axis=0)
        return unit(vectors)


def distilled(transformer: Transformer, cache: Path) -> Static:
    path = cache / f"tokens-{transformer.path.stat().st_size}-v{VERSION}.npy"
    if not path.exists():
        first, last = transformer.tokenizer.encode("").ids
        table = transformer.encode_tokens([[first, i, last] for i in range(transformer.tokenizer.get_vocab_size())])
        file = io.BytesIO()
        np.save(file, table)
        write_whole(path, file.getvalue())
    table = np.load(path)
    rank = np.maximum(np.arange(len(table)) - 1990, 1)
    return Static(transformer, ((table - table.mean(axis=0)) * (rank / (rank + 200))[:, None]).astype(np.float32))
