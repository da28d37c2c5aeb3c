"""What a crawl has learnt of a host's country, and whether the host is worth another fetch."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from focused.documents.countries.domains import country_of_domain, domain_evidence
from focused.documents.countries.evidence import CERTAIN, ENOUGH, Evidence, weigh, winner

TRIES = 5  # consecutive pages from outside the wanted countries, after which an undecided host is left
HUB_TRIES = 10  # the same for a seed's host, and for one that has linked to new sites in a wanted country
PAGE_VOTE = 0.5  # the share of a page's weight that counts for its host; a home page's counts in full
MAX_WEIGHT = 4.0  # of a host's vote, so that a page that is plainly from another country can outweigh it


@dataclass
class HostCountry:
    name: str
    country: str | None = None  # the leader in a running vote of its pages
    weight: float = 0.0
    misses: int = 0
    is_hub: bool = False
    undecided: list[list[Any]] = field(default_factory=list)  # the fields of entries dropped before it was decided

    def evidence(self) -> Evidence | None:
        return Evidence("site", self.country, round(self.weight, 2), self.name) if self.country else None

    def learn(self, page: list[Evidence], is_home: bool) -> None:
        """Count a page's own evidence as a vote. Its IP address does not vote, as many sites are hosted abroad."""
        weights = weigh(page)
        if not (country := winner(weights)):
            return
        vote = weights[country] * (1 if is_home else PAGE_VOTE)
        balance = self.weight + vote if country == self.country else self.weight - vote
        if balance < 0:
            self.country = country
        self.weight = min(abs(balance), MAX_WEIGHT)

    def decided_country(self) -> str | None:
        domain = domain_evidence(self.name)
        if self.weight >= ENOUGH and not (domain and domain.weight == CERTAIN):
            return self.country
        return country_of_domain(self.name)

    def refusal(self, wanted: Collection[str]) -> str | None:
        """Why no more is fetched from this host."""
        country = self.decided_country()
        if country in wanted:
            return None
        if country and not self.is_hub:
            return f"{self.name} is in {country}"
        if self.misses >= (HUB_TRIES if self.is_hub else TRIES):
            return f"the last {self.misses} pages of {self.name} were not from {' or '.join(wanted)}"
        return None
