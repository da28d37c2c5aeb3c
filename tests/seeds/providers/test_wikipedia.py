from concurrent.futures import ThreadPoolExecutor

import pytest

from focused.core.errors import Failure
from focused.seeds.providers import client, mediawiki
from tests.support.providers import Article, Reply
from tests.support.searching import USER_AGENT, searcher, urls
from tests.support.web import A, B, page, prose


def outside(links, wikipedia):
    return [url for url in urls(links) if not url.startswith(wikipedia.url)]


def test_articles_alternate_with_their_links_which_are_spread_over_sites(wikipedia):
    wikipedia.hits = [
        Article("Kelp", "kelp kelp", [f"https://big.org/{n}" for n in range(30)] + ["https://a.org/", "//b.org/x"]),
        Article("Giant kelp (plant)?", "A kelp & more", ["https://www.big.org/z", "https://c.org/", "mailto:a@c.org"]),
    ]
    found = searcher(wikipedia).search("kelp", 7)
    assert urls(found) == [
        f"{wikipedia.url}/en/wiki/Kelp",
        "https://big.org/0",
        "https://a.org/",
        "https://b.org/x",
        f"{wikipedia.url}/en/wiki/Giant_kelp_(plant)%3F",
        "https://c.org/",
        "https://big.org/1",
    ]
    assert (found[4].anchor, found[4].context) == ("Giant kelp (plant)?", "A kelp & more")
    assert len(wikipedia.requests) == 2


def test_identifiers_are_dropped_and_archive_copies_unwrapped(wikipedia):
    links = [
        "https://doi.org/10.1000%2Fx",
        "https://journal.example/doi/10.1111/j.1.x",
        "https://search.worldcat.org/oclc/1",
        "https://books.google.co.uk/books?id=1",
        "https://www.wikidata.org/wiki/Q1",
        "https://archive.today/AbCd",
        "https://web.archive.org/web/20100101000000/http://old.example/page",
        "https://live.example/page",
        "https://notdoi.org/",
    ]
    wikipedia.hits = [Article("Kelp", "", links)]
    expected = ["https://live.example/page", "https://notdoi.org/", "http://old.example/page"]
    assert outside(searcher(wikipedia).search("kelp", 20), wikipedia) == expected


def test_links_that_name_the_topic_or_are_cited_twice_come_first(wikipedia):
    wikipedia.hits = [
        Article("Kelp", "kelp", ["https://other.example/", "https://twice.example/", "https://a.example/kelp-farms"]),
        Article("Seaweed", "kelp", ["https://twice.example/"]),
    ]
    expected = ["https://a.example/kelp-farms", "https://twice.example/", "https://other.example/"]
    assert outside(searcher(wikipedia).search("kelp", 20), wikipedia) == expected


def test_long_articles_cost_a_handful_of_requests_and_do_not_crowd_out_the_best(wikipedia):
    wikipedia.hits = [Article(f"Sea {n}", "kelp", [f"https://s{n}.example/{k}" for k in range(900)]) for n in range(9)]
    wikipedia.hits.append(Article("Kelp", "kelp", ["https://best.example/"]))
    found = searcher(wikipedia).search("kelp", 20)
    assert (len(found), found[1].url) == (20, "https://best.example/")
    assert len(wikipedia.requests) == 5


def test_articles_fill_the_list_when_they_cite_nothing(wikipedia):
    wikipedia.hits = [Article(f"Kelp {n}") for n in range(30)]
    assert len(searcher(wikipedia).search("kelp", 20)) == 20


def test_words_that_no_article_holds_together_are_sought_apart(wikipedia):
    wikipedia.hits = [Article("Kelp")]
    assert len(searcher(wikipedia).search("kelp tundra", 5)) == 1
    assert wikipedia.queries == ["kelp tundra", "kelp OR tundra"]


@pytest.mark.parametrize(("language", "edition"), [(None, "en"), ("es", "es"), ("pt-BR", "pt"), ("nb", "no")])
def test_the_language_chooses_the_edition(wikipedia, language, edition):
    wikipedia.hits = [Article("Alga parda ñ")]
    assert urls(searcher(wikipedia, language=language).search("alga", 1)) == [
        f"{wikipedia.url}/{edition}/wiki/Alga_parda_%C3%B1"
    ]


