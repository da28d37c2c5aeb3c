"""What users plug into a crawl cannot hang it, lose its pages or make it impolite."""

import csv
import json
import textwrap

import pytest

from tests.support.web import A, B, page, plain


@pytest.fixture
def mine(crawl):
    """Writes `mine.py`, whose spiders the crawl can name."""

    def write(source):
        head = "import copy, dataclasses, scrapy\nfrom itemadapter import ItemAdapter\n"
        head += "from focused.items import PageItem\nfrom focused.spiders.base import FocusedSpider\n"
        (crawl.folder / "mine.py").write_text(head + textwrap.dedent(source))
        return "SPIDER_MODULES=mine"

    return write


def leaves(web, *names):
    web.pages = {f"{A}/": page(*(f"/{name}" for name in names)), **{f"{A}/{name}": page() for name in names}}


def test_middlewares_may_filter_swallow_fail_replace_and_veto(web, crawl, mine):
    mine("""
        class Spiders:
            async def process_spider_output(self, response, result):
                if response.url.endswith("unread"):
                    return
                async for item in result:
                    if response.url.endswith("failed"):
                        raise ValueError
                    if not response.url.endswith("filtered"):
                        yield item

        class Downloads:
            @classmethod
            def from_crawler(cls, crawler):
                crawler.signals.connect(cls.veto, scrapy.signals.request_scheduled)
                return cls()

            @staticmethod
            def veto(request):
                if request.url.endswith("vetoed"):
                    raise scrapy.exceptions.IgnoreRequest

            def process_request(self, request):
                if request.url.endswith("replaced") and b"X-Mine" not in request.headers:
                    return request.replace(headers={"X-Mine": "1"})
    """)
    leaves(web, "filtered", "unread", "failed", "vetoed", "replaced")
    settings = ('SPIDER_MIDDLEWARES={"mine.Spiders": 500}', 'DOWNLOADER_MIDDLEWARES={"mine.Downloads": 10}')
    result = crawl.finish(crawl.start(*settings), traceback=True)
    assert result.kept == [f"{A}/", f"{A}/replaced"]
    assert result.reasons == {f"{A}/{name}": "dropped" for name in ("filtered", "unread", "failed", "vetoed")}


def test_pipelines_may_copy_pages_and_add_fields(web, crawl, mine):
    mine("""
        class Mine:
            def process_item(self, item):
                ItemAdapter(item)["mood"] = "calm"
                item.extra["size"] = 3
                fields = ItemAdapter(item).asdict()
                return {
                    "replace": dataclasses.replace(item, title="Mine"),
                    "deepcopy": copy.deepcopy(item),
                    "dict": fields,
                    "new": PageItem(**dataclasses.asdict(item), extra=item.extra),
                }.get(item.url.rpartition("/")[2], item)
    """)
    leaves(web, "replace", "deepcopy", "dict", "new")
    result = crawl('ITEM_PIPELINES={"mine.Mine": 300}', options=["-O", "feed.json"])
    assert result.kept == sorted(web.pages)
    assert {(record["mood"], record["size"], len(record["simhash"])) for record in result.records} == {("calm", 3, 16)}
    assert [record["url"] for record in result.records if record["title"] == "Mine"] == [f"{A}/replace"]
    assert sorted(json.loads((crawl.folder / "feed.json").read_text()), key=str) == sorted(result.records, key=str)


