import hashlib
import subprocess
import sys

import numpy as np
import pytest

from focused.core.config import DEFAULTS
from focused.core.errors import Failure, Mistake
from focused.relevance.build import build_relevance
from focused.relevance.encoders import anchors
from focused.relevance.encoders.encoder import download_encoder, fetch, load_encoder, quick
from focused.relevance.topics.topic import Topic
from tests.support.encoder import encoder
from tests.support.needs import ROOT
from tests.support.web import reply

WEIGHTS = b"weights" * 1000
FILES = {"onnx/model.onnx": hashlib.sha256(WEIGHTS).hexdigest()}


@pytest.fixture
def hub(web, monkeypatch, tmp_path):
    """A hub on loopback that has nothing yet, and an empty cache."""
    monkeypatch.setenv("HF_ENDPOINT", web.url.rstrip("/"))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    monkeypatch.setattr("focused.relevance.encoders.encoder.cache_folder", lambda: tmp_path)
    return web


def test_a_file_is_downloaded_once_with_a_progress_bar(hub, tmp_path, capsys):
    hub.otherwise = lambda url: reply(200, WEIGHTS)
    for _ in range(2):
        fetch("maker/model", "main", FILES, tmp_path)
    assert (tmp_path / "onnx/model.onnx").read_bytes() == WEIGHTS
    assert hub.asked == ["/maker/model/resolve/main/onnx/model.onnx"]
    assert "Downloading" in capsys.readouterr().err


@pytest.mark.parametrize(("answer", "cause"), [(reply(200, b"a login page"), "checksum"), (reply(403), "HTTP 403")])
def test_a_failed_download_leaves_no_file(hub, tmp_path, answer, cause):
    hub.otherwise = lambda url: answer
    with pytest.raises(Failure, match=cause):
        fetch("maker/model", "main", FILES, tmp_path)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_without_the_encoder_the_crawl_is_lexical_with_one_warning(hub, caplog):
    assert build_relevance(Topic("birds", "birds"), DEFAULTS).name == "lexical"
    assert ["could not be downloaded" in message for message in caplog.messages] == [True]
    assert len(hub.asked) == 1


def test_nothing_is_asked_when_downloads_are_off(hub, monkeypatch):
    with pytest.raises(Failure, match="scrapy download model"):
        load_encoder("english", download=False)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(Failure, match="HF_HUB_OFFLINE"):
        load_encoder("english")
    assert not hub.asked


def test_a_misspelt_name_is_a_mistake():
    with pytest.raises(Mistake, match="did you mean 'multilingual'"):
        load_encoder("multilingal")


def test_a_folder_of_the_users_is_read_and_its_faults_are_named(tmp_path):
    expected, downloaded = encoder().encode(["herons"]), download_encoder("english")
    with pytest.raises(Failure, match="holds no encoder"):
        load_encoder(str(tmp_path))
    (tmp_path / "tokenizer.json").symlink_to(downloaded / "tokenizer.json")
    (tmp_path / "mine.onnx").write_bytes(b"cut short")
    with pytest.raises(Failure, match=r"mine\.onnx is damaged"):
        load_encoder(str(tmp_path)).encode(["herons"])
    (tmp_path / "model.onnx").symlink_to(downloaded / "onnx/model_quantized.onnx")
    assert np.allclose(load_encoder(str(tmp_path)).encode(["herons"]), expected)


def test_both_kinds_of_vectors_put_like_near_like():
    for each in (encoder(), quick(encoder())):
        vectors = each.encode(["birds of prey", "eagles", "income tax"])
        assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.1


def test_the_transformer_reads_the_most_promising_anchors_within_its_budget(monkeypatch):
    monkeypatch.setattr(anchors, "MAX_SAVED_TOKENS", 1)
    static, texts = quick(encoder()), ["income tax return", "song birds of Peru"]
    reader, sought, rough = anchors.Anchors(static), static.encode(["birds"])[0], static.encode(texts)

    def refined():
        return [not np.allclose(*pair) for pair in zip(reader.encode(texts, sought), rough, strict=True)]

    assert refined() == refined() == [False, True]
    reader.earn()
    assert refined() == [True, True]


def test_the_lexical_model_loads_no_heavy_library():
    code = """
import sys
from focused.core.config import DEFAULTS
from focused.relevance.build import build_relevance, Topic
import focused.strategies.adaptive, focused.strategies.shark
build_relevance(Topic("birds", "birds"), DEFAULTS | {"FOCUSED_RELEVANCE": "lexical"})
print(sorted({"sklearn", "scipy", "onnxruntime", "tokenizers", "huggingface_hub"} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).strip() == "[]"
