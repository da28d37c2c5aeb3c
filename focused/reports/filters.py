"""The filters that export and search share: country, type, site, source, dates and relevance."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import date
from typing import Any, Self

from focused.core.errors import Mistake, did_you_mean
from focused.core.urls import canonical, host_of, is_under
from focused.core.values import listed, number
from focused.documents.kinds import EXTENSIONS, MEDIA

OTHER = "other"  # the source of a host that is in no group
_TYPE_NAMES = {kind: "text" if extension == "txt" else extension for kind, extension in EXTENSIONS.items()}
TYPES = (*_TYPE_NAMES.values(), "media")

Groups = Mapping[str, Sequence[str]]  # FOCUSED_SOURCE_GROUPS: a source's name, and its domains


class FilterError(Mistake):
    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


@dataclass(frozen=True)
class Filters:
    """An empty filter lets everything pass."""

    country: str = ""  # ISO codes, separated by commas
    type: str = ""  # names from TYPES or MEDIA, or media types, separated by commas
    site: str = ""
    source: str = ""
    since: str = ""  # days, months or years in ISO 8601; both ends are included
    until: str = ""
    min_relevance: float | None = None  # None leaves the crawl's own decision standing

    @classmethod
    def parse(cls, given: Mapping[str, Any], groups: Groups) -> Self:
        """From what a user typed. Other keys than the filters' names are ignored."""
        values = {}
        for name in (field.name for field in fields(cls) if given.get(field.name) is not None):
            try:
                if text := str(given[name]).strip():
                    values[name] = _parsed(name, text, groups)
            except Mistake as mistake:
                raise FilterError(name, str(mistake)) from None
        return cls(**values)

    def __bool__(self) -> bool:
        return self != Filters()

    def admits_country(self, code: str | None) -> bool:
        return not self.country or code in self.country.split(",")

    def admits_type(self, kind: str) -> bool:
        """`kind` is a media type, or its name in TYPES."""
        wanted = self.type.split(",")
        if not self.type or (type_name(kind) if "/" in kind else kind) in wanted:
            return True
        return any(kind.startswith(name) for name in wanted if name in MEDIA or "/" in name)

    def admits_host(self, host: str, groups: Groups) -> bool:
        return (not self.site or is_on(host, self.site)) and (not self.source or source_of(host, groups) == self.source)

    def admits_day(self, day: str) -> bool:
        return not (self.since or self.until) or (bool(day) and self.since <= day <= f"{self.until}~")

    def admits(self, page: Mapping[str, Any]) -> bool:
        """Whether a line of `pages.jsonl` passes. Only search knows sources, so they are not looked at."""
        return (
            self.admits_country(page["country"])
            and self.admits_type(page["content_type"] or "")
            and (not self.site or is_on(host_of(page["url"]), self.site))
            and self.admits_day(page["fetched_at"][:10])
            and (page["relevance"] or 0) >= (self.min_relevance or 0)
        )


def type_name(content_type: str) -> str:
    return _TYPE_NAMES.get(content_type, "media" if content_type else "")


def is_on(host: str, domain: str) -> bool:
    return host == domain or is_under(host.rpartition(":")[0] or host, domain)


def source_of(host: str, groups: Groups) -> str:
    return next((name for name, domains in groups.items() if any(is_on(host, d.lower()) for d in domains)), OTHER)


def _parsed(name: str, text: str, groups: Groups) -> Any:
    match name:
        case "country":
            from focused.documents.countries.names import country_codes

            return ",".join(country_codes(listed(text)))
        case "type":
            return ",".join(_type(item.lower().lstrip(".")) for item in listed(text))
        case "source":
            return _one_of(text, [*groups, OTHER], name)
        case "site":
            if url := canonical(text if "://" in text else f"http://{text.lstrip('*.')}"):
                return host_of(url)
            raise Mistake(f"the site {text[:80]!r} is no domain name")
        case "min_relevance":
            return number("the least relevance", text, float, 0, 1)
    return _period(text, name)


def _type(text: str) -> str:
    if "/" in text:
        return _TYPE_NAMES.get(text, "html" if text == "application/xhtml+xml" else text)
    return _one_of("text" if text == "txt" else text, [*TYPES, *MEDIA], "type")


def _one_of(text: str, names: list[str], what: str) -> str:
    for name in names:
        if name.casefold() == text.casefold():
            return name
    raise Mistake(f"unknown {what} {text[:80]!r}; {did_you_mean(text, names)}")


def _period(text: str, name: str) -> str:
    try:
        if parts := re.fullmatch(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?", text):
            return date(*(int(part or 1) for part in parts.groups())).isoformat()[: 1 + 3 * (parts.lastindex or 1)]
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise Mistake(f"{name} must be a date such as 2025-03-31, 2025-03 or 2025, not {text[:80]!r}") from None
