"""For `scrapy shell`, `parse` and `fetch`, which look at single pages and open no crawl."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from focused.core.config import read_config
from focused.core.entry import Entry
from focused.core.frontier import Lease
from focused.core.reasons import Refused
from focused.crawl.factories import load_relevance
from focused.documents.reading import read, reading_options
from focused.middlewares.replies import reply_of
from focused.relevance.topics.loading import load_topic
from focused.storage.fetch import Fetch


class PreviewMiddleware:
    """Puts a page's document in `response.meta["fetch"]`, and its judgement if the spider has a topic."""

    def __init__(self, crawler: Crawler) -> None:
        self.config = config = read_config(crawler.settings)
        words = getattr(crawler.spider or crawler.spidercls, "topic", None)
        self.relevance = load_relevance(load_topic(words, config.taxonomy), config, None) if words else None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_response(self, request: Request, response: Response) -> Response:
        reply = reply_of(response)
        fetch = Fetch(Lease(0, Entry(response.url, 1.0), 0), reply=reply, headers=reply.header_map())
        try:
            fetch.document = read(response.url, response.body, fetch.headers, reading_options(self.config))
            fetch.judgement = self.relevance.judge(fetch.document) if self.relevance else None
        except Refused as refused:
            fetch.refuse(refused)
        request.meta["fetch"] = fetch
        return response
