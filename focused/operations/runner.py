"""Starts, resumes, refreshes and stops crawls. Each is an ordinary `scrapy crawl`, which a terminal can resume too."""

import contextlib
import itertools
import re
import shutil
import sqlite3
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from focused.core.config import Config
from focused.core.errors import Failure, Mistake
from focused.core.reasons import GUESSES, Reason
from focused.crawl.child import ChildCrawl
from focused.operations.crawl import CrawlView
from focused.operations.fields import CRAWL_ARGUMENTS, SCOPE_SETTINGS, FieldErrors, read_fields, read_new_crawl
from focused.relevance.classifier.model import FILE_NAME
from focused.relevance.topics.loading import load_topic
from focused.storage.job import folder_for

MAX_RUNNING = 4
GRACE = 30  # seconds in which a crawl must stop when its server does


class CrawlExists(Mistake):
    def __init__(self, name: str) -> None:
        super().__init__(f"the crawl {name} has this topic already; resume it, or ask for a new one")
        self.name = name


@dataclass
class Launch:
    """One run of a crawl. It outlives its process, so that its error and what was typed can still be shown."""

    child: ChildCrawl
    folder: Path
    spider: str
    typed: Mapping[str, str]  # the fields of a new crawl; empty for a resume or a refresh
    error: Mistake | Failure | None = None
    failures: list[str] = field(default_factory=list)  # why the start pages of a new crawl gave no page
    ended: threading.Event = field(default_factory=threading.Event)

    @property
    def alive(self) -> bool:
        return not self.ended.is_set()

    def supervise(self) -> None:
        """Waits for the process. A new crawl that fetched no page leaves no folder behind."""
        try:
            self.child.process.wait()
            self.error = None if self.child.stopped else self.child.error()
            self.child.close()
            if self.typed:
                self._discard_if_empty()
        finally:
            self.ended.set()

    def _discard_if_empty(self) -> None:
        try:
            status = CrawlView(self.folder).status()
        except (Mistake, Failure, OSError, sqlite3.Error):
            with contextlib.suppress(OSError):
                self.folder.rmdir()
            return
        if not status["pages"] and not status["running"]:
            self.failures = status["failures"]
            shutil.rmtree(self.folder, ignore_errors=True)


