"""Fetching a few named pages outside a crawl, such as a topic's examples.

They go through a crawl of their own in a child process, so the same politeness, limits and guard apply.
"""

import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from focused.core.config import Config
from focused.core.document import Document
from focused.reports.why import explain
from focused.storage.database import DATABASE
from focused.storage.reader import CrawlFolder
from focused.strategies.base import Move, Page, Strategy

logger = logging.getLogger(__name__)

_PASSED_ON = (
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
    "FOCUSED_OUTAGE_WAIT": 0,
    "FOCUSED_PROGRESS": False,
}


class SeedsOnly(Strategy):
    def visit(self, page: Page) -> Iterable[Move]:
        return ()


def fetching_settings(config: Config) -> dict[str, Any]:
    """Those of the user's settings that say how, and what, anything may be fetched."""
    return {name: config[name] for name in _PASSED_ON if config.get(name) is not None}


def child_command(*words: str) -> tuple[list[str], dict[str, str]]:
    """The words and environment that run one of our commands in a new process, also from a zipped egg."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    environment.setdefault("SCRAPY_SETTINGS_MODULE", "focused.settings")
    return [sys.executable, "-m", "scrapy", *words], environment


def fetch_documents(urls: Sequence[str], config: Config, named: bool = True) -> list[Document]:
    """The pages that could be had, each under the URL that was asked for. The others are named in warnings.

    URLs that the user has not `named`, such as search results, cannot be private addresses.
    """
    if not urls:
        return []
    options = fetching_settings(config) | SEEDS_ONLY
    options |= {} if named else {"FOCUSED_TRUST_SEEDS": False}
    with tempfile.TemporaryDirectory() as scratch:
        seeds, out = Path(scratch, "seeds.txt"), Path(scratch, "crawl")
        seeds.write_text("\n".join(urls), "utf-8")
        arguments = {"topic": "any page", "seeds": seeds, "out": out, "max_pages": 3 * len(urls)}
        words = [f"-a{name}={value}" for name, value in arguments.items()]
        words += [
            f"-s{name}={','.join(value) if isinstance(value, list) else value}" for name, value in options.items()
        ]
        command, environment = child_command("crawl", "bfs", *words)
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if not (out / DATABASE).exists():
            logger.warning("The pages could not be fetched: %s", done.stderr.strip()[-300:])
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
