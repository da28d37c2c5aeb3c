"""What only Redis knows of a shared crawl: the links that wait, the hosts' demands and the shared notes."""

import logging
from collections.abc import Mapping

from focused.core.errors import Mistake
from focused.storage.frontier.redis import require_redis
from focused.storage.frontier.sqlite import SqliteFrontier
from focused.storage.reader import CrawlFolder

logger = logging.getLogger(__name__)


class Leftovers:
    """Without them a merged folder can be read, but has no queue to resume from."""

    def __init__(self, url: str, shared: Mapping[str, str], forget: bool) -> None:
        self.stored = None
        if url:
            require_redis()
            from focused.storage.frontier.redis.stored import StoredCrawl

            stored = StoredCrawl(url, shared["name"])
            if stored.id() == shared["crawl"]:
                self.stored = stored
            else:
                logger.warning("This Redis does not hold the crawl, so the queue cannot be brought up to date.")
        if forget and not url:
            raise Mistake("--forget needs FOCUSED_REDIS_URL")
        if forget and self.stored and self.stored.has_living_workers():
            raise Mistake("workers are still running; stop them before --forget")

    def put_into(self, frontier: SqliteFrontier, earlier: CrawlFolder | None) -> None:
        """Where Redis cannot be asked, the links that waited at the `earlier` merge are kept."""
        if not self.stored:
            for link in earlier.db.execute("SELECT * FROM links WHERE state = 'waiting'") if earlier else ():
                frontier.db.execute(f"INSERT OR IGNORE INTO links VALUES (NULL{', ?' * (len(link) - 1)})", link[1:])
            return
        for entries in self.stored.unfetched():
            frontier.offer(entries)
        frontier.prepare()
        frontier.db.executemany(
            """UPDATE hosts SET (address, ready_at, crawl_delay, closed) = (:address, :ready_at, :crawl_delay, :closed)
               WHERE name = :name""",
            ({"name": name, "address": None, "closed": None, **host} for name, host in self.stored.hosts()),
        )
        frontier.db.executemany("INSERT OR IGNORE INTO notes VALUES (?, ?)", self.stored.notes())

    def forget(self) -> None:
        if self.stored:
            self.stored.delete()
