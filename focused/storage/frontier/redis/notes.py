"""Which notes the workers share, and which each keeps to itself."""

import math
import sqlite3
import time
from typing import Any

from focused.storage.frontier.redis.codec import pack, unpack
from focused.storage.frontier.redis.connection import Connection

# Each of these is saved whole from one worker's memory, so a shared copy would wipe out what the others have learnt.
LEARNT_ALONE = ("relevance/", "strategy/", "traps", "placeholders", "marks")
PUBLISHED_EVERY = 30.0  # seconds


class SharedNotes:
    """What a worker learns alone is in its own folder. It publishes a copy now and then, for newcomers to start on."""

    def __init__(self, connection: Connection, db: sqlite3.Connection) -> None:
        self.connection, self.db = connection, db
        self._seen: dict[str, bytes | None] = {}
        self._published_at: dict[str, float] = {}

    def load(self, name: str) -> Any:
        if row := self.db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone():
            return unpack(row[0])
        if name not in self._seen:
            self._seen[name] = self.connection.ask("load", name)
        return unpack(self._seen[name])

    def save(self, name: str, value: Any) -> None:
        packed = pack(value)
        if name.startswith(LEARNT_ALONE):
            self.db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, packed))
            if time.monotonic() - self._published_at.get(name, -math.inf) < PUBLISHED_EVERY:
                return
            self._published_at[name] = time.monotonic()
        self._seen[name] = packed
        self.connection.tell("save", name, packed)

    def expire(self) -> None:
        """A page's links ask for the same few notes many times, so a note is read once until this is called."""
        self._seen.clear()
