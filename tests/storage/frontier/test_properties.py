"""Whatever is done to it, each frontier answers as the model does."""

import math
import random
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from focused.core.entry import Entry
from focused.core.frontier import NEAR_BITS, Fate, Lease, Outcome, Rules
from focused.core.reasons import Reason
from tests.storage.frontier.model import Model

HOSTS = ["a.example.org", "b.example.org", "c.example.net", "d.example.com", "e.test:8080"]
URLS = [f"{start}{host}/{path}" for host in HOSTS for path in "wxyz" for start in ("http://", "https://www.")]
SCORES = [-0.5, 0.0, 0.1, 0.3, 0.3, 0.55, 0.9, 1.0]
STEPS = 150

rules = st.builds(
    Rules,
    max_pages=st.sampled_from([1000, 1000, 8]),
    max_kept=st.sampled_from([0, 0, 5]),
    delay=st.sampled_from([0.0, 1.0]),
    per_host=st.integers(1, 3),
    host_cap=st.sampled_from([0, 0, 3]),
    site_cap=st.sampled_from([0, 0, 4]),
    site_share=st.sampled_from([0.0, 0.2]),
    patience=st.sampled_from([0.0, 0.5, 1.0]),
)


class Game:
    """Makes each move on the model and on a frontier, and compares their answers."""

    def __init__(self, crawl, rules, dice):
        self.crawl, self.dice, self.leases = crawl, dice, []
        self.model, self.frontier = Model(rules, crawl.clock), crawl.open(**vars(rules))

    def both(self, method, *arguments):
        assert getattr(self.frontier, method)(*arguments) == getattr(self.model, method)(*arguments), method

    def entry(self):
        pick = self.dice.choice
        evidence = pick([{}, {"depth": 2}, {"vector": b"\x00\xff", "words": ["é"]}])
        path = (pick([0, 1, 2]), pick([None, *URLS[:2]]), pick(["", "herons", "বক"]))
        return Entry(pick(URLS), pick(SCORES), *path, evidence, listing=pick([False, True]))

    def offer(self):
        self.both("offer", [self.entry() for _ in range(self.dice.randrange(5))], self.dice.random() < 0.4)

    def requeue(self):
        self.both("requeue", [self.entry()])

    def rescore(self):
        self.both("rescore", {url: self.dice.choice(SCORES) for url in self.dice.sample(URLS, 4)})

    def lease(self):
        parked, floor = self.dice.random() < 0.3, self.dice.choice([0.0, 0.0, 0.0, 0.4])
        expected, lease = self.model.lease(parked, floor), self.frontier.lease(parked, floor)
        assert (replace(lease, token=0) if isinstance(lease, Lease) else lease) == expected
        self.leases += [lease] * isinstance(lease, Lease)

    def settle(self):
        if not self.leases:
            return
        pick, lease = self.dice.choice, self.leases.pop(self.dice.randrange(len(self.leases)))
        fate = pick([Fate.DONE, *Fate])
        entry = replace(lease.entry, attempts=lease.entry.attempts + pick([0, 1]))
        outcome = Outcome(fate, replace(entry, url=pick(URLS), hops=1) if fate is Fate.MOVED else entry)
        outcome.page = fate is Fate.DONE and pick([True, True, False])
        outcome.kept, outcome.free = outcome.page and pick([True, False]), not outcome.page and pick([True, False])
        outcome.relevance = pick([0.0, 0.7]) if outcome.page else None
        outcome.later, outcome.asked, outcome.wait = pick([2, math.inf]), pick([True, True, False]), pick([0, 1, 3, 40])
        outcome.closed = pick([None] * 8 + [Reason.RATE_LIMITED, Reason.TIMEOUT])
        outcome.crawl_delay, outcome.address = (
            pick([None, None, 0.0, 2.0]),
            pick([None, None, "192.0.2.1", "192.0.2.2"]),
        )
        self.both("settle", lease, outcome)

    def wait(self):
        self.both("tally")  # sends what was deferred
        self.crawl.clock.now += self.dice.choice([0.5, 1, 5, 20])

    def revive(self):
        self.both("revive", self.dice.random() < 0.3)

    def prune(self):
        self.both("prune", self.dice.randrange(12))

    def commit(self):
        self.crawl.commit(self.frontier)

    def look(self):
        self.both("known", URLS)
        self.both("best", self.dice.choice([1, 3, 100]), self.dice.choice([None, None, *HOSTS]))
        self.both("closed_hosts", 100)
        self.both("tally")


MOVES = [Game.lease, Game.settle] * 6 + [Game.offer, Game.wait, Game.look] * 3
MOVES += [Game.requeue, Game.rescore, Game.revive, Game.prune, Game.commit]


@given(rules, st.integers(0, 10**6))
def test_it_agrees_with_the_model(new_crawl, rules, seed):
    game = Game(new_crawl(), rules, random.Random(seed))
    for move in game.dice.choices(MOVES, k=STEPS):
        move(game)
    game.look()


@given(st.integers(0, 2**64 - 1), st.sets(st.integers(0, 63), max_size=6))
def test_simhashes_are_near_within_three_bits(new_crawl, simhash, flipped):
    frontier = new_crawl().open()
    assert frontier.original_of(simhash, "http://a.test/") is None
    other = simhash ^ sum(1 << bit for bit in flipped)
    assert frontier.original_of(other, "http://b.test/") == ("http://a.test/" if len(flipped) <= NEAR_BITS else None)
