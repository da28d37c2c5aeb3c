"""The stages that every page passes: the check for near-duplicates, Markdown, and the one that takes its line."""

from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from focused.core.reasons import Refused
from focused.documents.markdown import markdown
from focused.items import PageItem
from focused.spiders.base import spider_of
from focused.storage.fetch import Fetch


class PagePipeline:
    def __init__(self, crawler: Crawler) -> None:
        self.crawl = spider_of(crawler).crawl

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        if (fetch := self._fetch_of(item)) and not (fetch.line or fetch.reason):
            self.process_page(ItemAdapter(item), fetch)
        return item

    def process_page(self, page: ItemAdapter, fetch: Fetch) -> None:
        raise NotImplementedError

    def _fetch_of(self, item: Any) -> Fetch | None:
        """An earlier pipeline may have made a new item, or a dict, from the page's fields."""
        if isinstance(item, PageItem) and item.fetch:
            return item.fetch
        if ItemAdapter.is_item(item) and {"url", "text", "simhash"} <= (page := ItemAdapter(item)).keys():
            fetches = self.crawl.run.in_flight | self.crawl.run.delivering
            return next((fetch for fetch in fetches if fetch.entry.url == page["url"]), None)
        return None


class SimhashPipeline(PagePipeline):
    def process_page(self, page: ItemAdapter, fetch: Fetch) -> None:
        try:
            self.crawl.check_duplicate(fetch)
        except Refused as refused:
            fetch.refuse(refused)
            raise DropItem(str(refused), log_level="DEBUG") from None
        page["simhash"] = f"{fetch.simhash:016x}"


class MarkdownPipeline(PagePipeline):
    def process_page(self, page: ItemAdapter, fetch: Fetch) -> None:
        if self.crawl.config.markdown and fetch.document:
            page["markdown"] = markdown(fetch.document)


class LinePipeline(PagePipeline):
    def process_page(self, page: ItemAdapter, fetch: Fetch) -> None:
        fetch.line = fetch.page_fields() | page.asdict()
