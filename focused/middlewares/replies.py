"""What a reply's status and headers mean: a page, a redirect, a failure, or a wish for fewer requests."""

import logging
import re
import time

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest, StopDownload
from scrapy.http import Headers, Response

from focused.core.http import retry_after
from focused.core.reasons import Reason, Refused
from focused.documents.html.walls import is_challenge
from focused.documents.kinds import unwanted
from focused.middlewares.base import Middleware, fetch_of
from focused.middlewares.replay import REPLAYED
from focused.storage.warc import Reply, SentRequest

_OTHER_SUCCESSES = (201, 202, 203, 206)
_ENDING = re.compile(rb"(?i)</(?:html|body|urlset|sitemapindex|rss|feed)\s*>|%%EOF\s*$")
_REASONS = {
    **dict.fromkeys((301, 302, 303, 307, 308), Reason.REDIRECT),
    **dict.fromkeys((404, 410), Reason.NOT_FOUND),
    **dict.fromkeys((401, 402, 403, 451, 999), Reason.FORBIDDEN),
    408: Reason.SERVER_ERROR,
    429: Reason.RATE_LIMITED,
}


def reply_of(response: Response, request: Request | None = None) -> Reply:
    sent = SentRequest(request.url, request.method, _pairs(request.headers), request.body) if request else None
    return Reply(
        response.status if 100 <= response.status <= 999 else 502, _pairs(response.headers), response.body, sent
    )


def _pairs(headers: Headers) -> list[tuple[bytes, bytes]]:
    return [(name, value) for name, values in headers.items() for value in values]


def _as_page(reply: Reply) -> Reply:
    """A whole page with another status of success becomes a 200, and a header keeps the status that it came with."""
    size = len(reply.body)
    is_whole = reply.status != 206 or reply.header_map().get("content-range", "").endswith(f" 0-{size - 1}/{size}")
    if reply.status not in _OTHER_SUCCESSES or not size or not is_whole:
        return reply
    headers = [pair for pair in reply.headers if pair[0] != b"Content-Range"]
    return reply._replace(status=200, headers=[*headers, (b"X-Crawler-Status", b"%d" % reply.status)])


class ReplyMiddleware(Middleware):
    """Lets only a whole page pass. `crawl/pacing.py` then decides on retries and back-off."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.media = tuple(self.crawl.config.media)
        crawler.signals.connect(self._stop_unwanted, signals.headers_received)
        if self.crawl.throttle.bytes_per_second:
            crawler.signals.connect(self._count, signals.bytes_received)
        # Scrapy warns of each page that is too large or breaks off; here those get a reason in the crawl's record.
        for name in ("scrapy.core.downloader.handlers.http11", "scrapy.downloadermiddlewares.httpcompression"):
            logging.getLogger(name).setLevel(logging.ERROR)

    def process_request(self, request: Request) -> None:
        if fetch_of(request):  # A reply that breaks off may be whole all the same, which is decided below.
            request.meta["download_fail_on_dataloss"] = False

    def process_response(self, request: Request, response: Response) -> Response:
        if not (fetch := fetch_of(request)):
            return response
        reply = fetch.reply or reply_of(response, request)
        fetch.answered_at, fetch.headers = time.time(), reply.header_map()
        if is_challenge(reply.status, fetch.headers, reply.body):
            fetch.reply, fetch.retry_after = reply, retry_after(fetch.headers)
            raise Refused(Reason.BOT_CHALLENGE, f"HTTP {reply.status}")
        if "download_stopped" in response.flags and response.status < 300:
            raise Refused(Reason.UNWANTED_TYPE, fetch.headers.get("content-type", "")[:100])
        if "dataloss" in response.flags and response.status < 300 and self._is_cut(reply.body):
            raise Refused(Reason.CONNECTION_ERROR, "the reply broke off")
        if request.meta.get("login_refused"):  # With no reply on record, a resume asks for it again.
            raise Refused(Reason.LOGIN_WALL, f"HTTP {reply.status}")
        fetch.reply = reply = _as_page(reply)
        if reply.status == 200:
            return response if response.status == 200 else response.replace(status=200)
        fetch.retry_after = retry_after(fetch.headers)
        if response.status == 304 and (b"If-None-Match" in request.headers or b"If-Modified-Since" in request.headers):
            raise Refused(Reason.UNCHANGED)
        other = Reason.SERVER_ERROR if response.status >= 500 else Reason.HTTP_ERROR
        raise Refused(_REASONS.get(response.status, other), f"HTTP {reply.status}")

    def _is_cut(self, body: bytes) -> bool:
        """Some servers state too great a length, or omit the last chunk. The end of the page shows if it is whole."""
        return self.crawler.settings.getbool("DOWNLOAD_FAIL_ON_DATALOSS") and not _ENDING.search(body[-300:])

    def process_exception(self, request: Request, exception: Exception) -> None:
        if fetch := fetch_of(request):
            fetch.answered_at = time.time()

    def _stop_unwanted(self, headers: Headers, request: Request) -> None:
        content_type = (headers.get(b"Content-Type") or b"").decode("latin-1")
        if (fetch := fetch_of(request)) and not fetch.entry.listing and unwanted(content_type, self.media):
            raise StopDownload(fail=False)

    def _count(self, data: bytes) -> None:
        self.crawl.throttle.received(len(data))


class SiteFileMiddleware(Middleware):
    """Archives robots.txt and the other files in which a site states its rules, with each redirect on the way."""

    def process_response(self, request: Request, response: Response) -> Response:
        # A reply to a request with credentials may repeat them, and they have not been blanked yet.
        if "site_file" in request.meta and "blank" not in request.meta:
            self.crawl.archive(reply_of(response, request))
        return response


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
            # The header may be wrong. Some tools archive a body decompressed, and leave the header as it was.
            if (
                response.status >= 300
                or REPLAYED in response.flags
                or response.body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"<", b"%PDF"))
            ):
                del response.headers[b"Content-Encoding"]
                return response
            raise Refused(Reason.BROKEN_FILE, "it cannot be decompressed") from None
