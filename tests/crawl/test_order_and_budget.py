from itertools import pairwise

import pytest

from tests.support.web import A, B, C, page, plain, reply


def many(host, count, anchor="More on birds"):
    return [f"{host}/p{chr(97 + n % 26)}{chr(97 + n // 26)}|{anchor}" for n in range(count)]


def test_budget_is_exact_failures_are_free_and_a_higher_one_extends(web, crawl):
    web.pages = {f"{A}/": page("/dead", "/moved", *many(A, 40)), f"{A}/dead": reply(404)}
    web.pages[f"{A}/moved"] = reply(301, Location="/target")
    web.otherwise = lambda url: page()
    first = crawl("CONCURRENT_REQUESTS_PER_DOMAIN=16", max_pages=10)
    assert (len(first.kept), len(web.asked)) == (10, 12)
    assert "budget is spent" in first.said

    again = crawl(max_pages=10)
    assert (again.status, len(web.asked)) == (0, 12)
    assert "already complete" in again.said

    assert len(crawl(max_pages=15).kept) == 15
    assert len(set(web.asked)) == len(web.asked) == 17


def test_max_kept_stops_with_no_fetch_to_spare(web, crawl):
    web.pages[f"{A}/"] = page(*many(A, 30))
    web.otherwise = lambda url: page()
    result = crawl("CONCURRENT_REQUESTS_PER_DOMAIN=8", max_kept=5)
    assert len(result.kept) == len(web.asked) == 5


@pytest.mark.parametrize("spider", ["shark", "adaptive"])
def test_a_link_found_late_overtakes_those_that_wait(web, crawl, spider):
    web.pages[f"{A}/"] = page(*many(A, 20, "Tax office"))
    web.otherwise = lambda url: page("/best|Birds")
    crawl(spider=spider, max_pages=4)
    assert web.asked[2] == f"{A}/best"


def test_bfs_goes_in_order_of_discovery_and_a_redirect_keeps_its_place(web, crawl):
    web.pages = {
        f"{A}/": page("/x|Tax", "/r", "/z|Birds"),
        f"{A}/x": page("/deep"),
        f"{A}/r": reply(302, Location="/y"),
    }
    web.otherwise = lambda url: page()
    crawl(spider="bfs")
    assert [url.removeprefix(A) for url in web.asked] == ["/", "/x", "/r", "/y", "/z", "/deep"]


def test_delays_are_per_host_and_cover_robots_txt(web, crawl):
    web.pages = {f"{A}/robots.txt": plain("User-agent: *\nCrawl-delay: 0.8"), f"{A}/": page(*many(A, 2), *many(B, 3))}
    web.otherwise = lambda url: page()
    result = crawl("DOWNLOAD_DELAY=0.2", "CONCURRENT_REQUESTS_PER_DOMAIN=4", "DOWNLOAD_DELAY_JITTER=0.5")
    assert len(result.kept) == 6
    assert min(b - a for a, b in pairwise(web.times(A))) >= 0.8
    assert min(b - a for a, b in pairwise(web.times(B)[:2])) >= 0.2


def test_the_budget_is_not_burnt_on_poor_links_while_a_good_host_cools(web, crawl):
    web.pages[f"{A}/"] = page(*many(A, 4, "Birds"), *many(B, 9, "Tax office"))
    web.otherwise = lambda url: page()
    crawl("DOWNLOAD_DELAY=0.3", "FOCUSED_SHARK_INHERITED_WEIGHT=0.1", max_pages=5)
    assert all(url.startswith(A) for url in web.asked)


def test_caps_on_hosts_sites_and_depth(web, crawl):
    one, two = "http://one.site.example.com", "http://two.site.example.com"
    web.pages = {f"{A}/": page(*many(A, 9), *many(one, 9), *many(two, 9), f"{B}/"), f"{B}/": page("/far")}
    web.otherwise = lambda url: page()
    settings = ["FOCUSED_MAX_PAGES_PER_HOST=3", "FOCUSED_MAX_PAGES_PER_SITE=4", "DEPTH_LIMIT=1"]
    result = crawl(*settings, "CONCURRENT_REQUESTS_PER_DOMAIN=8")
    assert sum(url.startswith(A) for url in web.asked) == 3
    assert sum("site.example.com" in url for url in web.asked) == 4
    assert result.reasons[f"{B}/far"] == "too_deep"
    assert "host_cap" in result.said
    lifted = crawl("FOCUSED_MAX_PAGES_PER_HOST=0", "FOCUSED_MAX_PAGES_PER_SITE=0", "DEPTH_LIMIT=0")
    assert len(lifted.kept) == 30  # with the limits lifted, nothing was lost


def test_parked_links_are_tried_when_all_else_runs_out(web, crawl):
    chain = [f"{A}/", *(f"{A}/{name}" for name in "abcde")]
    web.pages = {url: page(f"{onward}|Next", subject="taxes") for url, onward in pairwise(chain)}
    web.pages[chain[-1]] = page()
    assert crawl("FOCUSED_FISH_DEPTH=1", spider="fish").kept == [chain[-1]]


def test_a_crawl_stops_when_its_harvest_stays_under_the_floor(web, crawl):
    web.pages[f"{A}/"] = page(*many(A, 300))
    web.otherwise = lambda url: page(subject="taxes")
    result = crawl("FOCUSED_MIN_HARVEST=0.1")
    assert len(web.asked) == 200
    assert "FOCUSED_MIN_HARVEST" in result.said


def test_the_worst_links_are_pruned_from_a_full_frontier(web, crawl):
    web.pages[f"{A}/"] = page(*many(A, 50, "Tax office"), *many(C, 2, "Birds"))
    web.otherwise = lambda url: page()
    result = crawl("FOCUSED_MAX_WAITING=10", "FOCUSED_SHARK_INHERITED_WEIGHT=0.1", "DOWNLOAD_DELAY=0.6", max_pages=3)
    assert "pruned" in result.said
    assert result.query("SELECT count(*) FROM links WHERE state = 'waiting'")[0][0] <= 10
    assert sum(url.startswith(C) for url in result.kept) == 2
