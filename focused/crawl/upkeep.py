"""What a crawl does twice a second: commit, retry what is due, take up the user's marks, watch the disk."""

import asyncio
import logging
import shutil
import time
from collections.abc import Callable

from focused.crawl.feedback import Feedback
from focused.crawl.parts import Parts, RunState

logger = logging.getLogger(__name__)

INTERVAL = 0.5
PRUNED_TO = 0.9  # of FOCUSED_MAX_WAITING


class Upkeep:
    def __init__(
        self, parts: Parts, run: RunState, feedback: Feedback, commit: Callable[[], None], wake: Callable[[], None]
    ) -> None:
        self.parts, self.run, self.feedback, self.commit, self.wake = parts, run, feedback, commit, wake
        self._pruning = False
        self._clock = time.time() - time.monotonic()

    async def repeat(self) -> None:
        while True:
            try:
                await self.feedback.take_marks()
                async with self.parts.navigator.lock:
                    with self.parts.store.writing():
                        self._tidy()
                    self.commit()
            except Exception:
                logger.exception("The crawl could not be committed this time")
            self.wake()
            await asyncio.sleep(INTERVAL)

    def _tidy(self) -> None:
        frontier, most = self.parts.frontier, self.parts.config.max_waiting
        self._watch_disk()
        self._watch_clock()
        frontier.revive()
        self._pruning = frontier.tally().waiting > (int(most * PRUNED_TO) if self._pruning else most)
        if self._pruning:
            frontier.prune(int(most * PRUNED_TO))

    def _watch_clock(self) -> None:
        before, self._clock = self._clock, time.time() - time.monotonic()
        if self._clock < before - 1:  # it has been set back
            self.parts.store.shift_times(self._clock - before)

    def _watch_disk(self) -> None:
        folder, least = self.parts.store.folder, self.parts.config.min_free_bytes
        full = shutil.disk_usage(folder).free < least
        if full and not self.run.disk_full:
            logger.warning("Under %s MB are free for %s. The crawl pauses until there is room.", least >> 20, folder)
        elif self.run.disk_full and not full:
            logger.warning("There is room on the disk again. The crawl goes on.")
        self.run.disk_full = full
