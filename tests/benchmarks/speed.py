"""Pages per CPU second, beside a stock CrawlSpider and a spider that parses nothing: `make bench`.

python -m tests.benchmarks.speed [wiki] [docs] [--runs 3]

Each figure is the best of the runs, start-up included, with all of a crawl's files written.
"""

import argparse
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from tests.benchmarks.processes import FAST, cpu_seconds, crawl_words, free_port, server, start
from tests.support.needs import ROOT, SHARED

PAGES = 2000
DOCS = Path("/usr/share/doc")
MANUALS = ("python3.11/html", "postgresql-doc-15/html", "apache2-doc/manual/en", "debian-handbook/html/en-US")
OURS = (("shark", "lexical"), ("adaptive", "lexical"), ("shark", "semantic"), ("adaptive", "semantic"))


def wiki(port):
    if not (SHARED / "webs").exists():
        return None
    words = [SHARED / "webs/replay.py", SHARED / "webs/wiki.warc.gz", "--port", port]
    return words, "birds", "http://schools.example.org/wiki/Chaffinch"


def docs(port):
    seeds = [f"http://docs.example/{manual}/index.html" for manual in MANUALS if (DOCS / manual).exists()]
    return seeds and (["-m", "tests.benchmarks.generated", "files", port, DOCS], "database queries", ",".join(seeds))


def ours(spider, relevance, topic, seeds, proxy, scratch):
    out = Path(tempfile.mkdtemp(dir=scratch))
    arguments = {"topic": topic, "seeds": seeds, "max_pages": PAGES, "out": out, "domains": urlsplit(seeds).netloc}
    seconds = cpu_seconds(start(crawl_words(spider, *FAST, f"FOCUSED_RELEVANCE={relevance}", **arguments), proxy))
    with closing(sqlite3.connect(out / "crawl.sqlite")) as db:
        urls = [url for (url,) in db.execute("SELECT url FROM fetches WHERE page")]
    (scratch / "urls").write_text("\n".join(urls))
    return len(urls) / seconds


def peer(name, seeds, proxy, scratch):
    log = scratch / "log"
    settings = [*FAST, "SPIDER_MODULES=tests.benchmarks.peers", f"CLOSESPIDER_PAGECOUNT={PAGES}", "LOG_LEVEL=INFO"]
    settings += [f"LOG_FILE={log}", "LOG_FILE_APPEND=0", "TELNETCONSOLE_ENABLED=0", "REMOTE_CONTROL_ENABLED=0"]
    words = ["crawl", name, f"-aseeds={seeds}", f"-aurls={scratch / 'urls'}", f"-adomain={urlsplit(seeds).netloc}"]
    environment = {"PYTHONPATH": str(ROOT), "SCRAPY_SETTINGS_MODULE": "tests.benchmarks.peers"}
    seconds = cpu_seconds(start([*words, *(f"-s{each}" for each in settings)], proxy, scratch, **environment))
    return int(log.read_text().partition("status_count/200': ")[2].partition(",")[0]) / seconds


def measure(name, web, runs):
    port = free_port()
    if not (found := web(port)):
        print(f"{name}: skipped, as its pages are not on this machine")
        return
    words, topic, seeds = found
    rates = {}
    with server(*words, port=port) as proxy, tempfile.TemporaryDirectory() as folder:
        for _ in range(runs):
            run = {f"{how} {spider}": ours(spider, how, topic, seeds, proxy, Path(folder)) for spider, how in OURS}
            run["CrawlSpider"] = peer("stock", seeds, proxy, Path(folder))
            run["no parsing"] = peer("idle", seeds, proxy, Path(folder))
            rates = {label: max(rate, rates.get(label, 0)) for label, rate in run.items()}
    for label, rate in rates.items():
        print(f"{name:5} {label:18} {rate:5.0f} pages a CPU second {rate / rates['CrawlSpider']:5.2f} ×", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("webs", nargs="*", default=["wiki", "docs"])
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    for name in options.webs:
        measure(name, {"wiki": wiki, "docs": docs}[name], options.runs)
