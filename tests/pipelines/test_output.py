import csv
import json
import subprocess
import sys

from tests.support.web import A, B, html, page, prose, reply

CONTRACT = "url title text relevance language country content_type fetched_at depth parent anchor simhash"


def test_lines_feeds_and_warc(web, crawl):
    original = html(text=f"{prose(sentences=40)} one\u2028line")
    web.pages = {f"{A}/": page("/a|Herons", f"{B}/copy", "/tax"), f"{A}/a": reply(200, original)}
    web.pages[f"{B}/copy"] = reply(200, f"{original}<footer>Visitor 8812</footer>")
    web.pages[f"{A}/tax"] = page(subject="taxes")
    result = crawl("CONCURRENT_REQUESTS=1", spider="bfs", options=["-O", "feed.json", "-O", "feed.csv"])
    assert result.reasons == {f"{B}/copy": "duplicate", f"{A}/tax": "off_topic"}
    record = result.records[1]
    assert list(record)[:12] == CONTRACT.split()
    wanted = {"url": f"{A}/a", "title": "Birds", "depth": 1, "parent": f"{A}/", "anchor": "Herons", "language": "en"}
    assert record | wanted == record
    assert len((result.out / "pages.jsonl").read_text().splitlines()) == 2
    assert json.loads((crawl.folder / "feed.json").read_text()) == result.records
    with (crawl.folder / "feed.csv").open(newline="") as file:
        assert [row["url"] for row in csv.DictReader(file)] == result.kept
    [warc] = result.out.glob("*.warc.gz")
    check = subprocess.run([sys.executable, "-m", "warcio.cli", "check", "-v", warc], capture_output=True, text=True)
    assert (check.returncode, check.stdout.count("digest pass")) == (0, 6)  # with two robots.txt

    hits = len(web.hits)
    replayed = crawl("DOWNLOAD_DELAY=60", "CONCURRENT_REQUESTS=1", spider="bfs", seeds=None, replay=warc, out="again")
    assert [record["text"] for record in replayed.records] == [record["text"] for record in result.records]
    assert len(web.hits) == hits


def test_only_kept_pages_can_be_archived(web, crawl):
    web.pages = {f"{A}/": page("/tax", "/dead"), f"{A}/tax": page(subject="taxes")}
    assert crawl("FOCUSED_WARC=kept").query("SELECT url FROM fetches WHERE warc IS NOT NULL") == [(f"{A}/",)]


def test_a_users_pipeline_may_change_drop_or_replace_pages(web, crawl):
    (crawl.folder / "mine.py").write_text(
        "from scrapy.exceptions import DropItem\n"
        "class Mine:\n"
        "    def process_item(self, item):\n"
        "        if item.url.endswith('drop'): raise DropItem('no')\n"
        "        item.title = 'Mine'\n"
        "        return {'own': 1} if item.url.endswith('swap') else item\n"
    )
    web.pages = {f"{A}/": page("/drop", "/swap"), f"{A}/drop": page(), f"{A}/swap": page()}
    result = crawl('ITEM_PIPELINES={"mine.Mine": 300}')
    assert [record["title"] for record in result.records] == ["Mine"]
    assert result.reasons == {f"{A}/drop": "dropped", f"{A}/swap": "dropped"}
