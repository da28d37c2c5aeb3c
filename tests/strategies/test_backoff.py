import msgpack

from focused.core.reasons import Reason
from focused.strategies.backoff import PROBE_PERIOD, Backoff
from tests.support.web import A, B, page, reply

DEAD = [f"{A}/old/{number}" for number in range(1000)]


def let_through(backoff, urls=DEAD):
    return sum(backoff.adjust(url, 0.5) == 0.5 for url in urls)


def failed(times):
    backoff = Backoff()
    for number in range(20):
        backoff.observe(f"{A}/new/{number}", None)
    for url in DEAD[:times]:
        backoff.observe(url, Reason.NOT_FOUND)
    return backoff


def test_each_further_failure_halves_the_links_of_a_dead_folder_and_spares_its_host():
    assert [round(let_through(failed(times)) / 125) for times in (3, 4, 5, 6)] == [8, 4, 2, 1]
    assert let_through(failed(10), [f"{A}/new/{number}" for number in range(100)]) == 100


def test_one_page_brings_all_back_with_their_scores_also_after_a_resume():
    first, second = failed(10), Backoff()
    parked = [first.adjust(url, 0.25) for url in DEAD]
    second.restore(msgpack.unpackb(msgpack.packb(first.state())))
    assert let_through(second) == let_through(first) < 20
    assert second.observe(DEAD[-1], None) == ["a.example.org"]
    assert set(map(second.adjust, DEAD, parked)) == {0.25}


def test_more_probes_are_let_through_as_the_crawl_goes_on_elsewhere():
    backoff = failed(10)
    before = let_through(backoff)
    for number in range(2 * PROBE_PERIOD):
        backoff.observe(f"{B}/{number}", None)
    assert before < let_through(backoff) < 100


def test_a_crawl_backs_off_from_dead_links_and_yet_loses_no_page_among_them(web, crawl):
    web.pages = {f"{A}/": page(*(f"{B}/{n}" for n in range(60)), *(f"/{n}" for n in range(10))), f"{B}/58": page()}
    web.otherwise = lambda url: page() if url.startswith(A) else reply(404)
    crawl("CONCURRENT_REQUESTS=1", spider="bfs", max_pages=11)
    assert sum(url.startswith(B) for url in web.asked) <= 15
    assert f"{B}/58" in crawl(spider="bfs", max_pages=12).kept
