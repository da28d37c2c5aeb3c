"""Opens the versioned SQLite files of search: `index.sqlite` and `users.sqlite`."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def connect(path: Path | str, timeout: float = 30) -> sqlite3.Connection:
    """Any thread may use it, one at a time. Nothing is a transaction unless `transaction` makes it one."""
    return sqlite3.connect(path, timeout=timeout, isolation_level=None, check_same_thread=False)


@contextmanager
def transaction(db: sqlite3.Connection, write: bool = True) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    with db:
        yield


def version_of(db: sqlite3.Connection, schema: str, version: int) -> int:
    """The file's format version. An empty file first gets this schema and version."""
    if not db.execute("PRAGMA user_version").fetchone()[0]:
        with transaction(db):
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in schema.split(";\n"):
                    db.execute(statement)
                db.execute(f"PRAGMA user_version = {version}")
    return int(db.execute("PRAGMA user_version").fetchone()[0])
