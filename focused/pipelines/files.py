"""The last stage: writes a kept page's line and its WARC record, and settles its lease in the same breath."""

from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from focused.core.reasons import Reason
from focused.crawl.loop import Crawl
from focused.items import PageItem
from focused.spiders.base import spider_of


class FilesPipeline:
    def __init__(self, crawl: Crawl) -> None:
        self.crawl = crawl

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = cls(spider_of(crawler).crawl)
        for signal in (signals.item_scraped, signals.item_dropped, signals.item_error, signals.spider_error):
            crawler.signals.connect(pipeline.settle_stray, signal)
        return pipeline

    def process_item(self, item: Any) -> Any:
        if isinstance(item, PageItem) and item.fetch in self.crawl.in_flight and item.fetch:
            self.crawl.settle(item.fetch, dict(ItemAdapter(item)))
        return item

    def settle_stray(self, response: Response | None) -> None:
        """A page whose item an earlier stage dropped or replaced has been fetched all the same."""
        fetch = getattr(response, "meta", {}).get("fetch")
        if fetch in self.crawl.in_flight:
            fetch.reason = fetch.reason or Reason.DROPPED
            self.crawl.settle(fetch)
