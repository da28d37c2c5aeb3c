"""What a search is asked, and what it gives: filters, hits, and where the matching pages come from."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from datetime import date
from functools import lru_cache
from typing import Any, Self

from focused.core.errors import Mistake, did_you_mean
from focused.core.urls import canonical, host_of, is_under, site_of
from focused.search.highlight import Marked

OTHER = "other"
SHOWN_SITES = 8
TYPES = {
    "html": ("text/html", "application/xhtml+xml"),
    "pdf": ("application/pdf",),
    "docx": ("application/vnd.openxmlformats-officedocument.wordprocessingml.document",),
    "xlsx": ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",),
    "xls": ("application/vnd.ms-excel",),
    "csv": ("text/csv",),
    "text": ("text/plain",),
    "media": (),
}
_TYPE_NAMES = {content_type: name for name, content_types in TYPES.items() for content_type in content_types}

Groups = Mapping[str, Sequence[str]]  # FOCUSED_SOURCE_GROUPS: a source's name, and its domains


def type_name(content_type: str) -> str:
    return _TYPE_NAMES.get(content_type, "media" if content_type else "")


def is_on(host: str, domain: str) -> bool:
    return host == domain or is_under(host.rpartition(":")[0] or host, domain)


def source_of(host: str, groups: Groups) -> str:
    return next((name for name, domains in groups.items() if any(is_on(host, d.lower()) for d in domains)), OTHER)


@dataclass(frozen=True)
class Filters:
    """An empty one lets everything pass."""

    country: str = ""
    type: str = ""
    site: str = ""
    source: str = ""
    since: str = ""  # days, or months or years, as in ISO 8601
    until: str = ""

    @classmethod
    def parse(cls, given: Mapping[str, Any], groups: Groups) -> Self:
        values = {name: text for name in asdict(cls()) if (text := str(given.get(name) or "").strip())}
        for name, text in values.items():
            match name:
                case "country":
                    from focused.documents.countries.names import country_codes

                    values[name] = country_codes([text])[0]
                case "type":
                    kind = text.lower().lstrip(".")
                    values[name] = _one_of(_TYPE_NAMES.get(kind, {"txt": "text"}.get(kind, kind)), [*TYPES], name)
                case "source":
                    values[name] = _one_of(text, [*groups, OTHER], name)
                case "site":
                    values[name] = _site(text)
                case _:
                    values[name] = _period(text, name)
        return cls(**values)

    def __bool__(self) -> bool:
        return any(asdict(self).values())

    def admits_host(self, host: str, groups: Groups) -> bool:
        return (not self.site or is_on(host, self.site)) and (not self.source or source_of(host, groups) == self.source)

    def admits_day(self, day: str) -> bool:
        return not (self.since or self.until) or (bool(day) and self.since <= day <= f"{self.until}~")

    def admits(self, hit: "Hit", groups: Groups) -> bool:
        kinds = self.country in ("", hit.country) and self.type in ("", hit.type)
        return kinds and self.admits_host(hit.host, groups) and self.admits_day(hit.day)


def _one_of(text: str, names: list[str], what: str) -> str:
    for name in names:
        if name.casefold() == text.casefold():
            return name
    raise Mistake(f"unknown {what} {text[:80]!r}; {did_you_mean(text, names)}")


def _site(text: str) -> str:
    if url := canonical(text if "://" in text else f"http://{text.lstrip('*.')}"):
        return host_of(url)
    raise Mistake(f"the site {text[:80]!r} is no domain name")


def _period(text: str, name: str) -> str:
    if parts := re.fullmatch(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?", text):
        try:
            day = date(*(int(part or 1) for part in parts.groups()))
            return day.isoformat()[: 1 + 3 * (parts.lastindex or 1)]
        except ValueError:
            pass
    raise Mistake(f"{name} must be a date such as 2025-03-31, 2025-03 or 2025, not {text[:80]!r}")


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


@dataclass
class Facets:
    """How many matching pages there are of each kind, before any filter."""

    hosts: Counter[str] = field(default_factory=Counter)
    countries: Counter[str] = field(default_factory=Counter)
    types: Counter[str] = field(default_factory=Counter)

    def update(self, other: "Facets") -> None:
        self.hosts.update(other.hosts)
        self.countries.update(other.countries)
        self.types.update(other.types)


@dataclass
class Answer:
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
