"""Runs a crawl in a child process, for the Python API, the dashboard, `compare`, live search and example pages.

Parent and child exchange lines of JSON over pipes, where no other user can read a password. A crawl stops
cleanly on a further line, or when the pipe closes. That needs no signal, so it works on Windows and after a kill.
"""

import contextlib
import json
import logging
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TextIO

from focused.core.config import Config
from focused.core.document import Document
from focused.core.errors import Failure, Mistake
from focused.reports.why import explain
from focused.storage.database import DATABASE
from focused.storage.reader import CrawlFolder
from focused.strategies.base import Move, Page, Strategy

logger = logging.getLogger(__name__)

LOG_TAIL = 2000  # characters of the child's output that are kept for its error message
FETCHING_SETTINGS = (
    *("DOWNLOAD_DELAY", "DOWNLOAD_TIMEOUT", "DOWNLOAD_MAXSIZE", "DOWNLOAD_VERIFY_CERTIFICATES", "ROBOTSTXT_OBEY"),
    *("CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN", "USER_AGENT", "ROBOTSTXT_USER_AGENT", "FOCUSED_CONTACT"),
    *("FOCUSED_ALLOW_PRIVATE", "FOCUSED_TRUST_SEEDS", "FOCUSED_EXCLUDE_DOMAINS", "FOCUSED_DENY", "FOCUSED_GEOIP_DB"),
)
SEEDS_ONLY = {
    "FOCUSED_STRATEGY": "focused.crawl.child.SeedsOnly",
    "FOCUSED_RELEVANCE": "lexical",
    "FOCUSED_SEARCH": "none",
    "FOCUSED_REDIS_URL": "",
    "FOCUSED_SITEMAPS": False,
    "FOCUSED_INDEX": False,
    "FOCUSED_CLOSING_PASS": False,
    "FOCUSED_OUTAGE_WAIT": 0,
    "FOCUSED_PROGRESS": False,
}


class ChildCrawl:
    """Starts `module` and sends it `order`. With `echo`, what the child prints also goes to standard error."""

    def __init__(self, module: str, order: object, echo: bool = False) -> None:
        line = json.dumps(order, default=_plain)
        paths = os.pathsep.join(map(os.path.abspath, sys.path))  # they may include a zipped egg
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            env={**os.environ, "PYTHONPATH": paths, "PYTHONIOENCODING": "utf-8"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            # Ctrl-C must reach the parent only, because a second interrupt would cut the crawl off.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.stopped, self._log = False, ""
        self._log_reader = threading.Thread(target=self._read_log, args=(echo,), daemon=True)
        self._log_reader.start()
        self.send(line)

    @classmethod
    def start(cls, spider: str, arguments: Mapping[str, Any], settings: Mapping[str, Any], echo: bool = False) -> Self:
        """`scrapy crawl`, whose arguments may be lists. A crawl that succeeds prints its folder, as JSON."""
        return cls("focused.api.child", [spider, arguments, settings], echo)

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def send(self, line: str) -> None:
        with contextlib.suppress(OSError, ValueError):  # the child has ended
            print(line, file=self.process.stdin, flush=True)

    def lines(self) -> Iterator[str]:
        """What the child prints to `connect_to_parent`'s output, until it ends."""
        return iter(self.process.stdout or ())

    def stop(self) -> None:
        """Asks the crawl to finish the pages in flight and end. It does not wait."""
        self.stopped = True
        self.send("null")

    def wait(self) -> list[str]:
        """Returns the child's lines, or raises its error. An interrupt stops the crawl cleanly."""
        try:
            lines = list(self.lines())
            self.process.wait()
        finally:
            self.close()
        if error := self.error():
            raise error
        return lines

    def close(self, grace: float | None = None) -> None:
        """Stops the crawl, and kills it if it has not ended after `grace` seconds."""
        self.stop()
        with contextlib.suppress(OSError, subprocess.TimeoutExpired), self.process:
            try:
                self.process.wait(grace)
            finally:
                self.process.kill()
                self._log_reader.join(5)

    def error(self) -> Mistake | Failure | None:
        """The error with which the child ended, if it did."""
        if not (status := self.process.poll()):
            return None
        self._log_reader.join(5)
        message = self._log.rpartition("error: ")[2].strip() or f"the crawl's process ended with status {status}"
        return Mistake(message) if status == 2 else Failure(message)

    def _read_log(self, echo: bool) -> None:
        with contextlib.suppress(ValueError):  # `close` has closed the pipe
            for line in self.process.stderr or ():
                self._log = (self._log + line)[-LOG_TAIL:]
                if echo:
                    sys.stderr.write(line)


def connect_to_parent() -> tuple[TextIO, TextIO]:
    """In the child: the pipes from and to the parent. They are moved off the standard streams, so that what a plug-in
    prints cannot disturb them, and a blocked read of standard input cannot stall imports on Windows.
    """
    pipes = os.fdopen(os.dup(0), encoding="utf-8"), os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def _plain(value: Any) -> Any:
    if isinstance(value, type):
        if value.__module__ == "__main__" or "<locals>" in value.__qualname__:
            raise Mistake(f"the crawl's process cannot import {value.__name__}; put it in a .py file of its own")
        return f"{value.__module__}.{value.__qualname__}"
    return dict(value) if isinstance(value, Mapping) else list(value) if isinstance(value, Iterable) else str(value)


class SeedsOnly(Strategy):
    def visit(self, page: Page) -> Iterable[Move]:
        return ()


def seeds_only_settings(config: Config) -> dict[str, Any]:
    """Settings for a crawl that follows no link, with the user's politeness, limits and address guard."""
    return {name: config[name] for name in FETCHING_SETTINGS if config.get(name) is not None} | SEEDS_ONLY


def fetch_documents(urls: Sequence[str], config: Config, named: bool = True) -> list[Document]:
    """The pages that could be fetched, each under the URL that was asked for. Warnings name the others.

    URLs that the user has not `named`, such as search results, cannot be private addresses.
    """
    if not urls:
        return []
    settings = seeds_only_settings(config) | ({} if named else {"FOCUSED_TRUST_SEEDS": False})
    with tempfile.TemporaryDirectory() as out:
        arguments = {"topic": "any page", "seeds": urls, "out": out, "max_pages": 3 * len(urls)}
        try:
            ChildCrawl.start("bfs", arguments, settings).wait()
        except (Mistake, Failure) as error:
            if not Path(out, DATABASE).exists():
                logger.warning("The pages could not be fetched: %s", error)
                return []
        with CrawlFolder(out) as folder:
            return [document for url in urls if (document := _document(folder, url))]


def _document(folder: CrawlFolder, url: str) -> Document | None:
    final = folder.final_url(url)
    document = folder.document(final)
    if not document or document.wall:
        logger.warning("%s: %s", url, explain(folder, final).verdict)
        return None
    document.url = url
    return document
