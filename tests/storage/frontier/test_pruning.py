import random
from contextlib import closing

import pytest

from focused.core.entry import Entry
from focused.core.frontier import Rules
from focused.storage.database import open_database
from focused.storage.frontier import sqlite


@pytest.mark.parametrize("ties", [False, True])
def test_a_large_frontier_loses_its_worst_links_a_range_at_a_time(tmp_path, monkeypatch, ties):
    monkeypatch.setattr(sqlite, "_PRUNED_AT_ONCE", 1000)
    monkeypatch.setattr(sqlite, "_SAMPLE", 1000)
    rng = random.Random(1)
    entries = [Entry(f"http://h{n % 7}.example/{n}", 0.5 if ties else rng.random()) for n in range(10_000)]
    with closing(open_database(tmp_path, write=True)) as db:
        frontier = sqlite.SqliteFrontier(db, Rules(1))
        frontier.offer(entries)
        for _ in range(100):
            before = frontier.tally().waiting
            frontier.prune(9000)
            assert before - frontier.tally().waiting <= 1000
        assert (frontier.tally().waiting, frontier.tally().pruned) == (9000, 1000)
        best = [entry.url for entry in sorted(entries, key=lambda entry: -entry.score)[:8700]]
        assert len(frontier.known(best).waiting) == 8700
