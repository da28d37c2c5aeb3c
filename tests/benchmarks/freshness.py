"""Changes caught by the recrawl's schedule, against visiting all pages in turn, for the same number of fetches.

python -m tests.benchmarks.freshness
"""

import math
import random

from focused.storage.recrawl.schedule import History

DAY = 24 * 3600.0


def caught(adaptive, seed, pages=2000, rounds=100, budget=200):
    """A page changes at random, on average once in anything from a day to three years. One round a day."""
    rng = random.Random(seed)
    rates = [1 / (DAY * 10 ** rng.uniform(0, 3)) for _ in range(pages)]
    histories, changes = [History(0.0) for _ in range(pages)], 0
    for day in range(1, rounds + 1):
        now = day * DAY
        order = sorted(range(pages), key=lambda n: histories[n].visited_at)
        if adaptive:
            order = [n for n in order if histories[n].due_at <= now]
            order.sort(key=lambda n: -histories[n].chance_of_change(now))
        for n in order[:budget]:
            changed = rng.random() < 1 - math.exp(-rates[n] * (now - histories[n].visited_at))
            histories[n].add(now, changed)
            changes += changed
    return changes


if __name__ == "__main__":
    print("share of pages a round   in turn   adaptive   ratio")
    for budget in (100, 200, 400):
        in_turn, adaptive = (sum(caught(kind, seed, budget=budget) for seed in range(3)) for kind in (False, True))
        print(f"{budget / 2000:22.0%} {in_turn:9} {adaptive:10} {adaptive / in_turn:7.2f}")
