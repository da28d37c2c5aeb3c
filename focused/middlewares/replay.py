"""Answers requests from WARC files or from the demo web, in place of the network."""

from pathlib import Path

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from focused.core.urls import canonical, key_of
from focused.middlewares.base import Middleware
from focused.storage.warc import Reply, read_reply, scan


class ReplayMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        sources = self.crawl.job.replay
        if not sources:
            raise NotConfigured
        self.demo = "demo" in sources
        # By a URL's key, its best record: a page before a redirect before a failure, and then the latest.
        self.records: dict[int, tuple[int, Path, int]] = {}
        for path in (Path(source) for source in sources if source != "demo"):
            for url, status, offset in scan(path):
                if key := (url := canonical(url) or "") and key_of(url):
                    record = (-(status // 100), path, offset)
                    self.records[key] = max(record, self.records.get(key, record))

    def process_request(self, request: Request) -> Response:
        reply = self._reply(canonical(request.url) or request.url)
        headers = Headers()
        for name, value in reply.headers:
            headers.appendlist(name, value)
        kind = responsetypes.from_args(headers=headers, url=request.url, body=reply.body)
        return kind(request.url, status=reply.status, headers=headers, body=reply.body)

    def _reply(self, url: str) -> Reply:
        if record := self.records.get(key_of(url)):
            return read_reply(*record[1:])
        if self.demo:
            from focused.crawl import demo

            status, headers, body = demo.respond(url)
            return Reply(status, [(name.encode(), value.encode()) for name, value in headers.items()], body)
        return Reply(404, [], b"")
