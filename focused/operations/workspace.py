"""The crawls that one server offers. Clients pick among them by name, and can name no other path."""

import shutil
import threading
from collections.abc import Sequence
from pathlib import Path

from focused.core.config import Config
from focused.core.errors import Mistake, did_you_mean
from focused.core.userfiles import user_path
from focused.operations.crawl import CrawlView
from focused.operations.curator import Curator
from focused.operations.runner import Launch, Runner
from focused.search.engine import SearchEngine
from focused.storage.activity import Overview
from focused.storage.reader import crawl_folders
from focused.storage.writer import lock_folder


class UnknownCrawl(Mistake):
    pass


class Workspace:
    def __init__(self, config: Config, more_folders: Sequence[Path] = (), wait: float | None = None) -> None:
        """Work that takes more than `wait` seconds goes on in the background; see `Curator`."""
        self.config, self.root = config, user_path(config.crawls_dir)
        self.engine, self.runner = SearchEngine(config), Runner(self.root, config)
        self._more_folders, self._wait, self._lock = more_folders, wait, threading.Lock()
        self._curators: dict[Path, Curator] = {}

    def folders(self) -> dict[str, Path]:
        return {folder.name: folder for folder in (*crawl_folders(self.root), *self._more_folders)}

    def crawl(self, name: str) -> CrawlView:
        """A crawl that is still starting may have no folder yet."""
        known = {name: launch.folder for name, launch in list(self.runner.launches.items())} | self.folders()
        if name not in known:
            raise UnknownCrawl(f"there is no crawl {name[:80]!r}" + (f"; {did_you_mean(name, known)}" if known else ""))
        return CrawlView(known[name])

    def curator(self, name: str) -> Curator:
        path = self.crawl(name).path
        with self._lock:
            if path not in self._curators:
                self._curators[path] = Curator(path, self.config, self._wait)
            return self._curators[path]

    def overviews(self) -> list[Overview]:
        """The crawls that have begun, the latest first."""
        return [overview for path in self.folders().values() if (overview := CrawlView(path).overview())]

    def not_begun(self, overviews: Sequence[Overview]) -> dict[str, Launch]:
        """New crawls that are still starting, or that failed to."""
        launches, begun = list(self.runner.launches.items()), {overview.name for overview in overviews}
        return {name: it for name, it in launches if name not in begun and it.typed and (it.alive or it.error)}

    def can_delete(self, name: str) -> bool:
        """Folders from elsewhere may hold other files, so they are only ever read and crawled."""
        path = self.crawl(name).path
        return path.parent == self.root and not path.is_symlink()

    def delete(self, name: str) -> None:
        crawl = self.crawl(name)
        if not self.can_delete(name):
            raise Mistake(f"{name} is not in {self.root}; delete its folder yourself")
        if self.runner.running(name) or ((overview := crawl.overview()) and overview.running):
            raise Mistake("the crawl is running; stop it first")
        if curator := self._curators.pop(crawl.path, None):
            curator.close()
        self.runner.launches.pop(name, None)
        self.engine.library.forget(crawl.path)
        if crawl.path.exists():
            lock_folder(crawl.path).release()  # refuses if another command is writing there
            shutil.rmtree(crawl.path)

    def close(self) -> None:
        self.runner.close()
        for curator in self._curators.values():
            curator.close()
        self.engine.library.close()
