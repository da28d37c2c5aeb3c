import logging

import pytest

from focused.core.errors import Failure, Mistake
from tests.support.providers import Reply
from tests.support.searching import kelp_hits, searcher, urls


def test_the_offset_counts_pages_and_the_flag_ends_them(brave):
    found = searcher(brave).search("kelp", 100)
    assert urls(found) == [hit.url for hit in brave.hits]
    assert [request.params["offset"] for request in brave.requests] == ["0", "1", "2"]
    assert found[0].context == "Kelp & other seaweed"


def test_there_are_200_results_at_most(brave, caplog):
    brave.hits = kelp_hits(230)
    assert len(searcher(brave).search("kelp", 1000)) == 200
    assert not caplog.records


def test_no_hits(brave):
    assert searcher(brave).search("tundra", 10) == []


def test_a_long_text_is_cut_to_what_the_service_takes(brave):
    assert searcher(brave, countries=["GS"]).search("kelp " + "a " * 500, 1)


@pytest.mark.parametrize(
    ("language", "country", "sent"),
    [
        ("ja", "JP", ("jp", "JP")),
        ("bn", "BD", ("bn", "ALL")),
        ("pt", "BD", ("pt-br", "ALL")),
        ("sw", "KE", (None, "ALL")),
    ],
)
def test_languages_and_countries_are_those_it_knows(brave, language, country, sent):
    assert searcher(brave, language=language, countries=[country]).search("kelp", 1)
    assert (brave.requests[-1].params.get("search_lang"), brave.requests[-1].params["country"]) == sent


def test_it_keeps_to_the_rate_in_the_headers(brave):
    brave.per_second = 1
    assert len(searcher(brave).search("kelp", 40)) == 40
    assert len(brave.requests) == 2


def test_a_rate_limit_is_waited_out(brave, waits):
    brave.faults.append(brave.error(429, "RATE_LIMITED", {"X-RateLimit-Reset": "3, 90000"}))
    assert searcher(brave).search("kelp", 1)
    assert waits == [3]


@pytest.mark.parametrize("as_list", [False, True])
def test_a_spent_quota_stops_it(brave, as_list):
    brave.quota = 0
    if as_list:
        brave.faults.append(Reply({"errors": [{"code": "QUOTA_LIMITED"}]}, 429))
    with pytest.raises(Failure, match="quota is spent"):
        searcher(brave).search("kelp", 1)
    assert len(brave.requests) == 1


def test_the_key_reaches_no_log_cache_or_error(brave, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    engine = searcher(brave, cache=tmp_path)
    engine.search("kelp", 5)
    brave.faults.append(Reply({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID", "detail": brave.key}}, 422))
    with pytest.raises(Failure, match="refuses the key in BRAVE_API_KEY") as failure:
        engine.search("seaweed", 5)
    [cached] = tmp_path.iterdir()
    assert brave.key not in f"{failure.value} {caplog.text} {cached.read_text()}"


def test_the_key_does_not_follow_a_redirect_to_another_host(brave, searxng):
    brave.faults.append(Reply("", 302, {"Location": searxng.url.replace("127.0.0.1", "localhost")}))
    with pytest.raises(Failure, match="redirects to http://localhost"):
        searcher(brave).search("kelp", 1)
    assert not searxng.requests


@pytest.mark.parametrize("key", ["", " ", "secret\nvalue", "secret”"])
def test_a_missing_or_mangled_key_is_a_mistake(brave, monkeypatch, key):
    monkeypatch.setenv("BRAVE_API_KEY", key)
    with pytest.raises(Mistake, match="BRAVE_API_KEY") as mistake:
        searcher(brave)
    assert "secret" not in str(mistake.value)


@pytest.mark.parametrize(
    ("status", "code"), [(400, "OPTION_NOT_IN_PLAN"), (402, "USAGE_LIMIT_EXCEEDED"), (422, "NO_PLAN")]
)
def test_an_error_of_the_plan_is_named_and_not_asked_again(brave, status, code):
    brave.faults.append(brave.error(status, code))
    engine = searcher(brave, language="en")
    for query in ("kelp", "seaweed"):
        with pytest.raises(Failure, match=f"plan does not allow this search .{code}"):
            engine.search(query, 1)
    assert len(brave.requests) == 1
