"""Work that the crawl waits for besides its fetches: searches, above all."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from focused.core.document import Link
from focused.core.errors import Failure
from focused.seeds.searcher import Searcher
from focused.storage.writer import Store
from focused.strategies.base import Backlinks, Search

logger = logging.getLogger(__name__)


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

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._done)
        return task

    async def answer(self, move: Search | Backlinks) -> list[Link]:
        """A failed search never ends a crawl that is under way: it finds nothing."""
        own = (
            [Link(*page) for page in self.store.backlinks(move.url)[: move.limit]]
            if isinstance(move, Backlinks)
            else []
        )
        if not self.searcher.available:
            return own
        ask = self.searcher.backlinks if isinstance(move, Backlinks) else self.searcher.search
        try:
            return own + await asyncio.get_running_loop().run_in_executor(self._thread, ask, *move)
        except Failure as failure:
            logger.log(logging.INFO if self._warned else logging.WARNING, "A search failed: %s", failure)
            self._warned = True
            return own

    def close(self) -> None:
        self.searcher.close()
        self._thread.shutdown(wait=False, cancel_futures=True)
        for task in self._tasks:
            task.cancel()

    def _done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            self.on_done(task.exception())
