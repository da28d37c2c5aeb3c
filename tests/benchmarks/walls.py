"""Lists the real pages that are taken for walls or for redirects, so that each can be looked at.

python -m tests.benchmarks.walls
"""

import gzip
import json
import lzma

from warcio import ArchiveIterator

from focused.core.reasons import Refused
from focused.documents.reading import read
from tests.support.needs import shared


def page_types():
    with lzma.open(shared("sets", "pagetypes", "pages.jsonl.xz")) as lines:
        for page in map(json.loads, lines):
            yield page["url"] or f"http://example.org/{page['id']}", page["html"].encode()


def manuals():
    with gzip.open(shared("webs", "docs.warc.gz")) as file:
        for record in ArchiveIterator(file):
            if record.rec_type == "response":
                yield record.rec_headers["WARC-Target-URI"].strip("<>"), record.content_stream().read()


def main():
    for pages in (page_types, manuals):
        count = walls = redirects = 0
        for url, body in pages():
            try:
                document = read(url, body, {"content-type": "text/html; charset=utf-8"})
            except Refused:
                continue
            count, walls, redirects = count + 1, walls + bool(document.wall), redirects + bool(document.redirect)
            if document.wall or document.redirect:
                print(document.wall or "redirect", url, repr(document.title[:60]), repr(document.text[:160]))
        print(f"{pages.__name__}: {walls} walls and {redirects} redirects among {count:,} pages")


if __name__ == "__main__":
    main()
