"""Asks each origin, once, whether it opts out of text and data mining."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from focused.core.urls import origin_of
from focused.documents.reservations import PATH, reserved_by
from focused.downloader import SLOT
from focused.middlewares.base import Middleware, fetch_of
from focused.storage.fetch import Postponed

MAX_BYTES = 256 * 1024


class TdmRepMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.crawl.config.tdmrep:
            raise NotConfigured

    async def process_request(self, request: Request) -> None:
        if not (fetch := fetch_of(request)):
            return
        origin = origin_of(fetch.entry.url)
        rules = self.crawl.frontier.load(f"tdmrep/{origin}")
        if rules is None:
            meta = {"on_behalf_of": fetch, "download_slot": SLOT, "download_maxsize": MAX_BYTES}
            try:
                response = await self.crawler.engine.download_async(Request(origin + PATH, meta=meta))
                rules = response.body if response.status == 200 else b""
            except Postponed:
                raise
            except Exception:  # noqa: BLE001 - a host that fails here states nothing
                rules = b""
            self.crawl.frontier.save(f"tdmrep/{origin}", rules)
            raise Postponed  # the page waits its own turn
        if rules and (reserved := reserved_by(rules, fetch.entry.url)) is not None:
            fetch.tdm_reserved = reserved
