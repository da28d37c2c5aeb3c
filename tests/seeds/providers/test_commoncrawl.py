import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from focused.core.errors import Failure
from focused.core.urls import hostname_of, is_under
from focused.seeds.providers import cdx
from focused.seeds.searcher import Searcher
from tests.support.directories import CommonCrawl
from tests.support.needs import shared
from tests.support.providers import Reply
from tests.support.searching import USER_AGENT, config, searcher, urls

CAPTURES = [
    *(f"https://www.padmabank.com.bd/{path}" for path in ("", "about", "loans/home")),
    *(f"https://pbl.com.bd/{path}" for path in ("", "deposit-rates", "personal-loans", "robots.txt")),
    *(f"https://news.com.bd/story/{n}" for n in range(60)),
    *(f"http://school{n}.edu.bd/" for n in range(20)),
    *(f"https://{name}/bank" for name in ("a.bb", "a.be", "bd.com", "pbl-2.com.bd", "files.pbl.com.bd")),
    ("https://gone.com.bd/bank", 404),
    "https://closed.com.bd/robots.txt",
    *(f"https://filler{n}.{label}/" for n in range(100) for label in ("at", "org")),
]
HOSTS = {"www.padmabank.com.bd", "pbl.com.bd", "news.com.bd", "pbl-2.com.bd", "files.pbl.com.bd"}
HOSTS |= {f"school{n}.edu.bd" for n in range(20)}


@pytest.fixture(autouse=True)
def _small_chunks_and_an_empty_cache(monkeypatch, tmp_path):
    monkeypatch.setattr(cdx, "CHUNK", 256)
    monkeypatch.setattr(cdx, "user_cache_path", lambda *args, **options: tmp_path)


@pytest.fixture
def index():
    with CommonCrawl(CAPTURES) as service:
        yield service


def listed(service, *terms, domains=(), **settings):
    return searcher(service, settings=settings, countries=["BD"]).sites(terms, domains)["commoncrawl"]


def hosts(links):
    return {hostname_of(link.url) for link in links}


def test_it_lists_every_host_of_the_country_with_those_that_suit_the_topic_first(index, waits):
    found = listed(index, "banks", "loan", "deposit")
    assert hosts(found) == HOSTS
    assert (found[0].url, found[0].anchor, found[0].context) == ("https://www.padmabank.com.bd/", "banks", "loans home")
    assert hosts(found[1:4]) == {"pbl.com.bd", "pbl-2.com.bd", "files.pbl.com.bd"}
    blocks = [request for request in index.requests if "cdx-" in request.path]
    assert len(blocks) <= 9  # of 59: none outside the country, and none that lies within one host
    assert len(waits) == len(index.requests) - 1
    assert min(waits) > cdx.GAP / 2


def test_it_lists_a_sites_pages_without_its_neighbours(index, waits):
    assert urls(listed(index, "loans", domains=["pbl.com.bd"])) == [
        "https://pbl.com.bd/personal-loans",
        "https://pbl.com.bd/",
        "https://files.pbl.com.bd/bank",
        "https://pbl.com.bd/deposit-rates",
    ]


NAMES = st.lists(st.sampled_from(["a", "a-b", "ab", "z"]), min_size=1, max_size=2).map(".".join)
DOMAINS = st.builds("{}.{}".format, NAMES, st.sampled_from(["at", "be", "zw"]))


@settings(max_examples=15)
@given(
    st.sets(st.builds("http://{}/{}".format, DOMAINS, st.integers(0, 9)), min_size=1, max_size=80), st.integers(1, 4)
)
def test_the_binary_search_finds_what_a_scan_would(tmp_path_factory, waits, captures, block_lines):
    with CommonCrawl(captures, block_lines) as service, pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("cache")
        patch.setattr(cdx, "user_cache_path", lambda *args, **options: folder)
        for domain in ("a.at", "a.be", "z.zw"):
            expected = {url for url in captures if is_under(hostname_of(url), domain)}
            assert set(urls(listed(service, domains=[domain]))) == expected


def test_the_cap_holds_and_later_runs_go_on_from_the_cache(index, waits, caplog):
    listed(index, domains=["bd.bd"])  # This caches most of the binary search.
    counts = []
    while len(counts) < 9 and len(HOSTS) not in counts:
        index.requests.clear()
        counts.append(len(listed(index, FOCUSED_COMMONCRAWL_MAX_BYTES=2500 if not counts else 800)))
        ranges = [request.headers["Range"].removeprefix("bytes=").split("-") for request in index.requests]
        assert sum(int(end) - int(start) + 1 for start, end in ranges) <= (2500 if len(counts) == 1 else 800)
    assert 0 < counts[0] < counts[-1] == len(HOSTS)
    assert "stopped at the cap of 2,500 bytes in FOCUSED_COMMONCRAWL_MAX_BYTES after" in caplog.text
    index.requests.clear()
    assert (hosts(listed(index, "other", "terms")), index.requests) == (HOSTS, [])


@pytest.mark.parametrize(
    ("reply", "why", "attempts"),
    [
        (Reply("Forbidden", 403), "wait a day", 1),
        (Reply("<Code>SlowDown</Code>", 503), "asks for fewer requests", 3),
        (Reply("", 429, {"Retry-After": "600"}), "asks for fewer requests", 1),
        (Reply(b"the whole file"), "did not send the part", 1),
    ],
)
def test_it_stops_when_it_is_told_to(index, waits, reply, why, attempts):
    index.faults += [None, *[reply] * 9]
    engine = searcher(index, countries=["BD", "NP"])
    with pytest.raises(Failure, match=why):
        engine.sites(["bank"])
    assert len(index.requests) == 1 + attempts


def test_it_slows_down_for_good_after_one_warning(index, waits):
    index.faults += [None, Reply("", 503)]
    assert hosts(listed(index)) == HOSTS
    assert cdx.SLOW_DOWN_WAIT in waits
    assert waits[-1] > 1.5 * cdx.GAP


def test_a_new_crawl_replaces_the_cache_of_the_last(index, waits, tmp_path, monkeypatch):
    listed(index)
    monkeypatch.setattr(cdx, "LIST_MAX_AGE", 0)
    index.crawl = "CC-MAIN-2025-38"
    assert hosts(listed(index)) == HOSTS
    assert [folder.name for folder in tmp_path.glob("*/CC-*")] == [index.crawl]


def test_it_reads_a_real_list_of_crawls(index):
    index.faults.append(Reply(json.loads(shared("sets", "commoncrawl", "collinfo.json").read_bytes())))
    assert [check.works for check in searcher(index).check()] == [True]


def test_it_is_off_unless_asked_for(index):
    urls_only = index.settings | {"FOCUSED_SEARCH": "wikipedia", "FOCUSED_WIKIDATA_URL": ""}
    assert Searcher(config(**urls_only), USER_AGENT, countries=["BD"]).sites(["bank"]) == {}
    assert not index.requests
