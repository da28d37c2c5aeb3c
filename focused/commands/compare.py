from argparse import ArgumentParser, Namespace
from pathlib import Path

from focused.api.cli import BaseCommand
from focused.core.errors import Failure, Mistake, did_you_mean
from focused.core.terminal import printable, say
from focused.core.values import listed

USUAL = ("bfs", "bestfirst", "shark", "adaptive")


class Command(BaseCommand):
    def syntax(self) -> str:
        return "[spider ...] -a topic=... [-a NAME=VALUE ...] [--labels FILE]"

    def short_desc(self) -> str:
        return "Run several spiders on one topic and budget, and compare their harvest"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("-a", dest="arguments", action="append", default=[], help="an argument, as for crawl")
        parser.add_argument("--labels", metavar="FILE", help="URLs on topic, or URLs with yes, no or a class")
        parser.add_argument("--label", action="append", default=[], metavar="CLASS", help="a class that is on topic")

    def execute(self, args: list[str], opts: Namespace) -> None:
        from focused.reports.compare import compare, read_labels

        spiders = self._spiders(args)
        labels = read_labels(opts.labels, opts.label) if opts.labels else None
        arguments = dict(word.partition("=")[::2] for word in opts.arguments)
        folder = self._folder(arguments)
        for spider in spiders:
            say(f"Crawling with {spider}")
            try:
                self._crawl(spider, arguments | {"out": str(folder / spider)})
            except (Mistake, Failure) as error:  # the crawl has printed it
                self.exitcode = 2 if isinstance(error, Mistake) else 1
                return
        print(f"{'spider':12}{'pages':>8}{'on topic':>10}{'harvest':>9}{'recall':>8}")
        for row in compare(folder, spiders, labels, self.config.keep_threshold):
            print(f"{row.spider:12}{len(row.hits):8,}{row.found:10,}{row.harvest:9.2f}{row.recall:8.2f}")
        print(printable(f"The curves are in {folder / 'compare.html'}"))

    def _spiders(self, args: list[str]) -> list[str]:
        from scrapy.spiderloader import get_spider_loader

        assert self.settings is not None
        known = set(get_spider_loader(self.settings).list()) - {"recrawl"}
        spiders = list(dict.fromkeys(listed(",".join(args)))) or list(USUAL)
        for spider in spiders:
            if spider not in known and "." not in spider:
                raise Mistake(f"unknown spider {spider!r}; {did_you_mean(spider, known)}")
        return spiders

    def _folder(self, arguments: dict[str, str]) -> Path:
        from focused.relevance.topics.loading import load_topic
        from focused.storage.job import check_names, folder_for

        check_names(arguments)
        if not arguments.get("topic"):
            raise Mistake('the topic argument is missing; try: scrapy compare -a topic="coral reefs" -a replay=demo')
        topic = load_topic(arguments["topic"], self.config.taxonomy)
        return folder_for(arguments.get("out"), topic.name, "compare", self.config.crawls_dir)

    def _crawl(self, spider: str, arguments: dict[str, str]) -> None:
        from focused.crawl.child import ChildCrawl

        settings = {"FOCUSED_PROGRESS": False, **self.config.given, "FOCUSED_REDIS_URL": ""}
        if "." in spider:  # the import path of a strategy
            spider, settings = "shark", settings | {"FOCUSED_STRATEGY": spider}
        ChildCrawl.start(spider, arguments, settings, echo=True).wait()
