"""The spider behind every named one: it turns leases into requests, and hands what comes back to the crawl loop."""

import logging
from collections.abc import AsyncIterator, Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.defer import ensure_awaitable
from twisted.python.failure import Failure

from focused.addon import is_preview, wire
from focused.core.config import Config, read_config
from focused.core.reasons import Reason, Refused
from focused.downloader import SLOT
from focused.downloader.errors import refusal_for
from focused.items import PageItem
from focused.storage.fetch import Fetch, Postponed
from focused.storage.job import ARGUMENTS

if TYPE_CHECKING:
    from focused.crawl.loop import Crawl

logger = logging.getLogger(__name__)

# The meta keys of a leased request. Its URL is canonical already, and all hosts share its slot.
LEASED = {
    "download_slot": SLOT,
    **dict.fromkeys(("dont_redirect", "handle_httpstatus_all", "verbatim_url", "autothrottle_dont_adjust_delay"), True),
}


class FocusedSpider(Spider):
    """A subclass names its `strategy`, and may write `parse` to get items of its own from each page on topic."""

    strategy: ClassVar[object] = "focused.strategies.shark.Shark"  # a Strategy class, or its import path
    is_focused = True  # the add-on leaves other spiders alone
    crawl: "Crawl"

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        """Opens the crawl, unless one is passed as `crawl`."""
        spider = super().from_crawler(crawler, *args, **kwargs)
        if not is_preview(crawler):
            wire(crawler.settings)
            if "crawl" not in kwargs:
                spider.crawl = spider.open_crawl(spider.crawl_arguments(kwargs), read_config(crawler.settings))
        return spider

    def crawl_arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The `-a` arguments, over the spider's attributes. A subclass may take others, unless they look mistyped."""
        cls = type(self)
        own = {"seeds": self.start_urls, "domains": getattr(self, "allowed_domains", None)}
        defaults = {name: value for name in ARGUMENTS if (value := getattr(self, name, None) or own.get(name))}
        declared = {*dir(cls), *cls.__init__.__code__.co_varnames}

        def is_for_the_crawl(name: str) -> bool:
            if name in ARGUMENTS or cls.__module__.startswith("focused.spiders."):
                return True
            return name not in declared and bool(get_close_matches(name.lower(), ARGUMENTS, cutoff=0.8))

        return defaults | {name: value for name, value in given.items() if is_for_the_crawl(name)}

    def open_crawl(self, arguments: Mapping[str, Any], config: Config) -> "Crawl":
        """Check the arguments, open the folder, load the models and find the seeds. It blocks."""
        from focused.crawl.setup import open_crawl

        return open_crawl(self.name, self.strategy, arguments, config)

    async def start(self) -> AsyncIterator[Any]:
        """The seeds are in the frontier already."""
        return
        yield

    def parse(self, response: Response, **kwargs: Any) -> Any:
        """Called for each page on topic. `response.meta["fetch"]` holds its document and judgement."""
        return None

    def request_for(self, fetch: Fetch) -> Request:
        meta = {"fetch": fetch, **LEASED}
        request = Request(fetch.entry.url, self.fetched, errback=self.failed, meta=meta, dont_filter=True)
        if post := self.crawl.submission(fetch):
            headers = {"Content-Type": "application/x-www-form-urlencoded"}
            return request.replace(url=post.action, method="POST", body=post.body, headers=headers)
        return request

    async def fetched(self, response: Response) -> AsyncIterator[Any]:
        fetch: Fetch = response.meta["fetch"]
        try:
            await self.crawl.judge(fetch)
        except Exception as error:  # noqa: BLE001 - one bad page never ends a crawl
            fetch.refuse(_refusal(fetch, error))
            return
        yield PageItem.of(fetch)
        if own := await ensure_awaitable(self.parse(response)):
            many = isinstance(own, AsyncIterator | list | tuple) or hasattr(own, "__next__")
            async for output in as_async_generator(own if many else [own]):
                yield output

    def failed(self, failure: Failure) -> None:
        request: Request = cast(Any, failure).request
        fetch: Fetch = request.meta["fetch"]
        if isinstance(failure.value, Postponed):
            fetch.postponed = True
            return
        fetch.refuse(_refusal(fetch, cast(BaseException, failure.value)))
        if reply := fetch.reply:  # a middleware has refused it, so the engine has not announced it
            response = Response(request.url, reply.status, reply.headers, reply.body, request=request)
            signal = signals.response_received
            self.crawler.signals.send_catch_log(signal, response=response, request=request, spider=self)


def _refusal(fetch: Fetch, error: BaseException) -> Refused:
    if refused := refusal_for(error):
        return refused
    logger.error("%s could not be processed; the crawl goes on", fetch.entry.url, exc_info=error)
    fetch.judgement = None
    return Refused(Reason.INTERNAL_ERROR, repr(error)[:200])


def spider_of(crawler: Crawler) -> FocusedSpider:
    assert isinstance(crawler.spider, FocusedSpider)
    return crawler.spider
