"""Where an answer comes from: the asker's log, the crawls' indexes, or the web."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from focused.core.config import Config
from focused.core.identity import user_agent
from focused.documents.language import detect
from focused.search.fetcher import Fetcher
from focused.search.library import Library, Question
from focused.search.live import LiveSearch
from focused.search.log import TOP_RESULTS, Entry, QueryLog
from focused.search.results import Answer, Facets, Hit
from focused.seeds.searcher import Searcher

WEB = "web"  # the stamp of an answer that no crawl can make stale


@dataclass
class Reply:
    answer: Answer
    web: bool = False
    logged_at: float | None = None  # when it was first given, if it comes from the log
    complete: bool = True  # False while a large crawl is still being indexed

    @property
    def unanswered(self) -> bool:
        """No page holds the words, whatever the filters."""
        return self.complete and not any(self.answer.sources.values())


class Engine:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.library = Library(self.config)
        self.can_search_web = bool(self.config.search)

    def from_crawls(
        self,
        question: Question,
        folders: Sequence[Path],
        log: QueryLog | None,
        refresh: bool = False,
        patience: float = float("inf"),
    ) -> Reply:
        """The log keeps the first page of an unfiltered search, and answers with it until a crawl has changed."""
        indexes, complete = self.library.indexes(folders, patience)
        if question.filters or question.any_term or question.page > 1 or not complete:
            log = None
        only = folders[0].name if len(folders) == 1 else ""
        key = _key(question, ["crawl", only])
        used = [self.config[f"FOCUSED_{name}"] for name in ("RELEVANCE", "ENCODER", "SOURCE_GROUPS")]
        stamp = json.dumps([sorted(index.stamp() for index in indexes), question.size, used])
        if log and not refresh and (logged := log.recall(key, stamp)):
            return Reply(logged.answer, logged_at=logged.answered_at)
        reply = Reply(self.library.search(question, indexes), complete=complete)
        if log and reply.answer.total:
            log.record(key, stamp, _entry(question, reply.answer, crawl=only), reply.answer)
        return reply

    def from_web_log(self, question: Question, log: QueryLog) -> Reply | None:
        logged = log.recall(_key(question, WEB), WEB)
        return replace(self.from_hits(question, logged.answer.hits), logged_at=logged.answered_at) if logged else None

    def live_search(self, question: Question, fetcher: Fetcher | None = None) -> LiveSearch:
        """Whoever asks for it must `run` it."""
        searcher = Searcher(self.config, user_agent(self.config), language=detect(question.query.text))
        limit = self.config.search_results
        return LiveSearch(question, limit, searcher, fetcher or Fetcher(self.config), self.library.ranker)

    def log_live_search(self, search: LiveSearch, log: QueryLog) -> None:
        """With all its hits, so that later filters and pages need no fetch either."""
        hits = search.hits()
        if search.fetched and hits and not search.cancelled:
            answer = Answer(hits, len(hits))
            log.record(_key(search.question, WEB), WEB, _entry(search.question, answer, web=True), answer)

    def from_hits(self, question: Question, hits: list[Hit]) -> Reply:
        groups = self.library.groups
        facets = Facets(*(Counter(getattr(hit, name) for hit in hits) for name in ("host", "country", "type")))
        hits = [hit for hit in hits if question.filters.admits(hit, groups)]
        return Reply(Answer.of(hits[question.window], len(hits), facets, groups), web=True)


def _key(question: Question, where: object) -> str:
    query = question.query
    return json.dumps([query.text.casefold(), query.terms, question.profession and question.profession.name, where])


def _entry(question: Question, answer: Answer, web: bool = False, crawl: str = "") -> Entry:
    top = [(hit.title, hit.url) for hit in answer.hits[:TOP_RESULTS]]
    return Entry(question.query.text, web, crawl, bool(question.profession), answer.total, top, time.time())
