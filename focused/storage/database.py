"""Opening `crawl.sqlite`, with a clear error for one that is damaged, foreign or newer."""

import json
import logging
import sqlite3
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

import msgpack
from filelock import FileLock

from focused.core.errors import Failure, Mistake
from focused.storage.migrations import FORMAT, migrate
from focused.storage.schema import SCHEMA

logger = logging.getLogger(__name__)

DATABASE, LOCK = "crawl.sqlite", "crawl.lock"
WORKERS = "workers"  # in a shared crawl's folder, it holds a crawl folder for each worker
APPLICATION_ID = int.from_bytes(b"fcsd")
CACHE_KIB = 64 * 1024


def open_database(folder: Path, write: bool = False) -> sqlite3.Connection:
    """A writer's changes gather in one transaction until it commits. Readers never wait for it."""
    path = folder / DATABASE
    if sqlite3.sqlite_version_info < (3, 35):
        raise Failure(f"this Python has SQLite {sqlite3.sqlite_version}, and 3.35 or later is needed")
    if not path.is_file() and any(folder.glob(f"{WORKERS}/*/{DATABASE}")):
        raise Mistake(f"{folder} holds the files of workers that share a crawl; first run: scrapy merge {folder}")
    if not write and not path.is_file():
        raise Mistake(f"{folder} is not a crawl's folder: it has no {DATABASE}")
    try:
        db = _connect(path, "mode=rwc") if write else _connect_to_read(path)
        if write and not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            db.execute("PRAGMA journal_mode = WAL")
            db.executescript(
                f"BEGIN; {SCHEMA} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1; COMMIT;"
            )
        [(application, version)] = db.execute("SELECT * FROM pragma_application_id, pragma_user_version")
    except sqlite3.DatabaseError as error:
        raise Mistake(f"{path} cannot be opened: {error}") from None
    if application != APPLICATION_ID:
        raise Mistake(f"{path} is not a crawl's database")
    if version > FORMAT:
        raise Mistake(f"{path} has format {version}, from a newer release; this one reads up to {FORMAT}")
    if version < FORMAT:
        db = _migrated(db, folder, write)
    if write:
        # Checkpoints are rare, as a large frontier rewrites the same index pages second after second.
        db.executescript(
            f"PRAGMA synchronous = NORMAL; PRAGMA cache_size = -{CACHE_KIB}; PRAGMA wal_autocheckpoint = 20000;"
        )
    else:
        db.execute("PRAGMA query_only = ON")
    return db


def _migrated(db: sqlite3.Connection, folder: Path, write: bool) -> sqlite3.Connection:
    """A reader migrates a temporary copy if the folder is read-only, or an older release is crawling in it."""
    try:
        with nullcontext() if write else FileLock(folder / LOCK, timeout=0):
            migrate(db, folder)
    except (OSError, sqlite3.OperationalError):
        if write:
            raise
        with closing(db) as original:
            original.backup(db := sqlite3.connect(""))
        migrate(db, folder)
    return db


def _connect(path: Path, options: str) -> sqlite3.Connection:
    db = sqlite3.connect(f"{path.resolve().as_uri()}?{options}", uri=True, cached_statements=512)
    db.execute("PRAGMA schema_version")
    return db


def _connect_to_read(path: Path) -> sqlite3.Connection:
    try:
        db = _connect(path, "mode=rw")  # so that the last to close it tidies the log away
    except sqlite3.OperationalError:  # a read-only folder
        db = _connect(path, "immutable=1")
        if (log := path.with_name(f"{DATABASE}-wal")).exists() and log.stat().st_size:
            logger.warning("%s cannot be read in a read-only folder, so the latest pages are left out", log)
    return db


def read_meta(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()
    return row and json.loads(row[0])


def write_meta(db: sqlite3.Connection, name: str, value: Any) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, json.dumps(value)))


def read_note(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
    return row and msgpack.unpackb(row[0], strict_map_key=False)


def signed(bits: int) -> int:
    """64 bits as SQLite stores them."""
    return bits - (bits >> 63 << 64)


def unsigned(number: int) -> int:
    return number & (1 << 64) - 1
