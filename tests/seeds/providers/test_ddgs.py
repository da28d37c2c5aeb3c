import inspect

import ddgs
import pytest
from ddgs.exceptions import DDGSException, RatelimitException, TimeoutException

from focused.core.errors import Failure, Mistake
from focused.seeds.searcher import Searcher
from tests.support.searching import USER_AGENT, config, urls

PAGE = [{"title": "Kelp", "href": f"https://{name}.example/", "body": "Seaweed"} for name in "ab"]


@pytest.fixture
def replies(monkeypatch):
    """What `text` returns or raises, in turn. The package has no address to point at a mock."""
    from ddgs.ddgs import DDGS

    class Script(list):
        calls = ()

    script = Script()

    class Fake:
        def __init__(self, **options):
            inspect.signature(DDGS).bind(**options)

        def text(self, query, *, region, max_results, page):
            script.calls += ((query, region, page),)
            reply = script.pop(0) if script else DDGSException("No results found.")
            if isinstance(reply, Exception):
                raise reply
            return reply

    monkeypatch.setattr(ddgs, "DDGS", Fake)
    return script


def searcher(**options):
    return Searcher(config(FOCUSED_SEARCH="ddgs"), USER_AGENT, **options)


def test_pages_are_taken_until_none_is_left(replies):
    replies += [PAGE[:1], PAGE]
    assert urls(searcher(language="cy", countries=["GB"]).search("gwymon", 10)) == [hit["href"] for hit in PAGE]
    assert [(region, page) for _, region, page in replies.calls] == [("uk-cy", 1), ("uk-cy", 2), ("uk-cy", 3)]


def test_no_hits_is_no_failure(replies):
    replies += [DDGSException("No results found."), PAGE]
    assert searcher().search("kelp", 10) == []


def test_no_hits_even_for_a_common_word_is_throttling(replies, waits):
    with pytest.raises(Failure, match="throttling"):
        searcher().search("kelp", 10)


@pytest.mark.parametrize("error", [DDGSException("202"), RatelimitException(), TimeoutException(), ValueError("proxy")])
def test_faults_are_tried_again_and_then_reported(replies, waits, error):
    replies += [error, PAGE, error, error, error]
    assert len(searcher().search("kelp", 2)) == 2
    with pytest.raises(Failure, match="ddgs got no answer"):
        searcher().search("kelp", 2)


def test_without_the_extra_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr("focused.seeds.providers.ddgs.find_spec", lambda name: None)
    with pytest.raises(Mistake, match=r"focused\[ddgs\]"):
        searcher()
