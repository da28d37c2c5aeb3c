"""Gives each page its country and, where countries were asked for, keeps the crawl to them."""

from collections.abc import Sequence
from dataclasses import astuple

from focused.countries.domains import country_of_domain, domain_evidence
from focused.countries.evidence import CERTAIN, Evidence
from focused.countries.hosts import Host
from focused.countries.locator import Verdict, locate, page_evidence
from focused.documents.kinds import HTML
from focused.documents.model import Document
from focused.documents.urls import host_of, hostname_of, site_of
from focused.frontier.base import Frontier
from focused.frontier.entry import Entry


class Border:
    """What it learns of hosts is kept in the frontier's notes: on disk, shared by workers, and there on a resume."""

    def __init__(self, wanted: Sequence[str], frontier: Frontier) -> None:
        self.wanted, self._frontier = sorted(wanted), frontier

    def objection(self, entry: Entry) -> str | None:
        """Why a link is not to be fetched. A seed always is, wherever it may be."""
        if not self.wanted or entry.depth == 0:
            return None
        host = self._load(entry.url)
        objection = host.objection(self.wanted)
        return None if objection and self._may_be_an_exception(host, entry.anchor) else objection

    def judge(self, entry: Entry, document: Document, address: Evidence | None) -> Verdict:
        page = page_evidence(document, in_full=bool(self.wanted))
        if not self.wanted:
            return locate(entry.url, page, address)
        host = self._load(entry.url)
        verdict = locate(entry.url, page, address, host.evidence() or self._owner(entry, document))
        host.learn(page, is_home=not entry.url.split("/", 3)[3])
        is_wanted = verdict.country in self.wanted
        leads_on = not is_wanted and (self._leads_to_new_sites(document) or entry.depth == 0)
        host.misses = 0 if is_wanted or leads_on else host.misses + 1
        host.is_hub |= leads_on
        self._frontier.save(self._note(entry.url), list(astuple(host))[1:])
        return verdict

    def _may_be_an_exception(self, host: Host, anchor: str) -> bool:
        """A few .edu sites are abroad. One is tried if the link to it names a wanted country or a place there."""
        domain = domain_evidence(host.name)
        if host.misses or not domain or domain.weight == CERTAIN:
            return False
        from focused.countries.gazetteer import gazetteer

        return any(mention.country in self.wanted for mention in gazetteer("en").find(anchor))

    def _owner(self, entry: Entry, document: Document) -> Evidence | None:
        """A file has no footer to tell by, so on a host such as files.example.com it goes with the page it is on."""
        if document.content_type == HTML or not entry.parent:
            return None
        if site_of(host_of(entry.parent)) != site_of(host_of(entry.url)):
            return None
        return self._load(entry.parent).evidence()

    def _leads_to_new_sites(self, document: Document) -> bool:
        """Each host is new only once, so that a sister site in the footer keeps no foreign site open."""
        urls = (link.url for link in document.links if country_of_domain(hostname_of(link.url)) in self.wanted)
        new = [note for note in dict.fromkeys(map(self._note, urls)) if self._frontier.load(note) is None]
        for note in new:
            self._frontier.save(note, [])
        return bool(new)

    def _load(self, url: str) -> Host:
        return Host(hostname_of(url), *(self._frontier.load(self._note(url)) or ()))

    def _note(self, url: str) -> str:
        return f"country {','.join(self.wanted)} {host_of(url)}"
