"""The process that fetches a live search's links: a crawl that follows none, and prints each page as it comes.

It reads lines of JSON: its folder and settings, and then lists of scored links, of which the last is empty.
"""

import asyncio
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO

from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response
from scrapy.settings import Settings

from focused.addon import COMPONENTS, wire
from focused.core.config import read_config
from focused.core.entry import Entry
from focused.crawl.child import SEEDS_ONLY, connect_to_parent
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
    from_parent: TextIO
    to_parent: TextIO

    def parse(self, response: Response, **kwargs: Any) -> None:
        self.to_parent.write(json_line(asdict(PageItem.of(response.meta["fetch"]))).decode())


def listen(spider: LiveSpider) -> None:
    """As a background task, this keeps the crawl from ending while more links may come."""

    async def take_more() -> None:
        while links := json.loads(await asyncio.to_thread(spider.from_parent.readline) or "[]"):
            # The anchor stays with a link through its redirects, and tells which link a page answers.
            spider.crawl.add_links([Entry(url, score, anchor=url) for url, score in links])

    spider.crawl.parts.tasks.start(take_more())


def main() -> None:
    from_parent, to_parent = connect_to_parent()
    folder, given = json.loads(from_parent.readline())
    settings = Settings()
    settings.setdict({**given, **OWN_SETTINGS}, "cmdline")
    wire(settings)
    process = AsyncCrawlerProcess(settings)
    # No host is named in the job, so the address guard holds for every link.
    job, store = Job(LiveSpider.name, max_pages=MOST_PAGES), Store(Path(folder), warc="none")
    frontier = SqliteFrontier(store.db, rules_for(job, read_config(settings)))
    topic = Topic("any page", "any page")
    crawl = Crawl(assemble(job, topic, SEEDS_ONLY["FOCUSED_STRATEGY"], store, frontier, read_config(settings)))
    crawler = process.create_crawler(LiveSpider)
    crawler.signals.connect(listen, signals.spider_opened)
    process.crawl(crawler, crawl=crawl, from_parent=from_parent, to_parent=to_parent)
    process.start()


if __name__ == "__main__":
    main()