class Runner:
    """Thread-safe. The folder, the settings and every other path are chosen here, never by the client."""

    def __init__(self, root: Path, config: Config) -> None:
        self._root, self._config, self._lock = root, config, threading.RLock()
        self.launches: dict[str, Launch] = {}

    def running(self, name: str) -> Launch | None:
        launch = self.launches.get(name)
        return launch if launch and launch.alive else None

    def start(self, typed: Mapping[str, str]) -> str:
        """Returns the new crawl's name. Unless `new` is set, a topic that has a crawl raises `CrawlExists`."""
        arguments = {name: value for name, value in read_new_crawl(typed, self._config).items() if value}
        spider, topic = arguments.pop("spider"), load_topic(arguments["topic"], self._config.taxonomy).name
        demo = bool(typed.get("demo"))
        arguments |= {"replay": "demo"} if demo else {}
        first = folder_for(None, f"{topic} demo" if demo else topic, spider, str(self._root))
        folders = itertools.chain([first], (first.with_name(f"{first.name}-{n}") for n in itertools.count(2)))
        with self._lock:
            folder = next(folder for folder in folders if not folder.exists() and not self.running(folder.name))
            if not typed.get("new") and self._holds(first, topic, demo):
                raise CrawlExists(first.name)
            self._launch(folder, spider, arguments, {"FOCUSED_TRUST_SEEDS": False}, typed)
        return folder.name

    def resume(self, crawl: CrawlView, typed: Mapping[str, str]) -> None:
        """A field that is left out keeps its stored value, and an empty one clears it."""
        values = read_fields(typed, (*CRAWL_ARGUMENTS, "more_pages", *SCOPE_SETTINGS), self._config)
        (job, stored), pages = crawl.job_and_settings(), crawl.status()["pages"]
        if more := values.get("more_pages"):
            values["max_pages"] = pages + more
        if values.get("max_pages", pages) < pages:
            raise FieldErrors({"max_pages": f"the crawl has {pages:,} pages already"})
        arguments = {name: values[name] for name in CRAWL_ARGUMENTS if name in values}
        if not arguments.get("seeds"):
            arguments.pop("seeds", None)
        settings = {setting: values[name] for name, setting in SCOPE_SETTINGS.items() if name in values}
        if "seeds" in arguments or set(arguments.get("domains", ())) - set(job["domains"]):
            settings["FOCUSED_TRUST_SEEDS"] = False  # a client cannot name a private address
        if "classifier" in typed:
            settings["FOCUSED_CLASSIFIER"] = str(crawl.path.resolve() / FILE_NAME) if typed["classifier"] else ""
        arguments |= {"topic": job["topic"], "replay": job["replay"]}
        self._launch(crawl.path, job["spider"], arguments, _limits(stored) | settings)

    def overrule(self, crawl: CrawlView, reason: Reason, url: str | None = None) -> None:
        """Stops one guess from being made of this URL, or of any. The crawl resumes, to take in what it had refused."""
        if reason not in GUESSES:
            raise Mistake("only a guess can be overruled: a trap, a wall or a duplicate")
        (job, stored), status = crawl.job_and_settings(), crawl.status()
        rules = [*stored.get("FOCUSED_OVERRULE", ()), f"{reason}:^{re.escape(url)}$" if url else reason]
        # A link that was never fetched needs room in the budget.
        needed = (1 if url else status["reasons"].get(reason, 0)) if reason is Reason.TRAP else 0
        budget = max(job["max_pages"], status["pages"] + needed)
        self.resume(crawl, {"overrule": "\n".join(dict.fromkeys(rules)), "max_pages": str(budget)})

    def refresh(self, crawl: CrawlView, everything: bool) -> None:
        """Recrawls the pages that are due, or all."""
        settings = _limits(crawl.job_and_settings()[1]) | {"FOCUSED_RECRAWL_ALL": everything}
        self._launch(crawl.path, "recrawl", {}, settings)

    def stop(self, name: str) -> None:
        if name not in self.launches:
            raise Mistake("this crawl was started elsewhere; stop it where it runs")
        self.launches[name].child.stop()

    def close(self) -> None:
        for launch in self.launches.values():
            launch.child.stop()
        for launch in self.launches.values():
            if not launch.ended.wait(GRACE):
                launch.child.process.kill()

    def _holds(self, folder: Path, topic: str, demo: bool) -> bool:
        """Whether the folder has a crawl on this topic. Its name is no proof, as a topic can be changed."""
        crawl = CrawlView(folder)
        if not (overview := crawl.overview()):
            return bool(self.running(folder.name))
        return overview.topic.casefold() == topic.casefold() and bool(crawl.job_and_settings()[0]["replay"]) == demo

    def _launch(
        self,
        folder: Path,
        spider: str,
        arguments: dict[str, Any],
        settings: dict[str, Any],
        typed: Mapping[str, str] | None = None,
    ) -> None:
        given = {name: value for name, value in self._config.given.items() if not name.startswith("LOG_")}
        for name in given.keys() & settings.keys() & set(SCOPE_SETTINGS.values()):  # a client cannot lift these
            own = self._config[name]
            settings[name] = own if own and name == "FOCUSED_ALLOW" else list(dict.fromkeys([*own, *settings[name]]))
        settings = given | settings | {"FOCUSED_REDIS_URL": ""}  # it writes one folder, and joins no workers
        with self._lock:
            if self.running(folder.name):
                raise Mistake(f"the crawl {folder.name} is running already")
            if sum(launch.alive for launch in self.launches.values()) >= MAX_RUNNING:
                raise Mistake(f"{MAX_RUNNING} crawls are running already; stop one first")
            child = ChildCrawl.start(spider, {**arguments, "out": folder}, settings)
            launch = self.launches[folder.name] = Launch(child, folder, spider, dict(typed or {}))
        threading.Thread(target=launch.supervise, daemon=True).start()


def _limits(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A crawl's stored scope and address guard, which the server's own settings may tighten but not replace."""
    guard = {} if stored.get("FOCUSED_TRUST_SEEDS", True) else {"FOCUSED_TRUST_SEEDS": False}
    return guard | {name: stored[name] for name in SCOPE_SETTINGS.values() if stored.get(name)}
