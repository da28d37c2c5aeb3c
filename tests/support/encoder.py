"""The real English encoder, for the tests that need it. It is downloaded once."""

from functools import cache

from focused.core.errors import Failure
from focused.relevance.encoders.encoder import download_encoder, load_encoder
from tests.support.needs import require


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
