"""Search results kept on disk, so that a resumed crawl does not ask again."""

import json
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from focused.core.files import replacing
from focused.seeds.providers.base import SearchResult

VERSION = 1
MAX_AGE = 7 * 24 * 3600  # seconds


class SearchCache:
    """One JSON file for each search. A file that is old, damaged or cannot be written only costs another request."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, key: str) -> list[SearchResult] | None:
        try:
            saved = json.loads(self._path(key).read_bytes())
            if saved["version"] != VERSION or time.time() - saved["time"] > MAX_AGE:
                return None
            return [
                SearchResult(row["url"], row["title"], row["snippet"], cited_by=tuple(row["cited_by"]))
                for row in saved["results"]
            ]
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def put(self, key: str, results: list[SearchResult]) -> None:
        rows = [{"url": r.url, "title": r.anchor, "snippet": r.context, "cited_by": r.cited_by} for r in results]
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            with replacing(self._path(key)) as draft:
                draft.write_text(json.dumps({"version": VERSION, "time": time.time(), "results": rows}))

    def _path(self, key: str) -> Path:
        return self.folder / f"{sha256(key.encode()).hexdigest()[:32]}.json"
