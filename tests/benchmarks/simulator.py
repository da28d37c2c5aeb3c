"""Crawl the labelled webs in memory, with the product's own relevance and strategy code.

    python -m tests.benchmarks.simulator adaptive --tasks docs-tasks.jsonl
    python -m tests.benchmarks.simulator shark --only near -s FOCUSED_RELEVANCE=lexical

It gives the figures of ../shared/webs/score.py at a fraction of the cost. The first run caches the parsed webs.
"""

import argparse
import gc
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
from statistics import mean
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np

from focused.core.config import read_config
from focused.core.document import Link
from focused.core.entry import Entry
from focused.core.files import replacing
from focused.core.reasons import Reason, Refused
from focused.core.urls import canonical, host_of, media_kind
from focused.documents.reading import read
from focused.relevance import build
from focused.relevance.encoders.encoder import cache_folder
from focused.relevance.encoders.static import Static
from focused.relevance.topics.topic import Topic
from focused.strategies.backoff import Backoff
from focused.strategies.base import Context, Offer, Page, Rescore, Review, Search, Stop, Strategy
from tests.support.needs import SHARED

WEBS = SHARED / "webs"
sys.path.append(str(WEBS))
replay, score = import_module("replay"), import_module("score")

PARSER = 2  # names the cache; raise it when the reader changes
IN_FLIGHT = 8
FAILURES_PER_PAGE = 10  # after which a real crawl ends


class Task(NamedTuple):
    name: str
    web: str
    topic: str
    relevant: set[str]
    seeds: list[str]
    group: str = ""


class Result(NamedTuple):
    harvest: float
    recall: float
    kept: float
    wasted: float
    milliseconds: float  # of CPU for each page

    def __str__(self):
        return "harvest={:.3f} recall={:.3f} kept={:.3f} wasted={:.2f} ms={:.2f}".format(*self)


def tasks(only="", path="tasks.jsonl"):
    """The benchmark's tasks whose name or group contains `only`."""
    chosen = [task for task in score.read_tasks(WEBS / path) if only in f"{task.name} {task.group}"]
    return [Task(task.name, task.web, task.topic, task.relevant(), task.seeds, task.group) for task in chosen]


def context_of(task, settings=None, search=False):
    config = read_config({"FOCUSED_TAXONOMY": "none", **(settings or {})})
    topic = Topic(task.topic, task.topic)
    return Context(topic, build.build_relevance(topic, config), config, 2 * len(task.relevant), search)


def simulate(strategy, task, settings=None, search=False, advisers=()):
    """Crawl one task. `strategy` and each adviser is a Strategy class; `search` turns the search engine on."""
    parsed(task.web)  # before the clock starts
    started, context = time.process_time(), context_of(task, settings, search)
    crawl = Crawl(context, [kind(context) for kind in (strategy, *advisers)], task.web)
    crawl.run(task.seeds)
    wanted, pages = task.relevant & set(crawl.served), max(len(crawl.served), 1)
    f1 = 2 * len(crawl.kept & wanted) / max(len(crawl.kept) + len(wanted), 1)
    cost = 1000 * (time.process_time() - started) / pages
    return Result(*score.score(crawl.served, task.relevant), f1, crawl.failures / pages, cost)


def evaluate(strategy, chosen=None, settings=None, search=False, advisers=(), verbose=False):
    """The mean Result of each group of tasks: near, far, campus and all."""
    groups = {}
    for task in chosen or tasks():
        result = simulate(strategy, task, settings, search, advisers)
        if verbose:
            print(f"{task.name:20} {result}", flush=True)
        for group in (task.group, "all"):
            groups.setdefault(group, []).append(result)
    return {name: Result(*map(mean, zip(*rows, strict=True))) for name, rows in sorted(groups.items())}


