"""A crawl's files, whose true length and version are those in the last commit."""

import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from focused.core.errors import Mistake
from focused.storage.database import read_meta, write_meta


class Files:
    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder, self.db = folder, db
        self.lengths: dict[str, int] = dict(db.execute("SELECT name, length FROM files"))
        self._open: dict[str, BinaryIO] = {}
        self._rewritten = False
        self._swap_in_rewrites()

    def recover(self, name: str) -> None:
        """Cut off what was written after the last commit: those pages will be fetched again."""
        path, length = self.folder / name, self.lengths.get(name, 0)
        size = path.stat().st_size if path.exists() else 0
        if size < length:
            raise Mistake(f"{path} is shorter than the crawl left it; put it back, or start anew with another out=")
        with path.open("ab") as file:
            if size > length:
                file.truncate(length)

    def append(self, name: str, data: bytes) -> int:
        """Returns the offset at which the data begins."""
        if name not in self._open:
            self._open[name] = (self.folder / name).open("ab", buffering=1 << 18)
        offset = self.lengths.get(name, 0)
        self._open[name].write(data)
        self.lengths[name] = offset + len(data)
        return offset

    def flush(self) -> None:
        """Put the data on disk, and the new lengths in the open transaction."""
        while self._open:
            name, file = self._open.popitem()
            with file:
                file.flush()
                os.fsync(file.fileno())
            self.db.execute("INSERT OR REPLACE INTO files VALUES (?, ?)", (name, self.lengths[name]))

    def rewrite(self, name: str, chunks: Iterable[bytes]) -> None:
        """Write the file's next version beside it. That takes its place only if the next commit happens."""
        if not self._rewritten:
            write_meta(self.db, "rewrites", (read_meta(self.db, "rewrites") or 0) + 1)
        self._rewritten = True
        with (self.folder / f"{name}.rewrite-{read_meta(self.db, 'rewrites')}").open("wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
            self.lengths[name] = file.tell()
        self.db.execute("INSERT OR REPLACE INTO files VALUES (?, ?)", (name, self.lengths[name]))

    def committed(self) -> None:
        if self._rewritten:
            self._swap_in_rewrites()

    def _swap_in_rewrites(self) -> None:
        self._rewritten = False
        for path in self.folder.glob("*.rewrite-*"):
            if path.suffix == f".rewrite-{read_meta(self.db, 'rewrites')}":
                path.replace(path.with_suffix(""))
            else:
                path.unlink()
