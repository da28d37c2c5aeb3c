import msgpack

from focused.core.document import Link
from focused.strategies.base import Offer, Search
from focused.strategies.reseeder import Reseeder
from tests.support.advice import Kelp, context, made_page, url
from tests.support.providers import Hit, Searxng
from tests.support.web import WORDS, A, B, page


def searched_at(reseeder, relevances):
    return [n + 1 for n, relevance in enumerate(relevances) if reseeder.visit(made_page(n, relevance))]


def test_a_steady_harvest_needs_no_search():
    assert searched_at(Reseeder(context()), [0.9, 0.1, 0.1] * 100) == []


def test_a_collapse_is_answered_ever_more_rarely():
    assert searched_at(Reseeder(context()), [0.9] * 40 + [0.1] * 250) == [63, 93, 153, 273]


def test_each_search_has_new_words_even_after_a_resume():
    made = context(relevance=Kelp(["kelp", "otter", "otters", "urchin", "forest"]))
    first, second = Reseeder(made), Reseeder(made)
    assert first.idle() == [Search("kelp otter urchin", 10)]
    second.restore(msgpack.unpackb(msgpack.packb(first.state())))
    assert second.idle() == [Search("kelp forest", 10)]
    assert not second.idle()


def test_it_gives_up_after_three_searches_that_bring_nothing_new():
    reseeder = Reseeder(context())
    moves, searches = reseeder.idle(), 0
    while moves:
        searches += 1
        moves = reseeder.discover([], moves[0])
    assert searches == 3


def test_a_search_that_pays_earns_more():
    reseeder = Reseeder(context())
    for n in range(4):
        [search] = reseeder.idle()
        assert reseeder.discover([Link(url(n), "Kelp")], search) == [Offer(url(n), 1.0, None, "Kelp")]
        reseeder.visit(made_page(n, 0.9))


def test_a_crawl_without_seeds_searches_again_when_it_runs_dry(web, crawl):
    web.pages = {f"{A}/{n}": page() for n in range(6)} | {f"{B}/": page()}
    hits = [Hit(f"{A}/{n}", "Birds") for n in range(6)]
    hits.append(Hit(f"{B}/", "Field notes", WORDS["birds"].removeprefix("birds bird")))
    crawl.direct = True
    with Searxng(hits) as engine:
        result = crawl("FOCUSED_SEARCH=searxng", f"FOCUSED_SEARXNG_URL={engine.url}", seeds=None)
    assert f"{B}/" in result.kept
    assert engine.queries[0] == "birds"
