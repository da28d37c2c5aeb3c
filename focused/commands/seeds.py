"""`scrapy seeds`: find and rank start pages."""

from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING

from focused.api.cli import BaseCommand
from focused.core.errors import Failure, Mistake
from focused.core.terminal import printable
from focused.core.values import listed, number

if TYPE_CHECKING:
    from focused.seeds.searcher import Searcher

MAX_SEEDS = 500
MAX_LISTED = 1_000_000


class Command(BaseCommand):
    def syntax(self) -> str:
        return '"topic" [options]'

    def short_desc(self) -> str:
        return "Find and rank start pages for a topic, as a list that -a seeds= reads"

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("-n", "--limit", metavar="N", help="how many (default: as many as a crawl takes)")
        parser.add_argument("--language", default="", help="search in this language")
        parser.add_argument("--country", default="", help="name these countries in the search")
        parser.add_argument("--no-fetch", action="store_true", help="rank the results without fetching them")
        parser.add_argument("--linking-to", metavar="URL", help="in place of a topic: pages that point at this site")
        parser.add_argument("--under", metavar="DOMAIN", help="list a site's pages or a suffix's hosts by Common Crawl")

    def execute(self, args: list[str], opts: Namespace) -> None:
        for word in args:
            if word.startswith("-"):
                raise Mistake(f"unknown option {word}")
        if bool(args or opts.under) == bool(opts.linking_to):
            raise Mistake(
                'name a topic, as in: scrapy seeds "coral reefs"; or else a site with --linking-to or --under'
            )
        most = MAX_LISTED if opts.under else MAX_SEEDS
        limit = None if opts.limit is None else number("--limit", opts.limit, int, 1, most)
        if opts.under:
            lines = self._under(" ".join(args), limit or MAX_LISTED, opts)
        elif args:
            lines = self._for_topic(" ".join(args), limit or self.config.search_results, opts)[:limit]
        else:
            lines = self._linking_to(limit or self.config.search_results, opts)
        for url, reason in lines:
            print(f"{url}  # {printable(reason)}")

    def _for_topic(self, words: str, limit: int, opts: Namespace) -> list[tuple[str, str]]:
        from focused.crawl.child import fetch_documents
        from focused.crawl.factories import load_relevance
        from focused.relevance.topics.loading import load_topic
        from focused.seeds.detector import find_seeds

        topic = load_topic(words, self.config.taxonomy)
        searcher = self._searcher(opts, topic.language)
        relevance = load_relevance(topic, self.config, searcher.language)
        fetch = None if opts.no_fetch else partial(fetch_documents, config=self.config, named=False)
        return [
            (seed.url, " ".join(filter(None, [f"{seed.score:.2f}", printable(seed.title, 60), f"({seed.reason})"])))
            for seed in find_seeds(topic, relevance, searcher, limit, fetch)
        ]

    def _under(self, words: str, limit: int, opts: Namespace) -> list[tuple[str, str]]:
        from focused.relevance.topics.loading import load_topic
        from focused.seeds.detector import directory_terms
        from focused.storage.job import domain_of

        domain, topic = domain_of(opts.under, "--under"), load_topic(words, self.config.taxonomy) if words else None
        searcher = self._searcher(opts, topic.language if topic else None, "commoncrawl")
        terms = directory_terms(topic, searcher.language) if topic else []
        if not (links := searcher.sites(terms, [domain], limit).get("commoncrawl")):
            raise Failure(f"Common Crawl's latest crawl has no page under {domain}")
        return [(link.url, f"{link.anchor} (listed by commoncrawl)".lstrip()) for link in links]

    def _linking_to(self, limit: int, opts: Namespace) -> list[tuple[str, str]]:
        from focused.core.seedlists import url_of
        from focused.core.urls import host_of

        if not (url := url_of(opts.linking_to)):
            raise Mistake(f"--linking-to needs a URL or a host name, not {opts.linking_to!r}")
        if not (links := self._searcher(opts).backlinks(url, limit)):
            raise Failure(f"the search found no page that points at {host_of(url)}")
        return [(link.url, f"{printable(link.anchor, 60)} (points at {host_of(url)})".lstrip()) for link in links]

    def _searcher(self, opts: Namespace, language: str | None = None, provider: str = "") -> "Searcher":
        from focused.core.identity import user_agent
        from focused.documents.countries.names import country_codes, language_codes
        from focused.seeds.searcher import Searcher

        config = self.config | {"FOCUSED_SEARCH": provider} if provider else self.config
        if not config.search:
            raise Mistake("FOCUSED_SEARCH is none; choose a provider, such as -s FOCUSED_SEARCH=wikipedia")
        language = next(iter(language_codes(listed(opts.language))), language)
        return Searcher(config, user_agent(config), None, language, country_codes(listed(opts.country)))
