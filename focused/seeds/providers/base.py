"""The interfaces of search providers and directories, and helpers that read their untrusted JSON."""

import html
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol
from urllib.parse import urlsplit

from focused.core.document import Link
from focused.core.errors import Mistake
from focused.core.urls import canonical

MAX_TEXT = 500  # characters kept of a title or snippet
MAX_URL = 2048
COMMON_WORD = "water"  # Every service that works has results for it.
COOLDOWN = 60.0  # seconds for which a provider is not asked after it has failed
PERMANENT = math.inf  # the cooldown after an error that will not pass, such as a wrong key
_TAG = re.compile(r"</?(span|strong|b|em|i|mark)\b[^<>]*>")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class SearchResult(Link):
    """A link whose anchor is the result's title and whose context is its snippet."""

    cited_by: tuple[str, ...] = ()  # the other results that are known to link to it


@dataclass(frozen=True)
class Audience:
    """The language and country that results should suit. Its repr is a part of the search cache's keys."""

    language: str | None = None  # ISO 639
    country: str | None = None  # ISO 3166, in capitals


class ProviderError(Exception):
    """A provider gave no answer. The message ends a sentence that begins with the provider's name."""

    def __init__(self, why: str, cooldown: float = COOLDOWN) -> None:
        super().__init__(why)
        self.cooldown = cooldown  # 0 if only this query is at fault
        self.partial: list[SearchResult] = []  # the results that came before the error


class Provider(Protocol):
    """Its methods block and raise ProviderError. Results are fetched lazily, so `limit` is only a hint."""

    name: str
    address: str  # of the service, without credentials

    def search(self, query: str, limit: int, audience: Audience) -> Iterator[SearchResult]:
        """The best results first."""

    def backlinks(self, hostname: str, limit: int, audience: Audience) -> Iterator[SearchResult]:
        """Pages that link to a host."""


class Directory(Protocol):
    """A service that lists sites, where a provider ranks pages. Its methods block and raise ProviderError."""

    name: str
    address: str

    def sites(self, terms: Sequence[str], limit: int, audience: Audience, domain: str) -> Iterator[SearchResult]:
        """The sites that best suit any of the terms, from the audience's country or under `domain` if either is set."""

    def probe(self) -> bool:
        """Whether one small request gets a useful answer."""


class WebSearchProvider:
    """A general search engine. It has no index of links, but pages that link to a site often name it."""

    def search(self, query: str, limit: int, audience: Audience) -> Iterator[SearchResult]:
        raise NotImplementedError

    def backlinks(self, hostname: str, limit: int, audience: Audience) -> Iterator[SearchResult]:
        return self.search(f'"{hostname.removeprefix("www.")}"', limit, audience)


def dig(value: Any, *keys: str) -> Any:
    """A member of a JSON reply, or None where the reply has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def rows(value: Any, *keys: str) -> list[Any]:
    found = dig(value, *keys)
    return found if isinstance(found, list) else []


def text_of(value: Any) -> str:
    """A title or snippet without the markup that highlights the query's words."""
    if not isinstance(value, str):
        return ""
    text = html.unescape(_TAG.sub("", value[: 10 * MAX_TEXT]))
    return " ".join(_SURROGATE.sub("", text).split())[:MAX_TEXT]


def url_of(value: Any) -> str | None:
    usable = isinstance(value, str) and len(value) <= MAX_URL and not _SURROGATE.search(value)
    return canonical(value) if usable else None


def results_of(items: Iterable[Any], url: str, title: str, snippet: str) -> list[SearchResult]:
    """The items that have a web address, given the names of their members."""
    return [
        SearchResult(address, text_of(dig(item, title)), text_of(dig(item, snippet)))
        for item in items
        if (address := url_of(dig(item, url)))
    ]


def base_url(setting: str, value: str) -> str:
    """A service's address as people paste it, without its query or trailing slash."""
    if "://" not in value or not canonical(value):
        raise Mistake(f"{setting} must be a URL that begins with http:// or https://")
    return urlsplit(value)._replace(query="", fragment="").geturl().rstrip("/")


def without_credentials(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
