"""What the Redis frontier promises beyond the contract, when several workers use it."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from focused.core.entry import Entry
from focused.core.frontier import Fate, Lease, Lull, Outcome, Tally
from focused.storage.frontier.redis.connection import RedisGone
from tests.storage.frontier.conftest import LEASE_SECONDS, Shared
from tests.storage.frontier.test_contract import DRY, A, B, drain, fetch, links


def pair(shared, entries, **rules):
    one, other = (shared.open(worker=name, **rules) for name in ("one", "other"))
    one.offer(entries)
    one.commit()
    return one, other


def live_on(shared, *frontiers, seconds=LEASE_SECONDS + 5):
    for _ in range(seconds // 5):
        shared.clock.now += 5
        for frontier in frontiers:
            frontier.revive()


def test_racing_workers_never_get_the_same_link_or_pass_the_budget(shared):
    workers = [shared.open(200, f"w{number}", per_host=4) for number in range(4)]
    workers[0].offer(entry for number in range(3) for entry in links(f"http://h{number}.test/", 100))
    workers[0].commit()
    with ThreadPoolExecutor(4) as pool:
        urls = [url for some in pool.map(drain, workers) for url in some]
    urls += [url for worker in workers for url in drain(worker)]
    assert len(urls) == len(set(urls)) == 200


def test_a_hosts_delay_holds_for_all(shared):
    one, other = pair(shared, links(A, 2), delay=2)
    fetch(one, wait=2)
    one.commit()
    assert other.lease() == Lull(2)


def test_one_worker_meets_a_new_host_alone(shared):
    one, other = pair(shared, links(A, 5), per_host=4)
    first, _ = one.lease(), one.lease()
    assert isinstance(other.lease(), Lull)
    one.settle(first, Outcome(Fate.DONE, first.entry, page=True))
    one.commit()
    assert isinstance(other.lease(), Lease)


def test_a_page_is_leased_to_the_others_until_it_is_committed(shared):
    one, other = pair(shared, [Entry(A, 0.5)])
    fetch(one, kept=True)
    assert one.tally() == Tally(pages=1, kept=1)
    assert other.lease().retry_in < 1
    assert other.tally() == Tally(leased=1)
    one.commit()
    assert other.lease() == DRY
    assert other.tally() == Tally(pages=1, kept=1)


def test_a_dead_workers_pages_go_to_the_others_and_its_late_word_is_ignored(shared):
    one, other = pair(shared, links(A, 3), max_pages=3, host_cap=3)
    fetch(one)
    one.commit()
    fetch(one)
    late = one.lease()
    live_on(shared, other)
    assert drain(other) == [f"{A}1", f"{A}2"]
    other.commit()
    one.settle(late, Outcome(Fate.DONE, late.entry, page=True))
    one.commit()
    assert one.tally() == Tally(pages=3)


def test_a_living_worker_keeps_its_lease(shared):
    one, other = pair(shared, [Entry(A, 0.5)])
    one.lease()
    live_on(shared, one, other, seconds=10 * LEASE_SECONDS)
    assert drain(other) == []


def test_nobody_is_taken_for_dead_because_redis_was_away(shared):
    one, other = pair(shared, [Entry(A, 0.5)])
    one.lease()
    shared.clock.now += 10 * LEASE_SECONDS
    other.revive()
    assert drain(other) == []


def test_workers_that_all_died_long_ago_hold_up_no_new_one(shared):
    one, _ = pair(shared, [Entry(A, 0.5)])
    one.connection.ask("take_turn")
    one.lease()
    shared.clock.now += 10 * LEASE_SECONDS
    new = shared.open(worker="new")
    assert new.connection.ask("take_turn") is not False
    assert drain(new) == [A]


def test_a_request_whose_reply_got_lost_may_be_repeated(shared):
    one, _ = pair(shared, [Entry(A, 0.5), Entry(B, 0.5)])
    lease = one.lease()
    for _ in range(2):
        one.settle(lease, Outcome(Fate.DONE, lease.entry, page=True))
        one.connection.ask("claim", "b.example.net", "never heard of")
    one.commit()
    assert one.tally() == Tally(pages=1, waiting=1)


def test_a_newcomer_is_no_resume(shared):
    one, _ = pair(shared, [Entry(A, 0.5)])
    fetch(one, Fate.LATER)
    one.commit()
    newcomer = shared.open(worker="new", newcomer=True)
    newcomer.revive(everything=True)
    assert drain(newcomer) == []


def test_facts_are_shared_and_what_is_learnt_is_only_inherited(shared):
    one, other = pair(shared, [])
    for frontier, value in ((one, 1), (other, 2)):
        frontier.save("strategy/Shark", value)
        frontier.save("robots/a", value)
        frontier.commit()
    one.lease()
    assert (one.load("strategy/Shark"), one.load("robots/a")) == (1, 2)
    assert shared.open(worker="new").load("strategy/Shark") == 2


def test_an_emptied_redis_is_not_taken_for_a_finished_crawl(shared):
    one, _ = pair(shared, [Entry(A, 0.5)])
    shared.server.client.flushall()
    for operation in (one.lease, one.prepare):
        with pytest.raises(RedisGone, match="no longer holds"):
            operation()


@given(st.integers(0, 10**6))
def test_whoever_dies_when_every_page_is_committed_once(server, seed):
    shared, dice, safe = Shared(server), random.Random(seed), []
    workers = {shared.open(12, f"w{number}", per_host=2): ([], []) for number in range(4)}
    survivor = next(iter(workers))
    survivor.offer([*links(A, 8), *links(B, 8)])
    while survivor.tally().pages < 12:
        worker = dice.choice(list(workers))
        leases, unsafe = workers[worker]
        move = dice.choices(["lease", "settle", "commit", "die", "wait"], [8, 8, 3, 1, 2])[0]
        if move == "lease" and isinstance(lease := worker.lease(), Lease):
            leases.append(lease)
        elif move == "settle" and leases:
            worker.settle(lease := leases.pop(), Outcome(Fate.DONE, lease.entry, page=True))
            unsafe.append(lease.entry.url)
        elif move == "commit":
            worker.commit()
            safe += unsafe
            unsafe.clear()
        elif move == "die" and worker is not survivor:
            del workers[worker]
        elif move == "wait":
            live_on(shared, *workers, seconds=10)
    safe += workers[survivor][1]
    assert len(safe) == len(set(safe)) == 12
