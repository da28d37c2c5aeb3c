"""Gives each page its country and, where countries were asked for, keeps the crawl to them."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple

from focused.core.document import Document
from focused.core.entry import Entry
from focused.core.frontier import Frontier
from focused.core.reasons import Reason, Refused
from focused.core.urls import host_of, hostname_of, site_of
from focused.documents.countries.domains import country_of_domain, domain_evidence, is_worldwide
from focused.documents.countries.evidence import CERTAIN, Evidence, weigh, winner
from focused.documents.countries.hosts import TRIES, HostCountry
from focused.documents.countries.locator import Location, locate, page_evidence
from focused.documents.kinds import HTML


class CountryFilter:
    """It keeps what it learns of hosts in the frontier's notes, so workers share it and a resume has it."""

    def __init__(self, wanted: Sequence[str], frontier: Frontier, seed_hosts: Iterable[str], threshold: float) -> None:
        self.wanted, self._frontier, self._threshold = sorted(wanted), frontier, threshold
        self._seed_hosts = {hostname.removeprefix("www.") for hostname in seed_hosts}

    def refusal(self, entry: Entry) -> Refused | None:
        """Why a link is not fetched, if so. Seeds and a recrawl's known pages are fetched from any country."""
        if entry.parent is None:
            return None
        host = self._load(entry.url)
        reason = host.refusal(self.wanted)
        if not reason or self._is_revisit(host, entry.url) or self._may_be_an_exception(host, entry.anchor):
            return None
        return Refused(Reason.OTHER_COUNTRY, reason)

    def judge(self, entry: Entry, document: Document, address: Evidence | None) -> Location:
        page = page_evidence(document, in_full=bool(self.wanted))
        if not self.wanted:
            return locate(entry.url, page, address)
        host = self._load(entry.url)
        location = locate(entry.url, page, address, host.evidence() or self._owner(entry, document))
        if not is_worldwide(host.name):
            host.learn(page, is_home=not entry.url.split("/", 3)[3])
        if location.country in self.wanted:
            host.misses = 0
        elif self._leads_to_new_sites(document):
            host.misses, host.is_hub = 0, True
        else:
            host.misses += 1
        is_dropped = location.country not in self.wanted and not host.decided_country()
        if host.undecided and host.decided_country() in self.wanted:
            self._fetch_again(host)
        elif is_dropped and not winner(weigh(page)) and len(host.undecided) < TRIES:
            host.undecided.append([entry.url, entry.score, entry.depth, entry.parent, entry.anchor])
        self._frontier.save(_note(entry.url), [self.wanted, *astuple(host)[1:]])
        return location

    def _fetch_again(self, host: HostCountry) -> None:
        """Requeue the on-topic pages that were dropped before a later page showed the site's country."""
        entries, host.undecided = [Entry(*fields) for fields in host.undecided], []
        relevance = self._frontier.known([entry.url for entry in entries]).settled
        self._frontier.requeue(entry for entry in entries if (relevance.get(entry.url) or 0) >= self._threshold)

    def _is_revisit(self, host: HostCountry, url: str) -> bool:
        was_visited = host.misses or host.country
        return bool(was_visited) and self._frontier.known([url]).settled.get(url) is not None

    def _may_be_an_exception(self, host: HostCountry, anchor: str) -> bool:
        """A few .edu sites are abroad. One is tried if the link to it names a wanted country or a place there."""
        domain = domain_evidence(host.name)
        if host.misses or not domain or domain.weight == CERTAIN:
            return False
        from focused.documents.countries.gazetteer import gazetteer

        return any(mention.country in self.wanted for mention in gazetteer("en").find(anchor))

    def _owner(self, entry: Entry, document: Document) -> Evidence | None:
        """A file has no footer, so on a host such as files.example.com it takes the country of the linking page."""
        if document.content_type == HTML or not entry.parent:
            return None
        if site_of(host_of(entry.parent)) != site_of(host_of(entry.url)):
            return None
        return self._load(entry.parent).evidence()

    def _leads_to_new_sites(self, document: Document) -> bool:
        """Each host counts only once, or one link in a foreign site's footer would keep that site in the crawl."""
        urls = (link.url for link in document.links if country_of_domain(hostname_of(link.url)) in self.wanted)
        new = [note for note in dict.fromkeys(map(_note, urls)) if self._frontier.load(note) is None]
        for note in new:
            self._frontier.save(note, [])
        return bool(new)

    def _load(self, url: str) -> HostCountry:
        wanted, *fields = self._frontier.load(_note(url)) or [None]
        # After a resume with other countries the host's vote is kept, but its count of misses starts again.
        host = HostCountry(hostname_of(url), *(fields if wanted == self.wanted else fields[:2]))
        host.is_hub |= host.name.removeprefix("www.") in self._seed_hosts
        return host


def _note(url: str) -> str:
    return f"country/{host_of(url)}"
