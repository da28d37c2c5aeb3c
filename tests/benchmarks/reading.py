"""What reading costs, beside Scrapy's own parser, and how hostile files end: `python -m tests.benchmarks.reading`."""

import gzip
import time
from base64 import b64decode
from itertools import islice

import psutil
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor
from warcio import ArchiveIterator

from focused.core.reasons import Refused
from focused.documents.html.limits import is_ordinary
from focused.documents.reading import read
from focused.documents.simhash import fingerprint
from tests.benchmarks import extraction
from tests.support import files
from tests.support.needs import SHARED
from tests.support.reading import PROSE, URL

HTML = {"content-type": "text/html"}


def web(name):
    with gzip.open(SHARED / "webs" / f"{name}.warc.gz") as archive:
        replies = (record for record in ArchiveIterator(archive) if record.rec_type == "response")
        return [record.content_stream().read() for record in islice(replies, 0, None, 20)]


def ordinary():
    yield "wiki", web("wiki")
    yield "campus", web("campus")
    yield "news and blogs", [b64decode(page["html_b64"]) for page in extraction.pages()[::4]]
    yield "docs", [body for body in web("docs") if is_ordinary(body)]


def hostile():
    yield "100,000 nested <div>", "<div>" * 100_000
    yield "24,000 nested <div>", "<div>" * 24_000
    yield "100,000 nested tables", "<table><tr><td>" * 100_000
    yield "100,000 links", "".join(f'<li><a href="/{n}">Reef {n}</a>' for n in range(100_000))
    yield "100,000 links in a line", "".join(f'<a href="/{n}"><b>Reef {n}</b></a> ' for n in range(100_000))
    yield "200,000 attributes", "<p " + " ".join(f"a{n}" for n in range(200_000)) + ">"
    yield "formatting left open", "<p>" + "".join(f"<b id={n}>" for n in range(8000)) + "<p>x" * 8000
    yield "a page of 30 MB", f"<p>{PROSE}" * 100_000
    row = "<tr><td>Bank {0}</td><td>{0}</td><td>{1:.2f}</td><td>Dhaka</td><td>{2}</td></tr>\n".format
    yield "a table of 30 MB", "<table>" + "".join(row(n, n / 7, n % 97) for n in range(355_000))
    yield "a page of 100 MB", f"<p>{PROSE}" * 340_000
    yield "a DOCX that unpacks to 1 GB", files.package({"word/document.xml": [bytes(10**7)] * 100})


def cpu_ms(work, inputs):
    work(inputs[0])
    start = time.process_time()
    results = [work(each) for each in inputs]
    return (time.process_time() - start) / len(inputs) * 1000, results


def cpu_seconds():
    """With that of the child processes that read large files."""
    process = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in (process, *process.children()))


if __name__ == "__main__":
    extractor = LinkExtractor()
    for name, bodies in ordinary():
        ours, documents = cpu_ms(lambda body: read(URL, body, HTML), bodies)
        hashing, _ = cpu_ms(fingerprint, documents)
        peer, _ = cpu_ms(lambda body: extractor.extract_links(HtmlResponse(URL, body=body)), bodies)
        print(f"{name:18} read {ours:.2f} ms  fingerprint {hashing:.2f}  Scrapy {peer:.2f}  ratio {ours / peer:.2f}")
    for name, body in hostile():
        start = cpu_seconds()
        try:
            document = read(URL, body.encode() if isinstance(body, str) else body, HTML)
            fingerprint(document)
            outcome = f"{len(document.text):,} characters, {len(document.links):,} links"
        except Refused as refusal:
            outcome = f"{refusal.reason}: {refusal.detail}"
        print(f"{name:28} {cpu_seconds() - start:5.1f} s  {outcome}", flush=True)
