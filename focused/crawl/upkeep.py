"""What a crawl does twice a second: commit, retry what is due, take up the user's marks, watch the disk."""

import asyncio
import logging
import shutil
from functools import partial

from focused.crawl.loop import Crawl
from focused.storage.marks import MARKS, read_marks
from focused.storage.reader import CrawlFolder

logger = logging.getLogger(__name__)

INTERVAL = 0.5
PRUNED_TO = 0.9  # of FOCUSED_MAX_WAITING


class Upkeep:
    def __init__(self, crawl: Crawl) -> None:
        self.crawl = crawl
        self.disk_full = False
        self._marks_size = 0

    async def run(self) -> None:
        crawl = self.crawl
        while True:
            try:
                async with crawl.navigator.turn:
                    with crawl.writing():
                        await self._tidy()
                    crawl.commit()
            except Exception:
                logger.exception("The crawl could not be committed this time")
            crawl.wake()
            await asyncio.sleep(INTERVAL)

    async def _tidy(self) -> None:
        frontier, most = self.crawl.frontier, self.crawl.config.max_waiting
        self._watch_disk()
        frontier.revive()
        if frontier.tally().waiting > most:
            frontier.prune(int(most * PRUNED_TO))
        await self._take_marks()

    def _watch_disk(self) -> None:
        folder, least = self.crawl.store.folder, self.crawl.config.min_free_bytes
        full = shutil.disk_usage(folder).free < least
        if full and not self.disk_full:
            logger.warning("Under %s MB are free for %s. The crawl pauses until there is room.", least >> 20, folder)
        elif self.disk_full and not full:
            logger.warning("There is room on the disk again. The crawl goes on.")
        self.disk_full = full

    async def _take_marks(self) -> None:
        crawl, path = self.crawl, self.crawl.store.folder / MARKS
        size = path.stat().st_size if path.exists() else 0
        if size != self._marks_size:
            self._marks_size, taken, marks = size, crawl.frontier.load("marks") or {}, read_marks(path.parent)
            await crawl.navigator.think(partial(self._teach, dict(marks.items() - taken.items())))
            crawl.frontier.save("marks", marks)

    def _teach(self, marks: dict[str, bool]) -> None:
        with CrawlFolder(self.crawl.store.folder) as folder:
            for url, on_topic in marks.items():
                if document := folder.document(url):
                    self.crawl.navigator.relevance.mark(document, on_topic)
