"""The multilingual encoder, with which a topic in one language finds pages in another."""

import json
import shutil
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from focused.core.errors import Failure
from focused.core.files import replacing
from focused.relevance.base import Vectors, unit
from focused.relevance.encoders.hub import HubModel, NotDownloaded
from focused.relevance.encoders.transformer import Transformer

MODEL = HubModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    {
        "config.json": "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
        "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
)
VERSION = 1  # of the converted model

_COMMON_RANK = 200  # the vocabulary is in order of frequency, and the token at this rank counts half
_SAMPLE = 400  # tokens whose mean vector is subtracted from every token's


def load(cache: Path, download: bool) -> Transformer:
    """Raises `Failure` if the encoder cannot be had."""
    folder = cache / f"multilingual-v{VERSION}"
    if not (folder / "model.onnx").is_file():
        if not download:
            raise NotDownloaded(
                "the encoder has not been downloaded; run `scrapy download model -s FOCUSED_ENCODER=multilingual`"
            )
        _install(folder)
    return Transformer(folder)


def _install(folder: Path) -> None:
    """Convert the weights to ONNX, which is a quarter of their size. Weights that this downloads are not kept."""
    from filelock import FileLock
    from safetensors import safe_open

    from focused.relevance.encoders.bert import to_onnx

    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):  # A second crawl waits for the first one's download.
            if (folder / "model.onnx").is_file():
                return
            source = MODEL.cached() or MODEL.download(folder / "download")
            with safe_open(source / "model.safetensors", "numpy") as weights:
                model = to_onnx(weights.get_tensor, json.loads((source / "config.json").read_bytes()))
            shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")
            with replacing(folder / "model.onnx") as draft:
                draft.write_bytes(model)
            shutil.rmtree(folder / "download", ignore_errors=True)
    except OSError as error:
        raise Failure(f"the encoder could not be saved in {folder}: {error.strerror}") from None


class TokenSums:
    """A fast approximation of a multilingual transformer: a text is the sum of its tokens, each encoded alone.

    A crawl meets few of the quarter million tokens, so each is encoded when it is first seen.
    """

    multilingual = True

    def __init__(self, transformer: Transformer) -> None:
        self._transformer = transformer
        self._vectors: dict[int, Vectors] = {}

    def encode(self, texts: Sequence[str]) -> Vectors:
        tokenize = self._transformer.tokenizer.encode
        clean = (text.encode(errors="ignore").decode() for text in texts)
        rows = [tokenize(text, add_special_tokens=False, truncation=None).ids for text in clean]
        if new := sorted(set(chain.from_iterable(rows)) - self._vectors.keys()):
            ranks = np.array(new, np.float32)[:, None]
            self._vectors.update(
                zip(new, (self._alone(new) - self._mean) * ranks / (ranks + _COMMON_RANK), strict=True)
            )
        sums = np.zeros((len(rows), self._transformer.width), np.float32)
        for total, row in zip(sums, rows, strict=True):
            total += np.sum([self._vectors[token] for token in row], axis=0)
        return unit(sums)

    @cached_property
    def _mean(self) -> Vectors:
        size = self._transformer.tokenizer.get_vocab_size()
        mean: Vectors = self._alone(range(0, size, max(size // _SAMPLE, 1))).mean(axis=0)
        return mean

    def _alone(self, tokens: Sequence[int]) -> Vectors:
        first, last = self._transformer.tokenizer.encode("").ids
        return self._transformer.pool([[first, token, last] for token in tokens])
