import base64
import json
import sqlite3

import msgpack
import pytest

from focused.core.urls import canonical
from focused.downloader.robots import MAX_BYTES, Robots, rules_text
from tests.support.needs import shared
from tests.support.web import A, B, C, html, page, plain, reply


def allows(body, path, token="focused"):
    return Robots(rules_text(200, body.encode() if isinstance(body, str) else body), token).allows(A + path)


@pytest.mark.parametrize(
    ("body", "allowed"),
    [
        ("User-agent: *\nDisallow: /x", False),
        ("\ufeffUser-agent: *\r\nDisallow: /x", False),
        ("User-agent: *\rDisallow: /x".encode("utf-16"), False),
        ("User-agent: *\nDisallow: /\nUser-agent: Focused/1.0\nAllow: /x", True),
        ("User-agent: focus\nAllow: /\n\nUser-agent: *\nDisallow: /", False),
        ("User-agent: other\nUser-agent: focused\nDisallow: /*x$", False),
        ("User-agent: other\rAllow: /\rUser-agent: focused/1.0\rDisallow: /", False),
        ("User-agent: *\nDisallow: /x\nAllow: /x", True),
        ("User-agent: *\n" + "#\n" * (MAX_BYTES // 2 - 30) + "Disallow: /x\n", False),
        ("User-agent: *\n" + "#\n" * MAX_BYTES + "Disallow: /x\n", True),
    ],
    ids=range(10),
)
def test_matching(body, allowed):
    assert allows(body, "/x") is allowed


@pytest.mark.parametrize(("value", "seconds"), [("2.5", 2.5), ("-1", 0), ("nan", 0), ("soon", 0), ("1e9", 86400)])
def test_crawl_delay(value, seconds):
    assert Robots(f"User-agent: *\nCrawl-delay: {value}", "focused").crawl_delay == seconds


@pytest.mark.parametrize(
    ("body", "allowed"),
    [
        ("User-agent: Scrapy\nDisallow: /\n\nUser-agent: *\nAllow: /", False),
        ("User-agent: Scrapy\nDisallow: /\n\nUser-agent: focused\nDisallow:", True),
        ("User-agent: *\nDisallow: /\n\nUser-agent: scrapy/2.0\nAllow: /", True),
        ("User-agent: scrapy-redis\nDisallow: /", True),
    ],
)
def test_a_group_for_scrapy_applies_where_none_names_us(body, allowed):
    assert Robots(body, "focused", "scrapy").allows(f"{A}/x") is allowed


def test_signals_go_by_group_and_path():
    robots = Robots(
        "User-agent: otherbot\nContent-Signal: ai-train=yes, ai-input=yes\n\n"
        "User-agent: somebot\nUser-agent: *\nContent-Usage: train-ai=n\nContent-Usage: /open/ train-ai=y # free\n"
        "Content-Usage: /both train-ai=y\nContent-Usage: /both train-ai=n\nAllow: /\n\n"
        "User-agent: *\nContent-Signal: search=yes",
        "focused",
    )
    assert [robots.permissions(A + path) for path in ("/", "/open/x", "/both")] == [
        {"search": True, "ai-train": allowed} for allowed in (False, True, False)
    ]


def test_the_public_cases():
    cases = [json.loads(line) for line in shared("sets", "robots", "cases.jsonl").read_text().splitlines()]
    right = 0
    for case in (case for case in cases if case["kind"] == "standard"):
        body = base64.b64decode(case["robots_b64"]) if "robots_b64" in case else case["robots"].encode()
        url = canonical(case["url"]) or case["url"]
        right += Robots(rules_text(200, body), case["agent"]).allows(url) == case["allowed"]
    print(f"{right} standard cases")
    assert right >= 119


def test_statuses_redirects_and_tags(web, crawl):
    web.pages = {
        f"{A}/robots.txt": reply(301, Location=f"{C}/rules"),
        f"{C}/rules": plain("User-agent: *\nDisallow: /no\nContent-Signal: search=yes, ai-train=no"),
        f"{A}/": page("/no", "/tag", "/header", f"{B}/", "http://loop.example/", "http://busy.example/"),
        f"{A}/tag": page("/unfollowed", head='<meta name="robots" content="nofollow">'),
        f"{A}/header": reply(200, html(), X_Robots_Tag="focused: noindex"),
        f"{B}/robots.txt": reply(403, "User-agent: *\nDisallow: /"),
        "http://loop.example/robots.txt": reply(302, Location="/robots.txt"),
        "http://busy.example/robots.txt": reply(429),
    }
    web.otherwise = lambda url: page()
    result = crawl("FOCUSED_CONTACT=me@example.org\r\nX-Evil: 1")
    assert result.kept == [f"{A}/", f"{A}/tag", f"{B}/", "http://loop.example/"]
    assert result.reasons == {
        f"{A}/no": "robots",
        f"{A}/header": "noindex",
        "http://busy.example/": "robots_unreachable",
    }
    assert {record["url"]: record["tdm_reserved"] for record in result.records}[f"{A}/"] is True
    agent = web.hits[0].headers["User-Agent"]
    assert (agent.startswith("focused/"), "me@example.org" in agent, "X-Evil" in web.hits[0].headers) == (1, 1, 0)


def test_a_copy_serves_for_a_day_and_obeying_can_be_turned_off(web, crawl):
    web.pages = {f"{A}/robots.txt": plain("User-agent: *\nDisallow: /b"), f"{A}/": page("/a", "/b", "/c")}
    web.otherwise = lambda url: page()
    crawl(max_pages=1)
    web.pages[f"{A}/robots.txt"] = plain("User-agent: *\nDisallow: /c")
    crawl(max_pages=2)
    assert len(web.times(f"{A}/robots.txt")) == 1
    db = sqlite3.connect(crawl.out / "crawl.sqlite")
    with db:
        db.execute("UPDATE notes SET value = ? WHERE name LIKE 'robots/%'", (msgpack.packb([1, ""]),))
    db.close()
    assert crawl().reasons == {f"{A}/c": "robots"}
    assert crawl("ROBOTSTXT_OBEY=False").reasons == {}


def test_a_sites_opt_out_from_mining_is_recorded(web, crawl):
    web.pages = {f"{A}/": page("/open/x"), f"{A}/open/x": page()}
    rules = [{"location": "/open/", "tdm-reservation": 0}, {"location": "/", "tdm-reservation": 1}]
    web.pages[f"{A}/.well-known/tdmrep.json"] = plain(json.dumps(rules))
    assert [record["tdm_reserved"] for record in crawl("FOCUSED_TDMREP=1").records] == [True, False]
    assert len(web.asked) == 3


def test_pages_that_opt_out_can_be_left_out_and_their_links_are_followed(web, crawl):
    terms = (
        '<rsl><content url="/closed"><license><prohibits type="usage">ai-train</prohibits></license></content></rsl>'
    )
    web.pages = {
        f"{A}/robots.txt": plain("User-agent: *\nContent-Usage: train-ai=n\nContent-Usage: /open train-ai=y"),
        f"{A}/": reply(200, html("/open", f"{B}/", f"{B}/closed", f"{C}/"), Content_Signal="ai-train=yes"),
        f"{B}/robots.txt": plain(f"License: {B}/terms.xml"),
        f"{B}/terms.xml": plain(terms),
        f"{C}/robots.txt": plain("User-agent: Scrapy\nDisallow: /"),
    }
    web.otherwise = lambda url: page()
    result = crawl("FOCUSED_OPT_OUTS=ai-train")
    assert {each["url"]: each["permissions"] for each in result.records} == {
        f"{A}/open": {"ai-train": True},
        f"{B}/": {},
    }
    assert result.reasons == {f"{A}/": "opted_out", f"{B}/closed": "opted_out", f"{C}/": "robots"}
    assert result.query("SELECT count(warc) FROM fetches WHERE reason = 'opted_out'") == [(0,)]
    assert web.asked.count(f"{B}/terms.xml") == 1
