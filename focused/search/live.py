"""Searching the web: links from the providers, fetched by a crawl of their own and ranked as they arrive."""

import contextlib
import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from scrapy.settings import BaseSettings

from focused.config import read_config
from focused.documents.language import detect
from focused.documents.model import Link
from focused.errors import Failure, Mistake
from focused.fetching import child_command
from focused.identity import user_agent
from focused.reasons import Reason
from focused.reports.why import explain
from focused.search.indexer import page_of
from focused.search.library import Question, hit_of
from focused.search.ranking import OPENING, Candidate, Ranker
from focused.search.results import Hit
from focused.search.weights import Weights
from focused.seeds.searcher import Searcher
from focused.store.reader import CrawlFolder

DEADLINE = 45.0  # seconds of fetching; at the default delay, enough for 40 pages of one host
MAX_LINKS = 500
UNFETCHED_WEIGHT = 0.5  # of a link that is known only by the provider's words
NO_RESULT = {Reason.NOT_FOUND, Reason.SOFT_404, Reason.PARKED, Reason.DUPLICATE, Reason.NOINDEX, Reason.EXCLUDED}
PASSED_ON = (
    *("DOWNLOAD_DELAY", "DOWNLOAD_TIMEOUT", "DOWNLOAD_MAXSIZE", "DOWNLOAD_VERIFY_CERTIFICATES", "ROBOTSTXT_OBEY"),
    *("CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN", "USER_AGENT", "ROBOTSTXT_USER_AGENT", "FOCUSED_CONTACT"),
    *("FOCUSED_ALLOW_PRIVATE", "FOCUSED_EXCLUDE_DOMAINS", "FOCUSED_DENY", "FOCUSED_GEOIP_DB"),
)


class LiveSearch:
    """`run` blocks. Meanwhile other threads may ask for `hits`, or `cancel` it."""

    def __init__(self, question: Question, settings: BaseSettings, ranker: Ranker) -> None:
        self.question, self._settings, self._ranker = question, settings, ranker
        self.links: dict[str, Link] = {}
        self.fetched = 0
        self.error = ""
        self.cancelled = False
        config = read_config(settings)
        self._limit = min(config["FOCUSED_SEARCH_RESULTS"], MAX_LINKS)
        self._searcher = Searcher(config, user_agent(settings), language=detect(question.query.text))
        self._weights = Weights(question.query)
        self._found: list[tuple[Hit, Candidate]] = []
        self._child: subprocess.Popen[bytes] | None = None

    def run(self, on_hit: Callable[[Hit], None] = lambda hit: None) -> None:
        try:
            with tempfile.TemporaryDirectory(prefix="focused-") as scratch:
                self._run(Path(scratch), on_hit)
        except (Failure, Mistake, OSError) as error:
            self.error = str(error).partition(". To crawl without one")[0]
        finally:
            self._searcher.close()

    def cancel(self) -> None:
        self.cancelled = True
        self._searcher.close()
        if self._child:
            self._child.kill()

    def hits(self) -> list[Hit]:
        """So far, the best first."""
        found = list(self._found)
        scores = self._ranker.rerank(self.question.query.text, [pair[1] for pair in found], self.question.profession)
        hits = [replace(hit, score=score) for (hit, _), score in zip(found, scores, strict=True)]
        return sorted(hits, key=lambda hit: -hit.score)

    def _run(self, folder: Path, on_hit: Callable[[Hit], None]) -> None:
        with self._fetcher(folder) as child:
            assert child.stdout
            self.links = {link.url: link for link in self._ask_providers()}
            if not self.links or self.cancelled:
                return
            _send(child, self._weights.queued(list(self.links.values())))
            waiting, deadline = dict(self.links), threading.Timer(DEADLINE, child.kill)
            deadline.daemon = True
            deadline.start()
            for page in filter(None, map(page_of, child.stdout)):
                self.fetched += 1
                link = waiting.pop(page["anchor"], Link(page["url"]))
                page |= {"title": page["title"] or link.anchor, "text": page["text"] or link.context, "anchor": ""}
                if hit := self._add(page):
                    on_hit(hit)
            deadline.cancel()
        if not self.cancelled:
            self._add_unfetched(folder, list(waiting.values()))

    @contextlib.contextmanager
    def _fetcher(self, folder: Path) -> Iterator["subprocess.Popen[bytes]"]:
        _, environment = child_command()
        command = [sys.executable, "-P", "-m", "focused.search.fetcher"]
        pipe = subprocess.PIPE
        # In a session of its own, Ctrl-C reaches only this process, which then ends the child.
        child = subprocess.Popen(command, 1 << 16, stdin=pipe, stdout=pipe, env=environment, start_new_session=True)
        with child:
            self._child, settings = child, self._settings
            try:
                _send(child, [str(folder), {name: settings[name] for name in PASSED_ON if settings.getpriority(name)}])
                yield child
            finally:
                child.kill()

    def _ask_providers(self) -> list[Link]:
        """A profession adds its hint. Where that leaves too few links, the bare query fills up."""
        query, profession = self.question.query, self.question.profession
        words = " ".join(word for word in query.text.split() if not (query.excluded and word.startswith("-")))
        links = self._searcher.search(f"{words} {profession.hint}", self._limit) if profession else []
        if len(links) < self._limit / 2:
            known = {link.url for link in links}
            links += [link for link in self._searcher.search(words, self._limit) if link.url not in known]
        return links[: self._limit]

    def _add(self, page: dict[str, Any], unfetched: str = "") -> Hit | None:
        title, text = page["title"], page["text"]
        if self._weights.excludes(title, text):
            return None
        score = self._weights.of_page(page["url"], title, text) * (UNFETCHED_WEIGHT if unfetched else 1)
        hit = replace(hit_of(page, self._weights.highlighter, score), unfetched=unfetched)
        self._found.append((hit, Candidate(title, text[:OPENING], page.get("language"), score)))
        return hit

    def _add_unfetched(self, folder: Path, links: list[Link]) -> None:
        """Many sites shut crawlers out. Their pages are results all the same."""
        with CrawlFolder(folder) as crawl:
            for link in links:
                url, hops = link.url, set()
                while url not in hops and (fetch := crawl.last_fetch(url)) and fetch["reason"] == Reason.REDIRECT:
                    hops.add(url)
                    url = fetch["detail"]
                explanation = explain(crawl, url)
                if (reason := explanation.reason) not in NO_RESULT and not explanation.verdict.startswith("kept"):
                    page = {"url": link.url, "title": link.anchor, "text": link.context}
                    self._add(page, reason.meaning if reason else "time ran out")


def _send(child: "subprocess.Popen[bytes]", message: object) -> None:
    assert child.stdin
    child.stdin.write(json.dumps(message).encode() + b"\n")
    child.stdin.flush()
