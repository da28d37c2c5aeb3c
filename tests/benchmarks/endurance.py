"""Large, long and interrupted crawls.

python -m tests.benchmarks.endurance hosts             50 hosts, 100 ms latency, a delay of 1 s
python -m tests.benchmarks.endurance scale [SPIDER RELEVANCE]   100,000 pages, over 2 million links waiting
python -m tests.benchmarks.endurance soak [MINUTES]    ever new hosts, and one request in ten failing
python -m tests.benchmarks.endurance kills             twenty kill -9 in one crawl of the campus web
"""

import json
import random
import sqlite3
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from urllib.request import urlopen

import psutil
from warcio.archiveiterator import ArchiveIterator

from tests.benchmarks.processes import FAST, cpu_seconds, crawl_words, free_port, server, start
from tests.support.needs import SHARED

NAMES = """
import socket, zlib
real = socket.getaddrinfo
socket.getaddrinfo = lambda host, *a, **k: real(f"127.0.0.{1 + zlib.crc32(host.encode()) % 32}", *a, **k)
"""


def generated(kind):
    port = free_port()
    return server("-m", "tests.benchmarks.generated", kind, port, port=port)


def ask(out, query):
    try:
        with closing(sqlite3.connect(f"file:{out / 'crawl.sqlite'}?mode=rw", uri=True)) as db:
            return db.execute(query).fetchone()[0] or 0
    except sqlite3.OperationalError:  # it has not begun
        return 0


def hosts(out):
    seeds = ",".join(f"http://h{n}.example/" for n in range(50))
    with generated("even") as proxy:
        cpu_seconds(start(crawl_words("adaptive", topic="birds", seeds=seeds, max_pages=1500, out=out), proxy))
        hits = [line.split() for line in urlopen(f"{proxy}/times").read().decode().splitlines()]
    by_host = defaultdict(list)
    for when, url in hits:
        by_host[url.split("/")[2]].append(float(when))
    pages = [float(when) for when, url in hits if not url.endswith("robots.txt")]
    gap = min(b - a for times in by_host.values() for a, b in pairwise(times))
    print(f"{len(pages) / (pages[-1] - pages[0]):.1f} pages a second; the shortest gap at a host is {gap:.3f} s")


def scale(out, spider="shark", relevance="lexical"):
    def words(pages):
        arguments = {"topic": "birds", "seeds": "http://h0.example/", "max_pages": pages, "out": out}
        return crawl_words(spider, *FAST, f"FOCUSED_RELEVANCE={relevance}", **arguments)

    with generated("wide") as proxy:
        process = start(words(100_200), proxy)
        watched, last, memory = psutil.Process(process.pid), (0, 0.0), 0
        while last[0] < 100_000:
            time.sleep(0.25)
            assert process.poll() is None
            memory, pages = max(memory, watched.memory_info().rss), ask(out, "SELECT pages FROM tally")
            if pages // 10_000 > last[0] // 10_000:
                seconds, waiting = sum(watched.cpu_times()[:2]), ask(out, "SELECT waiting FROM tally")
                each = 1000 * (seconds - last[1]) / (pages - last[0])
                print(f"{pages:7} pages {waiting:8} waiting {each:5.2f} ms CPU a page {memory >> 20} MB", flush=True)
                last = (pages, seconds)
        process.kill()
        process.wait()
        fetches, began = ask(out, "SELECT max(id) FROM fetches"), time.time()
        process = start(words(100_400), proxy)
        cpu_seconds(process)
        first = ask(out, f"SELECT min(fetched_at) FROM fetches WHERE id > {fetches}")
        print(f"after kill -9, the resume has its first page in {first - began:.1f} s")


def soak(out, minutes="30"):
    (out / "sitecustomize.py").write_text(NAMES)
    with generated("endless") as url:
        seed = f"http://first.test:{url.rpartition(':')[2]}/"
        settings = ["FOCUSED_RELEVANCE=lexical", "FOCUSED_ALLOW_PRIVATE=1", "DOWNLOAD_DELAY=0.1"]
        words = crawl_words("shark", *settings, topic="birds", seeds=seed, max_pages=10**6, out=out / "crawl")
        process = start(words, url, no_proxy="test", PYTHONPATH=str(out))
        try:
            watched = psutil.Process(process.pid)
            for minute in range(3, int(minutes) + 1, 3):
                time.sleep(180)
                pages, hosts = (
                    ask(out / "crawl", f"SELECT {what} FROM hosts WHERE pages") for what in ("sum(pages)", "count(*)")
                )
                memory, files = watched.memory_info().rss >> 20, watched.num_fds()
                print(f"{minute:3} min {pages:7} pages {hosts:7} hosts {memory:4} MB {files:4} files", flush=True)
        finally:
            process.terminate()
            process.wait()


def kills(out):
    port, rng = free_port(), random.Random(1)
    names = [f"cs.{name}.edu" for name in ("cornell", "utexas", "washington", "wisc")]
    domains, seeds = ",".join(names), ",".join(f"http://www.{name}/" for name in names)

    def words(folder):
        arguments = {"topic": "course", "seeds": seeds, "domains": domains, "max_pages": 10_000, "out": folder}
        return crawl_words("shark", *FAST, "FOCUSED_RELEVANCE=lexical", **arguments)

    def fetched(folder):
        with closing(sqlite3.connect(folder / "crawl.sqlite")) as db:
            return db.execute("SELECT url, reason IS NULL FROM fetches WHERE page").fetchall()

    with server(
        SHARED / "webs/replay.py", SHARED / "webs/campus.warc.gz", "--port", port, "--latency", 20, port=port
    ) as proxy:
        cpu_seconds(start(words(out / "calm"), proxy))
        for number in range(20):
            pages, process = ask(out / "rough", "SELECT pages FROM tally"), start(words(out / "rough"), proxy)
            while number % 5 and ask(out / "rough", "SELECT pages FROM tally") == pages:  # else during its start
                time.sleep(0.02)
            time.sleep(rng.uniform(0, 1))
            assert process.poll() is None, "the crawl ended before it could be killed"
            process.kill()
            process.wait()
        print(f"{len(fetched(out / 'rough'))} pages were committed between the kills")
        cpu_seconds(start(words(out / "rough"), proxy))
    calm, rough = fetched(out / "calm"), fetched(out / "rough")
    lines = [json.loads(line)["url"] for line in (out / "rough/pages.jsonl").read_bytes().splitlines()]
    with (out / "rough/crawl-00000.warc.gz").open("rb") as file:
        records = ArchiveIterator(file, check_digests="raise")
        archived = [
            r.rec_headers["WARC-Target-URI"]
            for r in records
            if r.rec_type == "response"
            and r.http_headers.get_statuscode() == "200"
            and not r.rec_headers["WARC-Target-URI"].endswith("/robots.txt")
        ]
    print(f"{len(rough)} pages against {len(calm)} undisturbed; lost: {len(dict(calm).keys() - dict(rough).keys())}")
    print("each kept page has one whole line:", sorted(lines) == sorted(url for url, kept in rough if kept))
    print("the WARC reads to its end, with each page once:", sorted(archived) == sorted(dict(rough)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {run.__name__: run for run in (hosts, scale, soak, kills)}[sys.argv[1]](Path(scratch), *sys.argv[2:])
