"""Parses each page, once, for all the stages that follow."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from focused.core.reasons import Reason, Refused
from focused.documents.listings import is_listing
from focused.documents.reading import is_quick, read, reading_options
from focused.middlewares.base import Middleware, fetch_of, redirect
from focused.storage.fetch import Fetch


class DocumentMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.options = reading_options(self.crawl.config, self.crawl.parts.languages)
        self._threads = ThreadPoolExecutor(4, "documents")

    async def process_response(self, request: Request, response: Response) -> Response:
        fetch = fetch_of(request)
        if not fetch or fetch.document or self._is_listing(fetch, response.body):
            return response
        arguments = (fetch.entry.url, response.body, fetch.headers, self.options)
        if is_quick(*arguments[1:]):
            fetch.document = read(*arguments)
        else:
            fetch.document = await asyncio.get_running_loop().run_in_executor(self._threads, read, *arguments)
        try:
            self.crawl.check_wall(fetch.document)
        except Refused as refused:
            if refused.reason is Reason.LOGIN_WALL and "login_refused" in request.meta:
                fetch.reply = fetch.document = None  # The session has ended. With no reply, a resume asks again.
            raise
        target = fetch.document.redirect
        if target and target.partition("#")[0] != fetch.entry.url.partition("#")[0] and self.may_redirect(fetch.entry):
            fetch.document = None
            raise redirect(fetch, target)
        return response

    def _is_listing(self, fetch: Fetch, body: bytes) -> bool:
        """A seed or a link may prove to be a sitemap or feed, and a missing sitemap may redirect to a page."""
        entry = fetch.entry
        if entry.hops if entry.listing else self.crawl.config.sitemaps or not entry.depth:
            entry.listing = is_listing(entry.url, body, bare_urls=entry.listing or not entry.depth)
        return entry.listing
