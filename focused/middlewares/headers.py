"""What each request says of the user: the languages that they read, and the cookies of its own site only."""

import warnings
from collections import OrderedDict
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from focused.core.urls import site_of
from focused.downloader.internals import keep_cookies_offline
from focused.middlewares.base import Middleware

MAX_JARS = 1000  # sites whose cookies are remembered
MAX_COOKIES = 100  # of one site


class LanguageMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        languages = self.crawl.job.languages or [self.crawl.topic.language or "en"]
        if languages == ["en"]:
            raise NotConfigured  # Scrapy's default
        self.header = ", ".join([*languages, "*;q=0.1"])

    def process_request(self, request: Request) -> None:
        request.headers.setdefault("Accept-Language", self.header)


class SiteCookiesMiddleware(CookiesMiddleware):
    """Scrapy's own, with a jar for each site that sets a cookie, and bounds on both."""

    def __init__(self, debug: bool = False) -> None:
        super().__init__(debug)
        keep_cookies_offline()
        warnings.filterwarnings("ignore", "http.cookiejar bug")  # a traceback for each absurd cookie
        self._recent: OrderedDict[Any, None] = OrderedDict()

    def process_request(self, request: Request) -> Request | Response | None:  # type: ignore[override]
        if request.cookies or self._jar_name(request) in self.jars:
            return super().process_request(request)
        return None

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if b"Set-Cookie" not in response.headers:
            return response
        name = self._jar_name(request)
        if len(self.jars[name]) > MAX_COOKIES:
            self.jars[name].clear()
        self._recent[name] = None
        self._recent.move_to_end(name)
        if len(self._recent) > MAX_JARS:
            del self.jars[self._recent.popitem(last=False)[0]]
        return super().process_response(request, response)

    @staticmethod
    def _jar_name(request: Request) -> Any:
        return request.meta.setdefault("cookiejar", site_of(urlparse_cached(request).netloc))
