"""One shared crawl is run, and each test merges a copy of its folder."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from focused import Results
from focused.core.errors import Mistake
from focused.reports.why import explain
from focused.storage.reader import CrawlFolder
from focused.storage.workers.folders import worker_folders
from focused.storage.workers.merging import merge
from tests.storage.workers.test_workers import serve, start_together
from tests.support.redis import RedisServer
from tests.support.web import A, Crawls, Web, page

PAGES = 24
FORM = '<form action="/find"><input name="q" type="search"><select name="family"><option>Owls<option>Herons</select>'


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    folder, web = tmp_path_factory.mktemp("team"), Web()
    workers = Crawls(web, folder)
    serve(web, latency=0.05)
    workers.urls = sorted(web.pages)
    for url in (f"{A}/pab", f"{A}/pac"):
        web.pages[url] = page("/pad", "/pae", body=f"{FORM}<button>Search the bird database</button></form>")
    with RedisServer(folder / "redis") as workers.redis:
        workers.env["FOCUSED_REDIS_URL"] = workers.redis.url
        settings = ("CONCURRENT_REQUESTS=1", "FOCUSED_WARC_MAX_BYTES=3000")
        for process in start_together(web, workers, *settings, spider="bfs", max_pages=PAGES):
            assert workers.finish(process).status == 0
        workers.fetched = sorted(web.asked)
        yield workers
    web.stop()


@pytest.fixture
def out(team, tmp_path):
    return shutil.copytree(team.out, tmp_path / "out")


def kept(folder):
    return sorted(page["url"] for page in Results(folder).pages())


def test_every_page_and_form_is_there_once_with_its_archive_and_its_path(team, out):
    assert merge(out) == 2
    assert kept(out) == team.fetched
    assert len(list(Results(out).forms())) == 1
    status = Results(out).status()
    assert (status["pages"], status["kept"], status["ending"], status["workers"]) == (PAGES, PAGES, "max_pages", [])
    with CrawlFolder(out) as folder:
        assert all(folder.document(page["url"]).text == page["text"] for page in folder.pages())
        assert {explain(folder, url).path[0].url for url in team.fetched} == {f"{A}/"}


def test_the_commands_accept_it(team, out, crawl):
    merge(out)
    assert A in crawl.command("search", "heron", out).stdout
    for words in (("why", f"{A}/pab", out), ("report", out), ("export", "pages", out, "-o", "pages.csv")):
        assert (result := crawl.command(*words)).status == 0, result.said
    assert len((crawl.folder / "pages.csv").read_text("utf-8").split(f"{A}/pab")) > 1
    crawl.web.pages = team.web.pages
    assert crawl(spider="recrawl", topic=None, seeds=None, max_pages=PAGES).status == 0
    assert crawl.web.asked
    assert len(set(kept(out))) == len(kept(out)) >= PAGES


def test_one_process_resumes_it_and_a_merge_then_leaves_it_alone(team, out, crawl, tmp_path):
    assert "scrapy merge" in crawl(spider="bfs").said
    merge(out, redis_url=team.redis.url)
    crawl.web.pages = team.web.pages
    assert crawl(spider="bfs").kept == team.urls
    assert sorted(crawl.web.asked + team.fetched) == team.urls
    with pytest.raises(Mistake, match="pages of its own"):
        merge(out)
    merge(tmp_path / "new", [out])
    assert kept(tmp_path / "new") == team.fetched


def test_a_page_that_two_workers_hold_is_there_once(team, out):
    twin = shutil.copytree(worker_folders(out)[0], out / "workers/twin")
    assert merge(out) == 2
    with closing(sqlite3.connect(twin / "crawl.sqlite")) as db, db:
        db.execute("UPDATE meta SET value = json_set(value, '$.worker', 'another') WHERE name = 'shared'")
    assert merge(out) == 3
    assert kept(out) == team.fetched
    with CrawlFolder(out) as folder:
        assert (folder.meta("rewrites"), folder.meta("run")["tally"]["pages"]) == (2, PAGES)


def test_what_a_worker_never_committed_is_left_out(team, out):
    worker = worker_folders(out)[0]
    for path in (worker / "pages.jsonl", max(worker.glob("*.warc.gz"))):
        path.write_bytes(path.read_bytes() + b'{"url": "half')
    merge(out)
    assert sorted(json.loads(line)["url"] for line in (out / "pages.jsonl").read_bytes().splitlines()) == team.fetched
    assert not any(path.read_bytes().endswith(b"half") for path in out.glob("*.warc.gz"))


def test_a_missing_worker_is_noticed_and_can_be_named(team, out, tmp_path, caplog):
    elsewhere = shutil.move(worker_folders(out)[0], tmp_path / "elsewhere")
    merge(out)
    assert f"The crawl has {PAGES} pages" in caplog.text
    merge(out, [elsewhere])
    with pytest.raises(Mistake, match="not all here"):
        merge(out)
    assert kept(out) == team.fetched


@pytest.mark.parametrize("name", ["pages.jsonl", "crawl-00000.warc.gz"])
def test_a_copy_that_was_cut_short_is_refused_and_the_last_merge_stands(team, out, name):
    merge(out)
    path = worker_folders(out)[0] / name
    start = path.read_bytes()[:100]
    path.unlink()
    path.write_bytes(start)
    with pytest.raises(Mistake, match="shorter"):
        merge(out)
    assert kept(out) == team.fetched


def test_a_folder_of_other_files_is_not_overwritten(out, tmp_path):
    (tmp_path / "pages.jsonl").write_text("mine")
    with pytest.raises(Mistake, match="nothing to merge"):
        merge(tmp_path)
    with pytest.raises(Mistake, match="pages of its own"):
        merge(tmp_path, [out])
    assert (tmp_path / "pages.jsonl").read_text() == "mine"


def test_forget_deletes_this_crawl_and_no_other(team, out, redis):
    for key in team.redis.client.scan_iter():
        redis.client.restore(key, 0, team.redis.client.dump(key))
    redis.client.set("focused:1:{another}:crawl", "stays")
    merge(out, redis_url=redis.url, forget=True)
    assert redis.client.keys() == [b"focused:1:{another}:crawl"]
    waiting = Results(out).status()["waiting"]
    merge(out)
    assert Results(out).status()["waiting"] == waiting > 0
