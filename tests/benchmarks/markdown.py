"""How much of a manual's structure survives in Markdown: `python -m tests.benchmarks.markdown [PYTHON]`.

500 pages are drawn from the docs web. Each tool's Markdown is rendered back to HTML, and compared with the headings,
table cells and code blocks in the element that the page's generator marks as its content. PYTHON is the interpreter of
a throwaway environment that has crawl4ai.
"""

import gzip
import json
import random
import re
import subprocess
import sys
import time
from collections import Counter

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser
from warcio import ArchiveIterator

from focused.core.blocks import Code, Heading, Table, walk
from focused.documents.html.page import read_page
from focused.documents.markdown import markdown
from tests.support.needs import SHARED

PAGES = 500
CONTENT = ("[itemprop=articleBody]", "[role=main]", "main", "#content", "div.contents", "#yui-main", "body")
FURNITURE = "nav, header, footer, .navheader, .navfooter, .navigation, .docnav, .toc, .headerlink, .linenos, script"
CRAWL4AI = """
import json, sys, time
from crawl4ai import DefaultMarkdownGenerator, LXMLWebScrapingStrategy
pages, start = json.load(sys.stdin), time.process_time()
cleaned = [(url, LXMLWebScrapingStrategy().scrap(url, html).cleaned_html) for url, html in pages]
texts = [DefaultMarkdownGenerator().generate_markdown(html, url, citations=False).raw_markdown for url, html in cleaned]
print("\\n" + json.dumps([texts, time.process_time() - start]))
"""
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def sample(seed=16):
    with gzip.open(SHARED / "webs" / "docs.warc.gz") as archive:
        pages = [
            (record.rec_headers["WARC-Target-URI"], record.content_stream().read())
            for record in ArchiveIterator(archive)
            if record.rec_type == "response" and record.http_headers.get_statuscode() == "200"
        ]
    return [(url, body.decode(errors="replace")) for url, body in random.Random(seed).sample(pages, PAGES)]


def letters(text):
    """Headings and cells are compared by their letters and digits."""
    return re.sub(r"[\W_]+", "", text)


def structure(headings, cells, code):
    exact = (re.sub(r"\A(?:[ \t]*\n)+|(?:\n[ \t]*)+\Z", "", each) for each in code)  # less blank lines at the ends
    found = {"headings": map(letters, headings), "cells": map(letters, cells), "code": exact}
    return {kind: Counter(text for text in texts if text.strip()) for kind, texts in found.items()}


def in_html(root):
    """A table that holds tables, headings or code lays out the page, so its cells do not count."""
    tables = [table for table in root.css("table") if not table.css_first("td :is(table, pre, h1, h2, h3, h4)")]
    rows = [row for table in tables for row in table.css("tr") if len(row.css("td, th")) > 1]
    cells = [cell.text() for row in rows for cell in row.css("td, th")]
    headings, code = ([each.text() for each in root.css(tags)] for tags in ("h1,h2,h3,h4,h5,h6", "pre:not(:has(pre))"))
    return structure(headings, cells, code)


def in_page(html):
    tree = LexborHTMLParser(html)
    content = next(filter(None, map(tree.css_first, CONTENT)), tree.root)
    for node in reversed(content.css(FURNITURE)):
        node.remove(recursive=False)
    return in_html(content)


def in_blocks(blocks):
    flat = list(walk(blocks))
    cells = {id(cell): cell.text for each in flat if isinstance(each, Table) for row in each.rows for cell in row}
    headings, code = ([each.text for each in flat if isinstance(each, kind)] for kind in (Heading, Code))
    return structure(headings, cells.values(), code)


def report(name, wanted, texts, seconds):
    kept, totals = Counter(), Counter()
    for source, text in zip(wanted, texts, strict=True):
        rendered = in_html(LexborHTMLParser(PARSER.render(text)).root)
        for kind, items in source.items():
            kept[kind] += (items & rendered[kind]).total()
            totals[kind] += items.total()
    shares = "  ".join(f"{kind} {kept[kind] / total:.1%} of {total}" for kind, total in totals.items())
    print(
        f"{name:24} {shares}  {sum(map(len, texts)) // len(texts):,} characters  {seconds / len(texts) * 1000:.0f} ms"
    )


if __name__ == "__main__":
    from trafilatura import extract

    pages = sample()
    wanted, start = [in_page(html) for _, html in pages], time.process_time()
    documents = [read_page(url, html.encode(), "text/html; charset=utf-8", "focused", "builtin") for url, html in pages]
    ours = [markdown(document) for document in documents], time.process_time() - start
    report("ours, of its main text", [in_blocks(document.blocks) for document in documents], *ours)
    report("ours", wanted, *ours)
    if sys.argv[1:]:
        start = time.process_time()
        options = {"output_format": "markdown", "include_links": True, "include_formatting": True}
        report(
            "trafilatura",
            wanted,
            [extract(html, url, **options) or "" for url, html in pages],
            time.process_time() - start,
        )
        done = subprocess.run(
            [sys.argv[1], "-c", CRAWL4AI], input=json.dumps(pages), capture_output=True, text=True, check=True
        )
        report("Crawl4AI", wanted, *json.loads(done.stdout.splitlines()[-1]))
