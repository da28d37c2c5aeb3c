"""Drops a page whose main text is next to that of a page already kept."""

from hashlib import blake2b
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from focused.core.reasons import Reason
from focused.crawl.loop import Crawl
from focused.documents.simhash import fingerprint
from focused.items import PageItem
from focused.spiders.base import spider_of


class SimhashPipeline:
    def __init__(self, crawl: Crawl) -> None:
        self.crawl = crawl

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler).crawl)

    def process_item(self, item: Any) -> Any:
        if not (isinstance(item, PageItem) and (fetch := item.fetch) and fetch.document and fetch.reply):
            return item
        if fetch.document.text:
            fetch.simhash = fingerprint(fetch.document)
        else:  # only the very same file is a duplicate
            fetch.simhash = int.from_bytes(blake2b(fetch.reply.body, digest_size=8).digest())
        item.simhash = f"{fetch.simhash:016x}"
        with self.crawl.writing():
            if original := self.crawl.frontier.original_of(fetch.simhash, item.url):
                fetch.reason, fetch.detail = Reason.DUPLICATE, original
                raise DropItem(f"a near-duplicate of {original}", log_level="DEBUG")
        return item
