"""Real tables read from HTML, and from PDFs that Chromium prints of them, against `pandas.read_html`.

    python -m tests.benchmarks.tables CACHE_FOLDER [html|pdf] [tuning|held-out] [-v]

It needs pandas. With -v it lists the tables that lose cells.
"""

import gzip
import json
import lzma
import random
import sys
import unicodedata
from collections import Counter
from io import StringIO
from pathlib import Path

import lxml.html
from warcio.archiveiterator import ArchiveIterator

from focused.core.blocks import Table, walk
from focused.core.urls import host_of
from focused.documents.reading import read
from tests.support.needs import SHARED
from tests.support.pages import chromium

SIZE = 200
PER_HOST = 12
STYLES = {
    "no lines": "",
    "all lines": "table {border-collapse: collapse} td, th {border: 1px solid; padding: 4px}",
    "lines under rows": "table {border-collapse: collapse; font: 13px sans-serif; width: 100%}"
    "td, th {border-bottom: 1px solid; padding: 5px 8px; text-align: left; vertical-align: top}",
}
AROUND = "<p>The table on this page is printed between two paragraphs, as it would be in a report or in a manual.</p>"


def pages():
    with gzip.open(SHARED / "webs" / "docs.warc.gz") as file:
        for record in ArchiveIterator(file):
            if record.rec_type == "response":
                yield (
                    "docs",
                    record.rec_headers["WARC-Target-URI"],
                    record.content_stream().read().decode(errors="ignore"),
                )
    with lzma.open(SHARED / "sets" / "pagetypes" / "pages.jsonl.xz") as lines:
        yield from (("pagetypes", page["url"], page["html"]) for page in map(json.loads, lines))


def data_tables(html):
    """Those with header cells, 3 to 60 rows and 2 to 10 columns, and with no table inside them."""
    for table in lxml.html.fromstring(html.encode(), parser=lxml.html.HTMLParser(encoding="utf-8")).iter("table"):
        widths = [len(row.xpath("td|th")) for row in table.iter("tr")]
        is_plain = table.xpath(".//th") and not table.xpath(".//table|.//script|.//style|.//img|.//svg|.//input")
        if is_plain and 3 <= len(widths) <= 60 and 2 <= sorted(widths)[len(widths) // 2] <= max(widths) <= 10:
            yield lxml.html.tostring(table, encoding="unicode", with_tail=False)


def sample(cache):
    """Two samples that share no host, with at most one table from a page."""
    if not (path := cache / "tables.json").exists():
        draw, found = random.Random(0), []
        for source, url, html in pages():
            if "<th" in html and (tables := list(data_tables(html))):
                found.append({"source": source, "url": url, "table": draw.choice(tables), "page": html})
        draw.shuffle(found)
        hosts = sorted({host_of(each["url"]) for each in found})
        halves, counts = {"tuning": [], "held-out": []}, Counter()
        for each in found:
            counts[host := host_of(each["url"])] += 1
            half = halves["held-out" if hosts.index(host) % 2 else "tuning"]
            if counts[host] <= PER_HOST and len(half) < SIZE:
                half.append(each)
        path.write_text(json.dumps(halves))
    return json.loads(path.read_text())


def squeezed(text):
    return "".join(
        c for c in unicodedata.normalize("NFKC", text) if not c.isspace() and unicodedata.category(c) != "Cf"
    )


def expected(table):
    """pandas's grid, as text. Header cells are made plain ones, or it would rename them."""
    import pandas

    element = lxml.html.fromstring(table)
    for part in element.iter("th", "thead"):
        part.tag = {"th": "td", "thead": "tbody"}[part.tag]
    options = {"thousands": None, "keep_default_na": False, "converters": dict.fromkeys(range(100), str)}
    markup = lxml.html.tostring(element, encoding="unicode")
    options["converters"] = dict.fromkeys(range(pandas.read_html(StringIO(markup))[0].shape[1]), str)
    rows = pandas.read_html(StringIO(markup), **options)[0].fillna("").to_numpy().tolist()
    return [row for row in ([squeezed(cell) for cell in row] for row in rows) if any(row)]


def agreeing(truth, document):
    """How many cells stand in the same row and column in the best of the document's tables."""
    best = 0
    for table in (block for block in walk(document.blocks) if isinstance(block, Table)):
        rows = [row for row in ([squeezed(cell.text) for cell in row] for row in table.rows) if any(row)]
        pairs = (pair for both in zip(truth, rows, strict=False) for pair in zip(*both, strict=False))
        best = max(best, sum(bool(wanted) and wanted == got for wanted, got in pairs))
    return best


def printed(tables, folder):
    folder.mkdir(exist_ok=True)
    paths = [folder / f"{number}.pdf" for number in range(len(tables))]
    if not paths[-1].exists():
        with chromium() as browser:
            page = browser.new_page()
            for number, (path, each) in enumerate(zip(paths, tables, strict=True)):
                style = list(STYLES.values())[number % len(STYLES)]
                page.set_content(f"<!doctype html><style>{style}</style>{AROUND}{each['table']}{AROUND}")
                page.pdf(path=path, format="A4", margin=dict.fromkeys(("top", "right", "bottom", "left"), "15mm"))
    return paths


def main(cache, kind="html", half="held-out", verbose=""):
    Path(cache).mkdir(parents=True, exist_ok=True)
    tables, right, cells = sample(Path(cache))[half], Counter(), Counter()
    paths = printed(tables, Path(cache, half)) if kind == "pdf" else []
    for number, each in enumerate(tables):
        truth = expected(each["table"])
        if paths:
            bodies = {list(STYLES)[number % len(STYLES)]: paths[number].read_bytes()}
        else:
            bodies = {"alone": f"<main>{AROUND}{each['table']}</main>".encode(), "in its page": each["page"].encode()}
        for name, body in bodies.items():
            count = agreeing(truth, read(each["url"], body, {"content-type": "text/html; charset=utf-8"}))
            total = sum(map(bool, (cell for row in truth for cell in row)))
            for group in (name, "all") if paths else (name,):
                right[group], cells[group] = right[group] + count, cells[group] + total
            if verbose and count < total:
                print(f"{number:3} {name:16} {count:4} of {total:4}  {each['url']}")
    for name in cells:
        print(f"{name:16} {right[name] / cells[name]:.3f} of {cells[name]:,} cells in {len(tables)} tables")


if __name__ == "__main__":
    main(*sys.argv[1:])
