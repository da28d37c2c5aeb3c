import json
import os
import pty
import subprocess
import sys

import pytest

from focused.core.config import read_config
from focused.core.errors import Mistake
from focused.crawl.setup import open_crawl
from focused.storage.job import folder_for, read_fields
from tests.support.needs import ROOT
from tests.support.web import A, page, plain, slowly


@pytest.mark.parametrize(
    ("arguments", "settings", "words"),
    [
        ({"topic": " "}, {}, "topic argument is missing"),
        ({"domans": "x.org"}, {}, "did you mean 'domains'"),
        ({"max_pages": "many"}, {}, "max_pages must be a whole number"),
        ({"max_pages": "0"}, {}, "from 1 to"),
        ({"domains": "not a domain"}, {}, "no domain name"),
        ({"country": "Bangladsh"}, {}, "Bangladesh"),
        ({"replay": "nowhere.warc"}, {}, "no WARC or WACZ file"),
        ({"replay": __file__}, {}, "no WARC or WACZ file"),
        ({"seeds": ""}, {}, "there are no seeds"),
        ({}, {"FOCUSED_RELEVENCE": "lexical"}, "did you mean 'FOCUSED_RELEVANCE'"),
        ({}, {"FOCUSED_RENDER": "alwys"}, "did you mean 'always'"),
        ({}, {"FOCUSED_SEARCH": "wikipedia,bing"}, "cannot be 'bing'"),
        ({}, {"FOCUSED_PATIENCE": "2"}, "from 0 to 1"),
        ({}, {"FOCUSED_DENY": "("}, "no regular expression"),
        ({}, {"FOCUSED_STRATEGY": "no.Such"}, "cannot be loaded"),
        ({}, {"DOWNLOAD_DELAY": "slow"}, "DOWNLOAD_DELAY must be a number"),
        ({}, {"ROBOTSTXT_OBEY": "maybe"}, "ROBOTSTXT_OBEY"),
        ({}, {"LOG_LEVEL": "LOUD"}, "LOG_LEVEL"),
    ],
)
def test_mistakes_are_named(tmp_path, arguments, settings, words):
    given = {"FOCUSED_RELEVANCE": "lexical", "FOCUSED_SEARCH": "none", **settings}
    arguments = {"topic": "birds", "seeds": A, "out": tmp_path, "_job": "1", **arguments}
    with pytest.raises(Mistake, match=words):
        open_crawl("bfs", "focused.strategies.bfs.BreadthFirst", arguments, read_config(given))
    assert not list(tmp_path.glob("*"))


def test_arguments_as_people_type_them():
    fields = read_fields({"max_pages": " 10,000", "domains": "*.Example.org, https://www.bücher.example/x,"})
    assert fields == {"max_pages": 10_000, "domains": ["example.org", "xn--bcher-kva.example"]}
    assert str(folder_for(None, "../Coral Reefs!", "shark", "crawls")) == "crawls/coral-reefs-shark"
    assert folder_for(None, "পাখি", "bfs", "crawls").name == "পাখি-bfs"


@pytest.mark.parametrize(
    "words", [["shark", "-a", "topic"], ["shrak"], ["shark", "-s", "LOG_LEVEL=LOUD"], ["shark", "topic=x"]], ids=str
)
def test_a_mistake_is_one_line_and_exit_2(web, crawl, words):
    result = crawl.command("crawl", *words)
    assert (result.status, result.said.count("\n"), web.hits) == (2, 1, [])


def test_a_crawl_that_fetches_nothing_says_why_and_exits_1(crawl):
    result = crawl()
    assert (result.status, f"{A}/: the server has no such page (HTTP 404)" in result.said) == (1, True)


def test_status_and_why(web, crawl):
    web.pages = {f"{A}/robots.txt": plain("User-agent: *\nDisallow: /no"), f"{A}/": page("/a|Birds", "/no|Birds")}
    web.pages[f"{A}/a"] = page("/tax|Birds\x1b[31m", "/late|Office", title="Birds\x1b]0;x\x07")
    web.pages[f"{A}/tax"] = page(subject="taxes")
    crawl(max_pages=3, out=None)
    status = json.loads(crawl.command("status", "--json").stdout)
    wanted = {"folder": "crawls/birds-shark", "pages": 3, "kept": 2, "waiting": 1, "ending": "max_pages"}
    assert status | wanted | {"reasons": {"robots": 1, "off_topic": 1}} == status
    path = crawl.command("why", f"{A}/tax").stdout
    assert "off_topic" in path
    assert [line.split()[2] for line in path.splitlines()[-3:]] == [f"{A}/", f"{A}/a", f"{A}/tax"]
    assert "\x1b" not in path + crawl.command("status", "birds-shark").stdout
    assert "robots.txt" in crawl.command("why", "a.example.org/no").stdout
    assert "waits with score" in crawl.command("why", "crawls/birds-shark", f"{A}/late").stdout


def test_a_terminal_gets_one_live_line(web, tmp_path):
    web.pages = {"/": page("/a"), "/a": slowly(page(), 1)}
    ours, theirs = pty.openpty()
    words = ["crawl", "bfs", "-atopic=birds", f"-aseeds={web.url}", f"-aout={tmp_path}", "-sFOCUSED_RELEVANCE=lexical"]
    subprocess.run([sys.executable, "-m", "scrapy", *words, "-sDOWNLOAD_DELAY=0"], cwd=ROOT, stderr=theirs, check=True)
    live, _, summary = os.read(ours, 65536).decode().partition("The crawl ended")
    assert "\r\x1b[Kpages 1/500  kept 1  harvest 100%" in live
    assert "\n" not in live
    assert "pages.jsonl" in summary
