import pytest

from focused.seeds.providers import mediawiki
from focused.seeds.providers.client import ApiClient
from focused.seeds.providers.pacing import RateLimiter
from tests.support.providers import Brave, Searxng, Wikipedia
from tests.support.searching import kelp_hits


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")


@pytest.fixture(autouse=True)
def _no_pacing(monkeypatch):
    """Wikimedia's pacing has a test of its own, and would only slow the others."""
    monkeypatch.setattr(mediawiki, "_limiter", lambda operator: RateLimiter())


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the client would have slept."""
    asked, sleep = [], ApiClient.sleep

    def record(self, seconds):
        if seconds > 0:
            asked.append(seconds)
        sleep(self, 0)

    monkeypatch.setattr(ApiClient, "sleep", record)
    return asked


@pytest.fixture
def searxng():
    with Searxng(kelp_hits(25)) as service:
        yield service


@pytest.fixture
def brave(monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", Brave.key)
    with Brave(kelp_hits(45)) as service:
        yield service


@pytest.fixture
def wikipedia():
    with Wikipedia() as service:
        yield service
