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
from focused.search.library import Question, hit_of
from focused.search.ranking import OPENING, Candidate, Ranker
from focused.search.results import Hit
from focused.search.weights import Weights
from focused.seeds.searcher import Searcher

DEADLINE = 45.0  # seconds; at the default delay, enough for 40 pages of one host
MAX_LINKS = 500
FIRST_LINKS = 10  # of a search for more than twice as many are fetched while the providers page through the rest
UNFETCHED_WEIGHT = 0.5  # of a link that is known only by the provider's words
NO_RESULT = {Reason.NOT_FOUND, Reason.SOFT_404, Reason.PARKED, Reason.DUPLICATE, Reason.NOINDEX, Reason.EXCLUDED}


class LiveSearch:
    """`run` blocks. Meanwhile other threads may ask for `hits`, or `cancel` it."""

    def __init__(self, question: Question, limit: int, searcher: Searcher, fetcher: Fetcher, ranker: Ranker) -> None:
        self.question, self._limit = question, min(limit, MAX_LINKS)
        self._searcher, self._fetcher, self._ranker = searcher, fetcher, ranker
        self.links: dict[str, Link] = {}
        self.fetched = 0
        self.error = ""
        self.cancelled = False
        self._fetching = True
        self._weights = Weights(question.query)
        self._found: list[tuple[Hit, Candidate]] = []
        self._waiting: dict[str, Hit] = {}  # by the provider's words, in the order of the queues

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
            if self._fetcher.process.returncode > 0:
                self.error = "the pages could not be fetched, as the crawler failed"
            elif not self.cancelled:
                self._add_unfetched([self.links[url] for url in self._waiting])

    def cancel(self) -> None:
        self.cancelled = True
        self._stop()

    def hits(self) -> list[Hit]:
        """So far: the best first, then the links that still wait. The encoder holds none up; it reads at the end."""
        hasty, found, question = self._fetching, list(self._found), self.question
        scores = self._ranker.rerank(question.query.text, [pair[1] for pair in found], question.profession, hasty)
        hits = [replace(hit, score=score) for (hit, _), score in zip(found, scores, strict=True)]
        return sorted(hits, key=lambda hit: -hit.score) + (list(self._waiting.values()) if hasty else [])

    def _stop(self) -> None:
        self._searcher.close()
        self._fetcher.process.kill()

    def _ask(self) -> None:
        """A profession adds its hint. Where that leaves too few links, the bare query fills up."""
        query, profession = self.question.query, self.question.profession
        words = " ".join(word for word in query.text.split() if not (query.excluded and word.startswith("-")))
        shaped = f"{words} {profession.hint}" if profession else words
        try:
            if self._limit <= 2 * FIRST_LINKS or self._queue(shaped, FIRST_LINKS) == FIRST_LINKS:
                self._queue(shaped, self._limit)
            if profession and len(self.links) < self._limit / 2:
                self._queue(words, self._limit)
        except (Failure, Mistake) as error:
            self.error = "" if self.links else str(error).partition(". To crawl without one")[0]
        finally:
            self._fetcher.send([])

    def _queue(self, words: str, count: int) -> int:
        found = self._searcher.search(words, count)
        if new := [link for link in found if link.url not in self.links][: self._limit - len(self.links)]:
            self.links |= {link.url: link for link in new}
            queued = self._weights.queued(new)
            for url, _ in queued:
                page = {"url": url, "title": self.links[url].anchor, "text": self.links[url].context}
                self._waiting[url] = replace(hit_of(page, self._weights.highlighter, 0), unfetched="it waits its turn")
            self._fetcher.send(queued)
        return len(found)

    def _add(self, page: dict[str, Any], link: Link, unfetched: str = "") -> Hit | None:
        title, text = page.get("title") or link.anchor, page.get("text") or link.context
        if self._weights.excludes(title, text):
            return None
        score = self._weights.of_page(page["url"], title, text) * (UNFETCHED_WEIGHT if unfetched else 1)
        hit = hit_of(page | {"title": title, "text": text, "anchor": ""}, self._weights.highlighter, score)
        hit.unfetched = unfetched
        self._found.append((hit, Candidate(title, text[:OPENING], page.get("language"), score)))
        return hit

    def _add_unfetched(self, links: list[Link]) -> None:
        """Many sites shut crawlers out. Their pages are results all the same."""
        for link, outcome in zip(links, self._fetcher.explain([link.url for link in links]), strict=False):
            if outcome.reason not in NO_RESULT and not outcome.verdict.startswith("kept"):
                self._add({"url": link.url}, link, outcome.reason.meaning if outcome.reason else "time ran out")
