from focused.core.entry import Entry
from focused.core.reasons import Reason
from focused.strategies import distiller
from focused.strategies.distiller import PERIOD, Distiller
from tests.support.advice import context, made_page, url
from tests.support.web import A, page


def raised(adviser, *pages, score=0.4):
    """The offers of one period, which these pages begin."""
    pages = [*pages, *(made_page(f"filler{n}", 0.0) for n in range(PERIOD - len(pages)))]
    offers = []
    for visited in pages:
        visited.entry.score = score
        offers += adviser.visit(visited)
    return offers


def hub(name, links, relevance):
    """A list that is itself off topic, and whose visited links had this relevance."""
    return made_page(name, 0.2, links, fetched={f"{name}{n}": relevance for n in range(5)})


def test_the_links_of_a_good_hub_rise_above_those_of_a_bad_one():
    offers = raised(Distiller(context()), hub("bad", ["kelp-b"], 0.05), hub("good", ["kelp-a", "imprint"], 0.9))
    assert [offer.url for offer in offers] == [url("kelp-a"), url("kelp-b")]
    assert 1 > offers[0].score > offers[1].score > 0.4
    assert all(offer.evidence is None for offer in offers)


def test_it_follows_the_scale_of_the_spiders_own_scores():
    [offer] = raised(Distiller(context()), hub("good", ["kelp"], 0.9), score=0.95)
    assert 0.95 < offer.score < 1


def test_fetched_dead_and_raised_links_are_left_alone():
    adviser = Distiller(context())
    adviser.miss(Entry(url("kelp-dead"), 1), Reason.NOT_FOUND)
    pages = hub("good", ["kelp-dead", "kelp-seen", "kelp-new"], 0.9), made_page("kelp-seen", 0.9)
    assert [offer.url for offer in raised(adviser, *pages)] == [url("kelp-new")]
    assert raised(adviser) == []


def test_pages_without_links_or_relevance_raise_nothing():
    assert raised(Distiller(context())) == []
    assert raised(Distiller(context()), made_page("off", 0.0, ["kelp"])) == []


def test_the_graph_is_bounded(monkeypatch):
    monkeypatch.setattr(distiller, "WINDOW", 10)
    adviser = Distiller(context())
    for n in range(25):
        adviser.visit(made_page(n, 0.9, range(100, 600)))
    assert sum(len(node.links) for node in adviser.window) == 10 * distiller.MAX_LINKS


def test_in_a_crawl_it_lifts_a_link_from_the_end_of_the_queue(web, crawl):
    chores = [f"/chore{n}|Next" for n in range(60)]
    web.pages = {f"{A}/": page(*chores, "/last|Birds"), f"{A}/last": page()}
    web.otherwise = lambda address: page(subject="taxes")
    settings = {"spider": "bestfirst", "max_pages": 45}
    assert f"{A}/last" not in crawl(**settings, out="off").kept
    assert f"{A}/last" in crawl("FOCUSED_DISTILLER=1", **settings, out="on").kept
