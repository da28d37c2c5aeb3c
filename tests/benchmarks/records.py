"""How many of a catalogue's 1,000 records `export records` gives, in each layout, after a real crawl on loopback.

    python -m tests.benchmarks.records [LAYOUT...]
    python -m tests.benchmarks.records real [tuning|held-out] [-v]

The second form splits the real listings and collections of ../shared/sets/pagetypes, one page at a time.
"""

import json
import lzma
import sys
import tempfile
from collections import Counter
from pathlib import Path

from focused.documents.records.parsing import parse
from focused.documents.records.wrapper import ListWrapper
from tests.support.collection import Collection
from tests.support.needs import SHARED
from tests.support.web import A, Crawls, Web

LAYOUTS = ("table", "cards", "details", "definitions", "aspnet")


def score(collection, records):
    """The shares of the records that came out exactly once, and of their fields that have the right name and value."""
    fields = [{name.lower(): value for name, value in record["fields"].items()} for record in records]
    counts, by_number = Counter(each.get("number") for each in fields), {each.get("number"): each for each in fields}
    found = [record for record in collection.records if counts[record["Number"]] == 1]
    right = [by_number[r["Number"]].get(name.lower(), "") == value for r in found for name, value in r.items()]
    return len(found) / collection.size, sum(right) / max(len(right), 1)


def measure(layout, queries=60, shown=100):
    collection, web = Collection(layout, shown=shown), Web()
    collection.serve(web, A)
    with tempfile.TemporaryDirectory() as folder:
        crawls = Crawls(web, Path(folder))
        settings = (f"FOCUSED_SURFACE_QUERIES={queries}", "FOCUSED_SURFACE_POST=a.example.org")
        result = crawls(*settings, topic="coral reefs", max_pages=3000)
        lines = crawls.command("export", "records", result.out, "-o", "-", "--format", "jsonl").stdout.splitlines()
        [form] = result.lines("forms.jsonl")
    web.stop()
    once, right = score(collection, list(map(json.loads, lines)))
    print(
        f"{layout:12} rows {len(lines):4}  once {once:.3f}  fields {right:.3f}"
        f"  queries {form['queries']}  estimated coverage {form['coverage']}",
        flush=True,
    )


def real(half="held-out", verbose=""):
    """These pages have no labelled records, but a record counts as content if its words are in the labelled text."""
    with lzma.open(SHARED / "sets" / "pagetypes" / "pages.jsonl.xz") as lines:
        pages = [page for page in map(json.loads, lines) if page["kind"] in ("listing", "collection")]
    counts = Counter()
    for page in pages[half == "held-out" :: 2]:
        tree, words = parse(page["html"]), set(page["text"].lower().split())
        records = wrapper.split(tree, page["url"]) if (wrapper := ListWrapper.learn([tree])) else []
        values = [[value.lower().split() for value in record.fields.values()] for record in records]
        inside = sum(
            any(len(v) > 1 and len(words.intersection(v)) >= 0.8 * len(set(v)) for v in each) for each in values
        )
        is_split = len(records) > 2
        counts.update(pages=1, split=is_split, right=is_split and inside >= 0.8 * len(records))
        counts.update(records=len(records), linked=sum(bool(record.url) for record in records))
        if verbose:
            print(f"{inside:3}/{len(records):<3} {page['url'][8:50]:42} {str(records[:1] and records[0].fields)[:170]}")
    print(dict(counts))


if __name__ == "__main__":
    if sys.argv[1:2] == ["real"]:
        real(*sys.argv[2:])
    else:
        for name in sys.argv[1:] or LAYOUTS:
            measure(name)
