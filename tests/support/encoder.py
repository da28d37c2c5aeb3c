"""The real English encoder, for the tests that need it. It is downloaded once."""

from contextlib import contextmanager
from functools import cache

from focused.core.errors import Failure
from focused.relevance.encoders.encoder import download_encoder, load_encoder
from tests.support.needs import require
from tests.support.providers import Hub


@cache
def _load():
    try:
        download_encoder("english")
    except Failure:
        return None
    return load_encoder("english")


def encoder():
    """Call it before a semantic crawl too. The test is skipped if the encoder cannot be had."""
    return require(_load(), "the sentence encoder")


@contextmanager
def empty_caches(monkeypatch, folder):
    """A hub on loopback that has no files yet, in place of the real one, and no encoder on this machine."""
    from huggingface_hub import constants

    with Hub() as hub:
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
        changed = {"ENDPOINT": hub.url, "HUGGINGFACE_CO_URL_TEMPLATE": template, "HF_HUB_OFFLINE": False}
        for name, value in {**changed, "HF_HUB_CACHE": str(folder / "hub")}.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("focused.relevance.encoders.encoder.cache_folder", lambda: folder)
        yield hub
