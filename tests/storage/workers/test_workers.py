"""Real worker processes, a real Redis, and what the websites see of them."""

import json
import signal
import threading
from collections import Counter
from itertools import pairwise

import pytest

from focused.storage.reader import CrawlFolder
from tests.storage.workers.conftest import PASSWORD
from tests.support.providers import Hit, Searxng
from tests.support.web import A, B, C, page, plain, prose, slowly, wait_until

SHORT_LEASES = "FOCUSED_LEASE_SECONDS=3"


def serve(web, size=20, latency=0.0, hosts=(A, B, C)):
    """Pages in which each links to the next two of every host. Returns their URLs."""
    names = ["", *(f"p{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(1, size))]
    for number, name in enumerate(names):
        links = [f"{host}/{later}" for host in hosts for later in names[number : number + 3]]
        web.pages |= {f"{host}/{name}": slowly(page(*links), latency) for host in hosts}
    return sorted(web.pages)


def hold(web, url):
    """Its reply waits for the event, and so does the crawl's end."""
    event, answer = threading.Event(), web.pages[url]
    web.pages[url] = lambda request: event.wait(120) and answer(request)
    return event


def joined(workers, count):
    wait_until(lambda: len(list(workers.out.glob("workers/*/index.sqlite"))) >= count)


def start_together(web, workers, *settings, count=2, **arguments):
    """No page is served before all have joined."""
    gate = hold(web, f"{A}/")
    processes = [workers.start(*settings, **arguments) for _ in range(count)]
    joined(workers, count)
    gate.set()
    return processes


def finish_and_merge(workers, processes):
    results = [workers.finish(process) for process in processes]
    assert [result.status for result in results] == [0] * len(results), [result.said for result in results]
    merged = workers.command("merge", workers.out)
    assert merged.status == 0, merged.said
    return merged


def test_two_workers_share_the_budget_the_delay_and_the_duplicates(web, workers):
    serve(web)
    text = prose()
    web.pages |= {f"{B}/": page(text=text), f"{C}/": page(text=text), f"{C}/robots.txt": plain("User-agent: *\n")}
    processes = start_together(web, workers, "DOWNLOAD_DELAY=0.1", "CONCURRENT_REQUESTS=1", max_pages=40)
    for process in processes:
        assert "scrapy merge" in workers.finish(process).said
    assert len(web.asked) == 40
    assert max(Counter(hit.url for hit in web.hits).values()) == 1
    assert min(later - earlier for host in (A, B, C) for earlier, later in pairwise(web.times(host))) >= 0.1

    status = json.loads(workers.command("status", workers.out, "--json").stdout)
    assert (status["pages"], status["kept"], status["ending"], status["hosts"]) == (40, 39, "max_pages", 3)
    assert [worker["pages"] > 0 for worker in status["workers"]] == [True, True]
    assert "scrapy merge" in workers.command("why", f"{A}/", workers.out).said
    merged = finish_and_merge(workers, [])
    assert len(merged.kept) == 39
    with CrawlFolder(workers.out) as folder:
        assert all(folder.document(record["url"]).text == record["text"] for record in merged.records)
    files = [path for path in workers.folder.rglob("*") if path.is_file()]
    assert not [path for path in files if PASSWORD.encode() in path.read_bytes()]


def test_a_killed_workers_pages_go_to_the_other(web, workers):
    urls = serve(web, latency=0.05)
    victim, survivor = start_together(web, workers, SHORT_LEASES, "CONCURRENT_REQUESTS=1")
    wait_until(lambda: len(web.asked) >= 25)
    victim.kill()
    assert finish_and_merge(workers, [survivor]).kept == urls


def test_a_restarted_worker_takes_up_its_folder_and_its_leases(web, workers):
    urls = serve(web, latency=0.05)
    first = workers.start("FOCUSED_LEASE_SECONDS=600")
    wait_until(lambda: len(web.asked) >= 35)
    first.kill()
    first.wait()
    assert finish_and_merge(workers, [workers.start(seeds=None, max_pages=None)]).kept == urls
    assert len(list(workers.out.glob("workers/*/crawl.sqlite"))) == 1


def test_workers_wait_for_a_redis_that_is_killed_and_restarted(web, workers, redis):
    urls = serve(web, latency=0.05)
    processes = start_together(web, workers, SHORT_LEASES, "CONCURRENT_REQUESTS=1")
    wait_until(lambda: len(web.asked) >= 20)
    redis.kill()
    wait_until(lambda: all("is away" in workers.said(process) for process in processes))
    threading.Event().wait(3.5)  # longer than a lease
    redis.start()
    assert finish_and_merge(workers, processes).kept == sorted(web.asked) == urls
    for said in map(workers.said, processes):
        assert said.count("is away") == said.count("is back") == 1
        assert PASSWORD not in said


def test_a_worker_that_waits_for_redis_can_be_stopped_and_loses_nothing(web, workers, redis):
    urls = serve(web, latency=0.05)
    process = workers.start()
    wait_until(lambda: len(web.asked) >= 20)
    redis.stop()
    wait_until(lambda: "is away" in workers.said(process))
    process.send_signal(signal.SIGINT)
    assert workers.finish(process).status == 1
    redis.start()
    assert finish_and_merge(workers, [workers.start()]).kept == urls


def test_one_may_leave_and_a_newcomer_must_agree(web, workers):
    urls = serve(web, size=8)
    gate = hold(web, f"{C}/pab")
    first = workers.start(max_pages=100)
    wait_until(lambda: f"{C}/pab" in web.asked)
    for settings, arguments, message in (
        ((), {"max_pages": 7}, "max_pages=100, not 7"),
        (("DOWNLOAD_DELAY=2",), {"max_pages": None}, "DOWNLOAD_DELAY=0.0, not 2.0"),
        ((), {"topic": "taxes"}, "a shark crawl on 'birds'"),
    ):
        refused = workers(*settings, **arguments)
        assert (refused.status, message in refused.said) == (2, True), refused.said
    first.send_signal(signal.SIGINT)
    second = workers.start(seeds=None, max_pages=None)
    joined(workers, 2)
    gate.set()
    assert finish_and_merge(workers, [first, second]).kept == sorted(web.asked) == urls


def test_only_one_worker_searches_for_seeds(web, workers):
    serve(web, size=3)
    with Searxng([Hit(f"{A}/", "Birds", "birds and their nests")]) as searxng:
        workers.direct = True
        settings = [f"{name}={value}" for name, value in searxng.settings.items()]
        processes = start_together(web, workers, *settings, seeds=None, max_pages=6)
        assert len(finish_and_merge(workers, processes).kept) == 6
        assert set(Counter(str(request.params) for request in searxng.requests).values()) == {1}


@pytest.mark.parametrize("spider", ["genetic", "adaptive", "deepweb"])
def test_spiders_that_learn_work_as_a_team(web, workers, spider):
    serve(web, latency=0.02)
    processes = start_together(web, workers, "CONCURRENT_REQUESTS=1", spider=spider, max_pages=20)
    assert finish_and_merge(workers, processes).kept == sorted(web.asked)
    assert len(web.asked) == 20
