"""Adds what a site says of the use of its pages, in robots.txt and in files of terms, to what each page says."""

import asyncio
import time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from focused.core.urls import canonical, origin_of
from focused.documents.permissions import TDMREP_PATH, from_rsl, from_tdmrep, merge
from focused.middlewares.base import Middleware, fetch_of
from focused.middlewares.robots import FRESH_FOR

MAX_BYTES = 256 * 1024
MAX_LICENCE_FILES = 3  # This many are read for one page.
RETRY_IN = 600.0  # A file that could not be fetched is asked for again after this many seconds.


class PermissionsMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        config = self.crawl.config
        self.asks_for_tdmrep = config.tdmrep or bool({"tdm", "ai-train"} & set(config.opt_outs))
        self._downloads: dict[str, asyncio.Task[bytes]] = {}

    async def process_response(self, request: Request, response: Response) -> Response:
        if not (fetch := fetch_of(request)) or not (document := fetch.document):
            return response
        url, statements, licences = document.url, [document.permissions], list(document.licence_files)
        if robots := request.meta.get("robots"):
            statements.append(robots.permissions(url))
            licences += filter(None, (canonical(reference, url) for reference in robots.licences))
        for licence in list(dict.fromkeys(licences))[:MAX_LICENCE_FILES]:
            if terms := from_rsl(await self._file(licence), url):
                statements.append(terms)
                document.licence = document.licence or licence
        # By the protocol, a page's own tdm-reservation overrides the site's file.
        if self.asks_for_tdmrep and "tdm" not in document.permissions:
            statements.append(from_tdmrep(await self._file(origin_of(url) + TDMREP_PATH), url))
        document.permissions = merge(*statements)
        return response

    async def _file(self, url: str) -> bytes:
        """Each file is fetched once a day, however many pages wait for it."""
        if (saved := self.crawl.frontier.load(f"terms/{url}")) and 0 < saved[0] - time.time() <= FRESH_FOR:
            return bytes(saved[1])
        if url not in self._downloads:
            self._downloads[url] = asyncio.ensure_future(self._download(url))
        return await self._downloads[url]

    async def _download(self, url: str) -> bytes:
        meta = {"download_maxsize": MAX_BYTES, "allow_offsite": True, "dont_obey_robotstxt": url.endswith(TDMREP_PATH)}
        try:
            response = await self.crawler.engine.download_async(Request(url, meta=meta | {"site_file": True}))
            body, lasts = response.body if response.status == 200 else b"", response.status < 429
        except Exception:  # noqa: BLE001 - a host that fails here states nothing
            body, lasts = b"", False
        del self._downloads[url]
        self.crawl.frontier.save(f"terms/{url}", [time.time() + (FRESH_FOR if lasts else RETRY_IN), body])
        return body
