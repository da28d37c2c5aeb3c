"""What every frontier promises, case by case."""

import math
from dataclasses import replace

import pytest

from focused.core.entry import Entry
from focused.core.frontier import Fate, Lease, Lull, Outcome, Tally
from focused.core.reasons import Reason

A, B, C = "http://a.example.org/", "http://b.example.net/", "http://c.example.com/"
DRY = Lull(math.inf, dry=True)


def links(start, count, score=0.5):
    return [Entry(f"{start}{number}", score) for number in range(count)]


def fetch(frontier, fate=Fate.DONE, **outcome):
    lease = frontier.lease()
    frontier.settle(lease, Outcome(fate, lease.entry, **{"page": fate is Fate.DONE, **outcome}))
    return lease.entry.url


def drain(frontier):
    urls = []
    while isinstance(lease := frontier.lease(), Lease):
        frontier.settle(lease, Outcome(Fate.DONE, lease.entry, page=True))
        urls.append(lease.entry.url)
    return urls


def test_the_best_goes_first_and_ties_in_order_of_discovery(crawl):
    frontier = crawl.open()
    frontier.offer([Entry(f"{C}z", 0.5), Entry(f"{A}y", 0.5), Entry(f"{C}a", 0.5), Entry(B, 0.9)])
    assert drain(frontier) == [B, f"{C}z", f"{A}y", f"{C}a"]
    assert frontier.lease() == DRY


def test_a_link_comes_back_as_it_was_offered(crawl):
    entry = Entry(f"{A}%C3%A9", 0.1 + 0.2, 3, B, "বক 🐦", {"v": b"\x00\xff", 1: [None, 2.5]}, True, 2, 1)
    frontier = crawl.open()
    frontier.offer([entry])
    assert frontier.best(5) == [entry]
    assert frontier.lease().entry == entry


def test_twins_are_one_link_that_is_fetched_once(crawl):
    frontier, twin = crawl.open(), "https://www.a.example.org/"
    frontier.offer([Entry(A, 0.5), Entry(twin, 0.6)])
    assert fetch(frontier, relevance=0.0) == A
    frontier.offer([Entry(twin, 1.0)])
    assert frontier.known([twin, B]) == ({}, {twin: 0.0})
    assert frontier.lease() == DRY


def test_a_waiting_link_rises_and_falls(crawl):
    frontier = crawl.open()
    frontier.offer([Entry(A, 0.5), Entry(B, 0.6), Entry(C, 0.7)])
    frontier.offer([Entry(A, 0.8), Entry(B, 0.1)], raise_only=True)
    frontier.rescore({C: 0.4, f"{C}unknown": 1.0})
    assert [(entry.url, entry.score) for entry in frontier.best(9)] == [(A, 0.8), (B, 0.6), (C, 0.4)]


@pytest.mark.parametrize("limit", [{"max_pages": 2}, {"max_kept": 2}])
def test_leases_count_against_the_budget_until_they_fail(crawl, limit):
    frontier = crawl.open(per_host=9, **limit)
    frontier.offer(links(A, 9))
    first, _ = frontier.lease(), frontier.lease()
    assert frontier.lease() == Lull(math.inf)
    frontier.settle(first, Outcome(Fate.DONE, first.entry, free=True))
    fetch(frontier, kept=True)
    assert frontier.lease() == Lull(math.inf)
    assert frontier.tally() == Tally(pages=1, kept=1, free=1, waiting=6, leased=1)


def test_a_cooling_host_lets_good_links_pass_but_not_poor_ones(crawl):
    frontier = crawl.open(delay=2)
    frontier.offer([*links(A, 2, 0.9), Entry(B, 0.6), Entry(C, 0.1)])
    assert [fetch(frontier, wait=2), fetch(frontier, wait=2)] == [f"{A}0", B]
    assert frontier.lease() == Lull(2)
    crawl.clock.now += 2
    assert drain(frontier) == [f"{A}1", C]


def test_a_free_host_is_found_behind_many_cooling_ones(crawl):
    frontier = crawl.open(delay=5)
    frontier.offer(entry for number in range(100) for entry in links(f"http://h{number}.test/", 2, 0.9))
    frontier.offer([Entry(A, 0.5)])
    assert len(urls := drain(frontier)) == 101
    assert urls[-1] == A
    crawl.clock.now += 5
    assert len(drain(frontier)) == 100


