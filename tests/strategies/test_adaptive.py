import json
import sqlite3
from contextlib import closing
from functools import cache

import msgpack
import numpy as np
import pytest

from focused.core.document import Link
from focused.core.entry import Entry
from focused.core.resources import bundled
from focused.strategies.adaptive import Adaptive, experience, reward, shortlist
from focused.strategies.base import Listed, Review, Search
from focused.strategies.bestfirst import BestFirst
from tests.support.dry_run import DryRun, context_for, parse
from tests.support.encoder import encoder
from tests.support.released import released_folder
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
    assert kept(dry_run(site, BestFirst).run([f"{A}/"], 40)) <= 10
    assert kept(dry_run(site).run([f"{A}/"], 40)) >= 30


def test_it_weighs_all_the_pages_that_point_to_a_link():
    pages = {
        f"{A}/b1": html("/both|One", "/once|Two", "/anywhere|Six"),
        f"{A}/b2": html("/both|One", "/anywhere|Six", "/other|Ten"),
        f"{A}/t1": html("/anywhere|Six", subject="taxes"),
        f"{A}/t2": html("/anywhere|Six", subject="taxes"),
    }
    waiting = dry_run(pages.get).run(pages, 4).waiting
    assert waiting[f"{A}/both"].score > max(waiting[f"{A}/once"].score, waiting[f"{A}/anywhere"].score)


def test_a_menu_on_every_page_does_not_outrank_links_on_topic():
    def site(url):
        return html(f"{url}0|Birds", body='<nav><a href="/privacy">Privacy</a></nav>')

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

    assert kept(dry_run(site).run([f"{A}/"], 50)) >= 14  # of 25 at most; taking the indexes in turn gives 10


def test_one_rich_host_does_not_starve_another():
    def site(url):
        return html(*(f"{host}/{n}|Birds" for host in (A, B) for n in range(100))) if url == f"{A}/" else html()

    assert sum(url.startswith(B) for url in dry_run(site).run([f"{A}/"], 60).pages) >= 10


def test_a_resume_goes_on_with_what_was_learnt():
    first, second = dry_run(FOLDERS).run([f"{A}/"], 20), dry_run(FOLDERS)
    second.strategies[0].restore(msgpack.unpackb(msgpack.packb(first.strategies[0].state())))
    second.waiting = dict(first.waiting)
    second.carry_out(second.strategies[0], [Review(1000)])  # as at the start of every run
    links = [Link(f"{A}/{folder}/999", "Item") for folder in "pq"]
    before, after = ([offer.score for offer in run.strategies[0].discover(links, Listed(A))] for run in (first, second))
    assert after[0] < after[1]
    assert after[0] / after[1] == pytest.approx(before[0] / before[1], abs=0.05)


def test_links_beyond_the_shortlist_or_from_another_strategy_are_not_lost(monkeypatch):
    monkeypatch.setattr(shortlist, "CAPACITY", 20)
    monkeypatch.setattr("focused.strategies.adaptive.strategy.CAPACITY", 20)
    for name in ("BATCH", "REVIEWED"):
        monkeypatch.setattr(f"focused.strategies.adaptive.strategy.{name}", 10)
    run = dry_run(FOLDERS)
    run.waiting[f"{A}/q/old"] = Entry(f"{A}/q/old", 0.9, evidence={"depth": 3})
    assert len(run.run([f"{A}/"], 5).strategies[0].shortlist.rows) <= 20
    assert (len(run.run().pages), kept(run)) == (202, 51)


def test_the_bundled_networks_were_trained_on_these_features():
    model = json.loads(bundled("models", "links.json").read_bytes())
    assert model["page"]["features"] == list(reward.FEATURES)
    assert model["link"]["features"] == model["hub"]["features"] == list(experience.FEATURES)


def test_it_learns_which_links_are_dead():
    def fetch(url):
        if url == f"{A}/":
            return parse(url, html(*(f"/{'pq'[n % 2]}/{n}|Birds" for n in range(200))))
        return parse(url, html()) if "/q/" in url else None

    run = DryRun([Adaptive(context_for("birds"))], fetch).run([f"{A}/"], 60)
    assert len(run.taken) - len(run.pages) <= 12


def test_it_tries_another_site_when_the_one_that_it_knows_gives_nothing():
    def site(url):
        if url == f"{A}/":
            return html(*(f"/{n}|Item {n}" for n in range(200)), f"{B}/|Partner")
        if url == f"{B}/":
            return html(*(f"/{n}|Birds" for n in range(30)), subject="taxes")
        return html(subject="birds" if url.startswith(B) else "taxes")

    assert kept(dry_run(site).run([f"{A}/"], 50)) >= 25


def test_the_users_verdicts_turn_it_to_other_links_also_after_a_resume():
    def site(url):
        return html(*(f"/{'pq'[n % 2]}/{n}|Item {n}" for n in range(200))) if url == f"{A}/" else html()

    for wanted in ("/p/", "/q/"):
        run = dry_run(site).run([f"{A}/", f"{A}/p/0", f"{A}/q/1"], 12)
        state, run.strategies = msgpack.packb(run.strategies[0].state()), [Adaptive(run.context)]
        run.strategies[0].restore(msgpack.unpackb(state))
        run.tell("correct", {url: float(wanted in url) for url in run.pages})
        assert all(wanted in url for url in list(run.run(pages=22).pages)[12:])


def test_what_a_released_crawl_has_learnt_is_kept(tmp_path):
    with closing(sqlite3.connect(released_folder("adaptive", tmp_path) / "crawl.sqlite")) as db:
        [(saved,)] = db.execute("SELECT value FROM notes WHERE name LIKE 'strategy/Adaptive/%'")
        rows = db.execute("SELECT url, anchor, evidence FROM links WHERE state = 'waiting' AND evidence IS NOT NULL")
        entries = [Entry(url, 0.5, anchor=anchor, evidence=msgpack.unpackb(evidence)) for url, anchor, evidence in rows]
    released, strategy = msgpack.unpackb(saved), Adaptive(context_for("coral reefs"))
    strategy.restore(released)
    before, after = released["learner"], strategy.state()["learner"]
    assert (after["slots"], after["names"]) == (before["slots"], before["names"])
    assert after["arrays"][0][-2048:] == before["arrays"][0][-2048:] != bytes(2048)
    [rescored] = strategy.review(entries)
    assert len(set(rescored.scores.values())) == len(entries) > 3
    assert np.isfinite(list(rescored.scores.values())).all()


def test_search_results_are_scored_once_and_by_their_words():
    links = [Link(f"{A}/1", "Tax office", "Forms and rates"), Link(f"{A}/2", "Birds", "All about birds")]
    bad, good = Adaptive(context_for("birds")).discover(links * 2, Search("birds"))
    assert 1 > good.score > 2 * bad.score > 0


def test_a_semantic_crawl_learns_and_resumes(web, crawl):
    encoder()
    web.pages = {f"{A}/": page(*(f"/{'pqrs'[n % 4]}/{n}|Item {n}" for n in range(200)), subject="taxes")}
    web.otherwise = lambda url: page(subject="birds" if "/q/" in url else "taxes")
    crawl("FOCUSED_RELEVANCE=semantic", spider="adaptive", max_pages=25)
    crawl("FOCUSED_RELEVANCE=semantic", spider="adaptive", max_pages=40)
    assert sum("/q/" in url for url in web.asked[25:]) >= 13
