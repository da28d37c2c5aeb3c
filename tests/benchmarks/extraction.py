"""Main text and bylines of labelled pages: `python -m tests.benchmarks.extraction [FOLDS | trafilatura]`.

FOLDS is the folder that `models/main_text/train.py --folds` wrote, and each page is then read with the model that never
saw its domain. Without it the bundled model is used, which was trained on these very pages.
"""

import json
import lzma
import re
import sys
from base64 import b64decode
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean
from zlib import crc32

from focused.core.urls import site_of
from focused.documents.html import classifier, main_text
from focused.documents.html.page import read_page
from tests.support.needs import SHARED

FOLDS = 4


def pages_in(folder):
    with lzma.open(folder / "pages.jsonl.xz") as lines:
        yield from map(json.loads, lines)


def pages():
    return list(pages_in(SHARED / "sets" / "extraction"))


def domain_of(page):
    return site_of(page["url"].split("//")[-1].partition("/")[0])


def fold_of(domain):
    return crc32(domain.encode()) % FOLDS


def documents(name, argument):
    is_folder = argument not in ("builtin", "trafilatura")
    models = [classifier.load(Path(argument, f"{fold}.npz").read_bytes()) for fold in range(FOLDS) if is_folder]
    for page in pages_in(SHARED / "sets" / name):
        if models:
            main_text.bundled_classifier = lambda page=page: models[fold_of(domain_of(page))]
        body, charset = (
            (page["html"].encode(errors="replace"), "utf-8") if "html" in page else (b64decode(page["html_b64"]), "")
        )
        url = page["url"] if "//" in page["url"] else "http://example.org/"
        yield page, read_page(url, body, f"text/html; charset={charset}", "focused", "builtin" if models else argument)


def word_f1(found, wanted):
    ours, theirs = (Counter(re.findall(r"\w+", text.lower())) for text in (found, wanted))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total()) if theirs else float(not ours)


def by_words(argument):
    scores = defaultdict(list)
    for page, document in documents("pagetypes", argument):
        for kind in ("all", page["kind"]):
            scores[f"F1, {kind}"].append(word_f1(document.text, page["text"]))
        scores[f"is_index, {page['kind']}"].append(document.is_index)
        if re.match(r"\d{4}-\d\d-\d\d", page["published"] or ""):
            scores["published, right"].append(document.published == page["published"][:10])
            scores["published, missing"].append(document.published is None)
        if page["author"]:
            scores["author, right"].append(page["author"].lower() in (document.author or "").lower())
            scores["author, missing"].append(document.author is None)
    for name, values in sorted(scores.items()):
        print(f"{name:26} {mean(values):.3f} of {len(values)}")


def by_snippets(argument):
    counts = Counter()
    for page, document in documents("extraction", argument):
        text = " ".join(document.text.split())
        counts.update((side, " ".join(each.split()) in text) for side in ("with", "without") for each in page[side])
        counts.update(walls=document.wall is not None, shells=document.is_shell)
    found, missed, strays = counts["with", True], counts["with", False], counts["without", True]
    print(
        f"snippets: P {found / (found + strays):.3f}  R {found / (found + missed):.3f}"
        f"  F1 {2 * found / (2 * found + missed + strays):.3f}  walls {counts['walls']}  shells {counts['shells']}"
    )


if __name__ == "__main__":
    by_words(sys.argv[1] if sys.argv[1:] else "builtin")
    by_snippets(sys.argv[1] if sys.argv[1:] else "builtin")
