"""Joins the two stages: links to unknown sites go to the locator, and links within known ones to the explorer."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from focused.core.document import Link
from focused.core.entry import Entry
from focused.core.reasons import Reason
from focused.core.urls import host_of, origin_of, site_of
from focused.core.words import url_words
from focused.strategies.base import (
    Backlinks,
    Context,
    Listed,
    Move,
    Offer,
    Page,
    Rescore,
    Review,
    Search,
    Source,
    Strategy,
)
from focused.strategies.deepweb.explorer import Explorer
from focused.strategies.deepweb.features import kind_of, link_cues, site_cues
from focused.strategies.deepweb.locator import LOW, CandidateSite, Locator
from focused.strategies.deepweb.site import TRIAL_PAGES, SiteProfile

MAX_SITES = 500  # the most recently fetched sites are remembered
MAX_LINKS = 2000  # that are read on one page
CEILING = 0.9  # higher scores are a seed's or the surfacer's, and are left alone
SITE_REVIEW = 200  # links that are rescored after each page of their site
FULL_REVIEW = 2000  # and of all sites, after a find
STALE = 0.05  # the relative change from which a new score is written
SELECT_EVERY = 10  # pages
PAGES_PER_SEARCH = 10  # the crawl's searches are held to this rate, after the first few
FREE_SEARCHES = 5
AROUND = 0.5  # the weight of the words around a link to a site, whose anchor is often just a name


class DeepWeb(Strategy):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.explorer = Explorer(context.settings.follow_threshold)
        self.locator = Locator()
        self.sites: dict[str, SiteProfile] = {}  # in the order of their latest fetch
        self.pages = self.searches = 0
        self.has_searched_topic = False

    def visit(self, page: Page) -> Iterator[Move]:
        url, evidence = page.document.url, page.entry.evidence
        host = host_of(url)
        is_new, is_seed = host not in self.sites, not evidence and page.entry.parent is None
        site = self.sites[host] = self._open(host, page.entry) if is_new else self.sites.pop(host)
        place = site.cues_of(url)
        is_find = site.add_page(url, page.judgement.relevance, len(page.document.text), page.search_forms)
        self.explorer.calibrate(self.sites.values())
        is_find &= self._is_on_topic(site)
        listed = (link.url for link in page.document.links[:MAX_LINKS] if link.in_main)
        site.add_list(url, [item for item in listed if host_of(item) == host])
        self._learn(page, site, is_find, place)
        if self._is_on_topic(site):
            for cited in set(map(host_of, page.fetched)) & self.sites.keys() - {host}:
                self.sites[cited].add_referrer(site_of(host))

        # A link into a site that seemed off topic may lead to a part of it that is not, so it is a new lead.
        inward, outward = list[Link](), list[Link]()
        for link in page.links[:MAX_LINKS]:
            if link.url not in page.waiting or _is_ours(page.waiting[link.url]):
                target = self.sites.get(host_of(link.url))
                (inward if target and (target is site or self._is_on_topic(target)) else outward).append(link)
        yield from self._explore(inward, page)
        yield from self._locate(outward, page, is_high=is_seed or "centre" in evidence)
        if self._is_on_topic(site) and (site.finds or is_seed):
            yield from self.reverse_search(url, site)
        if is_dry := self.locator.is_dry(is_new):
            self.locator.refill(self._productive())
            yield from self._search_topic()
        if is_find or is_dry or self.pages % SELECT_EVERY == 0:
            yield Rescore({url: CEILING * score for url, score in self.locator.scores(self._productive()).items()})
        yield Review(FULL_REVIEW) if is_find else Review(SITE_REVIEW, host)

    def discover(self, links: Sequence[Link], source: Source) -> Iterator[Move]:
        """A search result is a centre page: it is fetched for the sites that it lists."""
        if isinstance(source, Listed):
            yield from self._explore([link for link in links if host_of(link.url) in self.sites][:MAX_LINKS])
            return
        for link, similarity in zip(links, self._similarities(links), strict=True):
            yield Offer(link.url, CEILING * (0.3 + 0.7 * similarity), {"centre": True}, link.anchor)

    def review(self, entries: Sequence[Entry]) -> Iterator[Move]:
        links = {entry.url: entry.evidence["cues"] for entry in entries if _is_ours(entry) and "cues" in entry.evidence}
        scores = self._scores(links)
        moved = [e.url for e in entries if not math.isclose(scores.get(e.url, e.score), e.score, rel_tol=STALE)]
        yield Rescore({url: scores[url] for url in moved})

    def miss(self, entry: Entry, reason: Reason) -> Iterable[Move]:
        host = host_of(entry.url)
        if (lead := self.locator.leads.get(host)) and entry.url in lead.urls:
            lead.urls.remove(entry.url)
            if not lead.urls:
                del self.locator.leads[host]
        return ()

    def idle(self) -> Iterator[Move]:
        """Look for more sites: by those on topic that had no form, and last by the topic itself."""
        for host, site in self.sites.items():
            if self._is_on_topic(site) and (moves := self.reverse_search(f"http://{host}/", site)):
                yield from moves
                return
        yield from self._search_topic()

    def reverse_search(self, url: str, site: SiteProfile) -> list[Move]:
        allowed = FREE_SEARCHES + self.pages / PAGES_PER_SEARCH if self.context.can_search else 0
        if site.searched or self.searches >= allowed:
            return []
        site.searched = True
        self.searches += 1
        return [Backlinks(url)]

    def state(self) -> dict[str, Any]:
        return {
            "link_ranker": self.explorer.ranker.state(),
            "site_ranker": self.locator.ranker.state(),
            "leads": self.locator.state(),
            "sites": {host: asdict(site) for host, site in self.sites.items()},
            "counts": [self.pages, self.searches, self.has_searched_topic],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.inherit(state)
        self.locator.restore(state["leads"])
        for host, site in state["sites"].items():
            site.pop("verdict", None)  # a released state has this, and no weight
            self.sites[host] = SiteProfile(**{"weight": min(site["pages"], TRIAL_PAGES), **site})
        self.pages, self.searches, self.has_searched_topic = state["counts"]

    def inherit(self, state: dict[str, Any]) -> None:
        """Start from the rankers of another crawl, given its `state`."""
        self.explorer.ranker.restore(state["link_ranker"])
        self.locator.ranker.restore(state["site_ranker"])

    def _search_topic(self) -> Iterator[Move]:
        if self.context.can_search and not self.has_searched_topic:
            self.has_searched_topic = True
            yield Search(self.context.topic.name, self.context.settings.search_results)

    def _open(self, host: str, entry: Entry) -> SiteProfile:
        if len(self.sites) >= MAX_SITES:
            del self.sites[next(iter(self.sites))]
        lead = self.locator.leads.get(host)
        site = SiteProfile(lead.cues, lead.referrers) if lead else SiteProfile(entry.evidence.get("site", []))
        if site.cues:
            self.locator.ranker.count(site.cues)
        return site

    def _learn(self, page: Page, site: SiteProfile, is_find: bool, place: list[str]) -> None:
        self.pages += 1
        self.locator.leads.pop(host_of(page.document.url), None)
        if cues := page.entry.evidence.get("cues"):
            self.explorer.learn(page.document.url, page.entry.parent, cues + place, is_find)
        if is_find and site.finds == 1 and site.cues:
            self.locator.ranker.credit(site.cues, 1.0)
        if is_find or self.pages % SELECT_EVERY == 0:
            self.explorer.ranker.select()
            self.locator.ranker.select()

    def _explore(self, links: Sequence[Link], page: Page | None = None) -> Iterator[Offer]:
        waiting, frames = (page.waiting, page.document.frames) if page else ({}, [])
        crowds = Counter(kind_of(link.url) for link in (page.document.links[:MAX_LINKS] if page else links))
        # A menu's links come on every page: they are read again only if they are called something new.
        links = [link for link in links if link.url not in waiting or waiting[link.url].anchor != link.anchor]
        lift, cues = self.explorer.ranker.lift, {}
        for link, similarity in zip(links, self._similarities(links), strict=True):
            new = link_cues(link, similarity, crowds[kind_of(link.url)], self.context.topic.language)
            new += ["place:frame"] * (link.url in frames)
            known = waiting[link.url].evidence if link.url in waiting else {}
            if not known or ("cues" in known and lift(new) > lift(known["cues"])):
                cues[link.url] = new
        scores = self._scores(cues)
        for link in links:
            if link.url in scores:
                yield Offer(link.url, scores[link.url], {"cues": cues[link.url]}, link.anchor)

    def _locate(self, links: Sequence[Link], page: Page, is_high: bool) -> Iterator[Offer]:
        productive, source = self._productive() if links else set(), host_of(page.document.url)
        referrers = [site_of(source)] if self._is_on_topic(self.sites[source]) else []
        around = self.context.relevance.similarities([f"{link.heading} {link.context}" for link in links])
        for link, own, near in zip(links, self._similarities(links), around, strict=True):
            similarity = max(own, AROUND * near)
            host, cues = host_of(link.url), site_cues(link, similarity, self.context.topic.language)
            urls = list(dict.fromkeys([f"{origin_of(link.url)}/", link.url]))
            # A link that is half on topic is far less than half as likely to lead to a site that is.
            match = (0.2 + 0.8 * page.judgement.relevance) * (0.02 + similarity**2)
            lead = self.locator.add(host, CandidateSite(urls, cues, match, is_high, [*referrers]))
            score = CEILING * self.locator.score(lead, productive)
            yield from (Offer(url, score, {"site": lead.cues}, link.anchor) for url in lead.urls)
            if link.url not in lead.urls:  # a better link to that site is known, so this one is a last resort
                yield Offer(link.url, LOW * score, anchor=link.anchor)

    def _scores(self, links: dict[str, list[str]]) -> dict[str, float]:
        by_host: dict[str, dict[str, list[str]]] = {}
        for url, cues in links.items():
            by_host.setdefault(host_of(url), {})[url] = cues
        return {
            url: CEILING * score
            for host, group in by_host.items()
            if host in self.sites
            for url, score in self.explorer.scores(self.sites[host], group).items()
        }

    def _similarities(self, links: Sequence[Link]) -> list[float]:
        return self.context.relevance.similarities([link.anchor or url_words(link.url) for link in links])

    def _is_on_topic(self, site: SiteProfile) -> bool:
        return site.relevance >= self.explorer.on_topic

    def _productive(self) -> set[str]:
        """The sites on topic that had forms."""
        return {site_of(host) for host, site in self.sites.items() if site.finds and self._is_on_topic(site)}


def _is_ours(entry: Entry) -> bool:
    return entry.score <= CEILING
