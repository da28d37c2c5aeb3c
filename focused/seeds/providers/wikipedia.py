"""Wikipedia's best articles for a query, and the pages elsewhere that they cite."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any
from urllib.parse import quote

from focused.core.config import Config
from focused.seeds.providers.base import (
    Audience,
    ProviderError,
    SearchResult,
    base_url,
    dig,
    rows,
    text_of,
    url_of,
    without_credentials,
)
from focused.seeds.providers.citations import best_citations
from focused.seeds.providers.client import ApiClient
from focused.seeds.providers.mediawiki import MAX_CONTINUATIONS, MAX_ROWS, MediaWiki

CITING_ARTICLES = 6  # the top articles, whose external links are taken
CITATIONS_PER_ARTICLE = 3  # external links that follow each article in the results
_EDITIONS = {"nb": "no", "fil": "tl", "yue": "zh-yue", "cmn": "zh", "nan": "zh-min-nan", "gsw": "als"}


class Wikipedia:
    name = "wikipedia"

    def __init__(self, config: Config, client: ApiClient) -> None:
        self._template: str = config.wikipedia_url
        self._api = MediaWiki(config, client)
        self._edition(Audience())
        self.address = without_credentials(self._template)

    def search(self, query: str, limit: int, audience: Audience) -> Iterator[SearchResult]:
        edition = self._edition(audience)
        articles = self._articles(edition, query, limit)
        if not articles and " " in query:  # By default an article must hold every word.
            articles = self._articles(edition, " OR ".join(re.findall(r'"[^"]*"|\S+', query)), limit)
        try:
            cited = self._external_links(edition, list(articles)[: min(CITING_ARTICLES, limit - 1)])
        except ProviderError as error:
            error.partial = list(articles.values())
            raise
        citations = best_citations([(article, cited.get(title, [])) for title, article in articles.items()], query)
        groups = [iter(citations)] * CITATIONS_PER_ARTICLE
        yield from (result for turn in zip_longest(articles.values(), *groups) for result in turn if result)

    def backlinks(self, hostname: str, limit: int, audience: Audience) -> Iterator[SearchResult]:
        edition = self._edition(audience)
        twin = hostname.removeprefix("www.") if hostname.startswith("www.") else f"www.{hostname}"
        for name in (hostname, twin):
            for data in self._api.query(edition, list="exturlusage", euquery=name, eunamespace=0, eulimit=MAX_ROWS):
                yield from _by_title(edition, rows(data, "query", "exturlusage")).values()

    def _edition(self, audience: Audience) -> str:
        language = audience.language or "en"
        return base_url(
            "FOCUSED_WIKIPEDIA_URL", self._template.replace("{language}", _EDITIONS.get(language, language))
        )

    def _articles(self, edition: str, query: str, limit: int) -> dict[str, SearchResult]:
        replies = self._api.query(edition, list="search", srsearch=query, srnamespace=0, srlimit=min(limit, MAX_ROWS))
        return _by_title(edition, rows(next(replies), "query", "search"))

    def _external_links(self, edition: str, titles: list[str]) -> dict[str, list[str]]:
        """Each article's external links, by title.

        All titles share one limit and come in order of page id, so long articles can crowd out the best one. It then
        gets a request of its own.
        """
        cited: dict[str, list[str]] = {}

        def gather(batch: list[str], requests: int) -> bool:
            replies = self._api.query(edition, requests, prop="extlinks", titles="|".join(batch), ellimit=MAX_ROWS)
            for data in replies:
                for page in rows(data, "query", "pages"):
                    urls = [url for link in rows(page, "extlinks") if (url := _absolute(dig(link, "url")))]
                    cited.setdefault(str(dig(page, "title")), []).extend(urls)
            return "continue" not in data

        if titles and not gather(titles, MAX_CONTINUATIONS) and not cited.get(titles[0]):
            gather(titles[:1], 1)
        return cited


def _by_title(edition: str, hits: list[Any]) -> dict[str, SearchResult]:
    articles = {}
    for hit in hits:
        if isinstance(title := dig(hit, "title"), str) and title:
            path = quote(title.replace(" ", "_"), safe=";@$!*(),/~:", errors="replace")  # as MediaWiki writes it
            if url := url_of(f"{edition}/wiki/{path}"):
                articles[title] = SearchResult(url, text_of(title), text_of(dig(hit, "snippet")))
    return articles


def _absolute(url: Any) -> str | None:
    return url_of(f"https:{url}" if isinstance(url, str) and url.startswith("//") else url)
