import json
import os
import re
import signal
import subprocess
import sys

import pytest
import requests

from focused.search.accounts import Accounts
from focused.search.users import UserDatabase
from tests.support.folders import CLASSES, append_pages, filler, record
from tests.support.needs import ROOT
from tests.support.providers import Hit, Searxng
from tests.support.web import A, page, wait_until

OFFLINE = ("-s", "FOCUSED_RELEVANCE=lexical", "-s", "FOCUSED_SEARCH=none")


@pytest.fixture(autouse=True)
def folder(crawl):
    hostile = record(f"{A}/escape", "Class \x1b[2J", "A class \x1b]0;title\x07 apart")
    return append_pages(crawl.folder / "crawls/classes", [*CLASSES, hostile, *filler()])


def test_a_search_is_printed_and_then_repeated_from_the_log(crawl):
    words = ("search", "class", "--profession", "teacher", *OFFLINE)
    first, again = crawl.command(*words).stdout, crawl.command(*words).stdout
    assert first.startswith("  1. Planning a class\n     http://a.example/lessons")
    assert "6 results in your crawls, ranked for: teacher" in first
    assert "\x1b" not in first
    assert again.startswith(f"{first}From your log")
    assert "class" in crawl.command("search", "--history", "show").stdout
    assert crawl.command("search", "--history", "erase").stdout == "Queries erased: 1\n"


def test_unquoted_words_a_named_crawl_and_json(crawl):
    answer = json.loads(crawl.command("search", "train", "zebra", "classes", "--json", *OFFLINE).stdout)
    assert (answer["query"], answer["any_term"], answer["total"]) == ("train zebra", True, 1)
    assert answer["hits"][0]["snippet"].startswith("A first class ticket")


def test_what_no_crawl_can_answer_goes_to_the_web_once(web, crawl):
    web.pages = {f"{A}/egret": page(title="The egret")}
    crawl.env = {"no_proxy": "127.0.0.1"}
    with Searxng([Hit(f"{A}/egret", "Egret")]) as provider:
        words = ("search", "egret", *OFFLINE, *(f"-s{name}={value}" for name, value in provider.settings.items()))
        first, again = crawl.command(*words), crawl.command(*words)
    assert "1/1  The egret" in first.said
    assert "1 result from the web" in first.stdout
    assert "From your log" in again.stdout
    assert web.asked == [f"{A}/egret"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["search"], "give a query"),
        (["search", "class", "crawls/nowhere"], "not a crawl's folder"),
        (["search", "class", "--limit", "many"], "--limit must be"),
        (["ui", "--url", "https://search.example.org"], "scrapy ui --owner NAME"),
    ],
)
def test_a_mistake_is_one_line(crawl, words, said):
    result = crawl.command(*words, *OFFLINE)
    assert (result.status, len(result.said.splitlines())) == (2, 1)
    assert said in result.said


def test_the_server_starts_on_loopback_and_stops_on_a_signal(crawl):
    process = crawl.launch("ui", "--port", "0", *OFFLINE)
    address = wait_until(lambda: re.search(r"http://127.0.0.1:(\d+)/", crawl.said(process)))
    assert "Social" in requests.get(f"{address[0]}search?q=class", timeout=60).text
    assert "choose another with --port" in crawl.command("ui", "--port", address[1], *OFFLINE).said
    process.send_signal(signal.SIGTERM)
    assert crawl.finish(process).status == 0


def test_the_owner_is_appointed_from_the_terminal(crawl):
    command = [sys.executable, "-m", "focused", "ui", "--owner", "ada", *OFFLINE]
    subprocess.run(
        command, env=os.environ | {"PYTHONPATH": str(ROOT)}, cwd=crawl.folder, input=b"long enough\r\n", check=True
    )
    assert Accounts(UserDatabase(crawl.folder / "crawls")).verify("Ada", "long enough").owner
    mistyped = crawl.command("ui", "--owner", "adda", *OFFLINE)
    assert mistyped.status == 2
    assert "did you mean 'ada'?" in mistyped.said
