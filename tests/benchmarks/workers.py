"""Several workers against one, on the wiki web.

    python -m tests.benchmarks.workers cores      two workers where the CPU is the limit
    python -m tests.benchmarks.workers latency    four workers where the hosts' latency is
    python -m tests.benchmarks.workers harvest [--spider adaptive] [--every 5]    two workers against one process

The first two go by the wall clock, so they need a quiet machine.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
from importlib import import_module
from pathlib import Path
from statistics import mean, median

from tests.support.needs import ROOT, SHARED
from tests.support.redis import RedisServer
from tests.support.web import wait_until

sys.path.append(str(SHARED / "webs"))
replay, score = import_module("replay"), import_module("score")

WARM_UP = 0.1  # the share of the pages that is not timed


class GatedWeb(replay.Web):
    """Answers nothing until all workers have started, so that none has a head start."""

    gate = threading.Event()

    def answer(self, method, url):
        self.gate.wait()
        return super().answer(method, url)


def crawl(web, task, spider, pages, workers, *settings, redis=None, latency=0.0):
    """The pages that were served, in order. Without `redis`, each process makes a crawl of its own."""
    web.hits.clear()
    web.gate.clear()
    with replay.serve(web, latency=latency) as proxy, tempfile.TemporaryDirectory() as out:
        env = os.environ | {"http_proxy": proxy, "no_proxy": "", "FOCUSED_REDIS_URL": redis.url if redis else ""}
        arguments = {"topic": task.topic, "seeds": ",".join(task.seeds), "max_pages": pages}
        words = [f"-a{name}={value}" for name, value in arguments.items()]
        words += [f"-s{each}" for each in ("DOWNLOAD_DELAY=0", "FOCUSED_SEARCH=none", "FOCUSED_PROGRESS=0", *settings)]
        command = [sys.executable, "-m", "scrapy", "crawl", spider, *words]
        outs = [out if redis else Path(out, str(number)) for number in range(workers)]
        processes = [subprocess.Popen([*command, f"-aout={each}"], cwd=ROOT, env=env) for each in outs]
        try:
            wait_until(lambda: len(list(Path(out).glob("**/index.sqlite"))) == workers, 600)
            web.gate.set()
            assert [process.wait() for process in processes] == [0] * workers
        finally:
            for process in processes:
                process.kill()
    return [hit for hit in web.hits if hit.status == 200]


def speed(hits):
    timed = hits[int(WARM_UP * len(hits)) :]
    return (len(timed) - 1) / (timed[-1].time - timed[0].time)


def cores(web, tasks, redis, options):
    """Two crawls that share nothing show how much the machine's second core can give at all."""
    settings = ("FOCUSED_RELEVANCE=lexical", "CONCURRENT_REQUESTS_PER_DOMAIN=64")
    for name, server in (("workers on one crawl", redis), ("separate crawls, without Redis", None)):
        speeds = {1: [], 2: []}
        for count in (1, 2) * options.runs:  # in turn, as the machine's speed drifts
            pages = 1500 * (count if server else 1)
            speeds[count].append(speed(crawl(web, tasks[0], options.spider, pages, count, *settings, redis=server)))
        one, two = map(median, speeds.values())
        print(f"{name}: one {one:.0f} pages a second, two {two:.0f} ({two / one:.2f} ×)")


def latency(web, tasks, redis, options):
    settings = ("FOCUSED_RELEVANCE=lexical", "CONCURRENT_REQUESTS=4", "CONCURRENT_REQUESTS_PER_DOMAIN=64")
    one, four = (
        speed(crawl(web, tasks[0], options.spider, 200 * workers, workers, *settings, redis=redis, latency=0.25))
        for workers in (1, 4)
    )
    print(f"pages a second: one worker {one:.1f}, four {four:.1f} ({four / one:.2f} ×)")


def harvest(web, tasks, redis, options):
    """Eight requests are in flight in all, as in the harvest benchmark. Harvest goes by the first R pages."""
    rows = []
    for task in tasks[:: options.every]:
        relevant, row = task.relevant(), []
        for workers, server in ((1, None), (2, redis)):
            settings = (f"CONCURRENT_REQUESTS={8 // workers}", "CONCURRENT_REQUESTS_PER_DOMAIN=8")
            hits = crawl(web, task, options.spider, len(relevant), workers, *settings, redis=server)
            row.append(score.score([hit.url for hit in hits], relevant)[0])
        print(f"{task.name:22} one process {row[0]:.3f}  two workers {row[1]:.3f}", flush=True)
        rows.append(row)
    one, two = map(mean, zip(*rows, strict=True))
    print(f"{'mean':22} one process {one:.3f}  two workers {two:.3f}  ({two / one:.2f} ×)")


def main():
    benchmarks = {each.__name__: each for each in (cores, latency, harvest)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--spider", default="shark")
    parser.add_argument("--every", type=int, default=1, help="take every nth task")
    parser.add_argument("--runs", type=int, default=5, help="of `cores`, whose median is taken")
    options = parser.parse_args()
    tasks = [task for task in score.read_tasks(SHARED / "webs/tasks.jsonl") if task.web == "wiki"]
    with tempfile.TemporaryDirectory() as folder, RedisServer(Path(folder)) as redis:
        benchmarks[options.benchmark](GatedWeb([SHARED / "webs/wiki.warc.gz"]), tasks, redis, options)


if __name__ == "__main__":
    main()
