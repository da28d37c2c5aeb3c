"""What a crawl has learnt of a host's country, and whether the host is worth another fetch."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from focused.documents.countries.domains import country_of_domain, domain_evidence
from focused.documents.countries.evidence import CERTAIN, ENOUGH, Evidence, weigh, winner

TRIES = 5  # pages in a row from an undecided host that are not from a wanted country
HUB_TRIES = (
    10  # likewise from a host that the user gave as a seed, or one that has led to new sites of a wanted country
)
PASSED_ON = 0.5  # the share of a page's weight that holds for its host; a home page passes on all of it
MAX_WEIGHT = 4.0  # so that a page which is plainly from elsewhere can still say so


@dataclass
class Host:
    name: str
    country: str | None = None  # the leader in a running vote of its pages
    weight: float = 0.0
    misses: int = 0
    is_hub: bool = False
    undecided: list[list[Any]] = field(default_factory=list)  # pages that came before it was known, as entries' fields

    def evidence(self) -> Evidence | None:
        return Evidence("site", self.country, round(self.weight, 2), self.name) if self.country else None

    def learn(self, page: list[Evidence], is_home: bool) -> None:
        """Count a page's own evidence as a vote. An address is none: many sites are hosted abroad."""
        weights = weigh(page)
        if not (country := winner(weights)):
            return
        vote = weights[country] * (1 if is_home else PASSED_ON)
        balance = self.weight + vote if country == self.country else self.weight - vote
        if balance < 0:
            self.country = country
        self.weight = min(abs(balance), MAX_WEIGHT)

    def verdict(self) -> str | None:
        domain = domain_evidence(self.name)
        if self.weight >= ENOUGH and not (domain and domain.weight == CERTAIN):
            return self.country
        return country_of_domain(self.name)

    def objection(self, wanted: Collection[str]) -> str | None:
        """Why no more is fetched from this host."""
        country = self.verdict()
        if country in wanted:
            return None
        if country and not self.is_hub:
            return f"{self.name} is in {country}"
        if self.misses >= (HUB_TRIES if self.is_hub else TRIES):
            return f"the last {self.misses} pages of {self.name} were not from {' or '.join(wanted)}"
        return None
