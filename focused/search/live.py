"""Searching the web: links from the providers, fetched high queue first, and ranked as they arrive."""

import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import Any

from focused.core.document import Link
from focused.core.errors import Failure, Mistake
from focused.core.reasons import Reason
from focused.search.fetcher import Fetcher
from focused.search.library import SearchRequest, hit_of
from focused.search.ranking import OPENING, RankedText, Reranker
from focused.search.results import Hit
from focused.search.scoring import LiveScorer
from focused.seeds.searcher import NoProviderAnswered, Searcher

DEADLINE = 45.0  # seconds; at the default delay, enough for 40 pages of one host
MAX_LINKS = 500
FIRST_LINKS = 10  # a large search starts to fetch this many while the providers page through the rest
UNFETCHED_WEIGHT = 0.5  # lowers the score of a link that is known only by the provider's snippet
NO_RESULT = {Reason.NOT_FOUND, Reason.SOFT_404, Reason.PARKED, Reason.DUPLICATE, Reason.NOINDEX, Reason.EXCLUDED}


class LiveSearch:
    """`run` blocks. Meanwhile other threads may ask for `hits`, or `cancel` it."""

    def __init__(
        self, question: SearchRequest, limit: int, searcher: Searcher, fetcher: Fetcher, ranker: Reranker
    ) -> None:
        self.question, self._limit = question, min(limit, MAX_LINKS)
        self._searcher, self._fetcher, self._ranker = searcher, fetcher, ranker
        self.links: dict[str, Link] = {}
        self.fetched = 0
        self.error = ""
        self.cancelled = False
        self._fetching = True
        self._scorer = LiveScorer(question.query)
        self._found: list[tuple[Hit, RankedText]] = []
        self._waiting: dict[str, Hit] = {}  # links not yet fetched, in the order of the queues

    def run(self, on_hit: Callable[[Hit], None] = lambda hit: None) -> None:
        asking, deadline = threading.Thread(target=self._ask, daemon=True), threading.Timer(DEADLINE, self._stop)
        with closing(self._fetcher):
            try:
                asking.start()
                deadline.start()
                for page in self._fetcher.pages():
                    self._waiting.pop(page["anchor"], None)
                    self.fetched += 1
                    if hit := self._add(page, self.links.get(page["anchor"], Link(page["url"]))):
                        on_hit(hit)
            finally:
                deadline.cancel()
                self._stop()
            asking.join()
            self._fetching = False
            if self._fetcher.child.process.returncode > 0:
                self.error = "the pages could not be fetched, as the crawler failed"
            elif not self.cancelled:
                self._add_unfetched()

    def cancel(self) -> None:
        self.cancelled = True
        self._stop()

    def hits(self) -> list[Hit]:
        """The fetched pages by rank, then the links that still wait. The encoder reranks only when all are in."""
        words_only, found, question = self._fetching, list(self._found), self.question
        scores = self._ranker.rerank(question.query.text, [pair[1] for pair in found], question.profession, words_only)
        hits = [replace(hit, score=score) for (hit, _), score in zip(found, scores, strict=True)]
        return sorted(hits, key=lambda hit: -hit.score) + (list(self._waiting.values()) if words_only else [])

    def _stop(self) -> None:
        self._searcher.close()
        self._fetcher.child.process.kill()

    def _ask(self) -> None:
        """A profession adds its hint to the query. If that finds too few links, the bare query is sent too."""
        query, profession = self.question.query, self.question.profession
        words = query.positive_text
        shaped = f"{words} {profession.hint}" if profession else words
        try:
            if self._limit <= 2 * FIRST_LINKS or self._queue(shaped, FIRST_LINKS) == FIRST_LINKS:
                self._queue(shaped, self._limit)
            if profession and len(self.links) < self._limit / 2:
                self._queue(words, self._limit)
        except (Failure, Mistake) as error:
            self.error = "" if self.links else error.cause if isinstance(error, NoProviderAnswered) else str(error)
        finally:
            self._fetcher.fetch([])

    def _queue(self, words: str, count: int) -> int:
        found = self._searcher.search(words, count, phrases=True)
        if new := [link for link in found if link.url not in self.links][: self._limit - len(self.links)]:
            self.links |= {link.url: link for link in new}
            queued = self._scorer.queued(new)
            for url, _ in queued:
                page = {"url": url, "title": self.links[url].anchor, "text": self.links[url].context}
                self._waiting[url] = replace(hit_of(page, self._scorer.highlighter, 0), unfetched="it waits its turn")
            self._fetcher.fetch(queued)
        return len(found)

    def _add(self, page: dict[str, Any], link: Link, unfetched: str = "") -> Hit | None:
        title, text = page.get("title") or link.anchor, page.get("text") or link.context
        if not self._scorer.admits(title, text):
            return None
        score = self._scorer.of_page(page["url"], title, text) * (UNFETCHED_WEIGHT if unfetched else 1)
        hit = hit_of(page | {"title": title, "text": text, "anchor": ""}, self._scorer.highlighter, score)
        hit.unfetched = unfetched
        self._found.append((hit, RankedText(title, text[:OPENING], page.get("language"), score)))
        return hit

    def _add_unfetched(self) -> None:
        """Many sites shut crawlers out. Their pages are still results, described by the provider's snippet."""
        for url, reason in self._fetcher.failures(list(self._waiting)).items():
            if reason not in NO_RESULT:
                self._add({"url": url}, self.links[url], reason.meaning if reason else "time ran out")
