"""A folder protects itself: damage is named with its way out, and nothing is cut that is not first set aside."""

import json
import time

import pytest

from tests.support.web import A, page, plain, slowly, wait_until

HARM = {
    "windows line ends": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
    "utf-16": lambda data: data.decode().encode("utf-16"),
    "cut": lambda data: data[: len(data) // 2],
    "garbled": lambda data: data[:900] + bytes(500) + data[1400:],
    "deleted": None,
}


def chain(web, length, seconds=0):
    web.pages = {f"{A}/{n or ''}": slowly(page(f"/{n + 1}"), seconds) for n in range(length)}


def test_damaged_pages_are_named_by_every_command_and_repaired(web, crawl):
    chain(web, 8)
    before, path = crawl(max_pages=6).records, crawl.out / "pages.jsonl"
    for name, harm in HARM.items():
        damaged = harm(path.read_bytes()) if harm else b""
        path.write_bytes(damaged) if harm else path.unlink()
        commands = [("export", "out", "--format", "jsonl", "-o", "-"), ("purge", "example.com", "out")]
        if name in ("cut", "deleted"):
            commands += [("status", "out"), ("report", "out"), ("why", f"{A}/1", "out")]
            commands += [
                ("search", "birds", "--no-web", "-s", "FOCUSED_CRAWLS_DIR=.", "-s", "FOCUSED_RELEVANCE=lexical")
            ]
        for result in (crawl(), *(crawl.command(*words) for words in commands)):
            assert "pages.jsonl" in result.said, (name, result.said)
            assert "scrapy repair" in result.said
        repaired = crawl.command("repair", "out")
        assert (repaired.status, sorted(repaired.records, key=str)) == (0, sorted(before, key=str)), name
        assert not harm or (crawl.out / "pages.jsonl.set-aside").read_bytes().endswith(damaged)
    assert len(crawl().kept) == len(set(web.asked)) - 1 == 8


def test_a_cut_archive_is_repaired_and_what_it_lost_is_fetched_again(web, crawl):
    chain(web, 6)
    kept, archive = crawl().kept, crawl.out / "crawl-00000.warc.gz"
    archive.write_bytes(archive.read_bytes()[: archive.stat().st_size // 2])
    (crawl.out / "pages.jsonl").unlink()
    assert "crawl-00000.warc.gz is shorter" in crawl.command("status", "out").said
    assert "a resume fetches them again" in crawl.command("repair", "out").stdout
    assert crawl().kept == kept


def test_a_copy_without_the_databases_log_loses_no_line(web, crawl):
    chain(web, 200, 0.02)
    process = crawl.start()
    files = [crawl.out / name for name in ("pages.jsonl", "crawl-00000.warc.gz")]
    wait_until(lambda: all(path.exists() and path.stat().st_size > 9000 for path in files))  # each has its own buffer
    process.kill()
    process.wait()
    for path in crawl.out.glob("crawl.sqlite-*"):
        path.unlink()
    lines, archive = (path.read_bytes() for path in files)
    assert "set aside" in crawl(max_pages=2).said
    assert (crawl.out / "pages.jsonl.set-aside").read_bytes() == lines
    assert (crawl.out / "crawl-00000.warc.gz.set-aside").read_bytes() == archive


@pytest.mark.parametrize("spider", ["shark", "recrawl"])
def test_a_clock_that_was_set_back_stalls_nothing(web, crawl, spider):
    chain(web, 3)
    web.pages[f"{A}/robots.txt"] = plain("User-agent: *\nCrawl-delay: 0.05")
    first, year = crawl(max_pages=1), 365 * 24 * 3600
    [(run,)] = first.query("SELECT value FROM meta WHERE name = 'run'")
    run = json.dumps(json.loads(run) | {"updated_at": time.time() + year})
    first.query("UPDATE meta SET value = ? WHERE name = 'run'", run)
    first.query("UPDATE hosts SET ready_at = ready_at + ?", year)
    first.query("UPDATE fetches SET fetched_at = fetched_at + ?", year)
    web.hits.clear()
    crawl(spider=spider, seeds=None)
    assert (f"{A}/" if spider == "recrawl" else f"{A}/2") in web.asked
