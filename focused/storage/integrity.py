"""Whether a crawl's files are as its database says that the last commit left them."""

import sqlite3
from functools import lru_cache
from pathlib import Path

from isal.isal_zlib import crc32

from focused.storage.database import read_meta

PAGES, FORMS = "pages.jsonl", "forms.jsonl"
SET_ASIDE = ".set-aside"  # added to the name of a file whose bytes were taken out of the crawl


def current_path(folder: Path, db: sqlite3.Connection, name: str) -> Path:
    """A rewrite that was committed may not have taken the file's place yet."""
    rewritten = folder / f"{name}.rewrite-{read_meta(db, 'rewrites')}"
    return rewritten if rewritten.exists() else folder / name


def damaged_files(folder: Path, db: sqlite3.Connection) -> dict[str, str]:
    """By name, a message with the way out. An archive that is missing has been moved away, which is allowed."""
    found, checksums = {}, read_meta(db, "checksums") or {}
    for name, length in db.execute("SELECT name, length FROM files WHERE length").fetchall():
        path, harm = current_path(folder, db, name), None
        if not path.exists():
            harm = "is missing" if name in (PAGES, FORMS) else None
        elif path.stat().st_size < length:
            harm = "is shorter than the crawl left it"
        elif name in (PAGES, FORMS) and not _is_intact(path, length, checksums.get(name)):
            harm = "has been edited or damaged since the crawl wrote it"
        if harm:
            found[name] = f"{path} {harm}; put the original back, or run: scrapy repair {folder}"
    return found


def checksum(path: Path, length: int) -> int:
    """The CRC-32 of the file's first bytes."""
    status = path.stat()
    return _checksum(path.resolve(), length, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(256)
def _checksum(path: Path, length: int, *changed_at: int) -> int:
    value = 0
    with path.open("rb") as file:
        while chunk := file.read(min(length - file.tell(), 1 << 20)):
            value = crc32(chunk, value)
    return value


def _is_intact(path: Path, length: int, expected: int | None) -> bool:
    if expected is not None:
        return checksum(path, length) == expected
    with path.open(
        "rb"
    ) as file:  # the first release kept no checksums, but an edit seldom leaves a line's end in place
        first = file.readline()
        file.seek(length - 2)
        return first[:1] == b"{" and first.endswith(b"}\n") and file.read(2) == b"}\n"
