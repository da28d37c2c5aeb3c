from itertools import pairwise

from tests.support.web import A, B, html, page, plain, reply


def closing(answer):
    def send(request):
        request.close_connection = True
        return answer

    return send


def raw(head, ending="</html>"):
    body = (html() + ending).encode()
    return closing(head.replace(b"LENGTH", b"%d" % len(body)) + body)


def chunked(size=b"%x\r\n", end=b"\r\n0\r\n\r\n", name=b"chunked", ending="</html>"):
    body = (html() + ending).encode()
    return closing(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: " + name + b"\r\n\r\n" + size % len(body) + body + end)


def test_sloppy_replies_are_read_and_cut_ones_are_not(web, crawl):
    ok, body = b"HTTP/1.1 200 OK\r\n", html()
    sloppy = {
        "long-header": raw(ok + b"Content-Security-Policy: " + b"x " * 50_000 + b"\r\n\r\n"),
        "bad-names": raw(ok + b" Server: x\r\nCache Control: no\r\n: x\r\nno colon\r\nContent-Length : LENGTH\r\n\r\n"),
        "blank-first": raw(b"\r\n" + ok + b"\r\n"),
        "odd-status": raw(b"http/1.1  200\n\n"),
        "bad-length": raw(ok + b"Content-Length: -1\r\n\r\n"),
        "two-lengths": raw(ok + b"Content-Length: LENGTH\r\nContent-Length: LENGTH\r\n\r\n"),
        "too-long": raw(ok + b"Content-Length: 99999\r\n\r\n"),
        "identity": raw(ok + b"Transfer-Encoding: identity\r\nContent-Encoding: UTF-8\r\n\r\n"),
        "not-packed": raw(ok + b"Content-Encoding: gzip\r\n\r\n"),
        "early-hints": raw(b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + ok + b"\r\n"),
        "padded-chunk": chunked(size=b"%x  \r\n", name=b"Chunked, chunked"),
        "bare-chunk": chunked(size=b"%x\n", end=b"\n0\n\n"),
        "no-last-chunk": chunked(end=b"\r\n"),
        "203": reply(203, html()),
        "206": reply(206, body, Content_Range=f"bytes 0-{len(body) - 1}/{len(body)}"),
    }
    refused = {
        "cut": (raw(ok + b"Content-Length: 99999\r\n\r\n", ending=""), "connection_error"),
        "cut-chunks": (chunked(end=b"", ending=""), "connection_error"),
        "endless-headers": (raw(ok + b"X-Filler: 0123456789\r\n" * 15_000 + b"\r\n"), "connection_error"),
        "part": (reply(206, body, Content_Range=f"bytes 0-{len(body) - 1}/99999"), "http_error"),
        "challenge": (reply(202, html(), X_Amzn_Waf_Action="challenge"), "bot_challenge"),
    }
    web.pages = {f"{A}/{name}": answer for name, answer in sloppy.items()}
    web.pages |= {f"{B}/{name}": answer for name, (answer, _) in refused.items()}
    web.pages[f"{A}/"] = page(*web.pages)
    result = crawl("RETRY_TIMES=0", "DOWNLOAD_TIMEOUT=20")
    assert result.reasons == {f"{B}/{name}": reason for name, (_, reason) in refused.items()}
    assert len(result.kept) == 1 + len(sloppy)


def test_a_spiders_own_requests_share_the_hosts_delay_and_obey_robots_and_scope(web, crawl):
    (crawl.folder / "own.py").write_text(f"""
from focused.spiders.base import FocusedSpider

class Own(FocusedSpider):
    name = "own"

    def parse(self, response):
        if response.url == "{A}/":
            for url in ("/x", "/y", "/hop", "/closed/1", "/closed/2", "{B}/"):
                yield response.follow(url, self.ignore)

    def ignore(self, response):
        pass
""")
    web.pages = {f"{A}/": page("/1", "/2"), f"{A}/hop": reply(302, Location="/closed/3")}
    web.pages[f"{A}/robots.txt"] = plain("User-agent: *\nDisallow: /closed\nCrawl-delay: 0.15")
    web.otherwise = lambda url: page()
    result = crawl("SPIDER_MODULES=own", spider="own", domains="a.example.org")
    assert sorted(web.asked) == [f"{A}/{path}" for path in ("", "1", "2", "hop", "x", "y")]
    assert min(b - a for a, b in pairwise(web.times())) >= 0.15
    assert result.said.count("disallowed by robots.txt") == 1
