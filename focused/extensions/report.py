"""Writes `report.html` at the end of every crawl."""

import logging
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from focused.reports.page import write_report
from focused.spiders.base import spider_of

logger = logging.getLogger(__name__)


class Reporter:
    def __init__(self, crawler: Crawler) -> None:
        self.crawl = spider_of(crawler).crawl
        crawler.signals.connect(self.closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def closed(self) -> None:
        try:
            if not self.crawl.fault:
                write_report(self.crawl.folder)
        except OSError as error:
            logger.warning("The report could not be written: %s", error)
