"""What a reply's status and headers mean: a page, a redirect, a failure, or a wish for fewer requests."""

import logging
import time

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest, StopDownload
from scrapy.http import Headers, Response

from focused.core.http import retry_after
from focused.core.reasons import Reason, Refused
from focused.documents.kinds import unwanted
from focused.middlewares.base import Middleware, fetch_of
from focused.storage.warc import Reply

_REASONS = {
    **dict.fromkeys((301, 302, 303, 307, 308), Reason.REDIRECT),
    **dict.fromkeys((404, 410), Reason.NOT_FOUND),
    **dict.fromkeys((401, 402, 403, 451, 999), Reason.FORBIDDEN),
    408: Reason.SERVER_ERROR,
    429: Reason.RATE_LIMITED,
}


def reply_of(response: Response) -> Reply:
    pairs = [(name, value) for name, values in response.headers.items() for value in values]
    return Reply(response.status if 100 <= response.status <= 999 else 502, pairs, response.body)


class ReplyMiddleware(Middleware):
    """Lets only a whole 200 reply pass. `crawl/pacing.py` then decides on retries and back-off."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.media = tuple(self.crawl.config.media)
        crawler.signals.connect(self._stop_unwanted, signals.headers_received)
        if self.crawl.throttle.bytes_per_second:
            crawler.signals.connect(self._count, signals.bytes_received)
        # Scrapy warns of each page that is too large or breaks off; here those get a reason in the crawl's record.
        for name in ("scrapy.core.downloader.handlers.http11", "scrapy.downloadermiddlewares.httpcompression"):
            logging.getLogger(name).setLevel(logging.ERROR)

    def process_response(self, request: Request, response: Response) -> Response:
        if not (fetch := fetch_of(request)):
            return response
        reply = reply_of(response)
        fetch.answered_at, fetch.headers = time.time(), reply.header_map()
        if "download_stopped" in response.flags and response.status == 200:
            raise Refused(Reason.UNWANTED_TYPE, fetch.headers.get("content-type", "")[:100])
        fetch.reply = reply
        if response.status == 200:
            return response
        fetch.retry_after = retry_after(fetch.headers)
        if fetch.headers.get("cf-mitigated") == "challenge":
            raise Refused(Reason.BOT_CHALLENGE, f"HTTP {reply.status}")
        if response.status == 304 and (b"If-None-Match" in request.headers or b"If-Modified-Since" in request.headers):
            raise Refused(Reason.UNCHANGED)
        other = Reason.SERVER_ERROR if response.status >= 500 else Reason.HTTP_ERROR
        raise Refused(_REASONS.get(response.status, other), f"HTTP {reply.status}")

    def process_exception(self, request: Request, exception: Exception) -> None:
        if fetch := fetch_of(request):
            fetch.answered_at = time.time()

    def _stop_unwanted(self, headers: Headers, request: Request) -> None:
        content_type = (headers.get(b"Content-Type") or b"").decode("latin-1")
        if (fetch := fetch_of(request)) and not fetch.entry.listing and unwanted(content_type, self.media):
            raise StopDownload(fail=False)

    def _count(self, data: bytes) -> None:
        self.crawl.throttle.received(len(data))


class DecompressionMiddleware(HttpCompressionMiddleware):
    """Scrapy's decompression, which here gives a named reason when it fails."""

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if fetch := fetch_of(request):
            fetch.answered_at = time.time()
        if not response.body:
            return response
        try:
            return super().process_response(request, response)
        except IgnoreRequest:
            raise Refused(Reason.TOO_LARGE, "once it is decompressed") from None
        except Exception:  # noqa: BLE001 - each of the four codecs has errors of its own
            if response.status != 200 or response.body.lstrip()[:1] == b"<":  # The header was wrong.
                del response.headers[b"Content-Encoding"]
                return response
            raise Refused(Reason.BROKEN_FILE, "it cannot be decompressed") from None
