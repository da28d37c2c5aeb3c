"""The spider that keeps a finished crawl fresh."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from scrapy import Request

from focused.core.config import Config
from focused.spiders.base import FocusedSpider
from focused.storage.fetch import Fetch

if TYPE_CHECKING:
    from focused.crawl.recrawl.loop import Recrawl


class RecrawlSpider(FocusedSpider):
    name = "recrawl"
    crawl: "Recrawl"

    def open_crawl(self, arguments: Mapping[str, Any], config: Config) -> "Recrawl":
        from focused.crawl.recrawl.setup import open_recrawl

        return open_recrawl(arguments, config)

    def request_for(self, fetch: Fetch) -> Request:
        request = super().request_for(fetch)
        for name, value in self.crawl.validators(fetch.entry.url).items():
            request.headers[name] = value.encode("latin-1")
        return request
