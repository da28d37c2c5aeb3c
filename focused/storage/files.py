"""A crawl's files, whose true length and version are those in the last commit."""

import logging
import os
import shutil
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from isal.isal_zlib import crc32

from focused.storage.database import read_meta, write_meta
from focused.storage.integrity import FORMS, PAGES, SET_ASIDE, checksum

logger = logging.getLogger(__name__)


class Files:
    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder, self.db = folder, db
        self.lengths: dict[str, int] = dict(db.execute("SELECT name, length FROM files"))
        self._checksums: dict[str, int] = read_meta(db, "checksums") or {}  # of the JSON Lines files
        self._open: dict[str, BinaryIO] = {}
        self._rewritten = False
        self._swap_in_rewrites()

    def recover(self, name: str) -> None:
        """Takes off what was written after the last commit. Those pages will be fetched again.

        It is set aside, since a database that was copied without its log has forgotten commits that did happen.
        """
        path, length = self.folder / name, self.lengths.get(name, 0)
        if size := self.set_aside(name, length):
            logger.warning("%s bytes of %s were not committed, and are set aside in %s", size, path, name + SET_ASIDE)
        with path.open("ab") as file:
            if size:
                file.truncate(length)
        if name in (PAGES, FORMS):
            self._checksums[name] = checksum(path, length)

    def set_aside(self, name: str, start: int) -> int:
        """Adds the file's bytes from `start` on to a file beside it. Returns how many there were."""
        path = self.folder / name
        if (size := path.stat().st_size - start if path.exists() else 0) > 0:
            with path.open("rb") as file, (self.folder / (name + SET_ASIDE)).open("ab") as aside:
                if name in (PAGES, FORMS) and aside.tell():
                    aside.write(b"\n")  # what it holds may end in half a line
                file.seek(start)
                shutil.copyfileobj(file, aside)
                aside.flush()
                os.fsync(aside.fileno())
        return max(size, 0)

    def append(self, name: str, data: bytes) -> int:
        """Returns the offset at which the data begins."""
        if name not in self._open:
            self._open[name] = (self.folder / name).open("ab", buffering=1 << 18)
        offset = self.lengths.get(name, 0)
        self._open[name].write(data)
        self.lengths[name] = offset + len(data)
        if name in self._checksums:
            self._checksums[name] = crc32(data, self._checksums[name])
        return offset

    def flush(self) -> None:
        """Put the data on disk, and the new lengths in the open transaction."""
        while self._open:
            name, file = self._open.popitem()
            with file:
                file.flush()
                os.fsync(file.fileno())
            self.db.execute("INSERT OR REPLACE INTO files VALUES (?, ?)", (name, self.lengths[name]))
        write_meta(self.db, "checksums", self._checksums)

    def rewrite(self, name: str, chunks: Iterable[bytes]) -> None:
        """Write the file's next version beside it. That takes its place only if the next commit happens."""
        if not self._rewritten:
            write_meta(self.db, "rewrites", (read_meta(self.db, "rewrites") or 0) + 1)
        self._rewritten = True
        draft = self.folder / f"{name}.rewrite-{read_meta(self.db, 'rewrites')}"
        with draft.open("wb") as file:
            file.writelines(chunks)
            file.flush()
            os.fsync(file.fileno())
            self.lengths[name] = file.tell()
        if name in (PAGES, FORMS):
            self._checksums[name] = checksum(draft, self.lengths[name])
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
