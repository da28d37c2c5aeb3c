"""An adviser that queries the GET search forms of on-topic sites, and offers the records that they bring.

Its queries are links like any other, so robots.txt, the crawl's scope and its budget apply to them.
"""

from collections.abc import Iterator
from typing import Any

from cachetools import LRUCache

from focused.core.entry import Entry
from focused.core.reasons import Reason
from focused.core.urls import host_of, site_of
from focused.documents.forms.filling import template_of
from focused.documents.forms.probe import Probe
from focused.documents.forms.results import boilerplate_of
from focused.strategies.base import Context, Move, Offer, Page, Rescore, Strategy

MAX_ACTIVE = 5  # forms that are queried at once
MAX_HELD = 50  # forms that wait for their turn, or for their site to prove on topic
CACHE_SIZE = 5000  # forms, sites and records that have not been fetched yet, each
# Records go first, as their words make the next queries.
RECORD_SCORE = 0.96
QUERY_SCORE = 0.95
OFF_TOPIC = 0.2  # what is left of those scores while a form's records are off topic
RELEVANCE_MEMORY = 20  # records
FINAL = frozenset({Reason.ROBOTS, Reason.OFF_DOMAIN, Reason.PRIVATE_ADDRESS, Reason.HOST_CAP, Reason.HOST_REFUSES})


class Surfacer(Strategy):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.queries: int = context.settings.surface_queries
        self.active: list[Probe] = []
        self.held: LRUCache[int, tuple[str, Probe]] = LRUCache(MAX_HELD)  # with its site, by the form's key
        self.begun: LRUCache[int, None] = LRUCache(CACHE_SIZE)
        self.on_topic: LRUCache[str, None] = LRUCache(CACHE_SIZE)
        self.records: LRUCache[str, Probe] = LRUCache(CACHE_SIZE)

    def visit(self, page: Page) -> Iterator[Move]:
        if probe := self._waiting_for(page.entry):
            yield from self._read_results(probe, page)
        else:
            self._hold_forms(page)
        if probe := self.records.pop(page.entry.url, None):
            probe.relevance += (page.judgement.relevance - probe.relevance) / RELEVANCE_MEMORY
            probe.planner.read(f"{page.document.title} {page.document.text}", counted=page.entry.anchor)
        yield from self._begin()
        if self.active:  # the spider's own strategy may have lowered them
            yield Rescore({probe.url: QUERY_SCORE * self._weight(probe) for probe in self.active})

    def miss(self, entry: Entry, reason: Reason) -> Iterator[Move]:
        if probe := self._waiting_for(entry):
            if reason in FINAL and not probe.pages:
                self.active.remove(probe)
            else:
                yield from self._ask(probe)
            yield from self._begin()

    def idle(self) -> Iterator[Move]:
        """The frontier is empty, so an unanswered query was never queued. It may have been fetched before."""
        for probe in list(self.active):
            yield from self._ask(probe)
        yield from self._begin()

    def state(self) -> dict[str, Any]:
        return {
            "active": [probe.state() for probe in self.active],
            "held": [[key, site, probe.state()] for key, (site, probe) in self.held.items()],
            "begun": list(self.begun),
            "on_topic": list(self.on_topic),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.active = [Probe.restored(probe) for probe in state["active"]]
        self.held.update({key: (site, Probe.restored(probe)) for key, site, probe in state["held"]})
        self.begun.update(dict.fromkeys(state["begun"]))
        self.on_topic.update(dict.fromkeys(state["on_topic"]))

    def _hold_forms(self, page: Page) -> None:
        document = page.document
        site = site_of(host_of(document.url))
        is_given = page.entry.parent is None and page.entry.score >= 1  # a user's seed counts as on topic
        if page.judgement.keep or is_given:
            self.on_topic[site] = None
        for found in page.search_forms:
            is_new = found.key not in self.begun and found.key not in self.held
            if (
                is_new
                and not document.nofollow
                and (template := template_of(found.form, document.url, document.encoding))
            ):
                boilerplate = boilerplate_of(document, {name for name, _ in template.defaults})
                self.held[found.key] = site, Probe(template, boilerplate)

    def _begin(self) -> Iterator[Move]:
        for key, (site, probe) in list(self.held.items()):
            if site in self.on_topic and len(self.active) < MAX_ACTIVE:
                del self.held[key]
                self.begun[key] = None
                self.active.append(probe)
                yield from self._ask(probe)

    def _read_results(self, probe: Probe, page: Page) -> Iterator[Move]:
        allowed = {link.url for link in page.links}
        for link in probe.read(page.document, page.links, self.queries):
            if link.url in allowed:
                self.records[link.url] = probe
                yield Offer(link.url, RECORD_SCORE * self._weight(probe), anchor=link.anchor)
        yield from [self._offer(probe)] if probe.url else self._ask(probe)

    def _ask(self, probe: Probe) -> Iterator[Move]:
        if probe.ask([self.context.topic.name, *self.context.relevance.lexicon()], self.queries):
            yield self._offer(probe)
        else:
            self.active.remove(probe)

    def _offer(self, probe: Probe) -> Offer:
        return Offer(probe.url, QUERY_SCORE * self._weight(probe), anchor=probe.label)

    def _weight(self, probe: Probe) -> float:
        return 1.0 if probe.relevance >= self.context.settings.follow_threshold else OFF_TOPIC

    def _waiting_for(self, entry: Entry) -> Probe | None:
        for probe in self.active:
            is_moved = entry.hops and entry.anchor == probe.label
            if entry.url == probe.url or (is_moved and site_of(host_of(entry.url)) == site_of(host_of(probe.url))):
                return probe
        return None
