"""What the user sees: a live line on a terminal, plain lines elsewhere, and a closing summary. It also keeps stats."""

import asyncio
import logging
import shutil
import sys
import time
from collections import deque
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler

from focused.core.terminal import CLEAR_LINE, printable, say
from focused.reports.status import read_status, summary_lines
from focused.spiders.base import spider_of
from focused.storage.guesses import guess_warnings
from focused.storage.reader import CrawlFolder

logger = logging.getLogger(__name__)

LIVE_INTERVAL, PLAIN_INTERVAL = 0.25, 10.0
SPEED_WINDOW = 40  # readings


class Progress:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.crawl = crawler, spider_of(crawler).crawl
        self.shown = self.crawl.config.progress and crawler.settings.getbool("LOG_ENABLED")
        self.log_file = crawler.settings.get("LOG_FILE")
        self.live = self.shown and sys.stderr.isatty()
        self.began = time.monotonic()
        self._readings = deque([(self.began, 0)], maxlen=SPEED_WINDOW if self.live else 2)
        self._task: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        progress = cls(crawler)
        crawler.signals.connect(progress.opened, signals.spider_opened)
        crawler.signals.connect(progress.closed, signals.spider_closed)
        return progress

    def opened(self) -> None:
        if self.shown and self.crawl.parts.languages and not self.crawl.job.languages:
            language = self.crawl.parts.languages[0]
            say(f"The topic's language seems to be {language!r}; pass -a language= to keep others.", self.log_file)
        if self.live:  # a log message takes the live line's place
            for handler in logging.getLogger().handlers:
                handler.addFilter(self._clear)
        self._task = asyncio.ensure_future(self._run())

    def closed(self) -> None:
        if self._task:
            self._task.cancel()
        self._clear()
        crawl = self.crawl
        if crawl.fault:
            say(
                f"error: {crawl.fault}. Nothing that was committed is lost: mend that, and run it again.", self.log_file
            )
            return
        status = read_status(crawl.folder)
        self._set_stats(status.tally._asdict() | {f"reason/{name}": count for name, count in status.reasons.items()})
        recrawl = self.crawler.spidercls.name == "recrawl"
        if self.shown or not status.tally.pages:
            say(
                "\n".join(summary_lines(status, crawl.run.pages, time.monotonic() - self.began, recrawl)), self.log_file
            )
        with CrawlFolder(crawl.folder) as folder:
            for warning in guess_warnings(folder.db, folder.meta("recrawl_from") if recrawl else None):
                logger.warning("%s", printable(warning))

    async def _run(self) -> None:
        while True:
            await asyncio.sleep(LIVE_INTERVAL if self.live else PLAIN_INTERVAL)
            if not self.crawler.crawling:
                self._clear()
                say("Stopping once the pages in flight are in. Ctrl-C again stops at once, and loses nothing either.")
                return
            if self.crawl.run.ending:
                continue
            line = self._line()
            if self.live:
                print(CLEAR_LINE + printable(line, shutil.get_terminal_size().columns - 1), end="", file=sys.stderr)
                sys.stderr.flush()
            elif self.shown:
                say(line, self.log_file)

    def _line(self) -> str:
        tally, now = self.crawl.frontier.tally(), time.monotonic()
        self._set_stats(tally._asdict() | {"concurrency": self.crawl.throttle.limit})
        self._readings.append((now, self.crawl.run.pages))
        then, pages_then = self._readings[0]
        return (
            f"pages {tally.pages:,}/{self.crawl.rules.max_pages:,}  kept {tally.kept:,}  "
            f"harvest {tally.kept / max(tally.pages, 1):.0%}  queue {tally.waiting:,}  "
            f"{(self.crawl.run.pages - pages_then) / (now - then):.1f} pages/s"
        )

    def _set_stats(self, values: dict[str, int]) -> None:
        for name, value in values.items():
            self.crawler.stats.set_value(f"focused/{name}", value)

    def _clear(self, record: logging.LogRecord | None = None) -> bool:
        if self.live:
            print(CLEAR_LINE, end="", file=sys.stderr)
        return True
