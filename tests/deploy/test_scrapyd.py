"""A real `scrapyd-deploy` to real servers on loopback, and crawls from the zipped egg."""

import json
import runpy
from collections import Counter, defaultdict
from itertools import pairwise
from zipfile import ZipFile

import pytest

from focused import Results
from focused.core.urls import host_of
from focused.storage.workers.merging import merge
from tests.deploy.conftest import shipped_files
from tests.storage.workers.test_workers import serve
from tests.support.needs import shared
from tests.support.redis import RedisServer
from tests.support.scrapyd import Scrapyd
from tests.support.web import A, Web, wait_until

OFFLINE = ("FOCUSED_RELEVANCE=lexical", "FOCUSED_SEARCH=none", "FOCUSED_SITEMAPS=False")


@pytest.fixture(scope="module")
def web():
    server = Web()
    yield server
    server.stop()


@pytest.fixture(scope="module")
def scrapyd(checkout, web, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scrapyd")
    proxies = {"http_proxy": web.url, "https_proxy": web.url, "no_proxy": ""}
    with Scrapyd(folder, FOCUSED_CRAWLS_DIR=str(folder / "collected"), **proxies) as server:
        server.deploy(checkout)
        yield server


@pytest.fixture
def egg(scrapyd):
    return next(scrapyd.folder.glob("eggs/focused/*.egg"))


def test_the_egg_holds_every_file(checkout, egg):
    assert shipped_files(checkout) <= set(ZipFile(egg).namelist())


def test_every_spider_runs_from_the_egg_into_the_configured_place(scrapyd):
    spiders = ["adaptive", "bestfirst", "bfs", "deepweb", "fish", "genetic", "shark"]
    arguments = {"topic": "coral reefs", "replay": "demo", "max_pages": 8}
    jobs = [scrapyd.schedule(spider, *OFFLINE, **arguments) for spider in spiders]
    for spider, job in zip(spiders, jobs, strict=True):
        assert "8 of 8 fetched" in scrapyd.finish(job)
        assert list(Results(scrapyd.folder / f"collected/coral-reefs-{spider}").pages())
    out = scrapyd.folder / "collected/coral-reefs-shark"
    assert "error" not in scrapyd.finish(scrapyd.schedule("recrawl", *OFFLINE, out=out))


def test_bundled_data_is_read_from_the_egg_and_the_stats_are_logged(scrapyd):
    arguments = {"topic": "finance", "country": "bd", "replay": "demo", "max_pages": 40}
    log = scrapyd.finish(scrapyd.schedule("shark", "LOG_LEVEL=INFO", *OFFLINE, **arguments))
    kept = list(Results(scrapyd.folder / "collected/finance-shark").pages())
    assert f"'focused/kept': {len(kept)}," in log
    assert {page["country"] for page in kept} == {"BD"}


def test_a_bad_argument_or_setting_is_explained_in_the_jobs_log(scrapyd):
    jobs = [
        scrapyd.schedule("shark", topic="birds", max_page=5),
        scrapyd.schedule("shark", "FOCUSED_SERCH=x", topic="x"),
    ]
    assert "unknown argument 'max_page'; did you mean 'max_pages'?" in scrapyd.finish(jobs[0])
    assert "did you mean 'FOCUSED_SEARCH'?" in scrapyd.finish(jobs[1])


def test_cancel_stops_cleanly_and_scheduling_again_resumes(scrapyd, web):
    urls = serve(web, latency=0.1)
    settings, arguments = ("DOWNLOAD_DELAY=0", *OFFLINE), {"topic": "birds", "seeds": f"{A}/"}
    job = scrapyd.schedule("shark", *settings, **arguments)
    wait_until(lambda: len(web.asked) >= 5)
    scrapyd.ask("cancel", project="focused", job=job)
    assert "it was stopped" in scrapyd.finish(job)
    assert len(web.asked) < len(urls)
    scrapyd.finish(scrapyd.schedule("shark", *settings, **arguments))
    kept = sorted(page["url"] for page in Results(scrapyd.folder / "collected/birds-shark").pages())
    assert kept == sorted(web.asked) == urls


def test_two_servers_and_one_redis_crawl_the_campus_web(checkout, egg, tmp_path):
    budget, delay = 100, 0.05
    replay = runpy.run_path(str(shared("webs", "replay.py")))
    campus = replay["Web"]([shared("webs", "campus.warc.gz")])
    task = json.loads(shared("webs", "tasks.jsonl").read_text("utf-8").splitlines()[-1])
    arguments = {"topic": task["topic"], "seeds": ",".join(task["seeds"]), "max_pages": budget, "out": "campus"}
    arguments["domains"] = arguments["seeds"]  # the archive has no page elsewhere
    with replay["serve"](campus, latency=0.01) as proxy, RedisServer(tmp_path / "redis") as redis:
        environment = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "", "FOCUSED_REDIS_URL": redis.url}
        with Scrapyd(tmp_path / "one", **environment) as one, Scrapyd(tmp_path / "two", **environment) as two:
            for server in (one, two):
                server.deploy(checkout, "--egg", egg)
            jobs = [
                (each, each.schedule("bfs", f"DOWNLOAD_DELAY={delay}", *OFFLINE, **arguments)) for each in (one, two)
            ]
            for server, job in jobs:
                assert f"{budget} of {budget} fetched" in server.finish(job)

    assert [url for url, times in Counter(hit.url for hit in campus.hits).items() if times > 1] == []
    assert sum(hit.status == 200 and not hit.url.endswith("/robots.txt") for hit in campus.hits) == budget
    times = defaultdict(list)
    for hit in campus.hits:
        times[host_of(hit.url)].append(hit.time)
    assert min(later - earlier for series in times.values() for earlier, later in pairwise(series)) >= delay
    shares = [Results(server.folder / "campus").status()["workers"][0]["pages"] for server in (one, two)]
    assert min(shares) > 0
    assert merge(one.folder / "campus", [two.folder / "campus"]) == 2
    assert Results(one.folder / "campus").status()["pages"] == sum(shares) == budget
