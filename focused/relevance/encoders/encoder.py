"""Sentence encoders: finding, downloading and running them."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Protocol

import numpy as np
from platformdirs import user_cache_path

from focused.core.errors import Failure, Mistake, did_you_mean
from focused.relevance.base import Vectors

MODEL = "Xenova/all-MiniLM-L6-v2"
FILES = {  # with their SHA-256
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TIMEOUT = (4, 120)  # seconds to connect, and to wait for bytes


class Encoder(Protocol):
    multilingual: bool

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A unit row for each text."""


def load_encoder(name: str, download: bool = True) -> Encoder:
    """The encoder that FOCUSED_ENCODER names. Raises `Failure` if it cannot be had."""
    if name == "multilingual":
        from focused.relevance.encoders import multilingual

        return multilingual.load(download)
    from focused.relevance.encoders.transformer import Transformer

    folder = _folder(name)
    if name == "english" and _missing(folder, FILES):
        if not download:
            raise Failure("the encoder has not been downloaded; run `scrapy download model`")
        fetch(MODEL, REVISION, FILES, folder)
    return Transformer(folder)


def download_encoder(name: str) -> Path:
    """Make an encoder ready for crawls without a network, and return the folder that holds it."""
    if name == "english":
        _discard_damaged(_folder(name))
    quick(load_encoder(name))
    return cache_folder() if name == "multilingual" else _folder(name)


def quick(encoder: Encoder) -> Encoder:
    """A stand-in that is fast enough for every link, and whose vectors point roughly where the encoder's do."""
    from focused.relevance.encoders.static import distilled
    from focused.relevance.encoders.transformer import Transformer

    if not isinstance(encoder, Transformer):
        return encoder
    if encoder.multilingual:  # its vocabulary is too large to distil in advance
        from focused.relevance.encoders.multilingual import TokenSums

        return TokenSums(encoder)
    return distilled(encoder, cache_folder())


def cache_folder() -> Path:
    return user_cache_path("focused", appauthor=False)


def unit(vectors: Vectors) -> Vectors:
    """Each row at length one. Rows of zeros stay so."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    scaled: Vectors = vectors / np.maximum(lengths, 1e-12)[..., None]
    return scaled


def _folder(name: str) -> Path:
    if name == "english":
        return cache_folder() / MODEL.partition("/")[2]
    folder = Path(name).expanduser()
    if not name or not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        hint = did_you_mean(name.lower(), ["english", "multilingual"])
        raise Mistake(f"FOCUSED_ENCODER is {name!r}, which is neither an encoder's name nor a folder; {hint}")
    return folder


def _missing(folder: Path, names: Iterable[str]) -> list[str]:
    return [name for name in names if not (folder / name).is_file()]


def _discard_damaged(folder: Path) -> None:
    for name, digest in FILES.items():
        if (folder / name).is_file() and hashlib.sha256((folder / name).read_bytes()).hexdigest() != digest:
            (folder / name).unlink()


def fetch(model: str, revision: str, files: Mapping[str, str], folder: Path) -> None:
    """Download those of a model's files that `folder` lacks. `files` gives each one's SHA-256."""
    # Plain requests, since the hub's client retries for half a minute when there is no network.
    import requests

    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    for name in _missing(folder, files):
        if os.environ.get("HF_HUB_OFFLINE", "").lower() in {"1", "on", "true", "yes"}:
            raise Failure(f"the encoder {model} has not been downloaded, and HF_HUB_OFFLINE is set")
        try:
            with requests.get(f"{hub}/{model}/resolve/{revision}/{name}", stream=True, timeout=TIMEOUT) as reply:
                reply.raise_for_status()
                size = int(reply.headers.get("Content-Length", 0))
                _save(reply.iter_content(1 << 18), size, files[name], folder / name)
        except requests.RequestException as error:
            cause = "no connection" if error.response is None else f"HTTP {error.response.status_code}"
            raise Failure(f"the encoder {model} could not be downloaded ({cause})") from None
        except OSError as error:
            raise Failure(f"the encoder could not be saved in {folder}: {error.strerror}") from None


def _save(blocks: Iterable[bytes], size: int, digest: str, path: Path) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress

    checksum = hashlib.sha256()
    with (
        _whole(path) as file,
        Progress("{task.description}", BarColumn(), DownloadColumn(), console=Console(stderr=True)) as bar,
    ):
        task = bar.add_task(f"Downloading the encoder's {path.name}", total=size or None)
        for block in blocks:
            file.write(block)
            checksum.update(block)
            bar.advance(task, len(block))
        if checksum.hexdigest() != digest:
            raise Failure(f"the encoder's {path.name} came damaged or changed: its checksum is wrong")


def write_whole(path: Path, content: bytes) -> None:
    with _whole(path) as file:
        file.write(content)


@contextmanager
def _whole(path: Path) -> Iterator[BinaryIO]:
    """Other crawls may be reading, so the file appears only when it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f"{path.name}.{os.getpid()}.part")
    try:
        with part.open("wb") as file:
            yield file
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)