def test_it_names_itself_and_waits_when_the_servers_lag(wikipedia, waits, caplog):
    wikipedia.hits = [Article("Kelp")]
    wikipedia.faults += [
        wikipedia.error("maxlag", {"Retry-After": "1"}),
        Reply("slow down", 429, {"Retry-After": "40"}),
    ]
    assert searcher(wikipedia).search("kelp", 5)
    assert waits == [5, 40]
    assert caplog.messages == ["the search provider is too busy (maxlag); waiting 5 s"]
    assert wikipedia.requests[0].params["maxlag"] == "5"
    assert wikipedia.requests[0].headers["User-Agent"].startswith(f"{USER_AGENT} python-requests/")


def test_a_lasting_rate_limit_points_to_the_contact_setting(wikipedia, waits):
    wikipedia.faults += [Reply("slow down", 429)] * 3
    with pytest.raises(Failure, match="FOCUSED_CONTACT"):
        searcher(wikipedia).search("kelp", 5)


@pytest.mark.parametrize("code", ["internal_api_error_DBConnectionError", "cirrussearch-backend-error", None])
def test_one_transient_error_or_timeout_costs_nothing(wikipedia, waits, monkeypatch, code):
    monkeypatch.setattr(client, "TIMEOUT", 1)
    wikipedia.hits = [Article("Kelp")]
    wikipedia.faults.append(wikipedia.error(code) if code else Reply(" " * 30, drip=0.1))
    assert searcher(wikipedia).search("kelp", 1)


@pytest.mark.parametrize(("code", "attempts"), [("internal_api_error", 3), ("badvalue", 1)])
def test_an_error_sent_as_a_success_is_a_failure(wikipedia, waits, code, attempts):
    wikipedia.faults += [wikipedia.error(code)] * 9
    with pytest.raises(Failure, match=code):
        searcher(wikipedia).search("kelp", 5)
    assert len(wikipedia.requests) == attempts


def test_all_searches_keep_one_pace_and_pause_after_a_slow_answer(wikipedia, monkeypatch):
    monkeypatch.undo()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(mediawiki, "SLOW", 0.1)
    monkeypatch.setattr(mediawiki, "PAUSE", 0.6)
    wikipedia.faults.append(Reply({}, drip=0.1))
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda word: searcher(wikipedia).search(word, 1), "abc"))
    first, second, third = (request.time for request in wikipedia.requests)
    assert (second - first >= 0.2 + 0.6, third - second >= 0.2) == (True, True)


def test_a_placeholder_is_no_contact(wikipedia, web, crawl):
    web.pages = {f"{A}/": page()}
    wikipedia.hits, crawl.direct = [Article("Birds", "", [f"{A}/"])], True
    settings = [f"{name}={value}" for name, value in wikipedia.settings.items()]
    result = crawl(*settings, "FOCUSED_CONTACT=you@example.org", seeds=None)
    assert result.said.count("FOCUSED_CONTACT is the placeholder you@example.org") == 1
    agents = {request.headers["User-Agent"] for request in (wikipedia.requests[0], web.hits[0])}
    assert [agent.startswith("focused/") and "example.org" not in agent for agent in agents] == [True, True]


def test_the_articles_are_used_if_their_links_cannot_be_had(wikipedia, caplog):
    wikipedia.hits = [Article("Kelp", "", ["https://a.example/"])]
    wikipedia.faults += [None, wikipedia.error("badvalue")]
    assert urls(searcher(wikipedia).search("kelp", 2)) == [f"{wikipedia.url}/en/wiki/Kelp"]
    assert "using what it had sent" in caplog.text


def test_backlinks_go_on_past_an_empty_list_and_to_the_www_twin(wikipedia):
    wikipedia.most_rows = 2
    wikipedia.hits = [Article(f"Talk:{n}", links=["https://reef.org/"], namespace=1) for n in range(2)]
    wikipedia.hits += [Article("Reef", links=["http://reef.org/a"]), Article("Atoll", links=["https://www.reef.org/"])]
    assert [link.anchor for link in searcher(wikipedia).backlinks("https://reef.org/page", 5)] == ["Reef", "Atoll"]


def test_a_crawl_starts_from_the_topic_alone_although_robots_txt_bars_the_api(wikipedia, web, crawl):
    links = [f"{A}/", f"https://web.archive.org/web/2010/{B}/", "https://doi.org/10.1000/1"]
    wikipedia.hits = [Article("Birds", prose(), links)]
    web.pages = {f"{A}/": page(), f"{B}/": page()}
    crawl.direct = True
    settings = [f"{name}={value}" for name, value in wikipedia.settings.items()]
    result = crawl(*settings, "FOCUSED_ALLOW_PRIVATE=1", seeds=None, max_pages=3)
    assert result.kept == [f"{wikipedia.url}/en/wiki/Birds", f"{A}/", f"{B}/"]
    assert len(wikipedia.api_requests) == 2
