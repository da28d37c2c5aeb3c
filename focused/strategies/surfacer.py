"""An adviser that queries the search forms of on-topic sites, and offers the records that they bring.

Its queries are links like any other, so robots.txt, the crawl's scope and its budget apply to them.
"""

from collections.abc import Iterator
from typing import Any

from cachetools import LRUCache

from focused.core.entry import Entry
from focused.core.reasons import Reason
from focused.core.urls import host_of, site_of
from focused.documents.forms.filling import Submission, template_of
from focused.documents.forms.finder import queries_a_database
from focused.documents.forms.probe import Probe
from focused.documents.forms.results import boilerplate_of
from focused.documents.paging import stays_in_list
from focused.strategies.base import Context, Move, Offer, Page, Rescore, Strategy, Surfaced

MAX_ACTIVE = 5  # forms that are queried at once
MAX_HELD = 50  # forms that wait for their turn, or for their site to prove on topic
CACHE_SIZE = 5000  # forms, sites and records that have not been fetched yet, each
# Records go first, as their words make the next queries.
RECORD_SCORE = 0.96
QUERY_SCORE = 0.95
SHORT_PAGE = 120  # words; a shorter page that a plain search box finds is a record, and says too little to be judged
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
        entry, document = page.entry, page.document
        # After a redirect, a record is known by the page that linked to it and by its anchor.
        if probe := self.records.pop(f"{entry.parent} {entry.anchor}" if entry.hops else entry.url, None):
            probe.planner.read(f"{document.title} {document.text}", counted=entry.anchor)
            if entry.hops if probe.is_database else document.word_count < SHORT_PAGE:
                yield Surfaced(probe.form, probe.query, {entry.url: probe.relevance}, is_record=True)
        yield from self._begin()
        if self.active:  # the spider's own strategy may have lowered them
            yield Rescore({probe.url: QUERY_SCORE for probe in self.active})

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

    def submission(self, url: str) -> Submission | None:
        """The POST request that a URL stands for. Only a query that is waited for has one, so no link can cause it."""
        return next((probe.submission for probe in list(self.active) if probe.url == url), None)

    def state(self) -> dict[str, Any]:
        return {
            "active": [probe.state() for probe in self.active],
            "held": [[key, site, probe.state()] for key, (site, probe) in self.held.items()],
            "begun": list(self.begun),
            "on_topic": list(self.on_topic),
        }

    def restore(self, state: dict[str, Any]) -> None:
        """A POST form is dropped if its host is no longer named."""
        hosts = self.context.settings.surface_post
        self.active = [probe for probe in map(Probe.restored, state["active"]) if probe.template.is_allowed(hosts)]
        held = ((key, site, Probe.restored(probe)) for key, site, probe in state["held"])
        self.held.update({key: (site, probe) for key, site, probe in held if probe.template.is_allowed(hosts)})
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
            is_wanted = is_new and not document.nofollow and found.is_on_topic
            if is_wanted and (template := template_of(found, document.encoding, self.context.settings.surface_post)):
                boilerplate = boilerplate_of(document, {name for name, _ in template.defaults})
                probe = Probe(template, boilerplate, relevance=found.relevance, form=found.key)
                probe.is_database = queries_a_database(found.form)
                self.held[found.key] = site, probe

    def _begin(self) -> Iterator[Move]:
        for key, (site, probe) in list(self.held.items()):
            if site in self.on_topic and len(self.active) < MAX_ACTIVE:
                del self.held[key]
                self.begun[key] = None
                self.active.append(probe)
                yield from self._ask(probe)

    def _read_results(self, probe: Probe, page: Page) -> Iterator[Move]:
        url, allowed = page.entry.url, {link.url for link in page.links}
        new = probe.read(page.document, page.links, self.queries)
        links = [result.link for result in new if result.link]
        # Where records have no pages of their own, the page of results is what the corpus keeps of them.
        pages = {link.url: 0.0 for link in page.document.links if stays_in_list(link, url) and "?" in link.url}
        pages[url] = probe.relevance if len(new) > 2 and not links else 0.0
        yield Surfaced(probe.form, probe.query, pages, is_record=False)
        if probe.is_database:
            own = (link.url for link in links if site_of(host_of(link.url)) == site_of(host_of(url)))
            yield Surfaced(probe.form, probe.query, dict.fromkeys(own, probe.relevance), is_record=True)
        for link in (link for link in links if link.url in allowed):
            self.records[link.url] = self.records[f"{url} {link.anchor}"] = probe
            yield Offer(link.url, RECORD_SCORE, anchor=link.anchor)
        yield from [self._offer(probe)] if probe.url else self._ask(probe)

    def _ask(self, probe: Probe) -> Iterator[Move]:
        if probe.ask([self.context.topic.name, *self.context.relevance.lexicon()], self.queries):
            yield self._offer(probe)
        else:
            self.active.remove(probe)

    def _offer(self, probe: Probe) -> Offer:
        return Offer(probe.url, QUERY_SCORE, anchor=probe.label)

    def _waiting_for(self, entry: Entry) -> Probe | None:
        for probe in self.active:
            is_moved = entry.hops and entry.anchor == probe.label
            if entry.url == probe.url or (is_moved and site_of(host_of(entry.url)) == site_of(host_of(probe.url))):
                return probe
        return None
