"""Search results kept on disk, so that a resumed crawl does not ask again."""

import json
import os
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from focused.seeds.providers.base import Result

VERSION = 1
MAX_AGE = 7 * 24 * 3600  # seconds


class Cache:
    """A JSON file for each question. One that is old, damaged or cannot be written only costs another request."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, question: str) -> list[Result] | None:
        try:
            saved = json.loads(self._path(question).read_bytes())
            if saved["version"] != VERSION or time.time() - saved["time"] > MAX_AGE:
                return None
            return [
                Result(row["url"], row["title"], row["snippet"], cited_by=tuple(row["cited_by"]))
                for row in saved["results"]
            ]
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def put(self, question: str, results: list[Result]) -> None:
        rows = [{"url": r.url, "title": r.anchor, "snippet": r.context, "cited_by": r.cited_by} for r in results]
        path = self._path(question)
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}.tmp")
            draft.write_text(json.dumps({"version": VERSION, "time": time.time(), "results": rows}))
            draft.replace(path)

    def _path(self, question: str) -> Path:
        return self.folder / f"{sha256(question.encode()).hexdigest()[:32]}.json"
