"""`users.sqlite`, beside the crawls: accounts, sessions and query logs. Only its owner on this machine can read it."""

import secrets
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from focused.core.errors import Mistake
from focused.storage.index.database import connect, transaction, version_of

USER_DATABASE = "users.sqlite"
FORMAT = 1

SCHEMA = """
CREATE TABLE secret (value TEXT NOT NULL);
CREATE TABLE users (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never given twice, so nobody inherits a log
    key TEXT NOT NULL UNIQUE, name TEXT NOT NULL, password TEXT NOT NULL,
    profession TEXT NOT NULL, owner INTEGER NOT NULL
);
CREATE TABLE sessions (digest TEXT PRIMARY KEY, user INTEGER NOT NULL, expires REAL NOT NULL) WITHOUT ROWID;
CREATE TABLE unlogged (asker TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE queries (
    id INTEGER PRIMARY KEY, asker TEXT NOT NULL, key TEXT NOT NULL, asked_at REAL NOT NULL, folded TEXT NOT NULL,
    entry TEXT NOT NULL,  -- JSON
    UNIQUE (asker, key)
);
CREATE INDEX queries_by_time ON queries (asker, asked_at, folded);
CREATE TABLE answers (id INTEGER PRIMARY KEY, stamp TEXT NOT NULL, answer TEXT NOT NULL);
CREATE TRIGGER query_erased AFTER DELETE ON queries BEGIN DELETE FROM answers WHERE id = old.id; END
"""


class UserDatabase:
    """Thread-safe."""

    def __init__(self, root: Path) -> None:
        path, self._lock = root / USER_DATABASE, threading.Lock()
        try:
            root.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.touch(0o600)
            self._db = connect(path)
            version = version_of(self._db, SCHEMA, FORMAT)
        except (OSError, sqlite3.DatabaseError) as error:
            raise Mistake(f"{path} cannot be opened: {getattr(error, 'strerror', None) or error}") from None
        if version != FORMAT:
            raise Mistake(f"{path} has format {version}, and this release reads {FORMAT}")
        # Erased rows are overwritten, and there is no write-ahead log that could keep a copy.
        self._db.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL")

    @contextmanager
    def open(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock, transaction(self._db, write):
            yield self._db

    def secret(self) -> bytes:
        """A random key that lasts as long as the file."""
        with self.open(write=True) as db:
            db.execute("INSERT INTO secret SELECT ? WHERE NOT EXISTS (SELECT 1 FROM secret)", (secrets.token_hex(),))
            return bytes.fromhex(db.execute("SELECT value FROM secret").fetchone()[0])

    def close(self) -> None:
        with self._lock:
            self._db.close()
