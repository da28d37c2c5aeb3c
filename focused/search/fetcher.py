"""Fetches a live search's links through a crawl in a child process, `fetcher_main.py`, so all its rules apply."""

import contextlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from focused.core.config import Config
from focused.crawl.child import child_command, fetching_settings
from focused.reports.why import Explanation, explain
from focused.storage.index.indexer import page_of
from focused.storage.reader import CrawlFolder


class Fetcher:
    """It serves one search. It starts at once and then waits, so it may be made well ahead."""

    def __init__(self, config: Config) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="focused-", ignore_cleanup_errors=True)
        # In a session of its own, Ctrl-C reaches only this process, which then ends the child.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "focused.search.fetcher_main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=child_command()[1],
            start_new_session=True,
        )
        self.send([self._scratch.name, fetching_settings(config)])

    def send(self, message: list[Any]) -> None:
        """Links with their scores. An empty list says that no more will come."""
        assert self.process.stdin
        with contextlib.suppress(BrokenPipeError, ValueError):  # it has been ended
            self.process.stdin.write(json.dumps(message).encode() + b"\n")
            self.process.stdin.flush()

    def pages(self) -> Iterator[dict[str, Any]]:
        """As they come. A page's `anchor` is the link that led to it."""
        assert self.process.stdout
        yield from filter(None, map(page_of, self.process.stdout))
        self.process.wait()

    def explain(self, urls: list[str]) -> Iterator[Explanation]:
        """What came of each link, at the end of its redirects."""
        with CrawlFolder(Path(self._scratch.name)) as crawl:
            yield from (explain(crawl, crawl.final_url(url)) for url in urls)

    def close(self) -> None:
        with contextlib.suppress(BrokenPipeError), self.process:
            self.process.kill()
        self._scratch.cleanup()
