"""Main text against boilerplate, and false walls: `python -m tests.benchmarks.extraction [builtin|trafilatura]`."""

import json
import lzma
import sys
import time
from base64 import b64decode
from collections import Counter

from focused.documents.reading import Options, read
from tests.support.needs import SHARED


def pages():
    with lzma.open(SHARED / "sets" / "extraction" / "pages.jsonl.xz") as lines:
        return [json.loads(line) for line in lines]


def judge(page, options):
    document = read("http://example.org/", b64decode(page["html_b64"]), {"content-type": "text/html"}, options)
    text = " ".join(document.text.split())
    counts = Counter(
        (side, " ".join(snippet.split()) in text) for side in ("with", "without") for snippet in page[side]
    )
    return counts + Counter(walls=document.wall is not None, shells=document.is_shell)


def summary(counts):
    found, missed, strays = counts["with", True], counts["with", False], counts["without", True]
    return (
        f"P {found / (found + strays):.3f}  R {found / (found + missed):.3f}"
        f"  F1 {2 * found / (2 * found + missed + strays):.3f}  walls {counts['walls']}  shells {counts['shells']}"
    )


if __name__ == "__main__":
    chosen, labelled = Options(*sys.argv[1:]), pages()
    start = time.process_time()
    results = [judge(page, chosen) for page in labelled]
    print(f"{(time.process_time() - start) / len(results) * 1000:.1f} ms of CPU a page")
    for name, part in (("all", results), ("tuning half", results[::2]), ("held-out half", results[1::2])):
        print(f"{name:14}", summary(sum(part, Counter())))
