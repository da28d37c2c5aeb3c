"""Drives strategies over any web in memory, as the crawl loop would: best score first, with a few links in flight."""

from collections import deque
from dataclasses import replace

from scrapy.settings import Settings

from focused.core.config import read_config
from focused.core.entry import Entry
from focused.core.reasons import Reason
from focused.core.urls import host_of
from focused.documents.forms.classifier import load_classifier
from focused.documents.forms.finder import FormFinder
from focused.documents.reading import read
from focused.relevance.build import build_relevance
from focused.relevance.topics.topic import Topic
from focused.strategies.base import Backlinks, Context, Offer, Page, Rescore, Review, Search


def context_for(topic, budget=500, can_search=False, **settings):
    config = read_config(Settings({"FOCUSED_TAXONOMY": "none", "FOCUSED_RELEVANCE": "lexical", **settings}))
    topic = Topic(topic, topic)
    return Context(topic, build_relevance(topic, config), config, budget, can_search)


def parse(url, html):
    return read(url, html.encode(), {"content-type": "text/html; charset=utf-8"})


class DryRun:
    """`fetch` gives a URL's Document or None, and `search` the Links that answer a Search or Backlinks."""

    def __init__(self, strategies, fetch, search=lambda wish: [], in_flight=1):
        self.strategies, self.fetch, self.search, self.in_flight = strategies, fetch, search, in_flight
        self.context, self.finder = strategies[0].context, FormFinder(load_classifier())
        self.waiting, self.taken, self.flying = {}, set(), deque()
        self.pages, self.searches = {}, []
        self.forms = {}  # the first of each key

    def run(self, seeds=(), pages=None):
        self.waiting |= {url: Entry(url, 1.0) for url in seeds}
        while len(self.pages) < (pages or self.context.budget):
            if not self.flying and all(entry.score < 0 for entry in self.waiting.values()):
                self.tell("idle")
            while self.waiting and len(self.flying) < self.in_flight:
                best = max(self.waiting.values(), key=lambda entry: entry.score)
                if best.score < 0 and self.flying:
                    break
                self.taken.add(best.url)
                self.flying.append(self.waiting.pop(best.url))
            if not self.flying:
                break
            self.visit(self.flying.popleft())
        return self

    def visit(self, entry):
        if (document := self.fetch(entry.url)) is None:
            return self.tell("miss", entry, Reason.NOT_FOUND)
        links = [link for link in document.links if link.url not in self.taken]
        waiting = {link.url: self.waiting[link.url] for link in links if link.url in self.waiting}
        known = [link.url for link in document.links if link.url in self.pages]
        fetched = {url: self.pages[url].judgement.relevance for url in known}
        found = self.finder.find(document)
        self.forms = {form.key: form for form in found} | self.forms
        judgement = self.context.relevance.judge(document)
        page = self.pages[entry.url] = Page(entry, document, judgement, links, waiting, fetched, found)
        return self.tell("visit", page, parent=entry.url)

    def tell(self, event, *arguments, parent=None):
        for strategy in self.strategies:
            self.carry_out(strategy, getattr(strategy, event)(*arguments), parent)

    def carry_out(self, strategy, moves, parent=None):
        for move in list(moves):
            match move:
                case Offer(url, score, evidence, anchor) if url not in self.taken:
                    entry = self.waiting.setdefault(url, Entry(url, score, parent=parent, anchor=anchor))
                    changes = {"score": max(score, entry.score)} if evidence is None else {"score": score}
                    self.waiting[url] = replace(entry, evidence=evidence or entry.evidence, **changes)
                case Rescore(scores):
                    for url in scores.keys() & self.waiting.keys():
                        self.waiting[url].score = scores[url]
                case Review(limit, host):
                    entries = [
                        e for url, e in self.waiting.items() if not host or (host in url and host == host_of(url))
                    ]
                    self.carry_out(strategy, strategy.review(sorted(entries, key=lambda entry: -entry.score)[:limit]))
                case Search() | Backlinks():
                    self.searches.append(move)
                    self.carry_out(strategy, strategy.discover(self.search(move), move))
