"""Asks the search providers in the user's order until one answers, with a cache and a cooldown after errors."""

import logging
import math
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path

from focused.core.config import Config
from focused.core.document import Link
from focused.core.errors import Failure
from focused.core.terminal import printable
from focused.core.urls import canonical, host_of, hostname_of, key_of, site_of
from focused.seeds.cache import SearchCache
from focused.seeds.providers.base import Audience, Provider, ProviderError, SearchResult
from focused.seeds.providers.brave import Brave
from focused.seeds.providers.client import ApiClient, ClientClosed
from focused.seeds.providers.ddgs import Ddgs
from focused.seeds.providers.searxng import Searxng
from focused.seeds.providers.wikipedia import Wikipedia
from focused.seeds.queries import in_country, plain

PROVIDERS: dict[str, Callable[[Config, ApiClient], Provider]] = {
    "wikipedia": Wikipedia,
    "searxng": Searxng,
    "brave": Brave,
    "ddgs": Ddgs,
}
MAX_COUNTRIES = 5  # that a search names, each in a query of its own
HOW_TO_PASS_SEEDS = "give start pages with -a seeds=URL,URL or -a seeds=FILE"

logger = logging.getLogger(__name__)
Ask = Callable[[Provider], Iterator[SearchResult]]


@dataclass(frozen=True)
class ProviderCheck:
    provider: str
    works: bool
    detail: str  # holds no secret


class NoProviderAnswered(Failure):
    def __init__(self, errors: str) -> None:
        self.cause = f"no search provider answered: {errors}"
        super().__init__(f"{self.cause}. To crawl without one, {HOW_TO_PASS_SEEDS}")


class Searcher:
    """Its methods block. Any thread may call them, and only one request is sent at a time."""

    def __init__(
        self,
        config: Config,
        user_agent: str,
        cache: Path | None = None,
        language: str | None = None,
        countries: Sequence[str] = (),
    ) -> None:
        self._client = ApiClient(user_agent)
        self._providers = [PROVIDERS[name](config, self._client) for name in dict.fromkeys(config.search)]
        self._cache = SearchCache(cache) if cache else None
        code = re.match(r"[a-z]{2,3}(?![a-z])", (language or "").lower())
        self.language = code[0] if code else None
        self._countries = [country.upper() for country in countries]
        self._cooldowns: dict[str, tuple[float, str]] = {}  # by provider, the end of its cooldown and the cause
        self._warned: set[str] = set()
        self._lock = threading.Lock()
        self.available = bool(self._providers)

    def search(self, query: str, limit: int) -> list[Link]:
        """The best pages for some words. Raises Failure if no provider answers."""
        return list(self.results(query, limit))

    def results(self, query: str, limit: int) -> list[SearchResult]:
        """Like `search`, but with what the provider knows of the links between the results."""
        if not (query := plain(query)) or limit < 1:
            return []
        if len(self._countries) > MAX_COUNTRIES:
            self._warn("countries", f"searches name only the first {MAX_COUNTRIES} countries")
        countries: Sequence[str | None] = self._countries[:MAX_COUNTRIES] or [None]
        lists = [self._search(query, math.ceil(limit / len(countries)), country) for country in countries]
        return list(islice(_distinct(hit for turn in zip_longest(*lists) for hit in turn if hit), limit))

    def backlinks(self, url: str, limit: int) -> list[Link]:
        """Pages on other sites that point at this URL's site, from as many providers as it takes."""
        if not (address := canonical(url)) or limit < 1:
            return []
        hostname, site, audience = hostname_of(address), site_of(host_of(address)), Audience(self.language)

        def ask(provider: Provider) -> Iterator[SearchResult]:
            # A search for a site's name brings many of its own pages, so it is not followed far.
            hits = islice(_distinct(provider.backlinks(hostname, limit, audience)), 3 * limit)
            return (hit for hit in hits if site_of(host_of(hit.url)) != site)

        answers = self._answers(f"backlinks {hostname} {audience}", ask, limit)
        return list(islice(_distinct(hit for answer in answers for hit in answer), limit))

    def check(self) -> list[ProviderCheck]:
        """Send one query to each provider, bypassing the cache."""
        checks = []
        for provider in self._providers:
            try:
                found = next(provider.search("water", 1, Audience(self.language)), None)
                works, detail = bool(found), "answers" if found else "finds nothing for a common word"
            except ProviderError as error:
                works, detail = False, str(error)
            address = provider.address.replace("{language}", self.language or "en")
            checks.append(ProviderCheck(provider.name, works, printable(f"{address} {detail}")))
        return checks

    def close(self) -> None:
        """End the search that is under way, and each later one, with no results. Any thread may call this."""
        self._client.close()

    def _search(self, query: str, limit: int, country: str | None) -> list[SearchResult]:
        query, audience = in_country(query, country, self.language), Audience(self.language, country)
        answers = self._answers(f"search {query} {audience}", lambda p: p.search(query, limit, audience), limit)
        return next(filter(None, answers), [])

    def _answers(self, key: str, ask: Ask, limit: int) -> Iterator[list[SearchResult]]:
        """Each provider's results in turn. A provider is asked only when the caller goes on to it."""
        errors = []
        for provider in self._providers:
            try:
                with self._lock:
                    answer = self._answer(provider, f"{provider.name} {provider.address} {limit} {key}", ask, limit)
            except ClientClosed:
                return
            except ProviderError as error:
                errors.append((provider.name, printable(f"{provider.name} {error}")))
                continue
            for name, message in errors:
                self._warn(name, f"the search provider {message}; using {provider.name}")
            yield answer
        if len(errors) == len(self._providers):
            raise NoProviderAnswered("; ".join(message for _, message in errors) or "FOCUSED_SEARCH is none")

    def _answer(self, provider: Provider, key: str, ask: Ask, limit: int) -> list[SearchResult]:
        if self._cache and (cached := self._cache.get(key)):
            return cached
        until, why = self._cooldowns.get(provider.name, (-math.inf, ""))
        if time.monotonic() < until:
            raise ProviderError(why)
        found: list[SearchResult] = []
        try:
            for result in islice(_distinct(ask(provider)), limit):
                found.append(result)  # noqa: PERF402 (results that came before an error are kept)
        except ProviderError as error:
            self._cooldowns[provider.name] = time.monotonic() + error.cooldown, str(error)
            if not (found := found or error.partial):
                raise
            self._warn(provider.name, printable(f"the search provider {provider.name} {error}; using what it had sent"))
        else:
            if self._cache and found:
                self._cache.put(key, found)
        return found

    def _warn(self, subject: str, message: str) -> None:
        if subject not in self._warned:
            self._warned.add(subject)
            logger.warning(message)


def _distinct(results: Iterable[SearchResult]) -> Iterator[SearchResult]:
    seen = set()
    for result in results:
        if (key := key_of(result.url)) not in seen:
            seen.add(key)
            yield result