def test_hosts_on_one_address_share_its_delay(crawl):
    frontier = crawl.open(delay=2)
    frontier.offer([Entry(A, 0.5), Entry(B, 0.5)])
    frontier.settle(lease := frontier.lease(), Outcome(Fate.AGAIN, lease.entry, asked=False, address="192.0.2.1"))
    frontier.rescore({B: 0.6})
    frontier.settle(lease := frontier.lease(), Outcome(Fate.AGAIN, lease.entry, asked=False, address="192.0.2.1"))
    assert fetch(frontier, wait=2) == B
    assert frontier.lease() == Lull(2)


def test_a_site_over_its_share_gives_way_while_others_have_good_links(crawl):
    frontier = crawl.open(site_share=0.2)
    frontier.offer([*(Entry(f"http://h{n}.example.org/", 0.9) for n in range(40)), Entry(B, 0.8)])
    assert drain(frontier).index(B) == 10


@pytest.mark.parametrize(("cap", "pages"), [({"host_cap": 2}, 4), ({"site_cap": 3}, 3)])
def test_caps(crawl, cap, pages):
    frontier = crawl.open(**cap)
    frontier.offer([*links(A, 5), *links("http://other.example.org/", 5)])
    assert len(drain(frontier)) == pages
    assert frontier.lease() == DRY


def test_no_link_under_the_floor_is_leased(crawl):
    frontier = crawl.open()
    frontier.offer([Entry(A, 0.3)])
    assert isinstance(frontier.lease(floor=0.4), Lull)
    assert frontier.lease(floor=0.3).entry.url == A


def test_parked_links_are_leased_only_when_asked_for(crawl):
    frontier = crawl.open()
    frontier.offer([Entry(A, -0.5)])
    assert frontier.lease() == DRY
    assert frontier.lease(parked=True).entry.url == A


def test_what_was_set_aside_comes_back_in_time_or_on_a_resume(crawl):
    frontier = crawl.open()
    frontier.offer([Entry(A, 0.5), Entry(B, 0.5)])
    fetch(frontier, Fate.LATER, later=10)
    fetch(frontier, Fate.LATER)
    crawl.clock.now += 10
    frontier.revive()
    assert drain(frontier) == [A]
    frontier.revive(everything=True)
    assert drain(frontier) == [B]


def test_a_host_that_asked_to_be_left_alone_stays_closed_on_a_resume(crawl):
    frontier = crawl.open()
    frontier.offer([Entry(A, 0.5), Entry(B, 0.5)])
    fetch(frontier, Fate.AGAIN, closed=Reason.RATE_LIMITED, wait=600)
    fetch(frontier, Fate.AGAIN, closed=Reason.TIMEOUT, wait=600)
    assert frontier.lease() == DRY
    frontier.revive(everything=True)
    assert drain(frontier) == [B]
    assert frontier.closed_hosts(9) == {"a.example.org": Reason.RATE_LIMITED}


def test_a_redirect_keeps_its_place_and_a_known_target_is_not_fetched_again(crawl):
    frontier = crawl.open()
    frontier.offer([Entry(A, 0.5), Entry(B, 0.5)])
    for _ in range(2):
        frontier.settle(lease := frontier.lease(), Outcome(Fate.MOVED, replace(lease.entry, url=C)))
        if lease.entry.url == A:
            assert fetch(frontier) == C
    assert frontier.lease() == DRY


def test_thousands_of_links_at_once(crawl):
    frontier, entries = crawl.open(), [Entry(f"{A}{number}", number / 9000) for number in range(9000)]
    frontier.offer(entries)
    assert len(frontier.known([entry.url for entry in entries]).waiting) == 9000
    frontier.prune(1500)
    assert frontier.best(2000) == entries[:-1501:-1]
    assert frontier.tally() == Tally(waiting=1500, pruned=7500)


def test_a_page_is_no_duplicate_of_itself(crawl):
    frontier = crawl.open()
    assert [frontier.original_of(2**63 + 5, url) for url in (A, "https://a.example.org/", B)] == [None, None, A]


def test_a_new_run_keeps_what_was_committed_and_fetches_the_rest_again(crawl):
    frontier = crawl.open(per_host=2)
    frontier.offer(links(A, 3))
    fetch(frontier, kept=True)
    frontier.lease()
    for name in ("strategy/Shark", "robots/a"):
        frontier.save(name, {"weights": b"\x00\xff", 1: None})
    crawl.commit(frontier)
    fetch(frontier, kept=True)
    frontier.prepare()
    frontier = crawl.open()
    assert frontier.tally() == Tally(pages=1, kept=1, waiting=2)
    assert frontier.load("strategy/Shark") == frontier.load("robots/a") == {"weights": b"\x00\xff", 1: None}
    assert frontier.load("other") is None
    assert drain(frontier) == [f"{A}1", f"{A}2"]
