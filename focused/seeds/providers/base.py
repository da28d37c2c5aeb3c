"""Where on the web is this topic? The contract of a search provider."""

import html
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol
from urllib.parse import urlsplit

from focused.core.document import Link
from focused.core.errors import Mistake
from focused.core.urls import canonical

MAX_TEXT = 500  # characters kept of a title or snippet
MAX_URL = 2048
REST = 60.0  # seconds for which a provider that failed is left alone
FOR_GOOD = math.inf
_TAG = re.compile(r"</?(span|strong|b|em|i|mark)\b[^<>]*>")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(slots=True)
class Result(Link):
    """A link whose anchor is the result's title and whose context is its snippet."""

    cited_by: tuple[str, ...] = ()  # the other results that are known to link to it


@dataclass(frozen=True)
class Audience:
    """Whom the results are for."""

    language: str | None = None  # ISO 639
    country: str | None = None  # ISO 3166, in capitals


class ProviderError(Exception):
    """A provider gave no answer. The message ends a sentence that begins with the provider's name."""

    def __init__(self, why: str, rest: float = REST) -> None:
        super().__init__(why)
        self.rest = rest  # seconds to leave it alone: 0 if only this query is at fault
        self.partial: list[Result] = []  # results that are better than none


class Provider(Protocol):
    """Methods block and raise ProviderError. Results are fetched as they are taken, so `limit` is only a hint."""

    name: str
    address: str  # of the service, without credentials

    def search(self, query: str, limit: int, audience: Audience) -> Iterator[Result]:
        """The best results first."""

    def backlinks(self, hostname: str, limit: int, audience: Audience) -> Iterator[Result]:
        """Pages that point at a host."""


class Engine:
    """A general search engine. It has no index of links, but pages that link to a site often name it."""

    def search(self, query: str, limit: int, audience: Audience) -> Iterator[Result]:
        raise NotImplementedError

    def backlinks(self, hostname: str, limit: int, audience: Audience) -> Iterator[Result]:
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


def results_of(items: Iterable[Any], url: str, title: str, snippet: str) -> list[Result]:
    """The items that have a web address, given the names of their members."""
    return [
        Result(address, text_of(dig(item, title)), text_of(dig(item, snippet)))
        for item in items
        if (address := url_of(dig(item, url)))
    ]


def base_url(setting: str, value: str) -> str:
    """A service's address as people paste it, less any query and closing slash."""
    if "://" not in value or not canonical(value):
        raise Mistake(f"{setting} must be a URL that begins with http:// or https://")
    return urlsplit(value)._replace(query="", fragment="").geturl().rstrip("/")


def without_credentials(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
