"""The process that fetches a live search's links: a crawl that follows none, and prints each page as it comes.

It reads lines of JSON: its folder and settings, and then lists of scored links, of which the last is empty.
"""

import asyncio
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response
from scrapy.settings import Settings

from focused.addon import COMPONENTS, wire
from focused.core.config import read_config
from focused.core.entry import Entry
from focused.crawl.child import SEEDS_ONLY
from focused.crawl.loop import Crawl
from focused.crawl.setup import assemble, rules_for
from focused.items import PageItem
from focused.relevance.topics.topic import Topic
from focused.spiders.base import FocusedSpider
from focused.storage.frontier.sqlite import SqliteFrontier
from focused.storage.job import Job
from focused.storage.writer import Store, json_line

MOST_PAGES = 100_000
OWN_SETTINGS = {
    **SEEDS_ONLY,
    "FOCUSED_KEEP_THRESHOLD": 0,  # the search ranks them
    "FOCUSED_PATIENCE": 0,  # while the high queue's hosts cool, the low queue's are served
    "FOCUSED_WARC": "none",
    "FOCUSED_MIN_FREE_BYTES": 0,
    "EXTENSIONS": dict.fromkeys(COMPONENTS["EXTENSIONS"]),
    "RETRY_TIMES": 0,
    "LOG_LEVEL": "ERROR",
}


class LiveSpider(FocusedSpider):
    name = "live"

    def parse(self, response: Response, **kwargs: Any) -> None:
        sys.stdout.buffer.write(json_line(asdict(PageItem.of(response.meta["fetch"]))))
        sys.stdout.buffer.flush()


def read_entries() -> list[Entry]:
    """The anchor stays with a link through its redirects, and tells which one a page answers."""
    return [Entry(url, score, anchor=url) for url, score in json.loads(sys.stdin.readline() or "[]")]


def listen(spider: LiveSpider) -> None:
    """As an errand, this keeps the crawl from ending while more links may come."""

    async def take_more() -> None:
        while entries := await asyncio.to_thread(read_entries):
            spider.crawl.intake.add(entries)
            spider.crawl.wake()

    spider.crawl.tasks.start(take_more())


def main() -> None:
    folder, given = json.loads(sys.stdin.readline())
    settings = Settings()
    settings.setdict({**given, **OWN_SETTINGS}, "cmdline")
    wire(settings)
    process = AsyncCrawlerProcess(settings)
    # No host is named in the job, so the address guard holds for every link.
    job, store = Job(LiveSpider.name, max_pages=MOST_PAGES), Store(Path(folder), warc="none")
    frontier = SqliteFrontier(store.db, rules_for(job, read_config(settings)))
    topic = Topic("any page", "any page")
    crawl: Crawl = assemble(job, topic, SEEDS_ONLY["FOCUSED_STRATEGY"], store, frontier, read_config(settings))
    crawler = process.create_crawler(LiveSpider)
    crawler.signals.connect(listen, signals.spider_opened)
    process.crawl(crawler, crawl=crawl)
    process.start()


if __name__ == "__main__":
    main()
