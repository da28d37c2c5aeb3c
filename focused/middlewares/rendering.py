"""Has a browser run the scripts of the pages that need it, and reads those pages again."""

import asyncio
import logging

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response

from focused.core.chromium import find_browser
from focused.core.document import Document, Link
from focused.core.errors import Failure
from focused.core.reasons import Refused
from focused.core.urls import host_of, route_of
from focused.documents.kinds import HTML
from focused.documents.reading import read, reading_options
from focused.downloader.browser.policy import next_streak, wants_rendering
from focused.middlewares.base import Middleware, fetch_of
from focused.storage.fetch import Fetch

logger = logging.getLogger(__name__)


class RenderingMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.mode = self.crawl.config.render
        if self.mode == "never":
            raise NotConfigured
        from focused.downloader.browser.renderer import Renderer

        self.renderer = Renderer(crawler, find_browser(self.crawl.config.browser))
        self.options = reading_options(self.crawl.config)
        crawler.signals.connect(self.renderer.close, signals.engine_stopped)

    async def process_response(self, request: Request, response: Response) -> Response:
        fetch = fetch_of(request)
        if not fetch or not (plain := fetch.document) or plain.content_type != HTML or self.mode == "never":
            return response
        note, rendered, failed = f"rendering/{host_of(plain.url)}", None, None
        if self.mode == "always" or route_of(plain.url) or wants_rendering(plain, self._streak(note)):
            try:
                rendered, response = await self._render(fetch, plain, response)
            except Failure as failure:
                if self.mode != "never":
                    logger.warning("Pages are not rendered: %s", failure)
                self.mode = "never"
            except Refused as refused:
                self.crawler.stats.inc_value("focused/render_errors")
                failed = refused
        if (streak := next_streak(before := self._streak(note), plain, rendered)) != before:
            self.crawl.frontier.save(note, streak)
        if failed and (plain.is_shell or route_of(plain.url)):  # Any other page can be read without its scripts.
            raise failed
        document = fetch.document = rendered or plain
        known = {document.url, *(link.url for link in document.links)}
        document.links += {link.url: link for link in document.routes if link.url not in known}.values()
        self.crawl.check_wall(fetch.document)
        return response

    def _streak(self, note: str) -> int:
        return self.crawl.frontier.load(note) or 0

    async def _render(self, fetch: Fetch, plain: Document, response: Response) -> tuple[Document, Response]:
        source = response.body.decode(plain.encoding, "replace").encode(errors="replace")
        html, navigations = await self.renderer.render(fetch, source)
        self.crawler.stats.inc_value("focused/rendered")
        assert fetch.reply
        fetch.reply = fetch.reply._replace(rendered=html)
        document = await asyncio.to_thread(read, plain.url, *fetch.reply.as_shown(), self.options)
        known = {plain.url, *(link.url for link in document.links)}
        document.links += [Link(url) for url in dict.fromkeys(navigations) if url not in known]
        document.encoding, document.is_shell = plain.encoding, False
        return document, response.replace(cls=HtmlResponse, body=html, encoding="utf-8")
