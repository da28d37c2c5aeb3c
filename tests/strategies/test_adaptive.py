from functools import cache

import msgpack
import pytest

from focused.core.document import Link
from focused.core.entry import Entry
from focused.strategies.adaptive import Adaptive, shortlist
from focused.strategies.base import Listed, Search
from focused.strategies.shark import Shark
from tests.support.dry_run import DryRun, context_for, parse
from tests.support.encoder import encoder
from tests.support.web import A, B, html, page


def dry_run(site, kind=Adaptive):
    """`site` gives the HTML at a URL."""
    return DryRun([kind(context_for("birds"))], cache(lambda url: parse(url, site(url))))


def kept(run):
    return sum(each.judgement.keep for each in run.pages.values())


def sorted_by(marker, link):
    """A home page lists 200 links that look alike, and those with `marker` in their URL, one in four, are on birds."""

    def site(url):
        if url == f"{A}/":
            return html(*map(link, range(200)), subject="taxes")
        return html(subject="birds" if marker in url else "taxes")

    return site


FOLDERS = sorted_by("/q/", lambda n: f"/{'pqrs'[n % 4]}/{n}|Item {n}")


@pytest.mark.parametrize(
    "site",
    [
        FOLDERS,
        sorted_by("q.example", lambda n: f"http://{'pqrs'[n % 4]}.example.org/{n}|Item {n}"),
        sorted_by("=1", lambda n: f"/{n}?x={n % 4}|{['Blue', 'Green', 'Red', 'Grey'][n % 4]} item"),
    ],
    ids=["folder", "host", "anchor"],
)
def test_it_learns_what_marks_the_links_that_pay(site):
    assert kept(dry_run(site, Shark).run([f"{A}/"], 40)) <= 10
    assert kept(dry_run(site).run([f"{A}/"], 40)) >= 30


def test_it_weighs_all_the_pages_that_point_to_a_link():
    pages = {
        f"{A}/b1": html("/both|One", "/once|Two", "/anywhere|Six"),
        f"{A}/b2": html("/both|One", "/anywhere|Six", "/other|Ten"),
        f"{A}/t1": html("/anywhere|Six", subject="taxes"),
        f"{A}/t2": html("/anywhere|Six", subject="taxes"),
    }
    waiting = dry_run(pages.get).run(pages, 4).waiting
    assert waiting[f"{A}/both"].score > waiting[f"{A}/once"].score > waiting[f"{A}/anywhere"].score


def test_a_menu_gains_nothing_by_standing_on_every_page():
    def site(url):
        return html(f"{url}0|Two", body='<nav><a href="/privacy">Privacy</a></nav>')

    assert f"{A}/privacy" not in dry_run(site).run([f"{A}/1"], 20).pages


def test_a_seed_stays_first_though_another_seed_points_to_it():
    run = dry_run(lambda url: html("/2|Tax form", "/3|Birds")).run([f"{A}/1", f"{A}/2"], 2)
    assert list(run.pages) == [f"{A}/1", f"{A}/2"]


def test_it_tunnels_through_the_kind_of_index_that_has_led_to_the_topic():
    def site(url):
        if url == f"{A}/":
            return html(*(f"/{'pqrs'[n % 4]}/{n}|Item {n}" for n in range(120)), subject="taxes")
        if "/leaf" in url:
            return html()
        return html(*[f"/leaf/{url.rpartition('/')[2]}|Birds"] * ("/q/" in url), subject="taxes")

    assert kept(dry_run(site).run([f"{A}/"], 50)) >= 18  # of 25 at most; taking the indexes in turn gives 10


def test_one_rich_host_does_not_starve_another():
    def site(url):
        return html(*(f"{host}/{n}|Birds" for host in (A, B) for n in range(100))) if url == f"{A}/" else html()

    assert sum(url.startswith(B) for url in dry_run(site).run([f"{A}/"], 60).pages) >= 10


def test_a_resume_goes_on_with_what_was_learnt():
    first, second = dry_run(FOLDERS).run([f"{A}/"], 20), dry_run(FOLDERS)
    second.strategies[0].restore(msgpack.unpackb(msgpack.packb(first.strategies[0].state())))
    links = [Link(f"{A}/{folder}/999", "Item") for folder in "pq"]
    before, after = ([offer.score for offer in run.strategies[0].discover(links, Listed(A))] for run in (first, second))
    assert after[0] < after[1]
    assert after[0] / after[1] == pytest.approx(before[0] / before[1], abs=0.03)


def test_links_beyond_the_shortlist_or_from_another_strategy_are_not_lost(monkeypatch):
    monkeypatch.setattr(shortlist, "CAPACITY", 20)
    for name in ("BATCH", "REVIEWED"):
        monkeypatch.setattr(f"focused.strategies.adaptive.strategy.{name}", 10)
    run = dry_run(FOLDERS)
    run.waiting[f"{A}/q/old"] = Entry(f"{A}/q/old", 0.9, evidence={"depth": 3})
    assert len(run.run([f"{A}/"], 5).strategies[0].shortlist.urls) <= 20
    assert (len(run.run().pages), kept(run)) == (202, 51)


def test_search_results_are_scored_by_their_words():
    links = [Link(f"{A}/1", "Tax office", "Forms and rates"), Link(f"{A}/2", "Birds", "All about birds")]
    bad, good = Adaptive(context_for("birds")).discover(links, Search("birds"))
    assert 1 > good.score > 2 * bad.score > 0


def test_a_semantic_crawl_learns_and_resumes(web, crawl):
    encoder()
    web.pages = {f"{A}/": page(*(f"/{'pqrs'[n % 4]}/{n}|Item {n}" for n in range(200)), subject="taxes")}
    web.otherwise = lambda url: page(subject="birds" if "/q/" in url else "taxes")
    crawl("FOCUSED_RELEVANCE=semantic", spider="adaptive", max_pages=25)
    crawl("FOCUSED_RELEVANCE=semantic", spider="adaptive", max_pages=40)
    assert sum("/q/" in url for url in web.asked[25:]) >= 13
