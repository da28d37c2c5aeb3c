"""Trains a crawl's classifier on its marks, in the background, whenever they have changed."""

import sqlite3
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from focused.core.config import Config
from focused.core.errors import Failure, Mistake


class Trainer:
    def __init__(self, config: Config) -> None:
        self._config, self._worker = config, ThreadPoolExecutor(1, "trainer")
        self._latest: dict[Path, Future[tuple[str, str]]] = {}

    def request(self, folder: Path) -> None:
        if earlier := self._latest.get(folder):
            earlier.cancel()  # unless it has begun
        self._latest[folder] = self._worker.submit(self._train, folder)

    def is_busy(self, folder: Path) -> bool:
        return folder in self._latest and not self._latest[folder].done()

    def outcome(self, folder: Path) -> tuple[str, str]:
        """The last training's report, and what prevented it. One of them is empty."""
        latest = self._latest.get(folder)
        return latest.result() if latest and latest.done() and not latest.cancelled() else ("", "")

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    def _train(self, folder: Path) -> tuple[str, str]:
        from focused.reports.verdicts import train_from_marks

        try:
            return train_from_marks(folder, self._config), ""
        except (Mistake, Failure, OSError, sqlite3.Error) as error:
            return "", str(error)
