"""Kills every writing command at random moments, and checks the folder against a model of the sites after each.

python -m tests.benchmarks.kills [KILLS [FIRST_SEED]]
"""

import os
import sys
import tempfile
from collections import Counter
from contextlib import closing
from itertools import count
from pathlib import Path

from tests.support.scenario import Scenario
from tests.support.web import Crawls, Web

STEPS = 25  # in one folder


def main(wanted=300, first_seed=100):
    os.environ["PYTEST_CURRENT_TEST"] = "kills"  # commands are then forked, so that no kill is spent on their imports
    kills = Counter()
    for seed in count(first_seed):
        web = Web()
        with tempfile.TemporaryDirectory() as scratch, closing(Crawls(web, Path(scratch))) as crawls:
            scenario = Scenario(web, crawls, seed, pages_per_host=12, latency=0.06)
            for _ in range(STEPS):
                scenario.step(kill=True)
            scenario.finish()
        web.stop()
        kills.update(scenario.kills)
        print(f"seed {seed}: {kills.total()} kills, with nothing lost or doubled: {dict(kills)}", flush=True)
        if kills.total() >= wanted:
            return


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
