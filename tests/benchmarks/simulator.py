"""Crawl the labelled webs in memory, with the product's own relevance and strategy code.

    python -m tests.benchmarks.simulator adaptive
    python -m tests.benchmarks.simulator shark --only near -s FOCUSED_RELEVANCE=lexical

It gives the figures of ../shared/webs/score.py in seconds. The first run parses the webs and caches them.
"""

import argparse
import heapq
import inspect
import json
import pickle
import sys
import time
from collections import deque
from dataclasses import replace
from functools import cache
from importlib import import_module
from itertools import count
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from urllib.parse import urlencode

from scrapy.settings import Settings

from focused.core.config import read_config
from focused.core.document import Link
from focused.core.entry import Entry
from focused.core.reasons import Reason, Refused
from focused.core.urls import canonical, host_of
from focused.documents.reading import read
from focused.relevance.build import build_relevance
from focused.relevance.encoders.encoder import cache_folder
from focused.relevance.topics.topic import Topic
from focused.strategies.base import Context, Offer, Page, Rescore, Review, Search, Stop, Strategy
from tests.support.needs import SHARED

WEBS = SHARED / "webs"
sys.path.append(str(WEBS))
replay, score = import_module("replay"), import_module("score")

IN_FLIGHT = 8
HELD_OUT = ("astronomy", "railways", "finance", "war", "food", "computing")  # no parameter was chosen on these


class Result(NamedTuple):
    harvest: float
    recall: float
    kept: float
    milliseconds: float  # of CPU for each page

    def __str__(self):
        return "harvest={:.3f} recall={:.3f} kept={:.3f} ms={:.2f}".format(*self)


def tasks(only="", path=WEBS / "tasks.jsonl"):
    """The tasks whose name, group or half (`tuning`, `held-out`) contains `only`."""
    return [task for task in score.read_tasks(path) if only in " ".join([task.name, *_groups(task)])]


def simulate(strategy, task, settings=None, search=False, advisers=()):
    """Crawl one task. `strategy` and each adviser is a Strategy class; `search` turns the search engine on."""
    parsed(task.web)  # before the clock starts
    relevant, started = task.relevant(), time.process_time()
    config = read_config(Settings({"FOCUSED_TAXONOMY": "none", **(settings or {})}))
    topic = Topic(task.topic, task.topic)
    context = Context(topic, build_relevance(topic, config), config, 2 * len(relevant), search)
    crawl = Crawl(context, [kind(context) for kind in (strategy, *advisers)], task.web)
    crawl.run(task.seeds)
    wanted = relevant & set(crawl.served)
    f1 = 2 * len(crawl.kept & wanted) / max(len(crawl.kept) + len(wanted), 1)
    cost = 1000 * (time.process_time() - started) / max(len(crawl.served), 1)
    return Result(*score.score(crawl.served, relevant), f1, cost)


def evaluate(strategy, chosen=None, settings=None, search=False, advisers=(), verbose=False):
    """The mean Result of each group of tasks: near, far, campus, tuning, held-out and all."""
    groups = {}
    for task in chosen or tasks():
        result = simulate(strategy, task, settings, search, advisers)
        if verbose:
            print(f"{task.name:20} {result}", flush=True)
        for group in _groups(task):
            groups.setdefault(group, []).append(result)
    return {name: Result(*map(mean, zip(*rows, strict=True))) for name, rows in sorted(groups.items())}


def _groups(task):
    halves = ["held-out" if task.name.startswith(HELD_OUT) else "tuning"] if task.web == "wiki" else []
    return [task.group, *halves, "all"]


