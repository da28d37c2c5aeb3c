import contextlib
import hashlib
import json
import math

import numpy as np
import pytest
from safetensors.numpy import save

from focused.core.errors import Failure
from focused.relevance.encoders import multilingual
from focused.relevance.encoders.encoder import load_encoder
from focused.relevance.encoders.hub import NotDownloaded
from tests.support.encoder import empty_caches
from tests.support.needs import require
from tests.support.web import A, page

WIDTH, HEADS, WORDS = 32, 4, ["<s>", "</s>", "bank", "loan", "fish"]


def tiny_weights():
    rng, shapes = np.random.default_rng(0), {}
    for table, rows in (("word", len(WORDS)), ("position", 16), ("token_type", 2)):
        shapes[f"embeddings.{table}_embeddings.weight"] = (rows, WIDTH)
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        shapes[f"{name}.LayerNorm.weight"] = shapes[f"{name}.LayerNorm.bias"] = (WIDTH,)
    attention = [f"attention.{part}" for part in ("self.query", "self.key", "self.value", "output.dense")]
    for name in (*attention, "intermediate.dense", "output.dense"):
        shapes[f"encoder.layer.0.{name}.weight"], shapes[f"encoder.layer.0.{name}.bias"] = (WIDTH, WIDTH), (WIDTH,)
    return {
        name: rng.normal(0, 1 if "Norm.weight" in name else 0.2, shape).astype("f") for name, shape in shapes.items()
    }


def exact_bert(weights, ids):
    def dense(x, name):
        return x @ weights[f"encoder.layer.0.{name}.weight"].T + weights[f"encoder.layer.0.{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    word, position, kind = (
        weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
    )
    x = norm(word[ids] + position[: len(ids)] + kind[0], "embeddings")
    q, k, v = (dense(x, f"attention.self.{part}").reshape(len(ids), HEADS, -1) for part in ("query", "key", "value"))
    shares = np.exp(np.einsum("ihd,jhd->hij", q, k) / math.sqrt(WIDTH / HEADS))
    mixed = np.einsum("hij,jhd->ihd", shares / shares.sum(2, keepdims=True), v).reshape(x.shape)
    x = norm(x + dense(mixed, "attention.output.dense"), "encoder.layer.0.attention.output")
    wide = dense(x, "intermediate.dense")
    wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
    return norm(x + dense(wide, "output.dense"), "encoder.layer.0.output").mean(0)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub on loopback that serves a tiny model under the real one's name."""
    config = {"num_hidden_layers": 1, "num_attention_heads": HEADS, "hidden_size": WIDTH, "layer_norm_eps": 1e-12}
    tokenizer = {
        "version": "1.0",
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["<s>", 0], "sep": ["</s>", 1]},
        "model": {"type": "WordLevel", "vocab": {word: at for at, word in enumerate(WORDS)}, "unk_token": "fish"},
    }
    files = {"config.json": json.dumps(config).encode(), "tokenizer.json": json.dumps(tokenizer).encode()}
    files["model.safetensors"] = save(tiny_weights())
    digests = {name: hashlib.sha256(body).hexdigest() for name, body in files.items()}
    monkeypatch.setattr(multilingual, "MODEL", multilingual.MODEL._replace(files=digests))
    with empty_caches(monkeypatch, tmp_path) as server:
        server.files = files
        yield server


def test_the_converted_model_computes_what_bert_does(hub):
    found = load_encoder("multilingual").pool([[0, 2, 3, 4, 1], [0, 4, 1]])
    exact = [exact_bert(tiny_weights(), ids) for ids in ([0, 2, 3, 4, 1], [0, 4, 1])]
    assert np.abs(found - exact).mean() < np.abs(exact[0] - exact[1]).mean() / 5


def test_it_is_downloaded_once_and_only_when_allowed(hub, tmp_path):
    with pytest.raises(Failure, match="scrapy download model"):
        load_encoder("multilingual", download=False)
    load_encoder("multilingual")
    hub.requests.clear()
    load_encoder("multilingual")
    assert not hub.file_requests
    assert not list(tmp_path.rglob("*.safetensors"))


def test_a_damaged_download_is_not_kept(hub, tmp_path):
    hub.files["model.safetensors"] = b"not the weights"
    with pytest.raises(Failure, match="checksum"):
        load_encoder("multilingual")
    assert not list(tmp_path.rglob("model.onnx")) + list(tmp_path.rglob("*.safetensors"))


def test_an_english_topic_finds_pages_in_other_languages(web, crawl):
    loaded = None
    with contextlib.suppress(NotDownloaded):  # 480 MB is too much for a test to download.
        loaded = load_encoder("multilingual", download=False)
    require(loaded, "the multilingual encoder")
    texts = {
        "bank-bn": "ব্যাংক ঋণের সুদের হার কমিয়েছে। আমানত ও বিনিয়োগের ওপর মুনাফা বাড়বে বলে ব্যাংক জানিয়েছে।",
        "bank-es": "El banco ha bajado el tipo de interés de las hipotecas y de los préstamos a las empresas.",
        "bank-ja": "当銀行は預金の金利を引き上げ、住宅ローンの相談も受け付けています。",
        "food-bn": "সরিষা দিয়ে ইলিশ মাছ রান্না করতে প্রথমে মাছ ধুয়ে হলুদ ও লবণ মাখিয়ে নিন।",
        "food-es": "El arroz se cuece con el azafrán y las verduras de la huerta durante veinte minutos.",
        "food-ja": "鍋に水を入れて、野菜と魚をゆっくり煮込みます。",
    }
    web.pages = {f"{A}/{name}": page(title="", text=text) for name, text in texts.items()}
    settings = ("FOCUSED_RELEVANCE=semantic", "FOCUSED_ENCODER=multilingual")
    assert crawl(*settings, topic="banks and loans", seeds=",".join(web.pages)).kept == list(web.pages)[:3]
