"""A live search for 100 links on as many hosts, through the web application, by the clock.

python -m tests.benchmarks.live_search [--runs 5] [--cold] [-s NAME=VALUE]

Every reply of a host, robots.txt too, and of the provider takes 200 ms. The page is polled as a browser polls it.
"""

import argparse
import os
import re
import tempfile
import time
from statistics import median

import requests

from focused.ui.search_pages import LIVE_POLL
from tests.support.pages import serving
from tests.support.providers import Hit, Searxng
from tests.support.web import Web, page, reply, slowly

LINKS, LATENCY, POLL = 100, 0.2, LIVE_POLL / 1000


def delayed(provider):
    answer = provider.answer
    provider.answer = lambda request: time.sleep(LATENCY) or answer(request)
    return provider


def one_search(browser, address, options):
    """Seconds until the first links are shown, the first fetched page, and all; and for the repeat."""
    time.sleep(options.pause)
    began, listed, first = time.monotonic(), None, None
    shown = browser.get(f"{address}/search?q=heron&web=1&refresh=1")
    while 'aria-busy="true"' in shown.text:
        time.sleep(POLL)
        shown = browser.get(shown.url)
        listed = listed or ("<cite>" in shown.text and time.monotonic() - began)
        first = first or (re.search(r">[1-9]\d* of \d+ links", shown.text) and time.monotonic() - began)
    whole, began = time.monotonic() - began, time.monotonic()
    again = browser.get(f"{address}/search?q=heron&web=1")
    repeat = time.monotonic() - began
    assert "From your log" in again.text
    assert re.search(rf'id="total">{LINKS} results', again.text)
    return listed, first, whole, repeat


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--pause", type=float, default=3, help="seconds before each search")
    parser.add_argument("--cold", action="store_true", help="keep no fetcher ready, as `scrapy search` keeps none")
    parser.add_argument("-s", action="append", default=[])
    options, web = parser.parse_args(), Web()
    hits = [Hit(f"http://host{n}.example/", f"Heron {n}", "The heron.") for n in range(LINKS)]
    for hit in hits:
        web.pages[hit.url] = slowly(page(title=hit.title), LATENCY)
        web.pages[f"{hit.url}robots.txt"] = slowly(reply(404), LATENCY)
    os.environ.update(http_proxy=web.url, https_proxy=web.url, no_proxy="127.0.0.1")
    settings = {"FOCUSED_SEARCH_RESULTS": LINKS, "FOCUSED_RELEVANCE": "semantic", "DOWNLOAD_DELAY": 1}
    settings |= dict(setting.split("=", 1) for setting in options.s)
    with (
        tempfile.TemporaryDirectory() as root,
        delayed(Searxng(hits)) as provider,
        serving(root, **provider.settings, **settings) as server,
    ):
        server.site.engine.library.ranker.warm_up()
        if not options.cold:
            server.site.live_searches.keep_fetcher_ready()
        print(f"load average {os.getloadavg()[0]:.1f}")
        runs = [one_search(requests.Session(), server.address, options) for _ in range(options.runs)]
    names = ("first links", "first fetched page", "all results", "repeat from the log")
    for name, times in zip(names, zip(*runs, strict=True), strict=True):
        print(f"{name:20} median {median(times):.3f} s, from {min(times):.3f} to {max(times):.3f}")
    fetched = [hit for hit in web.hits if not hit.url.endswith("robots.txt")]
    assert len(fetched) == LINKS * options.runs


if __name__ == "__main__":
    main()
