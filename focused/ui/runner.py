"""The dashboard's crawls. Each is an ordinary `scrapy crawl` in a child process, so it can be resumed from a terminal.

A page gives words, URLs and numbers. The folder, the settings and every other path are chosen here.
"""

import os
import re
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from focused.core.config import Config
from focused.core.errors import Mistake, did_you_mean
from focused.core.seedlists import urls_in
from focused.crawl.child import ChildCrawl
from focused.relevance.classifier.model import FILE_NAME
from focused.relevance.topics.loading import load_topic
from focused.relevance.topics.source import SUFFIXES
from focused.storage.index.text import tidy
from focused.storage.job import folder_for, read_fields
from focused.storage.reader import CrawlFolder

FROM_A_PAGE = ".dashboard"  # marks a crawl whose seeds came from a page: the address guard holds for them too
MAX_RUNNING = 4
GRACE = 30  # seconds in which a crawl must stop when the server does
SPIDERS = {
    "shark": "follows links by their words and their ancestors",
    "adaptive": "learns which links pay",
    "deepweb": "looks for searchable databases",
    "genetic": "breeds generations of pages",
    "bestfirst": "follows the best pages",
    "fish": "drops directions that yield nothing",
    "bfs": "breadth first, as a baseline",
}


class Runner:
    def __init__(self, root: Path, config: Config) -> None:
        self._root, self._config, self._lock = root, config, threading.Lock()
        self.children: dict[str, ChildCrawl] = {}

    def folder(self, name: str) -> Path | None:
        """Of a crawl that may not have made it yet."""
        return self._root / name if name in self.children else None

    def start(self, form: Mapping[str, str]) -> str:
        """Returns the crawl's name."""
        spider, words = form.get("spider", "shark"), _topic_words(form.get("topic", ""))
        if spider not in SPIDERS:
            raise Mistake(f"unknown strategy {spider[:40]!r}; {did_you_mean(spider, SPIDERS)}")
        topic = load_topic(words, self._config.taxonomy)
        arguments: dict[str, Any] = {"topic": words, **_checked(form, "max_pages", "country", "language", "domains")}
        name = f"{topic.name} demo" if form.get("demo") else topic.name
        if form.get("demo"):
            arguments["replay"] = "demo"
        if seeds := _seeds(form.get("seeds", "")):
            arguments["seeds"] = seeds
        folder = folder_for(None, name, spider, str(self._root))
        folder.mkdir(parents=True, exist_ok=True)
        (folder / FROM_A_PAGE).touch()
        self._launch(folder, spider, arguments, {})
        return folder.name

    def resume(self, folder: Path, form: Mapping[str, str]) -> None:
        with CrawlFolder(folder) as crawl:
            if not (job := crawl.meta("job")):
                raise Mistake("this crawl never began; start it again")
        settings = {"FOCUSED_CLASSIFIER": str(folder / FILE_NAME)} if form.get("classifier") else {}
        arguments = {"topic": job["topic"], "replay": ",".join(job["replay"]), **_checked(form, "max_pages")}
        self._launch(folder, job["spider"], arguments, settings)

    def stop(self, name: str) -> None:
        if not (child := self.children.get(name)):
            raise Mistake("this crawl was not started from this page; stop it where it runs")
        child.stop()

    def close(self) -> None:
        for child in self.children.values():
            child.stop()
        for child in self.children.values():
            child.close(GRACE)

    def _launch(self, folder: Path, spider: str, arguments: dict[str, Any], settings: dict[str, Any]) -> None:
        settings = {name: v for name, v in self._config.given.items() if not name.startswith("LOG_")} | settings
        settings["FOCUSED_REDIS_URL"] = ""  # the dashboard watches one folder, not a crawl of workers
        if (folder / FROM_A_PAGE).exists():
            settings["FOCUSED_TRUST_SEEDS"] = False
        with self._lock:
            running = [name for name, child in self.children.items() if child.alive]
            if folder.name in running:
                raise Mistake(f"the crawl {folder.name} is running already")
            if len(running) >= MAX_RUNNING:
                raise Mistake(f"{MAX_RUNNING} crawls are running already; stop one first")
            self.children[folder.name] = ChildCrawl.start(spider, {**arguments, "out": folder}, settings)


def _checked(form: Mapping[str, str], *names: str) -> dict[str, str]:
    arguments = {name: value for name in names if (value := tidy(form.get(name, "")))}
    read_fields(arguments)
    return arguments


def _topic_words(text: str) -> str:
    """Words that no crawl can take for the name of a file."""
    text = tidy(text)
    if text.lower().endswith(SUFFIXES) or text.startswith(("/", "./", "../", "~", "\\", ".\\")):
        raise Mistake("a topic here is words or a bundled topic; a topic file needs `scrapy crawl`")
    if re.match(r"https?://", text):
        raise Mistake("the topic is a URL; put it among the start pages, and say in words what the crawl is about")
    text = tidy(re.sub(r"[/\\]", " ", text))
    return text.replace(".", " ") if os.path.exists(text) else text  # noqa: PTH110 - any length


def _seeds(text: str) -> list[str]:
    seeds = []
    for line in filter(None, map(tidy, text.splitlines())):
        if not (urls := urls_in(line)):
            raise Mistake(f"the start page {line[:100]!r} is no http or https URL")
        seeds += urls
    return seeds
