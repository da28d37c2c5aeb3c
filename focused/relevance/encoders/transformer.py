"""A sentence encoder in ONNX form, run on one thread."""

import os
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from focused.core.errors import Failure
from focused.relevance.base import Vectors, unit

MAX_TOKENS = 128  # of a text; the rest is not read
BATCH_TOKENS = 768
MULTILINGUAL_VOCABULARY = 100_000  # tokens; encoders for one language have about a third of this
MODEL_FILES = ("model_quantized.onnx", "model.onnx", "*.onnx")


class Transformer:
    """Reads a folder with `tokenizer.json` and an `.onnx` file, as the Hugging Face hub lays them out."""

    def __init__(self, folder: Path) -> None:
        import tokenizers

        found = [path for name in MODEL_FILES for place in (folder, folder / "onnx") for path in place.glob(name)]
        if not found or not (folder / "tokenizer.json").is_file():
            raise Failure(f"{folder} holds no encoder: it needs tokenizer.json and an .onnx file")
        self.folder, self.path = folder, found[0]
        self._latest: tuple[list[str], Vectors] | None = None
        tokenizers.set_max_threads(1)
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
            tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(max_length=MAX_TOKENS)
            self.tokenizer = tokenizer.compile()
        except Exception as error:  # noqa: BLE001 (the library raises plain Exception)
            raise Failure(f"{folder / 'tokenizer.json'} is damaged: {error}") from None
        self.multilingual = self.tokenizer.get_vocab_size() > MULTILINGUAL_VOCABULARY

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy in a worker process knows the topic's vectors, and so need not load the network."""
        return type(self), (self.folder,), {"_latest": self._latest}

    def encode(self, texts: Sequence[str]) -> Vectors:
        if not (latest := self._latest) or latest[0] != texts:
            latest = self._latest = list(texts), unit(self.pool(self.tokenize(texts)))
        return latest[1].copy()

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        return [self.tokenizer.encode(text[: 20 * MAX_TOKENS].encode(errors="ignore").decode()).ids for text in texts]

    def pool(self, rows: Sequence[Sequence[int]]) -> Vectors:
        """The mean output for each row of tokens. Rows of one length run together, so no time goes to padding."""
        vectors = np.zeros((len(rows), self.width), np.float32)
        by_length = sorted(range(len(rows)), key=lambda i: len(rows[i]))
        for length, group in groupby(by_length, key=lambda i: len(rows[i])):
            indexes, size = list(group), BATCH_TOKENS // max(length, 1)
            for start in range(0, len(indexes) if length else 0, size):
                batch = indexes[start : start + size]
                vectors[batch] = self._run([rows[i] for i in batch])
        return vectors

    @cached_property
    def width(self) -> int:
        return int(self._run([self.tokenizer.encode("a").ids]).shape[1])

    def _run(self, rows: Sequence[Sequence[int]]) -> Vectors:
        ids, session = np.array(rows, np.int64), self._session
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        try:
            output: Vectors = session.run(None, {arg.name: inputs[arg.name] for arg in session.get_inputs()})[0]
        except Exception as error:  # noqa: BLE001 (the library's errors share no narrower base)
            raise Failure(f"{self.path} is no sentence encoder: {str(error).splitlines()[0]}") from None
        return output.mean(axis=1) if output.ndim == 3 else output

    @cached_property
    def _session(self) -> Any:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # or the library reports to its makers over the network
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.log_severity_level = 4
        try:
            return onnxruntime.InferenceSession(self.path, options, providers=["CPUExecutionProvider"])
        except Exception:  # noqa: BLE001
            raise Failure(f"{self.path} is damaged; `scrapy download model` mends a downloaded encoder") from None
