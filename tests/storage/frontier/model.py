"""The frontier's contract in its plainest form: dicts, and a scan for every question."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import count

from focused.core.entry import Entry
from focused.core.frontier import Fate, Known, Lease, Lull, Tally
from focused.core.reasons import Reason
from focused.core.urls import host_of, key_of, site_of
from focused.storage.frontier.policy import ASKED_BY_HOST, Head, choose, has_room, is_capped


@dataclass
class Link:
    id: int
    entry: Entry
    state: str = "waiting"
    relevance: float | None = None
    due: float = 0.0


@dataclass
class Place:
    """A host, a site or an address."""

    ready_at: float = 0.0
    active: int = 0
    pages: int = 0
    crawl_delay: float = 0.0
    address: str | None = None
    closed: Reason | None = None


class Model:
    def __init__(self, rules, clock):
        self.rules, self.clock, self.ids = rules, clock, count()
        self.links, self.counts = {}, Counter()
        self.hosts, self.sites, self.addresses = (defaultdict(Place) for _ in range(3))

    def known(self, urls):
        known = Known({}, {})
        for url in urls:
            link = self.links.get(key_of(url))
            if link and link.state == "waiting":
                known.waiting[url] = link.entry
            elif link and (link.state != "later" or link.entry.url == url):
                known.settled[url] = link.relevance
        return known

    def offer(self, entries, raise_only=False):
        for new in entries:
            link = self.links.setdefault(key_of(new.url), Link(next(self.ids), new))
            if link.state == "later" and link.entry.url != new.url:
                link.state, link.entry = "waiting", replace(link.entry, url=new.url)
            if link.state == "waiting":
                old = link.entry
                if (new.depth, -new.score) < (old.depth, -old.score):
                    old = replace(old, depth=new.depth, parent=new.parent, anchor=new.anchor)
                score, evidence = (max(old.score, new.score), old.evidence) if raise_only else (new.score, new.evidence)
                link.entry = replace(old, score=score, evidence=evidence)

    def requeue(self, entries):
        for entry in entries:
            link = self.links.setdefault(key_of(entry.url), Link(next(self.ids), entry))
            if link.state != "leased":
                link.state, link.entry = "waiting", entry

    def rescore(self, scores):
        for url, score in scores.items():
            if (link := self.links.get(key_of(url))) and link.state == "waiting":
                link.entry = replace(link.entry, score=score)

    def best(self, limit, host=None):
        wanted = (lambda name: name == host) if host else (lambda name: not self.hosts[name].closed)
        return [link.entry for link in self._waiting() if wanted(host_of(link.entry.url))][:limit]

    def lease(self, parked=False, floor=0.0):
        if not has_room(self.rules, self.tally()):
            return Lull(math.inf)
        best = {}
        for entry in self.best(len(self.links)):
            best.setdefault(host_of(entry.url), entry)
        heads = [self._head(name, entry.score) for name, entry in best.items()]
        head = choose(heads, self.rules, self.counts["pages"], self.clock(), parked, floor)
        if isinstance(head, Lull):
            return head
        host, entry = self.hosts[head.host], best[head.host]
        self.links[key_of(entry.url)].state = "leased"
        self.sites[site_of(head.host)].active += 1
        for place in (host, *([self.addresses[host.address]] if host.address else [])):
            place.active, place.ready_at = place.active + 1, self.clock() + self.rules.delay
        return Lease(0, entry, self.clock(), host.crawl_delay, host.address)

    def settle(self, lease, outcome):
        self.counts.update(pages=int(outcome.page), kept=int(outcome.kept), free=int(outcome.free))
        self._release(lease, outcome)
        link = self.links[key_of(lease.entry.url)]
        if outcome.fate is Fate.MOVED:
            self._move(link, outcome.entry)
            return
        link.state = {Fate.DONE: "done", Fate.AGAIN: "waiting", Fate.LATER: "later"}[outcome.fate]
        link.entry, link.due = replace(link.entry, attempts=outcome.entry.attempts), self.clock() + outcome.later
        link.relevance = link.relevance if outcome.relevance is None else outcome.relevance

    def revive(self, everything=False):
        now = self.clock()
        for link in self.links.values():
            if link.state == "later" and (everything or link.due <= now):
                link.state = "waiting"
        for host in self.hosts.values():
            if everything and host.closed and host.closed not in ASKED_BY_HOST:
                host.closed, host.ready_at = None, min(host.ready_at, now + max(host.crawl_delay, self.rules.delay))
            elif host.ready_at <= now and host.closed is not Reason.HOST_CAP:
                host.closed = None

    def prune(self, keep):
        for link in self._waiting()[keep:]:
            del self.links[key_of(link.entry.url)]
            self.counts["pruned"] += 1

    def tally(self):
        states = Counter(link.state for link in self.links.values())
        return Tally(**self.counts, waiting=states["waiting"], leased=states["leased"])

    def closed_hosts(self, limit):
        names = [host_of(link.entry.url) for link in self._waiting()]
        return dict(list({name: self.hosts[name].closed for name in names if self.hosts[name].closed}.items())[:limit])

    def _waiting(self):
        links = (link for link in self.links.values() if link.state == "waiting")
        return sorted(links, key=lambda link: (-link.entry.score, link.id))

    def _head(self, name, score):
        host, site = self.hosts[name], self.sites[site_of(name)]
        address = self.addresses[host.address] if host.address else host
        ready_at, active = max(host.ready_at, address.ready_at), max(host.active, address.active)
        return Head(name, score, ready_at, active, host.crawl_delay, host.pages + host.active, site.pages + site.active)

    def _move(self, link, entry):
        link.state, target = "moved", self.links.get(key_of(entry.url))
        if not target:
            self.links[key_of(entry.url)], link.id = Link(link.id, entry), next(self.ids)
        elif target.state == "moved":
            self.requeue([entry])
        else:
            self.offer([entry], raise_only=True)

    def _release(self, lease, outcome):
        name = host_of(lease.entry.url)
        host, site = self.hosts[name], self.sites[site_of(name)]
        for place in (host, site):
            place.active, place.pages = place.active - 1, place.pages + outcome.page
        if lease.address:
            self.addresses[lease.address].active -= 1
        waits = [(host, outcome.wait)]
        if address := outcome.address or lease.address:
            host.address = address
            waits.append((self.addresses[address], min(outcome.wait, self.rules.delay)))
        for place, wait in waits:
            if outcome.asked:
                place.ready_at = max(place.ready_at, self.clock() + wait)
            elif place.ready_at == lease.taken_at + self.rules.delay:
                place.ready_at = lease.taken_at
        host.crawl_delay = host.crawl_delay if outcome.crawl_delay is None else outcome.crawl_delay
        host.closed = (
            Reason.HOST_CAP if is_capped(self.rules, host.pages, site.pages) else outcome.closed or host.closed
        )
