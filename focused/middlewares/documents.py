"""Parses each page, once, for all the stages that follow."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from focused.core.reasons import Refused
from focused.documents.reading import is_quick, read, reading_options
from focused.middlewares.base import Middleware, fetch_of


class DocumentMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.options = reading_options(self.crawl.config)
        self._threads = ThreadPoolExecutor(4, "documents")

    async def process_response(self, request: Request, response: Response) -> Response:
        fetch = fetch_of(request)
        if not fetch or fetch.entry.listing:
            return response
        arguments = (fetch.entry.url, response.body, fetch.headers, self.options)
        if is_quick(*arguments[1:]):
            fetch.document = read(*arguments)
        else:
            fetch.document = await asyncio.get_running_loop().run_in_executor(self._threads, read, *arguments)
        if fetch.document.wall:
            raise Refused(fetch.document.wall)
        return response
