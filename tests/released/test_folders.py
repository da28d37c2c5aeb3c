"""Folders that the first release wrote are read, searched, resumed and refreshed, with nothing lost."""

import json
import sqlite3
from contextlib import closing

import pytest
from filelock import FileLock

from focused import Results
from focused.storage.migrations import FORMAT, MIGRATIONS
from tests.support.released import FOLDERS, NAMES, released_folder


def lines_of(folder):
    return [json.loads(line) for line in (folder / "pages.jsonl").read_bytes().splitlines()]


@pytest.mark.parametrize("name", FOLDERS)
def test_it_is_read_and_resumed(crawl, name):
    folder = released_folder(name, crawl.folder)
    before = lines_of(folder)
    assert list(Results(folder).pages()) == before
    assert set(NAMES["status_fields"]) <= Results(folder).status().keys()
    resumed = crawl(spider=FOLDERS[name], topic="coral reefs", seeds=None, replay="demo", out=folder, max_pages=24)
    assert resumed.status == 0, resumed.said
    assert {page["url"] for page in before} <= set(resumed.kept)
    assert set(NAMES["page_fields"]) <= resumed.records[-1].keys()
    assert resumed.query("SELECT count(DISTINCT url) FROM fetches WHERE page") == [(24,)]


def test_it_is_searched_exported_and_refreshed(crawl):
    folder = released_folder("adaptive", crawl.folder)
    kept = sorted(page["url"] for page in lines_of(folder))
    lexical = ("-s", "FOCUSED_RELEVANCE=lexical", "-s", f"FOCUSED_CRAWLS_DIR={crawl.folder}")
    assert kept[0] in crawl.command("search", "coral", *lexical).stdout
    exported = crawl.command("export", "pages", folder, "--format", "jsonl", "-o", "-").stdout
    assert sorted(json.loads(line)["url"] for line in exported.splitlines()) == kept
    refreshed = crawl(spider="recrawl", topic=None, seeds=None, out=folder, max_pages=None)
    assert set(kept) <= set(refreshed.kept)
    assert refreshed.query("SELECT kind FROM changes WHERE kind != 'new'") == []


def test_a_reader_migrates_a_copy_while_an_older_release_holds_the_folder(tmp_path):
    folder = released_folder("genetic", tmp_path)

    def format_after_reading():
        assert Results(folder).status()["pages"] == 14
        with closing(sqlite3.connect(folder / "crawl.sqlite")) as db:
            return db.execute("PRAGMA user_version").fetchone()[0]

    with FileLock(folder / "crawl.lock"):
        assert format_after_reading() == 1
    assert format_after_reading() == FORMAT


def test_a_migration_that_is_cut_off_changes_nothing(tmp_path, monkeypatch):
    folder = released_folder("genetic", tmp_path)
    before = (folder / "crawl.sqlite").read_bytes()
    monkeypatch.setitem(MIGRATIONS, FORMAT, [*MIGRATIONS[FORMAT], lambda db, path: 1 / 0])
    with pytest.raises(ZeroDivisionError):
        Results(folder).status()
    assert (folder / "crawl.sqlite").read_bytes() == before
