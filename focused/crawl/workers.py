"""Workers join a shared crawl one at a time, and the others wait until the first has queued the seeds."""

import json
import logging
import os
import time
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import uuid4

from focused.core.config import Config
from focused.core.errors import Mistake
from focused.core.frontier import Frontier, Rules
from focused.relevance.topics.topic import Topic
from focused.storage.frontier.redis import require_redis
from focused.storage.frontier.redis.codec import pack, unpack
from focused.storage.job import Job
from focused.storage.workers.folders import take_slot, worker_folders

logger = logging.getLogger(__name__)

TURN_POLL = 0.05  # seconds
# What must be the same for all who work at once, under the names by which users know it.
ARGUMENTS = {"max_pages": "max_pages", "max_kept": "max_kept", "domains": "domains"}
ARGUMENTS |= {"country": "countries", "language": "languages"}
RULES = {"DOWNLOAD_DELAY": "delay", "CONCURRENT_REQUESTS_PER_DOMAIN": "per_host"}
SETTINGS = (
    *("RELEVANCE", "STRATEGY", "KEEP_THRESHOLD", "FOLLOW_THRESHOLD", "ALLOW", "DENY", "EXCLUDE_DOMAINS"),
    *("MAX_PAGES_PER_HOST", "MAX_PAGES_PER_SITE", "SITE_SHARE"),
)
_PATHS_IN_A_TOPIC = ("name", "seeds", "examples", "counterexamples")  # which may differ between machines


def worker_for(folder: Path, out: object, config: Config) -> "Worker | None":
    """None for a crawl that is not shared."""
    return Worker(folder, out, config) if config.redis_url else None


class Worker:
    """Its `store` holds the crawl's job as the others have it, so the crawl is set up as if it were resumed."""

    def __init__(self, folder: Path, out: object, config: Config) -> None:
        require_redis()
        from focused.storage.frontier.redis.connection import Connection
        from focused.storage.frontier.redis.server import connect

        client = connect(config.redis_url)
        # Without `out`, machines may keep their crawls in different places.
        name = Path(os.path.normpath(str(out))).as_posix() if str(out or "").strip() else f"crawls/{folder.name}"
        self.folder = folder
        self.store, self.name = take_slot(folder, name, config)
        self.earlier = self.store.meta("shared") or {}
        self.id = self.earlier.get("worker") or uuid4().hex[:12]
        patience = config.outage_wait
        self.connection = Connection(client, self.name, self.id, config.lease_seconds, patience)
        try:
            self._enter()
        except BaseException:
            self.close()
            raise

    def join(self, job: Job, topic: Topic, rules: Rules, config: Config) -> Frontier:
        from focused.storage.frontier.redis.frontier import RedisFrontier

        terms = _terms(job, topic, rules, config)
        if self.others and self.crawl:
            self._check(terms, self.crawl["terms"])
        frontier = RedisFrontier(self.connection, self.store.db, rules, newcomer=bool(self.others))
        crawl = {"job": asdict(job), "topic": {"name": topic.name}, "terms": terms}
        self.connection.tell("save", "crawl", pack(crawl))
        if self.crawl:
            self.connection.ask("end_turn")
        return frontier

    def close(self) -> None:
        self.connection.close()
        self.store.close()

    def _enter(self) -> None:
        from focused.storage.frontier.redis.server import warn_of_risks

        connection = self.connection
        crawl_id = connection.enter()
        if self.earlier.get("crawl", crawl_id) != crawl_id:
            raise Mistake(
                f"this Redis does not hold the crawl in {self.folder}; name the right one, "
                f"or run `scrapy merge {self.folder}` and go on without FOCUSED_REDIS_URL, or choose another out="
            )
        while (others := connection.ask("take_turn")) is False:
            time.sleep(TURN_POLL)
        self.others = others
        self.crawl = unpack(connection.ask("load", "crawl")) if connection.ask("load", "sown") else None
        self.store.set_meta("shared", {"name": self.name, "crawl": crawl_id, "worker": self.id})
        if not self.crawl:
            warn_of_risks(connection.client)
            return
        self.store.set_meta("job", self.crawl["job"])
        self.store.set_meta("topic", self.crawl["topic"])
        if not others and connection.tally.pages and not worker_folders(self.folder):
            logger.warning(
                "Redis holds %s pages of the crawl %r, whose files are not in this folder. That crawl is resumed; "
                "to begin anew, choose another out=.",
                *(connection.tally.pages, self.name),
            )

    def _check(self, ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> None:
        for name, value in ours.items():
            if theirs.get(name, value) != value:
                what = "another topic file" if name == "topic" else f"{name}={theirs[name]}, not {value}"
                raise Mistake(f"the workers on {self.name} run with {what}; give the same, or stop them all first")


def _terms(job: Job, topic: Topic, rules: Rules, config: Config) -> dict[str, Any]:
    terms = {name: getattr(job, field) for name, field in ARGUMENTS.items()}
    terms |= {name: getattr(rules, field) for name, field in RULES.items()}
    terms |= {f"FOCUSED_{name}": config[f"FOCUSED_{name}"] for name in SETTINGS}
    meaning = {name: value for name, value in asdict(topic).items() if name not in _PATHS_IN_A_TOPIC}
    return terms | {"topic": json.dumps(meaning, sort_keys=True, ensure_ascii=False).casefold()}
