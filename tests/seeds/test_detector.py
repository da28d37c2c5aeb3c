import pytest

from focused.core.document import Document, Link
from focused.core.errors import Failure
from focused.relevance.topics.topic import Topic
from focused.seeds.detector import find_seeds
from tests.support.advice import Kelp, url
from tests.support.providers import Article, Hit
from tests.support.searching import searcher, urls

KELP = Topic("kelp", "kelp")


def web(**pages):
    """Each page is its text and the names that it links to."""
    asked = []

    def fetch(addresses):
        asked.extend(addresses)
        return [
            Document(url(name), "text/html", text=text, links=[Link(url(link), link) for link in links])
            for name, (text, *links) in pages.items()
            if url(name) in addresses
        ]

    fetch.asked = asked
    return fetch


def test_a_title_and_url_on_topic_outweigh_the_engines_order(searxng):
    searxng.hits = [
        Hit(url("shoes"), "Shoes", "kelp " * 9),
        Hit(url("a"), "Kelp", "kelp"),
        Hit(url("kelp"), "", "kelp"),
    ]
    seeds = find_seeds(KELP, Kelp(), searcher(searxng), 10)
    assert urls(seeds) == [url("a"), url("kelp"), url("shoes")]
    assert (seeds[0].title, seeds[0].reason) == ("Kelp", "result 2, match 1.00")
    assert all(0 < seed.score <= 1 for seed in seeds)


def test_a_source_that_several_articles_cite_is_an_authority(wikipedia):
    wikipedia.hits = [Article("Kelp", "kelp", ["http://once.org/", "http://twice.org/"])]
    wikipedia.hits.append(Article("Kelp forest", "", ["http://twice.org/"]))
    seeds = {seed.url: seed for seed in find_seeds(KELP, Kelp(), searcher(wikipedia), 10)}
    assert seeds["http://twice.org/"].score > seeds["http://once.org/"].score
    assert seeds["http://twice.org/"].reason == "cited in Kelp; Kelp forest, match 0.50, authority 1.00"


def test_the_neighbourhood_drops_the_dead_and_finds_what_the_search_missed(searxng):
    searxng.hits = [Hit(url(name), "Kelp") for name in ("dead", "spam", "a", "b")]
    fetch = web(
        spam=["casino", "kelp-pills"],
        a=["kelp", "kelp-atlas", "kelp-pills", "kelp-once", "imprint", "b"],
        b=["kelp", "kelp-atlas", "imprint"],
        **{"kelp-atlas": ["kelp"]},
    )
    seeds = find_seeds(KELP, Kelp(), searcher(searxng), 10, fetch)
    assert urls(seeds) == [url("b"), url("a"), url("kelp-atlas"), url("spam")]
    assert seeds[2].reason.startswith("linked from 2 results")
    assert len(fetch.asked) == 5


def test_if_nothing_can_be_fetched_the_results_still_stand(searxng, caplog):
    assert len(find_seeds(KELP, Kelp(), searcher(searxng), 5, web())) == 5
    assert "no result could be fetched" in caplog.text


def test_a_topic_files_keywords_are_searched_and_its_exclusions_obeyed(searxng):
    searxng.hits = [Hit(url("a"), "Kelp"), Hit(url("b"), "Kelp diet pills"), Hit(url("c"), "Otters")]
    topic = Topic("kelp", "Undersea forests", {"frond": 1, "otter": 3}, exclude=["diet pill"])
    assert set(urls(find_seeds(topic, Kelp(), searcher(searxng), 5))) == {url("a"), url("c")}
    assert set(searxng.queries) == {"kelp", "otter frond"}


def test_a_topic_is_searched_in_its_translation(searxng):
    searxng.hits = [Hit(url("a"), "Algas")]
    topic = Topic("kelp", "kelp", language="en", translations={"es": {"algas": 2, "nutria": 1}})
    assert find_seeds(topic, Kelp(), searcher(searxng, language="es"), 1)
    assert searxng.queries == ["algas", "algas nutria"]


def test_finding_nothing_is_a_failure_that_says_what_to_do(searxng):
    with pytest.raises(Failure, match=r"nothing for 'tundra'.*-a seeds="):
        find_seeds(Topic("tundra", "tundra"), Kelp(), searcher(searxng), 5)
