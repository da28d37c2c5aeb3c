"""Scrapy's `crawl`, which first checks everything and then exits with a status that says how it went."""

import gc
import sqlite3
from argparse import Namespace
from pathlib import Path

from scrapy.commands.crawl import Command as ScrapyCrawl

from focused.core.errors import Failure, Mistake, describe, did_you_mean
from focused.core.terminal import say
from focused.core.values import check_log_level

INTERRUPTED = 130
COLLECT_AFTER = 10_000  # new objects


class Command(ScrapyCrawl):
    requires_project = False

    def long_desc(self) -> str:
        return (
            'Run or resume a crawl, as in: scrapy crawl adaptive -a topic="coral reefs" -a max_pages=1000. '
            "Spiders: adaptive (finds the most), shark, genetic, bestfirst, fish, bfs, deepweb (finds search forms), "
            "recrawl (refreshes the crawl in out). Arguments, each as -a NAME=VALUE: topic, seeds, max_pages, "
            "max_kept, out, domains, country, language, replay."
        )

    def process_options(self, args: list[str], opts: Namespace) -> None:
        """Scrapy sets up logging between this and `run`, and would stumble over these mistakes."""
        assert self.settings is not None
        try:
            for option, word in [*(("-a", word) for word in opts.spargs), *(("-s", word) for word in opts.set)]:
                if "=" not in word:
                    raise Mistake(f"{option} {word} has no value; write {option} NAME=VALUE")
            super().process_options(args, opts)
            check_log_level(self.settings["LOG_LEVEL"])
            if (log := self.settings.get("LOG_FILE")) and not Path(log).parent.is_dir():
                raise Mistake(f"the log file {log} cannot be made: its folder does not exist")
        except Mistake as mistake:
            say(f"error: {mistake}", self.settings.get("LOG_FILE"))
            raise SystemExit(2) from None

    def run(self, args: list[str], opts: Namespace) -> None:
        assert self.settings is not None
        try:
            self._crawl(args, opts)
        except (Mistake, Failure, OSError, sqlite3.Error) as error:
            say(f"error: {describe(error)}", self.settings.get("LOG_FILE"))
            self.exitcode = 2 if isinstance(error, Mistake) else 1
        except KeyboardInterrupt:
            self.exitcode = INTERRUPTED

    def _crawl(self, args: list[str], opts: Namespace) -> None:
        from focused.addon import wire
        from focused.downloader.internals import set_spider_factory
        from focused.spiders.base import FocusedSpider

        process = self.crawler_process
        assert process
        names = process.spider_loader.list()
        if not args:
            raise Mistake(f"name a spider: {', '.join(sorted(names))}")
        if len(args) > 1:
            raise Mistake(f"unexpected {args[1]!r}; write arguments as -a name=value, in quotes if they hold spaces")
        if args[0] not in names:
            raise Mistake(f"unknown spider {args[0]!r}; {did_you_mean(args[0], names)}")
        spider = process.spider_loader.load(args[0])
        if not issubclass(spider, FocusedSpider):
            super().run(args, opts)
            return
        crawler = process.create_crawler(spider)
        # The spider opens the crawl. It is made here, since Scrapy would report a mistake with a traceback.
        made = spider.from_crawler(crawler, **opts.spargs)

        def hand_over() -> FocusedSpider:
            wire(crawler.settings)  # the process has copied its own settings over the crawler's
            return made

        set_spider_factory(crawler, hand_over)
        process.crawl(crawler)
        # All that is loaded by now lives to the end, and a page leaves little garbage that needs the collector.
        gc.freeze()
        gc.set_threshold(COLLECT_AFTER)
        process.start()
        self.exitcode = int(process.bootstrap_failed or made.crawl.has_failed)
