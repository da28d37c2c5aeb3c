"""Sentence encoders: finding, downloading and running them."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from platformdirs import user_cache_path

from focused.core.errors import Failure, Mistake, did_you_mean
from focused.relevance.base import Vectors
from focused.relevance.encoders.hub import HubModel, NotDownloaded

ENGLISH = HubModel(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
)


class NoRuntime(Failure):
    pass


class Encoder(Protocol):
    multilingual: bool

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One vector of length 1 for each text."""


def load_encoder(name: str, download: bool = True) -> Encoder:
    """The encoder that FOCUSED_ENCODER names. Raises `Failure` if it cannot be had."""
    if not find_spec("onnxruntime"):
        raise NoRuntime("the encoder needs onnxruntime, which is not installed; it has no build for some platforms")
    if name == "multilingual":
        from focused.relevance.encoders import multilingual

        return multilingual.load(cache_folder(), download)
    from focused.relevance.encoders.transformer import Transformer

    if name != "english":
        return Transformer(_users_folder(name))
    if not (folder := _english_folder()) and not download:
        raise NotDownloaded("the encoder has not been downloaded; run `scrapy download model`")
    return Transformer(folder or ENGLISH.download())


def download_encoder(name: str) -> Path:
    """Make an encoder ready for crawls without a network, and return the folder that holds it."""
    if name == "english" and (folder := _english_folder()):
        for damaged in ENGLISH.damaged(folder):
            (folder / damaged).resolve().unlink()
    quick(load_encoder(name))
    if name == "english":
        return _english_folder() or ENGLISH.download()
    return cache_folder() if name == "multilingual" else _users_folder(name)


def quick(encoder: Encoder) -> Encoder:
    """A static-embedding approximation of the encoder, which is fast enough to use on every link."""
    from focused.relevance.encoders.static import distilled
    from focused.relevance.encoders.transformer import Transformer

    if not isinstance(encoder, Transformer):
        return encoder
    if encoder.multilingual:  # Its vocabulary is too large to distil in advance.
        from focused.relevance.encoders.multilingual import TokenSums

        return TokenSums(encoder)
    return distilled(encoder, cache_folder())


def cache_folder() -> Path:
    return user_cache_path("focused", appauthor=False)


def _english_folder() -> Path | None:
    """Where the English encoder is, if it has been downloaded. Version 0.1 kept it in our own cache."""
    ours = cache_folder() / "all-MiniLM-L6-v2"
    return ours if all((ours / name).is_file() for name in ENGLISH.files) else ENGLISH.cached()


def _users_folder(name: str) -> Path:
    folder = Path(name).expanduser()
    if not name or not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        hint = did_you_mean(name.lower(), ["english", "multilingual"])
        raise Mistake(f"FOCUSED_ENCODER is {name!r}, which is neither an encoder's name nor a folder; {hint}")
    return folder
