"""Answers a search from the query log, the crawls' indexes or the web."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from focused.core.config import Config
from focused.core.identity import user_agent
from focused.documents.language import detect
from focused.reports.filters import Filters
from focused.search.fetcher import Fetcher
from focused.search.library import Library, SearchRequest
from focused.search.live import LiveSearch
from focused.search.log import TOP_RESULTS, LoggedQuery, QueryLog
from focused.search.results import Facets, Hit, ResultPage, facet_filters
from focused.seeds.searcher import Searcher

WEB = "web"  # the cache stamp of web results, which no crawl can make stale


@dataclass
class SearchResponse:
    answer: ResultPage
    web: bool = False
    logged_at: float | None = None  # when the search was first run, if the results come from the log
    complete: bool = True  # False while a large crawl is still being indexed
    unanswered: bool = False  # no page holds the words, whatever the filters


class SearchEngine:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.library = Library(self.config)
        self.can_search_web = bool(self.config.search)

    def from_crawls(
        self,
        question: SearchRequest,
        folders: Sequence[Path],
        log: QueryLog | None,
        refresh: bool = False,
        time_limit: float = float("inf"),
    ) -> SearchResponse:
        """The log keeps the first page of an unfiltered search, and answers with it until a crawl has changed."""
        indexes, complete = self.library.indexes(folders, time_limit)
        if question.filters or question.any_term or question.page > 1 or not complete:
            log = None
        only = folders[0].name if len(folders) == 1 else ""
        key = _key(question, ["crawl", only])
        used = [self.config.relevance, self.config.encoder, self.config.source_groups]
        stamp = json.dumps([sorted(index.stamp() for index in indexes), question.size, used])
        if log and not refresh and (logged := log.recall(key, stamp)):
            return SearchResponse(logged.answer, logged_at=logged.answered_at)
        reply = SearchResponse(self.library.search(question, indexes), complete=complete)
        if complete and not reply.answer.total:
            unfiltered = replace(question, filters=Filters(), page=1)
            reply.unanswered = not (question.filters and self.library.search(unfiltered, indexes).total)
        if log and reply.answer.total:
            log.record(key, stamp, _entry(question, reply.answer, crawl=only), reply.answer)
        return reply

    def from_web_log(self, question: SearchRequest, log: QueryLog) -> SearchResponse | None:
        logged = log.recall(_key(question, WEB), WEB)
        return replace(self.from_hits(question, logged.answer.hits), logged_at=logged.answered_at) if logged else None

    def live_search(self, question: SearchRequest, fetcher: Fetcher | None = None) -> LiveSearch:
        """The caller must `run` the search, which also ends its child process."""
        searcher = Searcher(self.config, user_agent(self.config), language=detect(question.query.text))
        limit = self.config.search_results
        return LiveSearch(question, limit, searcher, fetcher or Fetcher(self.config), self.library.ranker)

    def log_live_search(self, search: LiveSearch, log: QueryLog) -> None:
        """Logs every hit, so that filtering and paging later need no fetch."""
        hits = search.hits()
        if search.fetched and hits and not search.cancelled:
            answer = ResultPage(hits, len(hits))
            log.record(_key(search.question, WEB), WEB, _entry(search.question, answer, web=True), answer)

    def from_hits(self, question: SearchRequest, hits: list[Hit]) -> SearchResponse:
        groups = self.library.groups
        pairs = zip(("host", "country", "type"), facet_filters(question.filters), strict=True)
        facets = Facets(*(Counter(getattr(h, name) for h in hits if h.passes(each, groups)) for name, each in pairs))
        hits = [hit for hit in hits if hit.passes(question.filters, groups)]
        return SearchResponse(ResultPage.of(hits[question.window], len(hits), facets, groups), web=True)


def _key(question: SearchRequest, where: object) -> str:
    query = question.query
    return json.dumps([query.text.casefold(), query.terms, question.profession and question.profession.name, where])


def _entry(question: SearchRequest, answer: ResultPage, web: bool = False, crawl: str = "") -> LoggedQuery:
    top = [(hit.title, hit.url) for hit in answer.hits[:TOP_RESULTS]]
    return LoggedQuery(question.query.text, web, crawl, bool(question.profession), answer.total, top, time.time())
