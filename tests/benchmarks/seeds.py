"""Harvest from the topic alone, with the search requests it took; and harvest with the distiller on and off.

python -m tests.benchmarks.seeds search
python -m tests.benchmarks.seeds distiller shark bestfirst
python -m tests.benchmarks.seeds growth    # the distiller's time and memory as a crawl grows
"""

import pickle
import random
import sys
import time
from statistics import mean

from focused.strategies.distiller import Distiller
from tests.benchmarks.simulator import WEBS, evaluate, replay, score, strategy_named, tasks
from tests.support.advice import context, made_page

FROM_THE_TOPIC = (
    "scrapy crawl shark -a topic={topic} -a max_pages={budget} -a out={dir} -s DOWNLOAD_DELAY=0"
    " -s CONCURRENT_REQUESTS=8 -s CONCURRENT_REQUESTS_PER_DOMAIN=8 -s FOCUSED_TAXONOMY=none"
    " -s FOCUSED_SEARCH=searxng -s FOCUSED_SEARXNG_URL=http://search.example.org"
)


class CountingEngine(replay.SearchEngine):
    requests = 0

    def answer(self, url):
        self.requests += 1
        return super().answer(url)


def search():
    """Real crawls, run and scored by score.py's own functions, which do not count searches."""
    web = replay.Web([WEBS / "wiki.warc.gz"])
    engine = web.search = CountingEngine(web.pages.values())
    rows = []
    for task in tasks("near"):
        engine.requests = 0
        fetched, _ = score.crawl(FROM_THE_TOPIC, task, web, latency=0, timeout=300)
        rows.append((*score.score(fetched, task.relevant), engine.requests))
        print("{:20} harvest={:.3f} recall={:.3f} requests={}".format(task.name, *rows[-1]), flush=True)
    harvests, recalls, requests = zip(*rows, strict=True)
    print(f"{'mean':20} harvest={mean(harvests):.3f} recall={mean(recalls):.3f} most requests={max(requests)}")


def distiller(*spiders):
    for spider in spiders:
        for label, advisers in (("off", []), ("on", [Distiller])):
            for group, result in evaluate(strategy_named(spider), advisers=advisers).items():
                print(f"{spider:10} {label:4} {group:9} {result}", flush=True)


def growth():
    adviser, dice, spent = Distiller(context()), random.Random(0), 0.0
    for n in range(1, 10_001):
        page = made_page(n, dice.random(), [f"kelp-{n + step}" for step in dice.sample(range(1, 5000), 100)])
        began = time.process_time()
        adviser.visit(page)
        spent += time.process_time() - began
        if n % 2000 == 0:
            print(f"{n:6} pages: {spent / 2:.2f} ms a page, {len(pickle.dumps(adviser.window)) / 1e6:.1f} MB of graph")
            spent = 0.0


if __name__ == "__main__":
    {"search": search, "distiller": distiller, "growth": growth}[sys.argv[1]](*sys.argv[2:])
