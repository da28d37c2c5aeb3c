"""The Accept-Language and Cookie headers of each request."""

import warnings
from typing import Any

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from scrapy.utils.httpobj import urlparse_cached

from focused.core.urls import site_of
from focused.downloader.internals import keep_cookies_offline
from focused.middlewares.base import Middleware

MAX_JARS = 1000  # The cookies of this many sites are remembered.
MAX_COOKIES_PER_SITE = 100


class LanguageMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        languages = self.crawl.job.languages or [self.crawl.topic.language or "en"]
        if languages == ["en"]:
            raise NotConfigured  # Scrapy sends that by default.
        self.header = ", ".join([*languages, "*;q=0.1"])

    def process_request(self, request: Request) -> None:
        request.headers.setdefault("Accept-Language", self.header)


class SiteCookiesMiddleware(CookiesMiddleware):
    """Scrapy's cookie handling, with a bounded jar for each site and a bounded number of jars."""

    def __init__(self, debug: bool = False) -> None:
        super().__init__(debug)
        keep_cookies_offline()
        warnings.filterwarnings("ignore", "http.cookiejar bug")  # It prints a traceback for a bad cookie.
        self.jars = LRUCache(MAX_JARS)  # type: ignore[assignment]

    def process_request(self, request: Request) -> Request | Response | None:  # type: ignore[override]
        if request.cookies:
            self.jars.setdefault(self._jar_name(request), CookieJar())
        return super().process_request(request) if self._jar_name(request) in self.jars else None

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if b"Set-Cookie" not in response.headers:
            return response
        if len(jar := self.jars.setdefault(self._jar_name(request), CookieJar())) > MAX_COOKIES_PER_SITE:
            jar.clear()
        return super().process_response(request, response)

    @staticmethod
    def _jar_name(request: Request) -> Any:
        return request.meta.setdefault("cookiejar", site_of(urlparse_cached(request).netloc))
