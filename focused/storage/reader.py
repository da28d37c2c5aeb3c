"""Reading a crawl's folder, also while the crawl runs."""

import logging
import sqlite3
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import orjson
from filelock import FileLock, Timeout

from focused.core.document import Document
from focused.core.errors import Mistake
from focused.core.reasons import Reason
from focused.core.urls import key_of
from focused.core.userfiles import user_path
from focused.storage.archived import archived_fetch, archived_reply, warn_once
from focused.storage.database import DATABASE, LOCK, WORKERS, open_database, read_meta, read_note
from focused.storage.fetch import Fetch
from focused.storage.integrity import current_path, damaged_files
from focused.storage.warc import Reply
from focused.storage.writer import FORMS, PAGES

if TYPE_CHECKING:
    from focused.documents.reading import Options

logger = logging.getLogger(__name__)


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
        # A running crawl has checked its files, and is changing them.
        self.damage = {} if self.is_running() else damaged_files(self.path, self.db)
        if self.damage and self.is_running():
            self.damage = {}
        for message in self.damage.values():
            warn_once(message)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.db.close()

    def meta(self, name: str) -> Any:
        """`job`: its arguments. `topic`. `run`: the tally, closed hosts and end of the last run. `lexicon`."""
        return read_meta(self.db, name)

    def note(self, name: str) -> Any:
        return read_note(self.db, name)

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
        return archived_reply(self.file(row["warc"]), row["warc_offset"]) if (row := self._archived(url)) else None

    def document(self, url: str, options: "Options | None" = None) -> Document | None:
        """A fetched page, read again from the archive."""
        return fetch.document if (fetch := self.archived_fetch(url, options)) else None

    def archived_fetch(self, url: str, options: "Options | None" = None) -> Fetch | None:
        """The fetch of that response as it was recorded, with its document read again."""
        row = self._archived(url)
        return archived_fetch(self.path, options, {**row, "warc": self.file(row["warc"]).name}) if row else None

    def reasons(self) -> Counter[Reason]:
        """How many URLs were not fetched or not kept, by their last reason."""
        return count_reasons(self.db)

    def _archived(self, url: str) -> sqlite3.Row | None:
        row: sqlite3.Row | None = self.db.execute(
            "SELECT * FROM fetches WHERE key = ? AND status = 200 AND warc IS NOT NULL"
            " ORDER BY relevance IS NULL, id DESC LIMIT 1",
            (key_of(url),),
        ).fetchone()
        return row

    def file(self, name: str) -> Path:
        return current_path(self.path, self.db, name)

    def _lines(self, name: str) -> Iterator[dict[str, Any]]:
        if name in self.damage:
            raise Mistake(self.damage[name])
        left = self.committed_length(name)
        if left:
            with self.file(name).open("rb") as file:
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
