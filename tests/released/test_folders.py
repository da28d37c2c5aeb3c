"""Folders that the first release wrote are read, searched, resumed and refreshed, with nothing lost."""

import json

import pytest

from focused import Results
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
