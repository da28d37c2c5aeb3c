"""Answers requests from web archives or from the demo web, in place of the network."""

from pathlib import Path

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from focused.core.urls import canonical
from focused.middlewares.base import Middleware
from focused.storage.replay import ReplayIndex
from focused.storage.warc import Reply

REPLAYED = "replayed"


def response_of(url: str, reply: Reply) -> Response:
    headers = Headers()
    for name, value in reply.headers:
        headers.appendlist(name, value)
    kind = responsetypes.from_args(headers=headers, url=url, body=reply.body)
    return kind(url, status=reply.status, headers=headers, body=reply.body, flags=[REPLAYED])


class ReplayMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        sources = self.crawl.job.replay
        if not sources:
            raise NotConfigured
        self.demo = "demo" in sources
        self.index = ReplayIndex(Path(source) for source in sources if source != "demo")

    def process_request(self, request: Request) -> Response:
        url = (canonical(request.url) or request.url).partition("#")[0]
        reply = self.index.reply(url)
        if not reply and self.demo:
            from focused.crawl import demo

            status, headers, body = demo.respond(url)
            reply = Reply(status, [(name.encode(), value.encode()) for name, value in headers.items()], body)
        return response_of(request.url, reply or Reply(404, [], b""))