class Crawl:
    """The crawl loop and frontier in small: best score first, ties by discovery, replies in order of request."""

    def __init__(self, context, strategies, web):
        self.context, self.strategies, self.web = context, strategies, web
        self.documents, self.targets = parsed(web)
        self.waiting, self.order, self.heap, self.numbers = {}, {}, [], count()
        self.taken, self.relevance, self.backoff = set(), {}, Backoff()
        self.served, self.kept, self.failures, self.stopped = [], set(), 0, False

    def run(self, seeds):
        for url in seeds:
            self._queue(Entry(canonical(url), 1.0))
        flying, budget = deque(), self.context.budget
        while len(self.served) < budget and self.failures < FAILURES_PER_PAGE * budget and not self.stopped:
            if not flying and not any(entry.score >= 0 for entry in self.waiting.values()):
                self.tell("idle")
            while len(flying) < min(IN_FLIGHT, budget - len(self.served)) and (entry := self._lease(flying)):
                flying.append(entry)
            if not flying:
                return
            self._fetch(flying.popleft())

    def tell(self, event, *arguments, parent=None):
        for strategy in self.strategies:
            self._carry_out(strategy, getattr(strategy, event)(*arguments), parent)

    def _queue(self, entry):
        self.waiting[entry.url] = entry
        heapq.heappush(self.heap, (-entry.score, self.order.setdefault(entry.url, next(self.numbers)), entry.url))

    def _lease(self, flying):
        """Links that are far worse than one in flight wait for it."""
        floor = self.context.settings.patience * max(0, *(entry.score for entry in flying)) if flying else -np.inf
        while self.heap and -self.heap[0][0] >= floor:
            negated, _, url = heapq.heappop(self.heap)
            if url in self.waiting and self.waiting[url].score == -negated:
                self.taken.add(url)
                return self.waiting.pop(url)
        return None

    def _fetch(self, entry):
        target = self.targets[entry.url] if entry.url in self.targets else _find(self.web, entry.url)
        document = self.documents.get(target)
        self.failures += not document or document.url != entry.url
        if document and document.url != entry.url:  # a redirect, whose target inherits the entry
            return None if document.url in self.taken else self._queue(replace(entry, url=document.url))
        for host in self.backoff.observe(entry.url, None if document else Reason.NOT_FOUND):
            self._rescore({each.url: each.score for each in self._best(len(self.waiting), host)})
        if not document:
            return self.tell("miss", entry, Reason.NOT_FOUND)
        self.served.append(target)
        judgement = self.context.relevance.judge(document)
        self.relevance[entry.url] = judgement.relevance
        if judgement.keep:
            self.kept.add(target)
        links = [] if document.nofollow else [link for link in document.links if link.url not in self.taken]
        waiting = {link.url: self.waiting[link.url] for link in links if link.url in self.waiting}
        fetched = {link.url: self.relevance[link.url] for link in document.links if link.url in self.relevance}
        return self.tell("visit", Page(entry, document, judgement, links, waiting, fetched), parent=entry)

    def _carry_out(self, strategy, moves, parent=None):
        for move in list(moves):
            match move:
                case Offer():
                    self._offer(move, parent)
                case Rescore(scores):
                    self._rescore(scores)
                case Review(limit, host):
                    self._carry_out(strategy, strategy.review(self._best(limit, host)))
                case Search(query, limit):
                    results = _search(self.web, query, limit) if self.context.can_search else []
                    self._carry_out(strategy, strategy.discover(results, move))
                case Stop():
                    self.stopped = True

    def _best(self, limit, host):
        entries = self.waiting.values()
        if host:
            entries = [entry for url, entry in self.waiting.items() if host in url and host == host_of(url)]
        return sorted(entries, key=lambda entry: -entry.score)[:limit]

    def _rescore(self, scores):
        for url, value in scores.items():
            if (entry := self.waiting.get(url)) and (value := self.backoff.adjust(url, value)) != entry.score:
                entry.score = value
                self._queue(entry)

    def _offer(self, offer, parent):
        old, value = self.waiting.get(offer.url), self.backoff.adjust(offer.url, offer.score)
        if offer.url in self.taken or (old and offer.evidence is None and value <= old.score):
            return
        new = old or Entry(offer.url, 0, parent.depth + 1 if parent else 0, parent and parent.url, offer.anchor)
        new.score, new.evidence = value, new.evidence if offer.evidence is None else offer.evidence
        self._queue(new)


@cache
def parsed(web):
    """The documents by archived URL, and the archived URL that each link leads to."""
    path = cache_folder() / "simulator" / f"{web}-{PARSER}.pickle"
    gc.disable()  # millions of links are made, and all of them stay
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(pickle.dumps(_parse(web)))
    found = pickle.loads(path.read_bytes())
    gc.freeze()
    gc.enable()
    return found


def _parse(web):
    documents = {}
    for url, reply in _archive(web).pages.values():
        try:
            document = read(canonical(url), reply.partition(b"\r\n\r\n")[2], {"content-type": "text/html"})
        except Refused:
            continue
        document.blocks = []  # no strategy reads them
        document.links = [link for link in document.links if not media_kind(link.url)]
        for link in document.links:  # equal strings are then stored once
            link.url, link.anchor, link.context = map(sys.intern, (link.url, link.anchor, link.context))
        documents[url] = document
    urls = {link.url for document in documents.values() for link in document.links}
    return documents, {url: _find(web, url) for url in urls | {document.url for document in documents.values()}}


def remember_vectors():
    """Encode each text once, however many crawls meet it."""

    def remembering(encode):
        known = {}

        def remembered(self, texts):
            if new := [text for text in texts if text not in known]:
                known.update(zip(new, encode(self, new), strict=True))
            return np.array([known[text] for text in texts], np.float32).reshape(-1, self.table.shape[1])

        return remembered

    Static.encode, Static.encode_exactly = remembering(Static.encode), remembering(Static.encode_exactly)
    build.load_encoder = cache(build.load_encoder)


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
    parser.add_argument("--only", default="", help="tasks whose name or group contains this")
    parser.add_argument("--tasks", default="tasks.jsonl", help="a file in ../shared/webs, or a whole path")
    parser.add_argument("--search", action="store_true", help="answer the strategy's searches")
    parser.add_argument("-s", action="append", default=[], metavar="NAME=VALUE", help="a setting")
    args = parser.parse_args()
    remember_vectors()
    given = dict(pair.split("=", 1) for pair in args.s)
    chosen = tasks(args.only, args.tasks)
    for name, means in evaluate(strategy_named(args.strategy), chosen, given, args.search, verbose=True).items():
        print(f"{'mean ' + name:20} {means}")
