import time
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from focused.core.errors import Failure
from focused.seeds import cache
from focused.seeds import searcher as searcher_module
from focused.seeds.providers.client import ApiClient, ApiResponse
from focused.seeds.searcher import Searcher
from tests.support.providers import Article, Hit, Reply
from tests.support.searching import USER_AGENT, config, searcher, urls


def test_the_next_provider_stands_in_with_one_warning(searxng, brave, caplog):
    searxng.json_allowed = False
    engine = searcher(searxng, brave)
    assert engine.search("kelp", 3)
    assert engine.search("seaweed", 3)
    assert len(searxng.requests) == 1
    [warning] = caplog.messages
    assert "searxng refuses to send JSON" in warning
    assert warning.endswith("using brave")


def test_the_next_provider_is_asked_only_if_the_first_has_nothing(searxng, brave):
    brave.hits.append(Hit("http://tundra.example/", "Tundra"))
    engine = searcher(searxng, brave)
    engine.search("kelp", 3)
    assert urls(engine.search("tundra", 3)) == ["http://tundra.example/"]
    assert brave.queries == ["tundra"]


def test_when_all_fail_the_message_gives_each_cause_and_the_way_round(searxng, brave):
    searxng.json_allowed, brave.quota = False, 0
    with pytest.raises(Failure, match=r"searxng refuses.*brave says.*-a seeds="):
        searcher(searxng, brave).search("kelp", 3)


def test_with_no_provider_it_says_so():
    engine = Searcher(config(FOCUSED_SEARCH="none"), USER_AGENT)
    assert not engine.available
    with pytest.raises(Failure, match=r"FOCUSED_SEARCH is none.*-a seeds="):
        engine.search("kelp", 3)


@pytest.mark.parametrize(
    ("fault", "seconds_later", "asked_again"),
    [
        (Reply("<h1>Maintenance</h1>"), 0, False),
        (Reply("<h1>Maintenance</h1>"), 61, True),
        (Reply("", 429, {"Retry-After": "3600"}), 3000, False),
        (Reply("", 403), 9999, False),
        (Reply({"error": "Invalid value"}, 400), 0, True),
        (Reply({"results": [], "unresponsive_engines": [["e1", "timeout"]]}), 0, True),
    ],
)
def test_a_provider_that_failed_rests_unless_the_query_may_be_at_fault(
    searxng, brave, monkeypatch, fault, seconds_later, asked_again
):
    searxng.faults.append(fault)
    engine = searcher(searxng, brave)
    engine.search("kelp", 3)
    monkeypatch.setattr(searcher_module, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + seconds_later))
    engine.search("seaweed", 3)
    assert ("seaweed" in searxng.queries) == asked_again


def test_pages_that_came_before_a_fault_are_used_but_not_cached(searxng, tmp_path):
    searxng.faults += [None, Reply("", 400)]
    assert len(searcher(searxng, cache=tmp_path).search("kelp", 20)) == 10
    assert len(searcher(searxng, cache=tmp_path).search("kelp", 20)) == 20


def test_a_resumed_crawl_reads_the_cache(wikipedia, tmp_path):
    wikipedia.hits = [Article("Kelp", "বাংলা", ["https://a.example/"])]
    first = searcher(wikipedia, cache=tmp_path / "searches").results("kelp", 5)
    wikipedia.requests.clear()
    assert searcher(wikipedia, cache=tmp_path / "searches").results("kelp", 5) == first
    assert not wikipedia.requests
    assert searcher(wikipedia, cache=tmp_path / "searches", language="es").results("kelp", 5) != first


@pytest.mark.parametrize("damage", [b"", b"[]", b'{"version": 1, "time": 1e99, "results": [1]}', b"\xff", None])
def test_a_damaged_or_old_cache_costs_a_request(searxng, tmp_path, monkeypatch, damage):
    first = searcher(searxng, cache=tmp_path).search("kelp", 5)
    if damage is None:
        monkeypatch.setattr(cache, "MAX_AGE", -1)
    else:
        next(tmp_path.iterdir()).write_bytes(damage)
    assert searcher(searxng, cache=tmp_path).search("kelp", 5) == first
    assert len(searxng.requests) == 2


def test_each_country_is_named_in_the_language_of_the_search(searxng):
    searxng.hits = [Hit(f"http://{name}{n}.example/", name) for name in ("alemania", "suiza") for n in range(5)]
    found = searcher(searxng, language="es", countries=["DE", "ch"]).search("bancos de Suiza", 4)
    assert searxng.queries == ["bancos de Suiza Alemania", "bancos de Suiza"]
    assert urls(found)[:2] == ["http://alemania0.example/", "http://suiza0.example/"]


def test_operators_in_a_query_are_sent_as_words(searxng):
    assert searcher(searxng).search('!!g kelp :de -"forest" OR site:x', 1)
    assert searxng.queries == ["g kelp de forest or site x"]


def test_a_query_without_words_is_not_sent(searxng):
    assert searcher(searxng).search("!! ?", 5) == []
    assert not searxng.requests


def test_backlinks_come_from_every_provider(wikipedia, searxng):
    wikipedia.hits = [Article("Reef", links=["https://reef.org/"])]
    searxng.hits = [Hit("http://list.example/", "Links", "reef.org")]
    found = searcher(wikipedia, searxng).backlinks("https://reef.org/", 5)
    assert urls(found) == [f"{wikipedia.url}/en/wiki/Reef", "http://list.example/"]


def test_the_check_tells_which_providers_work(wikipedia, brave):
    wikipedia.hits, brave.key = [Article("Water")], "another"
    checks = searcher(wikipedia, brave).check()
    assert [(check.provider, check.works) for check in checks] == [("wikipedia", True), ("brave", False)]
    assert "refuses the key" in checks[1].detail


KEYS = st.sampled_from("query search pages extlinks exturlusage continue error results web url title snippet".split())  # noqa: SIM905
LEAVES = st.none() | st.integers() | st.text(st.characters()) | st.just("http://a.example/")
JSON = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5))


@pytest.mark.parametrize("provider", ["wikipedia", "searxng", "brave"])
@given(data=st.dictionaries(KEYS, JSON))
def test_json_of_any_shape_gives_links_or_a_failure(provider, data):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BRAVE_API_KEY", "key")
        patch.setattr(ApiClient, "_request", lambda *args: ApiResponse(200, {}, data))
        engine = Searcher(config(FOCUSED_SEARCH=provider, FOCUSED_SEARXNG_URL="http://127.0.0.1"), USER_AGENT)
        try:
            found = engine.search("kelp forest", 5) + engine.backlinks("http://b.example/", 5)
        except Failure:
            found = []
    assert all(link.url.startswith("http") and isinstance(link.anchor, str) for link in found)