class Crawl:
    """The crawl loop and frontier in small: best score first, ties by discovery, replies in order of request."""

    def __init__(self, context, strategies, web):
        self.context, self.strategies, self.web = context, strategies, web
        self.documents, self.targets = parsed(web)
        self.waiting, self.order, self.heap, self.numbers = {}, {}, [], count()
        self.taken, self.relevance = set(), {}
        self.served, self.kept, self.stopped = [], set(), False

    def run(self, seeds):
        for url in seeds:
            self._queue(Entry(canonical(url), 1.0))
        flying = deque()
        while len(self.served) < self.context.budget and not self.stopped:
            if not flying and not any(entry.score >= 0 for entry in self.waiting.values()):
                self._tell("idle")
            while len(flying) < IN_FLIGHT and (entry := self._lease(parked=not flying)):
                flying.append(entry)
            if not flying:
                return
            self._fetch(flying.popleft())

    def _queue(self, entry):
        self.waiting[entry.url] = entry
        heapq.heappush(self.heap, (-entry.score, self.order.setdefault(entry.url, next(self.numbers)), entry.url))

    def _lease(self, parked):
        while self.heap and (parked or self.heap[0][0] <= 0):
            negated, _, url = heapq.heappop(self.heap)
            if url in self.waiting and self.waiting[url].score == -negated:
                self.taken.add(url)
                return self.waiting.pop(url)
        return None

    def _fetch(self, entry):
        target = self.targets[entry.url] if entry.url in self.targets else _find(self.web, entry.url)
        if target not in self.documents:
            return self._tell("miss", entry, Reason.NOT_FOUND)
        document = self.documents[target]
        if document.url != entry.url:  # a redirect, whose target inherits the entry
            if document.url in self.taken:
                return self._tell("miss", entry, Reason.REDIRECT)
            return self._queue(replace(entry, url=document.url))
        self.served.append(target)
        judgement = self.context.relevance.judge(document)
        self.relevance[entry.url] = judgement.relevance
        if judgement.keep:
            self.kept.add(target)
        links = [link for link in document.links if link.url not in self.taken]
        waiting = {link.url: self.waiting[link.url] for link in links if link.url in self.waiting}
        fetched = {link.url: self.relevance[link.url] for link in document.links if link.url in self.relevance}
        return self._tell("visit", Page(entry, document, judgement, links, waiting, fetched), parent=entry)

    def _tell(self, event, *arguments, parent=None):
        for strategy in self.strategies:
            self._carry_out(strategy, getattr(strategy, event)(*arguments), parent)

    def _carry_out(self, strategy, moves, parent=None):
        for move in list(moves):
            match move:
                case Offer():
                    self._offer(move, parent)
                case Rescore(scores):
                    for url in scores.keys() & self.waiting.keys():
                        self.waiting[url].score = scores[url]
                        self._queue(self.waiting[url])
                case Review(limit, host):
                    entries = [entry for entry in self.waiting.values() if host in (None, host_of(entry.url))]
                    self._carry_out(strategy, strategy.review(heapq.nlargest(limit, entries, lambda e: e.score)))
                case Search(query, limit):
                    results = _search(self.web, query, limit) if self.context.can_search else []
                    self._carry_out(strategy, strategy.discover(results, move))
                case Stop():
                    self.stopped = True

    def _offer(self, offer, parent):
        old = self.waiting.get(offer.url)
        if offer.url in self.taken or (old and offer.evidence is None and offer.score <= old.score):
            return
        new = old or Entry(offer.url, 0, parent.depth + 1 if parent else 0, parent and parent.url, offer.anchor)
        new.score, new.evidence = offer.score, new.evidence if offer.evidence is None else offer.evidence
        self._queue(new)


@cache
def parsed(web):
    """The documents by archived URL, and the archived URL that each link leads to. Delete the file to parse anew."""
    path = cache_folder() / "simulator" / f"{web}.pickle"
    if not path.exists():
        documents = {}
        for url, reply in _archive(web).pages.values():
            try:
                documents[url] = read(canonical(url), reply.partition(b"\r\n\r\n")[2], {"content-type": "text/html"})
            except Refused:
                continue
        urls = {link.url for document in documents.values() for link in document.links}
        urls |= {document.url for document in documents.values()}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps((documents, {url: _find(web, url) for url in urls})))
    return pickle.loads(path.read_bytes())


@cache
def _archive(web):
    return replay.Web([WEBS / f"{web}.warc.gz"])


def _find(web, url):
    try:
        return _archive(web).find(url)
    except ValueError:
        return None


@cache
def _engine(web):
    return replay.SearchEngine(_archive(web).pages.values())


def _search(web, query, limit):
    results = []
    for page in range(1, -(-limit // 10) + 1):
        reply = _engine(web).answer(f"/search?{urlencode({'q': query, 'format': 'json', 'pageno': page})}")
        results += json.loads(reply.partition(b"\r\n\r\n")[2] or "{}").get("results", [])
    return [Link(canonical(result["url"]), result["title"], result["content"]) for result in results[:limit]]


def strategy_named(name):
    members = vars(import_module(f"focused.strategies.{name}")).values()
    return next(m for m in members if inspect.isclass(m) and issubclass(m, Strategy) and name in m.__module__)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("strategy")
    parser.add_argument("--only", default="", help="tasks whose name, group or half contains this")
    parser.add_argument("--tasks", type=Path, default=WEBS / "tasks.jsonl")
    parser.add_argument("--search", action="store_true", help="answer the strategy's searches")
    parser.add_argument("-s", action="append", default=[], metavar="NAME=VALUE", help="a setting")
    args = parser.parse_args()
    given = dict(pair.split("=", 1) for pair in args.s)
    chosen = tasks(args.only, args.tasks)
    for name, means in evaluate(strategy_named(args.strategy), chosen, given, args.search, verbose=True).items():
        print(f"{'mean ' + name:20} {means}")
