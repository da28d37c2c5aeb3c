import hashlib
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from focused.core.config import DEFAULTS
from focused.core.errors import Failure, Mistake
from focused.relevance.build import build_relevance
from focused.relevance.encoders import anchors
from focused.relevance.encoders.encoder import ENGLISH, download_encoder, load_encoder, quick
from focused.relevance.encoders.hub import HubModel
from focused.relevance.topics.topic import Topic
from tests.support.encoder import empty_caches, encoder
from tests.support.needs import ROOT

WEIGHTS = b"weights" * 1000
MODEL = HubModel("maker/model", "a" * 40, {"onnx/model.onnx": hashlib.sha256(WEIGHTS).hexdigest()})


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with empty_caches(monkeypatch, tmp_path) as server:
        yield server


def test_a_download_goes_to_the_hubs_cache_with_the_users_token(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_mock")
    hub.files["onnx/model.onnx"] = WEIGHTS
    assert MODEL.cached() is None
    assert MODEL.download() == MODEL.cached()
    assert MODEL.cached().is_relative_to(tmp_path / "hub")
    assert (MODEL.cached() / "onnx/model.onnx").read_bytes() == WEIGHTS
    assert {request.headers["Authorization"] for request in hub.file_requests} == {"Bearer hf_mock"}


def test_a_download_that_breaks_off_is_resumed(hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.DOWNLOAD_CHUNK_SIZE", 1000)
    hub.files["onnx/model.onnx"], hub.cut_after = WEIGHTS, 3000
    assert MODEL.damaged(MODEL.download()) == []
    assert hub.file_requests[-1].headers["Range"] == "bytes=3000-"


@pytest.mark.parametrize(("files", "cause"), [({"onnx/model.onnx": b"a login page"}, "checksum"), ({}, "HTTP 404")])
def test_a_failed_download_leaves_no_model(hub, files, cause):
    hub.files = files
    with pytest.raises(Failure, match=cause):
        MODEL.download()
    assert MODEL.cached() is None


def test_an_encoder_that_the_first_release_downloaded_is_used_and_mended(monkeypatch, tmp_path):
    expected, real = encoder().encode(["herons"]), download_encoder("english")
    shutil.copytree(real, tmp_path / "all-MiniLM-L6-v2")
    monkeypatch.setattr("focused.relevance.encoders.encoder.quick", lambda encoder: encoder)
    with empty_caches(monkeypatch, tmp_path) as hub:
        assert np.allclose(load_encoder("english").encode(["herons"]), expected)
        assert not hub.file_requests
        hub.files = {name: (real / name).read_bytes() for name in ENGLISH.files}
        (tmp_path / "all-MiniLM-L6-v2/tokenizer.json").write_text("cut short")
        assert ENGLISH.damaged(download_encoder("english")) == []


def test_without_the_encoder_the_crawl_is_lexical_with_one_warning(hub, caplog):
    assert build_relevance(Topic("birds", "birds"), DEFAULTS).name == "lexical"
    assert ["could not be downloaded" in message for message in caplog.messages] == [True]
    assert len(hub.file_requests) == 1


def test_nothing_is_asked_when_downloads_are_off(hub, monkeypatch):
    with pytest.raises(Failure, match="scrapy download model"):
        load_encoder("english", download=False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(Failure, match="HF_HUB_OFFLINE"):
        load_encoder("english")
    assert not hub.file_requests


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


def test_without_onnxruntime_nothing_is_downloaded_and_the_crawl_is_lexical(hub, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert build_relevance(Topic("birds", "birds"), DEFAULTS).name == "lexical"
    assert ("needs onnxruntime" in caplog.text, hub.requests) == (True, [])


def test_the_runtime_is_told_to_send_no_telemetry(monkeypatch):
    encoder()
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    load_encoder("english").encode(["birds"])
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
