import threading
from itertools import pairwise

import pytest

from focused.search import live
from focused.search.engine import SearchEngine
from focused.search.library import SearchRequest
from focused.search.professions import profession_of
from focused.search.query import Query
from tests.support.pages import behind, settings_for
from tests.support.providers import Article, Hit, Reply, Searxng, Wikipedia
from tests.support.web import A, B, C, page, plain, prose, reply


@pytest.fixture
def search(web, tmp_path, monkeypatch):
    behind(web, monkeypatch)

    def search(provider, text, profession=None, on_hit=lambda hit: None, **settings):
        engine = SearchEngine(settings_for(tmp_path, **provider.settings, **settings))
        running = engine.live_search(SearchRequest(Query.parse(text), profession and profession_of(profession)))
        running.run(on_hit)
        return running

    return search


def test_the_high_queue_goes_first_and_pages_rank_by_their_words(web, search):
    hits = [
        Hit(f"{A}/low", "Marshes", "grey " * 9),
        Hit(f"{B}/high", "Waders", "The grey egret"),
        Hit(f"{C}/grey-egret", "Notes", "egret"),
    ]
    web.pages = {
        f"{A}/low": page(title="The grey egret", text="A grey egret. " * 5 + prose()),
        f"{B}/high": page(text="A grey egret. " * 2 + prose()),
        f"{C}/grey-egret": reply(301, Location="/moved"),
        f"{C}/moved": page(),
    }
    with Searxng(hits) as provider:
        found = search(provider, "grey egret", CONCURRENT_REQUESTS=1)
    assert web.asked == [f"{C}/grey-egret", f"{C}/moved", f"{B}/high", f"{A}/low"]
    assert [hit.url for hit in found.hits()] == [f"{A}/low", f"{B}/high", f"{C}/moved"]


def test_politeness_and_the_address_guard_hold(web, search):
    urls = [f"{A}/1", f"{A}/2", f"{A}/closed", f"{B}/dead", f"{web.url}/private", f"{C}/unwanted"]
    web.pages = {f"{A}/1": page(), f"{A}/2": page(), f"{A}/robots.txt": plain("User-agent: *\nDisallow: /closed")}
    web.pages[f"{C}/unwanted"] = page(text=f"{prose()} Ibis.")
    with Searxng([Hit(url, "Birds") for url in urls]) as provider:
        found = search(provider, "birds -ibis", DOWNLOAD_DELAY=0.3)
    assert sorted(web.asked) == [f"{A}/1", f"{A}/2", f"{B}/dead", f"{C}/unwanted"]
    assert all(later - earlier >= 0.3 for earlier, later in pairwise(web.times(A)))
    assert {hit.url: hit.unfetched[:10] for hit in found.hits()} == {
        f"{A}/1": "",
        f"{A}/2": "",
        f"{A}/closed": "disallowed",
        f"{web.url}/private": "a private,",
    }


def test_phrases_and_exclusions_hold_for_pages_from_the_web(web, search):
    texts = {"phrase": "A grey egret.", "apart": "An egret is grey.", "excluded": "A grey egret and a big dog."}
    web.pages = {f"{A}/{name}": page(text=f"{prose()} {text}") for name, text in texts.items()}
    with Searxng([Hit(url, "Grey egret") for url in web.pages]) as provider:
        found = search(provider, '"grey egret" -"big dog"')
    assert set(provider.queries) == {'"grey egret"'}
    assert [hit.url for hit in found.hits()] == [f"{A}/phrase"]


def test_wikipedia_is_asked_for_the_profession_and_its_external_links_are_fetched(web, search):
    web.pages = {f"{A}/class-ranks": page(title="Class ranks")}
    with Wikipedia([Article("Class", "A class in biology", (f"{A}/class-ranks",))]) as provider:
        found = search(provider, "class", "biologist")
    assert provider.queries[0] == "class biology"
    assert {hit.title for hit in found.hits()} == {"Class", "Class ranks"}
    assert web.asked == [f"{A}/class-ranks"]


def test_pages_arrive_while_the_provider_is_still_asked(web, search):
    hits, arrived = [Hit(f"http://host{n}.example/", "Birds") for n in range(25)], threading.Event()
    web.pages = {hit.url: page() for hit in hits}
    with Searxng(hits) as provider:
        answer = provider.answer
        provider.answer = lambda request: (request.params["pageno"] == "1" or arrived.wait(100)) and answer(request)
        found = search(provider, "birds", on_hit=lambda hit: arrived.set(), FOCUSED_SEARCH_RESULTS=25)
    assert found.fetched == len(web.asked) == 25


def test_a_slow_page_is_left_at_the_deadline(web, search, monkeypatch):
    timers, released = [], threading.Event()
    monkeypatch.setattr(
        live.threading, "Timer", lambda *given, new=threading.Timer: timers.append(given[1]) or new(*given)
    )
    web.pages = {f"{A}/": page(), f"{B}/": lambda request: released.wait(100) and None}
    with Searxng([Hit(f"{A}/", "Birds"), Hit(f"{B}/", "Birds")]) as provider:
        found = search(provider, "birds", on_hit=lambda hit: timers[0]())
    released.set()
    assert [hit.unfetched for hit in found.hits()] == ["", "time ran out"]


def test_a_failing_provider_is_named(search):
    with Searxng() as provider:
        provider.faults.append(Reply("", 403))
        assert "searxng refuses to send JSON" in search(provider, "birds").error
