import gzip
import time
from itertools import pairwise

from tests.support.web import A, B, C, html, in_turn, page, reply, slowly, wait_until


def test_each_failure_has_its_reason_and_none_ends_the_crawl(web, crawl):
    def drip(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n")
        for _ in range(100):
            request.wfile.write(b"1\r\nx\r\n")
            time.sleep(0.2)

    def cut(request):
        request.wfile.write(page()[:-200])

    cases = {
        "gone": (reply(410), "not_found"),
        "denied": (reply(403), "forbidden"),
        "teapot": (reply(418), "http_error"),
        "absurd": (reply(10**20), "server_error"),
        "crash": (reply(500), "server_error"),
        "challenge": (reply(403, cf_mitigated="challenge"), "bot_challenge"),
        "reset": (lambda request: None, "connection_error"),
        "nonsense": (b"\x00\x01 no HTTP at all\r\n\r\n", "connection_error"),
        "cut": (cut, "connection_error"),
        "drip": (drip, "timeout"),
        "huge": (reply(200, b"x" * 300_000), "too_large"),
        "bomb": (reply(200, gzip.compress(b"birds " * 2_000_000), Content_Encoding="gzip"), "too_large"),
        "garbled": (reply(200, b"\x1f\x8b no gzip", Content_Encoding="gzip"), "broken_file"),
        "film": (reply(200, b"x" * 100_000, Content_Type="video/mp4"), "unwanted_type"),
        "loop": (reply(302, Location="/loop"), "redirect_loop"),
        "nowhere": (reply(302, Location="ftp://a.example.org/"), "redirect_loop"),
    }
    web.pages = {f"{A}/{name}": answer for name, (answer, _) in cases.items()}
    web.pages[f"{A}/"] = page(*cases, "/zipped", "/unzipped")
    web.pages[f"{A}/zipped"] = reply(200, gzip.compress(html().encode()), Content_Encoding="gzip")
    web.pages[f"{A}/unzipped"] = reply(200, html(), Content_Encoding="gzip")
    result = crawl("DOWNLOAD_TIMEOUT=3", "DOWNLOAD_MAXSIZE=200000", "RETRY_TIMES=0")
    assert result.reasons == {f"{A}/{name}": reason for name, (_, reason) in cases.items()}
    assert result.kept == [f"{A}/", f"{A}/unzipped", f"{A}/zipped"]
    assert "WARNING" not in result.said


def test_retry_after_and_back_off_are_kept(web, crawl):
    date = {"Date": "Mon, 01 Jan 2001 00:00:00 GMT", "Retry_After": "Mon, 01 Jan 2001 00:00:01 GMT"}
    web.pages = {f"{A}/": in_turn(reply(429, Retry_After="1"), reply(503, **date), page())}
    web.pages[f"{B}/"] = in_turn(reply(500), reply(500), page())
    assert crawl("DOWNLOAD_DELAY=0.1", seeds=f"{A}/,{B}/").kept == [f"{A}/", f"{B}/"]
    assert min(b - a for a, b in pairwise(web.times(A)[1:])) >= 1
    first, second = (b - a for a, b in pairwise(web.times(B)[1:]))
    assert (first >= 0.2, second >= 0.4) == (True, True)


def test_passing_failures_are_tried_again_on_resume_but_a_long_retry_after_holds(web, crawl):
    web.pages = {f"{A}/": page("/flaky", f"{B}/", f"{C}/"), f"{A}/flaky": reply(500), f"{B}/robots.txt": reply(503)}
    web.pages |= {f"{B}/": page(), f"{C}/": reply(429, Retry_After="3600")}
    first = crawl()
    assert (first.status, first.kept) == (0, [f"{A}/"])
    assert "b.example.net (robots_unreachable)" in first.said
    assert web.asked.count(f"{A}/flaky") == 3
    web.pages |= {f"{A}/flaky": page(), f"{B}/robots.txt": reply(404)}
    assert crawl().kept == [f"{A}/", f"{A}/flaky", f"{B}/"]
    assert web.asked.count(f"{C}/") == 1


def test_a_host_that_keeps_refusing_is_left_alone_and_listed(web, crawl):
    web.pages[f"{A}/"] = page(*(f"{B}/{n}" for n in range(40)))
    web.otherwise = lambda url: reply(403)
    assert "b.example.net (host_refuses)" in crawl().said
    crawl()
    assert sum(url.startswith(B) for url in web.asked) == 10


def test_walls_are_named_not_kept_and_not_followed(web, crawl):
    challenge = (
        "<title>Just a moment...</title><p>Checking your browser before accessing. "
        'Enable JavaScript and cookies to continue. <a href="/beyond">Birds</a>'
    )
    web.pages = {f"{A}/": page("/wall", "/soft"), f"{A}/wall": reply(200, challenge)}
    web.pages[f"{A}/soft"] = reply(200, "<title>404 Not Found</title><h1>Page not found</h1><p>Sorry, no birds here.")
    result = crawl()
    assert result.reasons == {f"{A}/wall": "bot_challenge", f"{A}/soft": "soft_404"}
    assert result.query("SELECT url FROM fetches WHERE relevance IS NOT NULL") == [(f"{A}/",)]
    assert len(web.asked) == 3


def test_an_outage_pauses_the_crawl_and_changes_nothing(web, crawl):
    crawl.direct = True
    paths = [f"/{n}" for n in range(40)]
    web.pages = {path: slowly(page(*paths[3 * n + 1 : 3 * n + 4]), 0.02) for n, path in enumerate(paths)}
    process = crawl.start("CONCURRENT_REQUESTS_PER_DOMAIN=3", seeds=f"{web.url}/0")
    wait_until(lambda: len(web.asked) >= 12)
    web.stop()
    wait_until(lambda: "The crawl pauses" in crawl.said(process))
    web.start()
    result = crawl.finish(process)
    assert result.kept == sorted(web.url + path for path in paths)
    assert (result.reasons, "The crawl goes on" in result.said) == ({}, True)


def test_an_outage_that_lasts_ends_the_crawl_with_its_links_intact(web, crawl):
    web.pages[f"{A}/"] = page(*(f"http://host{n}.example/" for n in range(60)))

    def gateway(url):  # a proxy that has lost its network
        web.pages = dict.fromkeys(
            [f"{A}/robots.txt", *(f"http://host{n}.example/robots.txt" for n in range(60))], reply(502)
        )
        return reply(502)

    web.otherwise = gateway
    result = crawl("FOCUSED_OUTAGE_WAIT=1")
    assert (result.status, "no host has answered" in result.said) == (1, True)
    web.pages, web.otherwise = {}, lambda url: page()
    assert len(crawl().kept) == 61


def test_a_strategy_that_fails_costs_one_page(web, crawl):
    (crawl.folder / "moody.py").write_text(
        "from focused.strategies.bfs import BreadthFirst\n"
        "class Moody(BreadthFirst):\n"
        "    def visit(self, page):\n"
        "        if page.entry.url.endswith('bad'): raise TimeoutError\n"
        "        return super().visit(page)\n"
    )
    web.pages = {f"{A}/": page("/bad", "/good"), f"{A}/bad": page(), f"{A}/good": page()}
    result = crawl.finish(crawl.start("FOCUSED_STRATEGY=moody.Moody"), traceback=True)
    assert (result.kept, result.reasons) == ([f"{A}/", f"{A}/good"], {f"{A}/bad": "internal_error"})
    assert len(crawl().kept) == 3  # with a sound strategy, it is tried again


def test_a_strategy_with_odd_scores_and_state_still_crawls(web, crawl):
    (crawl.folder / "odd.py").write_text(
        "from focused.strategies.base import Offer, Strategy\n"
        "class Odd(Strategy):\n"
        "    def visit(self, page):\n"
        "        return [Offer(link.url, float('nan')) for link in page.links] + [Offer('no URL', 1)]\n"
        "    def state(self):\n"
        "        return {'seen': set()}\n"
    )
    web.pages = {f"{A}/": page("/a"), f"{A}/a": page()}
    result = crawl("FOCUSED_STRATEGY=odd.Odd")
    assert (len(result.kept), result.said.count("is no plain data")) == (2, 1)


def test_a_dead_twin_does_not_close_its_host(web, crawl):
    www = "http://www.a.example.org"
    web.pages = {f"{A}/": page(f"{www}/x|Birds", f"{www}/y|Birds", "/z"), f"{www}/robots.txt": lambda request: None}
    web.otherwise = lambda url: page()
    result = crawl()
    assert (result.kept, result.reasons.keys() & result.kept) == ([f"{A}/", f"{A}/x", f"{A}/y", f"{A}/z"], set())


def test_one_host_going_down_is_no_outage(web, crawl):
    def last_words(request):
        answer = page("/x|Birds", "/y|Birds", f"{B}/|More")
        web.pages |= dict.fromkeys([f"{A}/x", f"{A}/y", f"{A}/robots.txt"], lambda request: None)
        return answer

    web.pages = {f"{A}/": last_words, f"{B}/": page()}
    result = crawl("FOCUSED_OUTAGE_WAIT=20", "CONCURRENT_REQUESTS=1", "FOCUSED_SHARK_INHERITED_WEIGHT=0")
    assert f"{B}/" in result.kept


def test_a_resume_without_a_network_says_so_and_exits_1(web, crawl):
    web.pages[f"{A}/"] = page("/a", "/b")
    crawl(max_pages=1)
    web.stop()
    result = crawl("FOCUSED_OUTAGE_WAIT=0.5")
    web.start()
    assert (result.status, "no host has answered" in result.said) == (1, True)


def test_a_crawl_that_came_to_nothing_starts_over(web, crawl):
    assert crawl(seeds=None, domains="typo.example.org").status == 1
    web.pages[f"{A}/"] = in_turn(reply(403), page())
    assert crawl(seeds=None, domains="a.example.org").status == 1
    assert crawl(seeds=None).kept == [f"{A}/"]
