import pytest

from focused.core.document import Link
from focused.core.errors import Failure, Mistake
from tests.support.providers import Hit, Reply
from tests.support.searching import searcher, urls


@pytest.mark.parametrize(("limit", "found", "requests"), [(10, 10, 1), (11, 11, 2), (100, 25, 4)])
def test_pages_are_taken_until_there_are_enough_or_none_is_new(searxng, limit, found, requests):
    assert urls(searcher(searxng).search("kelp", limit)) == [f"http://site{n}.example/" for n in range(found)]
    assert len(searxng.requests) == requests


def test_the_title_is_the_anchor_and_the_snippet_the_context(searxng):
    [link] = searcher(searxng).search("kelp", 1)
    assert isinstance(link, Link)
    assert (link.anchor, link.context) == ("Kelp 0", "Kelp & other seaweed")


def test_an_instance_that_ignores_the_page_number_is_asked_twice(searxng):
    searxng.faults += [Reply({"results": [{"url": "http://a.example/"}]})] * 5
    assert urls(searcher(searxng).search("kelp", 20)) == ["http://a.example/"]
    assert len(searxng.requests) == 2


def test_results_without_a_web_address_are_left_out(searxng):
    addresses = [None, "magnet:?xt=1", "javascript:go()", 7, "http://a.example/?utm_source=x#top"]
    searxng.faults.append(Reply({"results": [{"url": url, "title": None} for url in addresses]}))
    assert urls(searcher(searxng).search("kelp", 1)) == ["http://a.example/"]


def test_no_hits_differ_from_failed_engines(searxng):
    assert searcher(searxng).search("tundra", 10) == []
    searxng.unresponsive = [["e1", "Suspended: CAPTCHA"]]
    with pytest.raises(Failure, match="e1: Suspended: CAPTCHA"):
        searcher(searxng).search("kelp", 10)


def test_an_instance_without_json_says_what_to_change(searxng):
    searxng.json_allowed = False
    with pytest.raises(Failure, match=r"add json to search\.formats"):
        searcher(searxng).search("kelp", 10)


def test_a_limiter_is_explained_and_not_asked_again(searxng):
    searxng.has_limiter = True
    with pytest.raises(Failure, match="pass_ip in its limiter"):
        searcher(searxng).search("kelp", 10)
    assert len(searxng.requests) == 1


@pytest.mark.parametrize(
    ("language", "countries", "sent"), [(None, [], "all"), ("es", [], "es"), ("de_DE", ["at"], "de-AT")]
)
def test_language(searxng, language, countries, sent):
    searcher(searxng, language=language, countries=countries).search("kelp", 1)
    assert searxng.requests[0].params["language"] == sent


@pytest.mark.parametrize("form", ["{}/", "{}/search", " {}/search?q=test&format=json "])
def test_the_address_may_be_pasted_from_a_browser(searxng, form):
    assert searcher(searxng, settings={"FOCUSED_SEARXNG_URL": form.format(searxng.url)}).search("kelp", 1)


@pytest.mark.parametrize("url", ["", "localhost:8888", "ftp://a.example", "http://", "http://[x"])
def test_a_missing_or_malformed_address_is_a_mistake(searxng, url):
    with pytest.raises(Mistake, match="FOCUSED_SEARXNG_URL"):
        searcher(searxng, settings={"FOCUSED_SEARXNG_URL": url})


def test_backlinks_are_pages_elsewhere_that_name_the_host(searxng):
    searxng.hits += [Hit("http://docs.reef.org/", "reef.org", "reef.org"), Hit("http://b.example/", "", "see reef.org")]
    assert urls(searcher(searxng).backlinks("https://www.reef.org/a", 5)) == ["http://b.example/"]
    assert searxng.queries[0] == '"reef.org"'
