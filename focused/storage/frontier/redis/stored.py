"""A crawl in Redis as seen from outside: read or deleted without joining it."""

from collections.abc import Iterator
from typing import Any

import msgpack

from focused.core.entry import Entry
from focused.storage.frontier.redis.codec import link_of, unpack
from focused.storage.frontier.redis.server import connect, explained, prefix_of

STEP = 1000  # fields or keys in one request


class StoredCrawl:
    def __init__(self, url: str, name: str) -> None:
        self.client: Any = connect(url)
        self.prefix = prefix_of(name)

    def id(self) -> str | None:
        with explained(self.client):
            state = unpack(self.client.hget(f"{self.prefix}crawl", "state"))
        return state.get("id") if state else None

    def has_living_workers(self) -> bool:
        with explained(self.client):
            return bool(self.client.zcount(f"{self.prefix}workers", self.client.time()[0], "+inf"))

    def unfetched(self) -> Iterator[list[Entry]]:
        """The links that wait, best first, and then those that are leased or set aside."""
        with explained(self.client):
            for start in range(0, self.client.zcard(f"{self.prefix}waiting"), STEP):
                members = self.client.zrange(f"{self.prefix}waiting", start, start + STEP - 1)
                found = members and self.client.hmget(f"{self.prefix}links", [member[-8:] for member in members])
                yield [entry for packed in found if packed and (entry := link_of(packed).entry)]
        for _, packed in self._fields("links"):
            if (link := link_of(packed)).entry and link.state != "waiting":
                yield [link.entry]

    def hosts(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for name, packed in self._fields("hosts"):
            fields = msgpack.unpackb(packed, unicode_errors="replace")  # `member` is no text
            yield name.decode(), fields

    def notes(self) -> Iterator[tuple[str, bytes]]:
        return ((name.decode(), value) for name, value in self._fields("notes"))

    def delete(self) -> None:
        with explained(self.client), self.client.pipeline(transaction=False) as pipeline:
            for key in self.client.scan_iter(f"{self.prefix}*", STEP):
                if len(pipeline.unlink(key)) >= STEP:
                    pipeline.execute()
            pipeline.execute()

    def _fields(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        with explained(self.client):
            yield from self.client.hscan_iter(f"{self.prefix}{table}", count=STEP)
