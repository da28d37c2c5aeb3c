"""Keeps the search index current. It follows the committed lines of `pages.jsonl`, in a thread of its own."""

import asyncio
import logging
import sqlite3
import threading
from contextlib import closing
from pathlib import Path
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from focused.core.errors import Mistake
from focused.spiders.base import spider_of
from focused.storage.index.indexer import Indexer, discard_index, is_damage, open_index

logger = logging.getLogger(__name__)

INTERVAL = 2.0  # seconds; FTS5 writes large batches faster, and a search takes up the rest by itself
LONGEST_FINISH = 32 << 20  # bytes that a closing crawl still indexes; a larger backlog is left to the next search


class IndexPipeline:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._follow, name="index", daemon=True)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        crawl = spider_of(crawler).crawl
        if not crawl.config.index:
            raise NotConfigured
        pipeline = cls(crawl.folder)
        # This signal comes after the crawl's last commit, and `close_spider` before it.
        crawler.signals.connect(pipeline.finish, signals.spider_closed)
        return pipeline

    def open_spider(self) -> None:
        self._thread.start()

    async def finish(self) -> None:
        self._closing.set()
        if self._thread.is_alive():
            await asyncio.to_thread(self._thread.join)

    def _follow(self) -> None:
        try:
            with closing(open_index(self.folder)) as db:
                indexer, last = Indexer(self.folder, db), False
                while not last:
                    last = self._closing.wait(INTERVAL)
                    for left in indexer.steps():
                        if self._closing.is_set() and left > LONGEST_FINISH:
                            return
        except (OSError, sqlite3.Error, Mistake) as error:
            if is_damage(error):
                discard_index(self.folder)
            logger.warning("The search index is left for the next search to complete: %s", error)
