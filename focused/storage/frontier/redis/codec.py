"""Links, hosts and outcomes as the Lua script takes and gives them.

Its MessagePack knows no nil and no difference between text and bytes, so None is False and text comes back as bytes.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgpack

from focused.core.entry import Entry
from focused.core.frontier import Fate, Outcome
from focused.core.urls import host_of, key_of, site_of
from focused.storage.frontier.policy import Head


class StoredLink(NamedTuple):
    state: str
    relevance: float | None
    entry: Entry | None  # None once it is done or moved


def pack(value: Any) -> bytes:
    packed: bytes = msgpack.packb(value)
    return packed


def unpack(data: bytes | None) -> Any:
    return msgpack.unpackb(data, strict_map_key=False) if data else None


def key_bytes(url: str) -> bytes:
    return key_of(url).to_bytes(8, signed=True)


def row_of(entry: Entry) -> list[Any]:
    """The script fills in the first three fields of the link."""
    host, evidence = host_of(entry.url), pack(entry.evidence) if entry.evidence else b""
    link = [False, False, False, host, entry.url, entry.score, entry.depth, entry.parent or False, entry.anchor]
    return [key_bytes(entry.url), site_of(host), [*link, evidence, entry.listing, entry.attempts, entry.hops]]


def entry_of(fields: Sequence[Any]) -> Entry:
    url, score, depth, parent, anchor, evidence, *rest = fields[4:]
    parent = parent.decode() if parent else None
    return Entry(url.decode(), float(score), depth, parent, anchor.decode(), unpack(evidence) or {}, *rest)


def link_of(packed: bytes) -> StoredLink:
    fields = msgpack.unpackb(packed, raw=True)
    relevance = None if fields[2] is False else float(fields[2])
    return StoredLink(fields[0].decode(), relevance, entry_of(fields) if fields[3:] else None)


def ranked_head(fields: Mapping[bytes, Any]) -> tuple[float, bytes, Head]:
    """A head after its rank: the best score first, and then the oldest link."""
    head = Head(fields[b"host"].decode(), *(fields[name.encode()] for name in Head._fields[1:]))
    return -head.score, fields[b"member"], head


def outcome_fields(outcome: Outcome) -> dict[str, Any]:
    plain = ("later", "asked", "page", "free", "kept", "relevance", "wait", "closed", "crawl_delay", "address")
    fields = {name: value for name in plain if (value := getattr(outcome, name)) is not None}
    fields |= {"fate": outcome.fate.name, "attempts": outcome.entry.attempts}
    return fields | ({"target": row_of(outcome.entry)} if outcome.fate is Fate.MOVED else {})
