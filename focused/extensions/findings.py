"""Once a run has ended, works out from the archive what its queries reached and what its recrawl found changed."""

import logging
import sqlite3
from contextlib import closing
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from focused.core.errors import Mistake, describe
from focused.crawl.recrawl.loop import Recrawl
from focused.reports.announcements import announce
from focused.reports.records import survey_forms
from focused.spiders.base import spider_of
from focused.storage.writer import Store

logger = logging.getLogger(__name__)


class Findings:
    """It comes before the summary and the report, which show what it finds."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawl = spider_of(crawler).crawl
        crawler.signals.connect(self.closed, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def closed(self) -> None:
        crawl, is_recrawl = self.crawl, isinstance(self.crawl, Recrawl)
        if crawl.fault or not (is_recrawl or crawl.config.surface_queries):
            return
        try:
            with closing(Store(crawl.folder)) as store:
                if crawl.config.surface_queries:
                    survey_forms(store)
                if is_recrawl:
                    announce(store, crawl.config)
        except (Mistake, OSError, sqlite3.Error) as error:
            logger.warning("The run's changes and records could not be summed up: %s", describe(error))
