"""Federated search: each crawl's index gives its best pages, and these are ranked together."""

import logging
import math
import sqlite3
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from focused.core.config import Config
from focused.core.errors import Mistake
from focused.reports.filters import Filters, type_name
from focused.search.catalogue import Counts
from focused.search.highlight import Highlighter
from focused.search.index import Index, IndexReset
from focused.search.professions import Profession
from focused.search.query import Query
from focused.search.ranking import RERANKED, RankedText, Reranker
from focused.search.results import Hit, ResultPage
from focused.storage.index.indexer import facts_of

logger = logging.getLogger(__name__)

MAX_RESULTS = 1000  # that can be paged through
PERSONAL_POOL = 100  # the best pages by BM25 that are reranked for a profession, besides those with its words
LARGE_BACKLOG = 100 << 20  # bytes to index; this many take a few seconds, so the user is told


@dataclass(frozen=True)
class SearchRequest:
    query: Query
    profession: Profession | None = None
    filters: Filters = Filters()  # noqa: RUF009 - it is frozen
    any_term: bool = False  # also pages that hold only some of the words
    page: int = 1
    size: int = 10

    def __post_init__(self) -> None:
        if self.page < 1 or self.size < 1 or (self.page - 1) * self.size >= MAX_RESULTS:
            raise Mistake(f"pages begin at 1 and reach the first {MAX_RESULTS:,} results; filters narrow a search")

    @property
    def window(self) -> slice:
        return slice((self.page - 1) * self.size, min(self.page * self.size, MAX_RESULTS))

    def last_page(self, total: int) -> int:
        return max(math.ceil(min(total, MAX_RESULTS) / self.size), 1)


class Found(NamedTuple):
    score: float
    source: Index
    id: int


class Library:
    def __init__(self, config: Config) -> None:
        self.groups, self.ranker = config.source_groups, Reranker(config)
        self._indexes: dict[Path, Index] = {}
        self._left_out: set[Path] = set()
        self._opening = threading.Lock()

    def close(self) -> None:
        for index in self._indexes.values():
            index.close()

    def forget(self, folder: Path) -> None:
        """Closes the index of a crawl that is about to be deleted."""
        with self._opening:
            if index := self._indexes.pop(folder, None):
                index.close()

    def indexes(self, folders: Sequence[Path], time_limit: float = float("inf")) -> tuple[list[Index], bool]:
        """The folders' indexes, updated for at most `time_limit` seconds, and whether all are now current."""
        indexes, complete, deadline = [], True, time.monotonic() + time_limit
        for folder in folders:
            try:
                with self._opening:
                    index = self._indexes[folder] = self._indexes.get(folder) or Index(folder)
                try:
                    complete &= _catch_up(index, deadline)
                except IndexReset:
                    complete &= _catch_up(index, deadline)
                indexes.append(index)
            except (Mistake, IndexReset, OSError, sqlite3.Error) as error:
                if len(folders) == 1:
                    raise
                if folder not in self._left_out:
                    self._left_out.add(folder)
                    logger.warning("The search leaves out %s: %s", folder, error)
        return indexes, complete

    def search(self, question: SearchRequest, indexes: Sequence[Index]) -> ResultPage:
        """An index that proves damaged is rebuilt, and the search starts over."""
        for _ in indexes:
            try:
                return self._search(question, indexes)
            except IndexReset:
                self.indexes([index.folder for index in indexes])
        return self._search(question, indexes)

    def _search(self, question: SearchRequest, indexes: Sequence[Index]) -> ResultPage:
        query, profession = question.query, question.profession
        found: list[Found] = []
        favoured: set[tuple[Index, int]] = set()
        counts = Counts(question.filters, self.groups)
        for index in indexes if query.terms else ():
            words = profession.words if profession else ()
            matches = index.search(query, question.any_term, words, counts)
            scale = index.ceiling(query) if len(indexes) > 1 and matches.scores else 1
            needed = None if profession or len(indexes) > 1 else max(question.window.stop, RERANKED)
            found += [Found(score / scale, index, number) for number, score in islice(matches.scores.items(), needed)]
            favoured.update((index, number) for number in matches.favoured)
        if len(indexes) > 1:
            found = _without_copies(found)
        shown = self._reranked(question, found, favoured)[question.window]
        highlighter = Highlighter(query)
        hits = [
            hit_of(page, highlighter, item.score, item.source.folder.name) for item, page in _with_pages(shown).items()
        ]
        return ResultPage.of(hits, counts.total, counts.facets, self.groups)

    def _reranked(self, question: SearchRequest, found: list[Found], favoured: set[tuple[Index, int]]) -> list[Found]:
        """The same pages are reranked for every page of results, so paging neither repeats nor skips one."""
        size = PERSONAL_POOL if question.profession else RERANKED if self.ranker.encoder else 0
        pool = _with_pages([item for at, item in enumerate(found) if at < size or item[1:] in favoured])
        candidates = [RankedText(p["title"], p["text"], p.get("language"), item.score) for item, p in pool.items()]
        scores = self.ranker.rerank(question.query.text, candidates, question.profession)
        first = [item._replace(score=score) for item, score in zip(pool, scores, strict=True)]
        rest = [item for item in found[: question.window.stop] if item not in pool]
        scale = min(scores, default=1) / (found[0].score if found else 1)  # so that the scores go on falling
        return sorted(first, key=lambda item: -item.score) + [i._replace(score=i.score * scale) for i in rest]


def hit_of(page: dict[str, Any], highlighter: Highlighter, score: float, crawl: str = "") -> Hit:
    country, content_type, day = facts_of(page)
    text = page["text"] or page.get("anchor") or ""
    heading, _, rest = text.partition("\n\n")
    snippet = highlighter.snippet(rest if rest and heading in page["title"] else text)
    return Hit(page["url"], page["title"][:300], snippet, score, crawl, country, type_name(content_type), day)


def _catch_up(index: Index, deadline: float) -> bool:
    for step, left in enumerate(index.catch_up()):
        if step and time.monotonic() > deadline:
            return False
        if not step and left > LARGE_BACKLOG and deadline == float("inf"):
            logger.warning("Indexing %s MB of pages in %s first", f"{left >> 20:,}", index.folder)
    return True


def _without_copies(found: list[Found]) -> list[Found]:
    """The best first, with a page that several crawls kept only once."""
    keys = {index: index.keys([f.id for f in found if f.source is index]) for index in {f.source for f in found}}
    best: dict[int, Found] = {}
    for item in sorted(found, key=lambda item: -item.score):
        best.setdefault(keys[item.source].get(item.id, 0), item)
    return list(best.values())


def _with_pages(found: Sequence[Found]) -> dict[Found, dict[str, Any]]:
    pages = {index: index.pages([f.id for f in found if f.source is index]) for index in {f.source for f in found}}
    return {item: page for item in found if (page := pages[item.source].get(item.id))}
