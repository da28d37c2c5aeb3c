import random
import resource
import signal
import sqlite3
import time
from itertools import pairwise

import pytest
from warcio.archiveiterator import ArchiveIterator

from tests.support.web import A, B, in_turn, page, plain, slowly, wait_until


def tree(web, size, seconds=0.03):
    urls = [f"{A}/{n}" for n in range(size)]
    web.pages = {url: slowly(page(*urls[2 * n + 1 : 2 * n + 3]), seconds) for n, url in enumerate(urls)}
    return urls


def archived(folder):
    urls = []
    for path in sorted(folder.glob("*.warc.gz")):
        with path.open("rb") as file:
            for record in ArchiveIterator(file, check_digests="raise"):
                record.content_stream().read()
                urls += [record.rec_headers["WARC-Target-URI"]] * (record.rec_type == "response")
    return sorted(url for url in urls if not url.endswith("/robots.txt"))


@pytest.mark.parametrize("spider", ["bfs", "bestfirst", "fish", "shark", "genetic", "adaptive", "deepweb"])
def test_every_spider_survives_kill_9(web, crawl, spider):
    urls, rng = tree(web, 40, 0.05), random.Random(spider)
    process = crawl.start("FOCUSED_WARC_MAX_BYTES=9000", spider=spider, seeds=urls[0])
    wait_until(lambda: len(web.asked) >= 15)
    time.sleep(rng.random() / 2)
    process.kill()
    process.wait()
    with (crawl.out / "pages.jsonl").open("ab") as file:
        file.write(b'{"url": "a line that was being writ')
    result = crawl("FOCUSED_WARC_MAX_BYTES=9000", spider=spider, seeds=urls[0])
    assert result.kept == archived(result.out) == sorted(urls)
    assert len(list(result.out.glob("*.warc.gz"))) > 1


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_loses_nothing(web, crawl, presses):
    urls = tree(web, 30, 0.1)
    process = crawl.start(seeds=urls[0])
    wait_until(lambda: len(web.asked) >= 5)
    for _ in range(presses):
        process.send_signal(signal.SIGINT)
        time.sleep(0.02)
    stopped = crawl.finish(process)
    assert presses == 2 or "run it again to resume" in stopped.said
    assert crawl(seeds=urls[0]).kept == sorted(urls)
    assert presses == 2 or len(web.asked) == 30


def test_a_folder_holds_one_crawl_at_a_time_and_of_one_kind(web, crawl):
    web.pages[f"{A}/"] = page("/a")
    web.pages[f"{A}/a"] = slowly(page(), 100)
    process = crawl.start()
    wait_until(lambda: len(web.asked) == 2)
    second = crawl()
    process.kill()
    process.wait()
    assert (second.status, "another crawl is running" in second.said) == (2, True)
    assert "of the live web" in crawl(replay="demo").said
    for other in ({"topic": "taxes"}, {"spider": "fish"}):
        result = crawl(**other)
        assert (result.status, "holds a shark crawl on 'birds'" in result.said) == (2, True)


def test_a_damaged_newer_or_tampered_folder_is_named_and_left_as_it_is(web, crawl):
    web.pages[f"{A}/"] = page()
    crawl()
    database, pages = crawl.out / "crawl.sqlite", crawl.out / "pages.jsonl"
    lines = pages.read_bytes()

    def refused(words):
        result = crawl()
        return result.status == 2 and words in result.said

    pages.write_bytes(lines[:10])
    assert refused("shorter than the crawl left it")
    pages.write_bytes(lines)
    db = sqlite3.connect(database)
    db.execute("PRAGMA user_version = 99")
    db.close()
    assert refused("newer release")
    database.write_bytes(b"nonsense" * 1000)
    assert refused("cannot be opened")
    database.unlink()
    assert refused("no crawl.sqlite to resume from")
    assert pages.read_bytes() == lines


def test_a_write_that_fails_ends_the_crawl_clearly_and_a_resume_completes_it(web, crawl):
    urls = tree(web, 60)
    process = crawl.start(seeds=urls[0])
    wait_until(lambda: len(web.asked) >= 20)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (10_000, 10_000))  # as a full disk would
    failed = crawl.finish(process)
    assert (failed.status, "Nothing that was committed is lost" in failed.said) == (1, True)
    result = crawl(seeds=urls[0])
    assert result.kept == archived(result.out) == sorted(urls)


def test_a_nearly_full_disk_pauses_the_crawl(web, crawl):
    process = crawl.start(f"FOCUSED_MIN_FREE_BYTES={1 << 60}")
    wait_until(lambda: "pauses until there is room" in crawl.said(process))
    process.terminate()
    crawl.finish(process)
    assert web.hits == []


def test_a_folder_that_cannot_be_made_is_a_mistake(crawl):
    (crawl.folder / "file").touch()
    result = crawl(out="file/out")
    assert (result.status, "cannot write to file/out" in result.said) == (2, True)


def test_steering_on_resume_applies_to_links_that_wait_and_to_those_refused(web, crawl):
    web.pages[f"{A}/"] = page("/keep", "/skip", "/late", f"{B}/x")
    web.otherwise = lambda url: page()
    assert crawl("FOCUSED_DENY=/late", max_pages=1).reasons == {f"{A}/late": "excluded"}
    result = crawl("FOCUSED_DENY=/skip", "FOCUSED_EXCLUDE_DOMAINS=example.net", seeds=f"{A}/more")
    assert result.kept == [f"{A}/", f"{A}/keep", f"{A}/late", f"{A}/more"]
    assert result.reasons == {f"{A}/skip": "excluded", f"{B}/x": "excluded"}
    assert crawl().reasons == result.reasons  # the settings last, until others are given
    result = crawl("FOCUSED_DENY=", "FOCUSED_EXCLUDE_DOMAINS=", "FOCUSED_ALLOW=/sk[a-z]{1,2}$")
    assert result.reasons == {f"{B}/x": "excluded"}


def test_crawl_delay_holds_across_a_kill(web, crawl):
    web.pages = {
        f"{A}/robots.txt": plain("User-agent: *\nCrawl-delay: 3"),
        f"{A}/": in_turn(slowly(page(), 100), page()),
    }
    process = crawl.start()
    wait_until(lambda: web.asked)
    process.kill()
    process.wait()
    assert crawl().kept == [f"{A}/"]
    assert min(b - a for a, b in pairwise(web.times())) >= 3
