"""What a shared crawl costs in Redis: bytes for each URL, and requests, commands and CPU for each page.

python -m tests.benchmarks.sizing [--spider adaptive]
"""

import argparse
import random
import sqlite3
import tempfile
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from statistics import mean

from focused.core.frontier import Fate, Outcome, Rules
from focused.storage.frontier.redis.connection import Connection
from focused.storage.frontier.redis.frontier import RedisFrontier
from focused.storage.frontier.redis.stored import StoredCrawl
from tests.benchmarks.workers import GatedWeb, crawl, score
from tests.support.needs import SHARED
from tests.support.redis import RedisServer

PAGES = 600
LINKS, HOSTS = 12_000, 40  # hash tables are then about three quarters full, as on average
KEPT_AT_SCALE = 30_000_000


def cpu(redis):
    info = redis.client.info("cpu")
    return info["used_cpu_user"] + info["used_cpu_sys"]


def per_page(redis, spider):
    """Runs a real crawl with one worker, and returns the links that it left waiting."""
    task = score.read_tasks(SHARED / "webs/tasks.jsonl")[0]
    web, began = GatedWeb([SHARED / "webs/wiki.warc.gz"]), cpu(redis)
    crawl(web, task, spider, PAGES, 1, "CONCURRENT_REQUESTS_PER_DOMAIN=16", redis=redis)
    info, seconds = redis.client.info("all"), cpu(redis) - began
    print(
        f"for each page: {info['cmdstat_evalsha']['calls'] / PAGES:.1f} requests, "
        f"{info['total_commands_processed'] / PAGES:.0f} commands inside them, {1000 * seconds / PAGES:.2f} ms of CPU, "
        f"{(info['total_net_input_bytes'] + info['total_net_output_bytes']) / PAGES / 1000:.1f} kB of traffic, "
        f"{info['aof_current_size'] / PAGES / 1000:.1f} kB of append-only file"
    )
    [key] = redis.client.keys("*:crawl")
    stored = StoredCrawl(redis.url, key.decode().split("{")[1].split("}")[0])
    return [entry for entries in stored.unfetched() for entry in entries]


def per_url(redis, samples):
    """The real crawl's links, with their anchors and evidence, are copied under new URLs."""
    redis.client.config_set("appendonly", "no")
    redis.client.flushall()
    connection = Connection(redis.client, "sizing", "worker", 600, 0)
    connection.enter()
    frontier, dice = RedisFrontier(connection, sqlite3.connect(":memory:"), Rules(10**9)), random.Random(0)

    def used():
        frontier.commit()
        info = redis.client.info("memory")
        return info["used_memory"] - info["mem_clients_normal"]

    def spread(hosts, name):
        for number, entry in zip(range(LINKS), cycle(samples)):
            yield replace(entry, url=f"http://{name.format(number % hosts)}/{number}/{entry.url.split('/', 3)[3]}")

    entries, empty = list(spread(HOSTS, "host{}.example.org")), used()
    frontier.offer(entries)
    waiting = (used() - empty) / LINKS
    print(f"a waiting link: {waiting:.0f} bytes, with URLs of {mean(len(e.url) for e in entries):.0f} characters")
    for number in range(LINKS):
        lease = frontier.lease(parked=True)
        frontier.settle(lease, Outcome(Fate.DONE, lease.entry, page=True, relevance=dice.random()))
        if number % 100 == 0:
            frontier.commit()
    print(f"a fetched URL: {((seen := used()) - empty) / LINKS:.0f} bytes")
    for entry in entries:  # in a large crawl all blocks have their keys, so these share a few
        frontier.original_of(dice.getrandbits(64) & 0x00FF00FF00FF00FF, entry.url)
    kept = used()
    print(f"a kept page's simhash: {(kept - seen) / redis.client.hlen(f'{connection.prefix}originals'):.0f} bytes")
    frontier.offer(spread(LINKS, "example-{}.org"))
    print(f"a host, on a site of its own: {(used() - kept) / LINKS - waiting:.0f} bytes")

    began = cpu(redis)
    for _ in range(1000):
        frontier.settle(lease := frontier.lease(parked=True), Outcome(Fate.DONE, lease.entry, page=True, wait=600))
    print(f"a lease among {LINKS:,} hosts: {cpu(redis) - began:.2f} ms of CPU")
    for number in range(4):
        redis.client.set(f"{connection.prefix}block:{number << 16 | 0xFFFF}", dice.randbytes(8 * (KEPT_AT_SCALE >> 16)))
    began = cpu(redis)
    for _ in range(1000):
        frontier.original_of(2**64 - 1, entries[0].url)
    print(f"a simhash look-up among {KEPT_AT_SCALE:,} kept pages: {cpu(redis) - began:.2f} ms of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--spider", default="shark")
    with tempfile.TemporaryDirectory() as folder, RedisServer(Path(folder)) as redis:
        per_url(redis, per_page(redis, parser.parse_args().spider))


if __name__ == "__main__":
    main()
