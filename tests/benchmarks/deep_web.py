"""What each part of the deepweb spider adds, on the generated web of ../shared/webs/deep.py, crawled in memory.

python -m tests.benchmarks.deep_web --seeds 1 2 3
"""

import argparse
import gc
import json
import lzma
import sys
from dataclasses import replace
from functools import cache
from importlib import import_module
from statistics import mean
from urllib.parse import urlencode

from focused.core.document import Link
from focused.core.urls import host_of
from focused.strategies.base import Backlinks
from focused.strategies.deepweb import DeepWeb
from tests.support.dry_run import DryRun, context_for, parse
from tests.support.needs import SHARED

sys.path.append(str(SHARED / "webs"))
deep, replay = import_module("deep"), import_module("replay")


def no_reverse_search(strategy):
    strategy.reverse_search = lambda url, site: []


def no_link_tree(strategy):
    strategy.explorer.tree_share = lambda *arguments: 1.0


def no_stopping(strategy):
    strategy.explorer.promise = lambda site: site.relevance**0.5
    strategy.explorer.patience = deep.BUDGET


def no_learning(strategy):
    strategy.explorer.ranker.select = strategy.locator.ranker.select = lambda: None


VARIANTS = {
    "all parts": [],
    "no reverse search": [no_reverse_search],
    "no link tree": [no_link_tree],
    "no stopping early": [no_stopping],
    "no learning": [no_learning],
    "inherited rankers": [],  # each subject starts from the rankers of the one before it
}


class Remembering:
    """A relevance model that judges each page and text once, so that all variants of a crawl see the same scores."""

    def __init__(self, model):
        self.model, self.judged = model, {}
        self.similarity = cache(lambda text: model.similarities([text])[0])

    def judge(self, document):
        if document.url not in self.judged:
            self.judged[document.url] = self.model.judge(document)
        return self.judged[document.url]

    def similarities(self, texts):
        return list(map(self.similarity, texts))


class Web:
    def __init__(self, seed):
        with lzma.open(SHARED / "sets/forms/pages.jsonl.xz", "rt", encoding="utf-8") as lines:
            forms = deep.real_forms(map(json.loads, lines))
        self.generated = deep.DeepWeb(deep.subjects_of(SHARED / "webs/tasks.jsonl"), forms, seed)
        self.fetch, self.context = cache(self.fetch), cache(self.context)

    def fetch(self, url):
        page = self.generated.pages.get(replay.key(url))
        return page and parse(url, page[1].partition(b"\r\n\r\n")[2].decode())

    def search(self, wish):
        query = f'"{host_of(wish.url)}"' if isinstance(wish, Backlinks) else wish.query
        reply = self.generated.search.answer(f"/search?{urlencode({'q': query, 'format': 'json'})}")
        results = json.loads(reply.partition(b"\r\n\r\n")[2])["results"]
        return [Link(result["url"], result["title"], result["content"]) for result in results]

    def context(self, topic):
        context = context_for(topic, deep.BUDGET, can_search=True, FOCUSED_RELEVANCE="semantic")
        return replace(context, relevance=Remembering(context.relevance))

    def crawl(self, topic, changes=(), rankers=None):
        strategy = DeepWeb(self.context(topic))
        for change in changes:
            change(strategy)
        if rankers:
            strategy.inherit(rankers)
        seeds = [f"{site}/" for site in self.generated.sites[topic][:2]]
        return DryRun([strategy], self.fetch, self.search, in_flight=8).run(seeds)

    def figures(self, variant):
        """For each subject: the share of its form pages that were fetched in half the budget, and in all of it."""
        rankers = None
        for topic, targets in self.generated.targets.items():
            run = self.crawl(topic, VARIANTS[variant], rankers)
            rankers = run.strategies[0].state() if variant == "inherited rankers" else None
            yield [len(targets & set(list(run.pages)[:pages])) / len(targets) for pages in (250, 500)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--only", default="", help="the variants whose name contains this")
    args = parser.parse_args()
    gc.set_threshold(100_000)  # the parsed pages all stay, so collecting is wasted
    rows = {variant: [] for variant in VARIANTS if args.only in variant}
    for seed in args.seeds:
        web = Web(seed)
        for variant, figures in rows.items():
            figures += web.figures(variant)
            half, whole = map(mean, zip(*figures, strict=True))
            print(f"means to seed {seed}: {variant:20} in 250 pages={half:.3f} in 500 pages={whole:.3f}", flush=True)
