"""What a search gives: hits, and the counts of its matches by source, country and type."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

from focused.core.urls import host_of, site_of
from focused.reports.filters import OTHER, Filters, Groups, source_of
from focused.search.highlight import Marked

SHOWN_SITES = 8
FILTER_NAMES = ("country", "type", "site", "source", "since", "until")


@dataclass
class Hit:
    url: str
    title: str
    snippet: Marked
    score: float
    crawl: str = ""  # the name of its folder; empty for a page from the web
    country: str = ""
    type: str = ""
    day: str = ""
    unfetched: str = ""  # why only the search provider's words on it are known

    @property
    def host(self) -> str:
        return host_of(self.url)

    def passes(self, filters: Filters, groups: Groups) -> bool:
        kinds = filters.admits_country(self.country) and filters.admits_type(self.type)
        return kinds and filters.admits_host(self.host, groups) and filters.admits_day(self.day)


@dataclass
class Facets:
    """The matches by host, country and type. Each count obeys every filter but its own, as `facet_filters` says."""

    hosts: Counter[str] = field(default_factory=Counter)
    countries: Counter[str] = field(default_factory=Counter)
    types: Counter[str] = field(default_factory=Counter)

    def update(self, other: "Facets") -> None:
        self.hosts.update(other.hosts)
        self.countries.update(other.countries)
        self.types.update(other.types)


def facet_filters(filters: Filters) -> list[Filters]:
    """The filters for each field of `Facets`, so that choosing a value gives exactly the count shown beside it."""
    return [replace(filters, site="", source=""), replace(filters, country=""), replace(filters, type="")]


@dataclass
class ResultPage:
    hits: list[Hit]  # one page of them
    total: int
    sources: dict[str, int] = field(default_factory=dict)
    other_sites: dict[str, int] = field(default_factory=dict)  # the largest of the source "other"
    countries: dict[str, int] = field(default_factory=dict)
    types: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, hits: list[Hit], total: int, facets: Facets, groups: Groups) -> Self:
        sources, others = dict.fromkeys([*groups, OTHER], 0), defaultdict[str, int](int)
        hashable = tuple((name, tuple(domains)) for name, domains in groups.items())
        for host, count in facets.hosts.items():
            source, site = _place(host, hashable)
            sources[source] += count
            if source == OTHER:
                others[site] += count
        known = [{name: n for name, n in counts.most_common() if name} for counts in (facets.countries, facets.types)]
        return cls(hits, total, sources, dict(Counter(others).most_common(SHOWN_SITES)), *known)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(**{**data, "hits": [Hit(**hit) for hit in data["hits"]]})


@lru_cache(maxsize=100_000)
def _place(host: str, groups: tuple[tuple[str, tuple[str, ...]], ...]) -> tuple[str, str]:
    return source_of(host, dict(groups)), site_of(host)
