"""Asks the search providers in the user's order until one answers, with a cache and a cooldown after errors."""

import logging
import math
import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, product, zip_longest
from pathlib import Path
from typing import Any

from focused.core.config import Config
from focused.core.document import Link
from focused.core.errors import Failure
from focused.core.terminal import printable
from focused.core.urls import canonical, host_of, hostname_of, key_of, site_of
from focused.seeds.cache import SearchCache
from focused.seeds.providers.base import COMMON_WORD, Audience, Directory, Provider, ProviderError, SearchResult
from focused.seeds.providers.brave import Brave
from focused.seeds.providers.client import ApiClient, ClientClosed
from focused.seeds.providers.commoncrawl import CommonCrawl
from focused.seeds.providers.ddgs import Ddgs
from focused.seeds.providers.searxng import Searxng
from focused.seeds.providers.wikidata import Wikidata
from focused.seeds.providers.wikipedia import Wikipedia
from focused.seeds.queries import in_country, plain, with_phrases

PROVIDERS: dict[str, Callable[[Config, ApiClient], Provider]] = {
    "wikipedia": Wikipedia,
    "searxng": Searxng,
    "brave": Brave,
    "ddgs": Ddgs,
}
DIRECTORIES: dict[str, Callable[[Config, ApiClient], Directory]] = {"wikidata": Wikidata, "commoncrawl": CommonCrawl}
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
        names = dict.fromkeys([*config.search, *(["wikidata"] if countries and _adds_wikidata(config) else [])])
        self._providers = [PROVIDERS[name](config, self._client) for name in names if name in PROVIDERS]
        self._directories = [DIRECTORIES[name](config, self._client) for name in names if name in DIRECTORIES]
        self._directory_results = config.directory_results
        self._cache = SearchCache(cache) if cache else None
        code = re.match(r"[a-z]{2,3}(?![a-z])", (language or "").lower())
        self.language = code[0] if code else None
        self._countries = [country.upper() for country in countries]
        self._cooldowns: dict[str, tuple[float, str]] = {}  # by provider, the end of its cooldown and the cause
        self._warned: set[str] = set()
        self._lock = threading.Lock()
        self.available = bool(names)

    def search(self, query: str, limit: int, phrases: bool = False) -> list[Link]:
        """The best pages for some words, and for quoted `phrases` as such. Raises Failure if no provider answers."""
        return list(self.results(query, limit, phrases))

    def results(self, query: str, limit: int, phrases: bool = False) -> list[SearchResult]:
        """Like `search`, but with what the provider knows of the links between the results."""
        if not (query := with_phrases(query) if phrases else plain(query)) or limit < 1:
            return []
        countries = self._each_country()
        lists = [self._search(query, math.ceil(limit / len(countries)), country) for country in countries]
        return interleaved(lists)[:limit]

    def sites(
        self, terms: Sequence[str], domains: Sequence[str] = (), limit: int | None = None
    ) -> dict[str, list[SearchResult]]:
        """What each directory lists for the terms, under the domains or else in the countries.

        One that fails is left out with a warning. If all fail and there is no other provider, this raises Failure.
        """
        terms, limit = list(filter(None, map(plain, terms))), self._directory_results if limit is None else limit
        places = [(Audience(self.language, country), "") for country in self._each_country()]
        places = [(places[0][0] if len(places) == 1 else Audience(self.language), name) for name in domains] or places
        share = math.ceil(limit / len(places))
        lists, errors = defaultdict(list), []
        for directory, (audience, domain) in product(self._directories if limit else [], places):
            ask = partial(directory.sites, terms, share, audience, domain)
            try:
                found = self._answer(directory, f"sites {terms} {audience} {domain}", ask, share)
                lists[directory.name].append(found)
            except ClientClosed:
                return {}
            except ProviderError as error:
                errors.append((directory.name, printable(f"{directory.name} {error}")))
        if errors and not (lists or self._providers):
            raise NoProviderAnswered("; ".join(dict.fromkeys(message for _, message in errors)))
        for name, message in errors:
            self._warn(name, f"the search provider {message}; going on without it")
        return {name: interleaved(each)[:limit] for name, each in lists.items()}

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
        services: list[Provider | Directory] = [*self._providers, *self._directories]
        for provider in services:
            try:
                works = self._probe(provider)
                detail = "answers" if works else "finds nothing for a common word"
            except ProviderError as error:
                works, detail = False, str(error)
            address = provider.address.replace("{language}", self.language or "en")
            checks.append(ProviderCheck(provider.name, works, printable(f"{address} {detail}")))
        return checks

    def close(self) -> None:
        """End the search that is under way, and each later one, with no results. Any thread may call this."""
        self._client.close()

    def _each_country(self) -> Sequence[str | None]:
        if len(self._countries) > MAX_COUNTRIES:
            self._warn("countries", f"searches name only the first {MAX_COUNTRIES} countries")
        return self._countries[:MAX_COUNTRIES] or [None]

    def _search(self, query: str, limit: int, country: str | None) -> list[SearchResult]:
        query, audience = in_country(query, country, self.language), Audience(self.language, country)
        answers = self._answers(f"search {query} {audience}", lambda p: p.search(query, limit, audience), limit)
        return next(filter(None, answers), [])

    def _answers(self, key: str, ask: Ask, limit: int) -> Iterator[list[SearchResult]]:
        """Each provider's results in turn. A provider is asked only when the caller goes on to it."""
        errors = []
        for provider in self._providers:
            try:
                answer = self._answer(provider, key, partial(ask, provider), limit)
            except ClientClosed:
                return
            except ProviderError as error:
                errors.append((provider.name, printable(f"{provider.name} {error}")))
                continue
            for name, message in errors:
                self._warn(name, f"the search provider {message}; using {provider.name}")
            yield answer
        if len(errors) == len(self._providers) and (errors or not self._directories):
            raise NoProviderAnswered("; ".join(message for _, message in errors) or "FOCUSED_SEARCH is none")

    def _answer(
        self, provider: Provider | Directory, request: str, ask: Callable[[], Iterator[SearchResult]], limit: int
    ) -> list[SearchResult]:
        key = f"{provider.name} {provider.address} {limit} {request}"
        with self._lock:
            if self._cache and (cached := self._cache.get(key)):
                return cached
            until, why = self._cooldowns.get(provider.name, (-math.inf, ""))
            if time.monotonic() < until:
                raise ProviderError(why)
            found: list[SearchResult] = []
            try:
                for result in islice(_distinct(ask()), limit):
                    found.append(result)  # noqa: PERF402 (results that came before an error are kept)
            except ProviderError as error:
                self._cooldowns[provider.name] = time.monotonic() + error.cooldown, str(error)
                if not (found := found or error.partial):
                    raise
                message = f"the search provider {provider.name} {error}; using what it had sent"
                self._warn(provider.name, printable(message))
            else:
                if self._cache and found:
                    self._cache.put(key, found)
            return found

    def _probe(self, service: Any) -> bool:
        if service in self._directories:
            return bool(service.probe())
        return bool(next(service.search(COMMON_WORD, 1, Audience(self.language)), None))

    def _warn(self, subject: str, message: str) -> None:
        if subject not in self._warned:
            self._warned.add(subject)
            logger.warning(message)


def interleaved(lists: Iterable[list[SearchResult]]) -> list[SearchResult]:
    """The first of each list, then the second of each, and so on, with every URL once."""
    return list(_distinct(result for turn in zip_longest(*lists) for result in turn if result))


def _adds_wikidata(config: Config) -> bool:
    """Wikipedia cites few of a country's sites. Wikidata has the same operator, so no one else learns the topic."""
    is_wikimedia = config.wikipedia_url.rstrip("/").endswith(".wikipedia.org")
    return "wikipedia" in config.search and is_wikimedia and bool(config.wikidata_url)


def _distinct(results: Iterable[SearchResult]) -> Iterator[SearchResult]:
    seen = set()
    for result in results:
        if (key := key_of(result.url)) not in seen:
            seen.add(key)
            yield result
