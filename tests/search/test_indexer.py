import sqlite3
import threading
from contextlib import closing

import pytest

from focused.core.config import DEFAULTS
from focused.search.library import Library, SearchRequest
from focused.search.query import Query
from focused.storage.index import indexer
from focused.storage.index.indexer import INDEX, Indexer, discard_index, open_index
from tests.support.folders import append_pages, record, rewrite_pages
from tests.support.web import A, page, prose, wait_until


def pages(*names, text="heron"):
    return [record(f"{A}/{name}", "Page", f"{text} {name}") for name in names]


def rows(folder, table="pages"):
    with closing(sqlite3.connect(folder / INDEX)) as db:
        return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_only_committed_lines_are_indexed(tmp_path, find):
    append_pages(tmp_path, pages("one"))
    append_pages(tmp_path, pages("lost"), commit=False)
    assert find("heron", tmp_path) == ["one"]
    append_pages(tmp_path, pages("two"))
    assert find("heron", tmp_path) == ["one", "two"]


def test_a_new_version_replaces_the_old(tmp_path, find):
    append_pages(tmp_path, pages("one", "two"))
    assert find("heron", tmp_path) == ["one", "two"]
    append_pages(tmp_path, pages("one", text="egret"))
    assert (find("heron", tmp_path), find("egret", tmp_path)) == (["two"], ["one"])


@pytest.mark.parametrize("rewrites", [1, 0], ids=["counted", "not counted yet"])
def test_a_rewrite_moves_lines_without_indexing_them_again(tmp_path, ask, find, rewrites):
    names = [f"p{n}" for n in range(20)]
    assert ask("heron", append_pages(tmp_path, pages(*names))).total == 20
    rewrite_pages(tmp_path, [*pages("new", text="egret"), *pages(*names[:0:-1])], rewrites)
    assert (find("p0", tmp_path), find("p7", tmp_path), find("egret", tmp_path)) == ([], ["p7"], ["new"])
    assert ask("heron", tmp_path).total == 19
    assert rows(tmp_path, "words_docsize") == 21


def test_new_relevances_index_nothing_again(tmp_path, find):
    find("heron", append_pages(tmp_path, [line | {"relevance": 0.5} for line in pages("one", "two")]))
    rewrite_pages(tmp_path, [line | {"relevance": 0.9876} for line in pages("one", "two")], 1)
    assert find("heron", tmp_path) == ["one", "two"]
    with closing(sqlite3.connect(tmp_path / INDEX)) as db:
        assert db.execute("SELECT max(id) FROM pages").fetchone() == (2,)


def test_a_large_rewrite_leaves_no_stale_words(tmp_path, find):
    find("heron", append_pages(tmp_path, pages("one", "two", "three")))
    rewrite_pages(tmp_path, pages("three"), 1)
    assert find("heron", tmp_path) == ["three"]
    assert rows(tmp_path, "words_docsize") == 1
    rewrite_pages(tmp_path, [], 2)
    assert find("heron", tmp_path) == []


@pytest.mark.parametrize("harm", ["garbage", "newer", "deleted"])
def test_an_index_that_cannot_be_used_is_made_again(tmp_path, find, harm):
    with closing(open_index(append_pages(tmp_path, pages("one")))) as db:
        list(Indexer(tmp_path, db).steps())
        db.execute("PRAGMA user_version = 99")
    if harm == "garbage":
        (tmp_path / INDEX).write_bytes(b"no database" * 1000)
    elif harm == "deleted":
        find("heron", tmp_path)
        discard_index(tmp_path)
    assert find("heron", tmp_path) == ["one"]
    assert rows(tmp_path) == 1


@pytest.mark.parametrize("filling", [b"\0", b"\xa5"])
def test_damage_to_any_part_of_the_index_is_mended_by_the_next_search(tmp_path, filling):
    with closing(open_index(append_pages(tmp_path, pages(*range(150))))) as db:
        list(Indexer(tmp_path, db).steps())
    sound, size = (tmp_path / INDEX).read_bytes(), 4096
    for start in range(0, len(sound), size):
        (tmp_path / INDEX).write_bytes(sound[:start] + filling * size + sound[start + size :])
        with closing(Library(DEFAULTS | {"FOCUSED_RELEVANCE": "lexical"})) as library:
            answer = library.search(SearchRequest(Query.parse("heron")), library.indexes([tmp_path])[0])
        assert (answer.total, len(answer.hits)) == (150, 10), start


def test_a_line_that_is_no_page_is_skipped(tmp_path, find):
    append_pages(tmp_path, [{"url": 5}, record("javascript:alert(1)", "heron"), *pages("one")])
    assert find("heron", tmp_path) == ["one"]


def test_indexers_share_the_work(tmp_path, monkeypatch):
    monkeypatch.setattr(indexer, "BATCH", 5)
    append_pages(tmp_path, pages(*range(200)))

    def follow():
        with closing(open_index(tmp_path)) as db:
            list(Indexer(tmp_path, db).steps())

    threads = [threading.Thread(target=follow) for _ in range(3)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert (rows(tmp_path), rows(tmp_path, "words_docsize")) == (200, 200)


def test_an_impatient_search_says_that_the_index_is_behind(tmp_path, library, monkeypatch):
    monkeypatch.setattr(indexer, "BATCH", 2)
    append_pages(tmp_path, pages(*range(4)))
    assert [library.indexes([tmp_path], time_limit=0)[1] for _ in range(2)] == [False, True]


def test_a_crawl_keeps_its_index_through_a_kill_and_a_recrawl(web, crawl, find):
    held = threading.Event()
    web.pages = {f"{A}/": page(*(f"/{n}" for n in range(8))), **{f"{A}/{n}": page() for n in range(7)}}
    ibis = page(text=f"{prose()} Ibis.")
    web.pages[f"{A}/7"] = lambda request: held.wait(120) and ibis
    process = crawl.start(spider="bfs")
    wait_until(lambda: (crawl.out / f"{INDEX}-wal").exists() and rows(crawl.out) == 8)
    process.kill()
    process.wait()
    held.set()
    assert len(crawl(spider="bfs").kept) == rows(crawl.out) == rows(crawl.out, "words_docsize") == 9
    assert find("ibis", crawl.out) == ["7"]

    web.pages[f"{A}/7"] = page(text=f"{prose()} Spoonbill.")
    settings = [word for setting in crawl.SETTINGS for word in ("-s", setting)]
    assert crawl.command("crawl", "recrawl", "-a", f"out={crawl.out}", "-sFOCUSED_RECRAWL_ALL=1", *settings).status == 0
    with closing(open_index(crawl.out)) as db:
        assert list(Indexer(crawl.out, db).steps()) == []
    assert (find("ibis", crawl.out), find("spoonbill", crawl.out)) == ([], ["7"])
