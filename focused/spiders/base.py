"""The spider behind every named one: it turns leases into requests, and hands what comes back to the crawl loop."""

import logging
from collections.abc import AsyncIterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import ensure_awaitable
from twisted.python.failure import Failure

from focused.addon import wire
from focused.core.config import Config, read_config
from focused.core.reasons import Reason, Refused
from focused.downloader import SLOT
from focused.downloader.errors import refusal_for
from focused.items import PageItem
from focused.storage.fetch import Fetch, Postponed

if TYPE_CHECKING:
    from focused.crawl.loop import Crawl

logger = logging.getLogger(__name__)


class FocusedSpider(Spider):
    """A subclass names its `strategy`, and may write `parse` to get items of its own from each page on topic."""

    strategy: ClassVar[object] = "focused.strategies.shark.Shark"  # a Strategy class, or its import path
    is_focused = True  # the add-on leaves other spiders alone
    crawl: "Crawl"

    @classmethod
    def prepare(cls, config: Config, arguments: Mapping[str, Any]) -> "Crawl":
        """Check the arguments, open the folder, load the models and find the seeds. It blocks."""
        from focused.crawl.setup import open_crawl

        return open_crawl(cls.name, cls.strategy, arguments, config)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        """Our `crawl` command prepares first, and passes the result as `crawl`."""
        wire(crawler.settings)
        prepared = kwargs.pop("crawl", None) or cls.prepare(read_config(crawler.settings), kwargs)
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.crawl = prepared
        return spider

    async def start(self) -> AsyncIterator[Any]:
        """The seeds are in the frontier already."""
        return
        yield

    def parse(self, response: Response, **kwargs: Any) -> Any:
        """Called for each page on topic. `response.meta["fetch"]` holds its document and judgement."""
        return None

    def request_for(self, fetch: Fetch) -> Request:
        meta = {"fetch": fetch, "download_slot": SLOT, "dont_redirect": True, "handle_httpstatus_all": True}
        meta["verbatim_url"] = True  # it is canonical already
        meta["autothrottle_dont_adjust_delay"] = True  # all hosts share the slot
        return Request(fetch.entry.url, self.fetched, errback=self.failed, meta=meta, dont_filter=True)

    async def fetched(self, response: Response) -> AsyncIterator[Any]:
        fetch: Fetch = response.meta["fetch"]
        try:
            with self.crawl.writing(files=False):
                await self.crawl.digest(fetch)
        except Exception as error:  # noqa: BLE001 - one bad page never ends a crawl
            self._refuse(fetch, error)
            return
        if fetch.reason or self.crawl.fault:
            self.crawl.settle(fetch)
            return
        yield PageItem.of(fetch)  # the last pipeline settles it
        if own := await ensure_awaitable(self.parse(response)):
            many = isinstance(own, AsyncIterator | list | tuple) or hasattr(own, "__next__")
            async for output in as_async_generator(own if many else [own]):
                yield output

    def failed(self, failure: Failure) -> None:
        fetch: Fetch = cast(Any, failure).request.meta["fetch"]
        if isinstance(failure.value, Postponed):
            self.crawl.postpone(fetch)
        elif fetch in self.crawl.in_flight:
            self._refuse(fetch, cast(BaseException, failure.value))

    def _refuse(self, fetch: Fetch, error: BaseException) -> None:
        if not (refused := refusal_for(error)):
            logger.error("%s could not be processed; the crawl goes on", fetch.entry.url, exc_info=error)
            refused = Refused(Reason.INTERNAL_ERROR, repr(error)[:200])
        self.crawl.refuse(fetch, refused)


def spider_of(crawler: Crawler) -> FocusedSpider:
    assert isinstance(crawler.spider, FocusedSpider)
    return crawler.spider
