"""Work that the crawl waits for besides its fetches: searches, above all."""

import asyncio
import logging
from array import array
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from focused.core.document import Link
from focused.core.errors import Failure
from focused.core.urls import host_of, key_of, site_of
from focused.seeds.searcher import Searcher
from focused.storage.writer import Store
from focused.strategies.base import Backlinks, Search

logger = logging.getLogger(__name__)
T = TypeVar("T")

GRAPH_PAGES = 2000  # the latest pages, among which the crawl looks for its own backlinks


class BackgroundTasks:
    def __init__(self, searcher: Searcher, store: Store) -> None:
        self.searcher, self.store = searcher, store
        self.on_done: Callable[[BaseException | None], None] = lambda error: None
        self._tasks: set[asyncio.Task[None]] = set()
        self._thread = ThreadPoolExecutor(1, "search")  # one search at a time, as the providers ask
        self._warned = False

    @property
    def busy(self) -> bool:
        return bool(self._tasks)

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._done)

    async def answer(self, wish: Search | Backlinks) -> list[Link]:
        """A failed search never ends a crawl that is under way: it finds nothing."""
        own = self._own_backlinks(wish) if isinstance(wish, Backlinks) else []
        if not self.searcher.available:
            return own
        ask = self.searcher.backlinks if isinstance(wish, Backlinks) else self.searcher.search
        try:
            return own + await asyncio.get_running_loop().run_in_executor(self._thread, ask, *wish)
        except Failure as failure:
            logger.log(logging.INFO if self._warned else logging.WARNING, "A search failed: %s", failure)
            self._warned = True
            return own

    def close(self) -> None:
        self.searcher.close()
        self._thread.shutdown(wait=False, cancel_futures=True)
        for task in self._tasks:
            task.cancel()

    def _done(self, task: "asyncio.Task[None]") -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            self.on_done(task.exception())

    def _own_backlinks(self, wish: Backlinks) -> list[Link]:
        site, needle = site_of(host_of(wish.url)), array("q", [key_of(wish.url)]).tobytes()
        rows = self.store.db.execute(
            "SELECT url, host, title FROM fetches WHERE id > (SELECT max(id) FROM fetches) - ? AND instr(links, ?)",
            (GRAPH_PAGES, needle),
        )
        return [Link(url, title or "") for url, host, title in rows if site_of(host) != site][: wish.limit]
