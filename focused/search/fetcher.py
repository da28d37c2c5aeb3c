"""Fetches a live search's links through a crawl in a child process, `fetcher_main.py`, so all its rules apply."""

import json
import tempfile
from collections.abc import Iterator
from typing import Any

from focused.core.config import Config
from focused.core.reasons import Reason
from focused.crawl.child import ChildCrawl, seeds_only_settings
from focused.reports.why import explain
from focused.storage.reader import CrawlFolder


class Fetcher:
    """Serves one search. Its process starts at once and waits for links, so it can be made in advance."""

    def __init__(self, config: Config) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="focused-", ignore_cleanup_errors=True)
        self.child = ChildCrawl("focused.search.fetcher_main", [self._scratch.name, seeds_only_settings(config)])

    def fetch(self, links: list[tuple[str, float]]) -> None:
        """Queues URLs with their scores. An empty list says that no more will come."""
        self.child.send(json.dumps(links))

    def pages(self) -> Iterator[dict[str, Any]]:
        """The pages as they arrive. A page's `anchor` is the URL that was asked for."""
        yield from (json.loads(line) for line in self.child.lines() if line.endswith("\n"))
        self.child.process.wait()

    def failures(self, urls: list[str]) -> dict[str, Reason | None]:
        """Why each link gave no page, or None if its turn never came. Links that lead to a kept page are left out."""
        with CrawlFolder(self._scratch.name) as crawl:
            outcomes = {url: explain(crawl, crawl.final_url(url)) for url in urls}
            fetched = {url for url in urls if crawl.last_fetch(crawl.final_url(url))}
        return {url: outcome.reason for url, outcome in outcomes.items() if outcome.reason or url not in fetched}

    def close(self) -> None:
        self.child.close(grace=0)
        self._scratch.cleanup()