def test_a_subclass_has_its_own_arguments_seeds_requests_and_columns(web, crawl, mine):
    spiders = mine(f"""
        class Mine(FocusedSpider):
            name = "mine"

            def __init__(self, label, **arguments):
                super().__init__(**arguments)
                self.label, self.start_urls = label, ["{A}/"]

            def parse(self, response):
                yield response.follow("{B}/own", self.again, meta=response.meta)

            def again(self, response):
                yield {{"label": self.label, "colour": self.colour}}
                yield response.follow(response.url, self.again)
                yield response.follow("/private", self.again)
    """)
    leaves(web, "a")
    web.pages |= {f"{B}/robots.txt": plain("User-agent: *\nDisallow: /private"), f"{B}/own": page()}
    result = crawl(spiders, spider="mine", seeds=None, label="x", colour="red", options=["-O", "feed.csv"])
    assert sorted(web.asked) == [f"{A}/", f"{A}/a", f"{B}/own"]
    with (crawl.folder / "feed.csv").open(newline="") as file:
        rows = {(row["url"], row["label"], row["colour"]) for row in csv.DictReader(file)}
    assert rows == {(f"{A}/", "", ""), (f"{A}/a", "", ""), ("", "x", "red")}
    assert result.status == 0
    assert "did you mean 'max_pages'" in crawl(spiders, spider="mine", label="x", max_page=3).said
    assert crawl(spiders, spider="recrawl", topic=None, seeds=None).status == 0


def test_a_strategy_has_settings_of_its_own(web, crawl, mine):
    mine("""
        from focused.strategies.base import Offer, Strategy

        class Picky(Strategy):
            def visit(self, page):
                wanted = self.context.settings["PICKY_WORD"], self.context.settings.get("FOCUSED_PICKY_OTHER")
                return [Offer(link.url, 1) for link in page.links if link.url.endswith(wanted)]
    """)
    leaves(web, "a", "b", "c")
    result = crawl("FOCUSED_STRATEGY=mine.Picky", "PICKY_WORD=a", "FOCUSED_PICKY_OTHER=c")
    assert result.kept == [f"{A}/", f"{A}/a", f"{A}/c"]


def test_a_slow_strategy_never_runs_on_the_reactor(web, crawl, mine):
    mine("""
        import threading, time
        from focused.strategies.base import Offer, Strategy

        class Slow(Strategy):
            def visit(self, page):
                until = time.thread_time() + 0.03
                while time.thread_time() < until:
                    pass
                print("scored in", threading.current_thread().name)
                return [Offer(link.url, 1) for link in page.links]
    """)
    leaves(web, *"abcdefghijklmnop")
    assert crawl("FOCUSED_STRATEGY=mine.Slow").said.count("scored in navigator") == 17


def test_signals_and_stats_are_scrapys_usual_ones(web, crawl, mine):
    mine("""
        class Mine:
            @classmethod
            def from_crawler(cls, crawler):
                mine = cls()
                crawler.signals.connect(mine.scheduled, scrapy.signals.request_scheduled)
                crawler.signals.connect(mine.received, scrapy.signals.response_received)
                return mine

            def scheduled(self, request):
                print("scheduled", request.url)

            def received(self, response):
                print(response.status, response.url)
    """)
    web.pages = {f"{A}/": page("/gone")}
    result = crawl('EXTENSIONS={"mine.Mine": 1}', "LOG_LEVEL=INFO")
    lines = [line for line in result.stdout.splitlines() if "robots.txt" not in line]
    assert lines == [f"scheduled {A}/", f"200 {A}/", f"scheduled {A}/gone", f"404 {A}/gone"]
    assert "'scheduler/enqueued': 2" in result.said
    assert "'scheduler/dequeued': 2" in result.said


def test_shell_and_parse_look_at_one_page(web, crawl, mine):
    spiders = mine("""
        class Mine(FocusedSpider):
            name = "mine"

            def parse(self, response):
                yield {"kept": response.meta["fetch"].judgement.keep}
    """)
    leaves(web, "a")
    shown = crawl.command("shell", "--spider=shark", f"{A}/", "-c", "response.meta['fetch'].document.title")
    assert shown.stdout.strip() == "Birds"
    options = ("-a", "topic=birds", "-s", spiders, "-s", "FOCUSED_RELEVANCE=lexical", "--nocolour")
    assert "{'kept': True}" in crawl.command("parse", "--spider=mine", f"{A}/", *options).stdout
    assert web.asked == [f"{A}/"] * 2
    assert not (crawl.folder / "crawls").exists()
