"""Reading a crawl's folder, also while the crawl runs."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import msgpack
import orjson
from filelock import FileLock, Timeout

from focused.core.document import Document
from focused.core.errors import Mistake
from focused.core.reasons import Reason, Refused
from focused.core.urls import key_of
from focused.core.userfiles import user_path
from focused.storage.database import DATABASE, LOCK, WORKERS, open_database, read_meta
from focused.storage.warc import Reply, read_reply
from focused.storage.writer import FORMS, PAGES


def crawl_folders(root: Path) -> list[Path]:
    """The crawls under this folder, the latest first."""
    return sorted((path.parent for path in root.glob(f"*/{DATABASE}")), key=_last_written, reverse=True)


def _last_written(folder: Path) -> float:
    return max(path.stat().st_mtime for path in (folder / DATABASE, folder / PAGES) if path.exists())


def find_folder(given: str | None, root: str) -> Path:
    """The folder that the user means: a path, the name of a crawl under `root`, or else the latest crawl there."""
    if given:
        path = user_path(given)
        return Path(root, given) if not path.exists() and Path(root, given).exists() else path
    workers = [path.parent for path in Path(root).glob(f"*/{WORKERS}/*/{DATABASE}")]
    if latest := max([*crawl_folders(Path(root)), *workers], key=_last_written, default=None):
        return latest.parents[1] if latest in workers else latest
    raise Mistake(f"there is no crawl in {root}/; name a crawl's folder")


class CrawlFolder:
    """`db` is open for queries of your own; its rows have names. The tables are in `schema.py`."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.db = open_database(self.path)
        self.db.row_factory = sqlite3.Row

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.db.close()

    def meta(self, name: str) -> Any:
        """`job`: its arguments. `topic`. `run`: the tally, closed hosts and end of the last run. `lexicon`."""
        return read_meta(self.db, name)

    def note(self, name: str) -> Any:
        row = self.db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        return row and msgpack.unpackb(row[0], strict_map_key=False)

    def is_running(self) -> bool:
        try:
            with FileLock(self.path / LOCK, timeout=0):
                return False
        except OSError as error:
            return isinstance(error, Timeout)

    def pages(self) -> Iterator[dict[str, Any]]:
        """The kept pages."""
        return self._lines(PAGES)

    def forms(self) -> Iterator[dict[str, Any]]:
        return self._lines(FORMS)

    def committed_length(self, name: str) -> int:
        row = self.db.execute("SELECT length FROM files WHERE name = ?", (name,)).fetchone()
        return int(row[0]) if row else 0

    def last_fetch(self, url: str) -> sqlite3.Row | None:
        """A visit that found the page unchanged does not count."""
        query = "SELECT * FROM fetches WHERE key = ? AND reason IS NOT 'unchanged' ORDER BY id DESC LIMIT 1"
        row: sqlite3.Row | None = self.db.execute(query, (key_of(url),)).fetchone()
        return row

    def final_url(self, url: str) -> str:
        """Where its redirects led."""
        seen = set()
        while url not in seen and (fetch := self.last_fetch(url)) and fetch["reason"] == Reason.REDIRECT:
            seen.add(url)
            url = fetch["detail"]
        return url

    def original(self, url: str) -> Reply | None:
        """The page's latest response, if it was archived. One that was judged goes before a wall."""
        fetch = self.db.execute(
            "SELECT warc, warc_offset FROM fetches WHERE key = ? AND status = 200 AND warc IS NOT NULL"
            " ORDER BY relevance IS NULL, id DESC LIMIT 1",
            (key_of(url),),
        ).fetchone()
        return read_reply(path, fetch[1]) if fetch and (path := self._file(fetch[0])).exists() else None

    def document(self, url: str) -> Document | None:
        """A fetched page, read again from the archive."""
        from focused.documents.reading import read

        try:
            return read(url, *reply.as_shown()) if (reply := self.original(url)) else None
        except Refused:
            return None

    def reasons(self) -> Counter[Reason]:
        """How many URLs were not fetched or not kept, by their last reason."""
        return count_reasons(self.db)

    def _file(self, name: str) -> Path:
        """A rewrite that was committed may not have taken the file's place yet."""
        rewritten = self.path / f"{name}.rewrite-{self.meta('rewrites')}"
        return rewritten if rewritten.exists() else self.path / name

    def _lines(self, name: str) -> Iterator[dict[str, Any]]:
        left = self.committed_length(name)
        if left:
            with self._file(name).open("rb") as file:
                for line in file:
                    if (left := left - len(line)) < 0:
                        return
                    yield orjson.loads(line)


def count_reasons(db: sqlite3.Connection) -> Counter[Reason]:
    rows = db.execute(
        """SELECT reason, count(*) FROM (
               SELECT reason FROM (SELECT reason, max(id) FROM fetches WHERE reason IS NOT 'unchanged' GROUP BY key)
               UNION ALL SELECT reason FROM refusals
           ) WHERE reason IS NOT NULL GROUP BY reason"""
    )
    return Counter({Reason(reason): count for reason, count in rows})
