"""The frontier in Redis. A worker chooses a host by `policy.choose`, and the script grants its best link or says no."""

import contextlib
import math
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import count, islice
from typing import Any, TypeVar

from focused.core.entry import Entry
from focused.core.frontier import NEAR_BITS, Known, Lease, Lull, Outcome, Rules, Tally, simhash_blocks
from focused.core.reasons import Reason
from focused.storage.frontier.policy import ASKED_BY_HOST, Head, choose, has_room
from focused.storage.frontier.redis.codec import entry_of, key_bytes, link_of, outcome_fields, ranked_head, row_of
from focused.storage.frontier.redis.connection import Connection, RedisGone
from focused.storage.frontier.redis.notes import SharedNotes

T = TypeVar("T")

BATCH = 500  # links in one operation
PRUNED_BATCHES = 20  # in one call
FIRST_HEADS = 2  # free hosts that are asked for at first: the best is nearly always the one
MOST_CLAIMS = 5  # lost to other workers in a row, before this one pauses
POLL = 0.05  # seconds between looks while only another worker's doings can help


def _batches(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, BATCH)):
        yield batch


class RedisFrontier:
    def __init__(self, connection: Connection, db: sqlite3.Connection, rules: Rules, newcomer: bool = False) -> None:
        """`db` is the worker's own. A `newcomer` joins workers that are under way: for them, this is no resume."""
        self.connection, self.rules, self.notes = connection, rules, SharedNotes(connection, db)
        connection.header["rules"] = asdict(rules)
        self._newcomer = newcomer
        self._tokens = count(secrets.randbits(62))  # unlike those of this worker's earlier runs
        self._in_flight: set[int] = set()

    def known(self, urls: Sequence[str]) -> Known:
        known = Known({}, {})
        for batch in _batches(urls):
            for url, packed in zip(batch, self.connection.ask("links", list(map(key_bytes, batch))), strict=True):
                if not packed:
                    continue
                state, relevance, entry = link_of(packed)
                if entry and state == "waiting":
                    known.waiting[url] = entry
                elif not entry or state != "later" or entry.url == url:
                    known.settled[url] = relevance
        return known

    def offer(self, entries: Iterable[Entry], raise_only: bool = False) -> None:
        for rows in _batches(map(row_of, entries)):
            self.connection.tell("offer", rows, raise_only)

    def requeue(self, entries: Iterable[Entry]) -> None:
        for rows in _batches(map(row_of, entries)):
            self.connection.tell("requeue", rows)

    def rescore(self, scores: Mapping[str, float]) -> None:
        for pairs in _batches((key_bytes(url), float(score)) for url, score in scores.items()):
            self.connection.tell("rescore", pairs)

    def best(self, limit: int, host: str | None = None) -> list[Entry]:
        links = map(link_of, self.connection.ask("best", limit, host or False))
        return [link.entry for link in links if link.entry]

    def lease(self, parked: bool = False, floor: float = 0.0) -> Lease | Lull:
        self.notes.expire()
        for _ in range(MOST_CLAIMS):
            head = self._choose(parked, floor)
            if isinstance(head, Lull):
                others_work = self.connection.tally.leased > len(self._in_flight)
                return head._replace(retry_in=min(head.retry_in, POLL)) if others_work else head
            token = next(self._tokens)
            if granted := self.connection.ask("claim", head.host, str(token)):
                link, taken_at, crawl_delay, address = granted
                self._in_flight.add(token)
                return Lease(token, entry_of(link), taken_at, crawl_delay, address.decode() if address else None)
        return Lull(POLL)

    def settle(self, lease: Lease, outcome: Outcome) -> None:
        self._in_flight.discard(lease.token)
        self.connection.tell("settle", str(lease.token), outcome_fields(outcome))

    def revive(self, everything: bool = False) -> None:
        everything, self._newcomer = everything and not self._newcomer, False
        self.connection.tell("dismiss_dead")
        self.connection.tell("reopen_hosts", everything and dict.fromkeys(map(str, ASKED_BY_HOST), True))
        while self.connection.ask("revive_links", everything, BATCH) == BATCH:
            pass

    def prune(self, keep: int) -> None:
        for _ in range(PRUNED_BATCHES):
            if self.connection.ask("prune", keep, BATCH) < BATCH:
                return

    def count_kept(self, change: int) -> None:
        self.connection.tell("count_kept", change)

    def tally(self) -> Tally:
        """As of the last request, and so of the same moment as the last `Lull`."""
        with contextlib.suppress(RedisGone):  # the next operation raises it again
            self.connection.flush()
        return self.connection.tally

    def closed_hosts(self, limit: int) -> dict[str, Reason]:
        closed = sorted(self.connection.ask("closed_hosts"), reverse=True)[:limit]
        return {host.decode(): Reason(reason.decode()) for _, host, reason in closed}

    def original_of(self, simhash: int, url: str) -> str | None:
        page = key_bytes(url) + url.encode()
        original = self.connection.ask("original_of", simhash.to_bytes(8), simhash_blocks(simhash), page, NEAR_BITS)
        return original.decode() if original else None

    def load(self, name: str) -> Any:
        return self.notes.load(name)

    def save(self, name: str, value: Any) -> None:
        self.notes.save(name, value)

    def prepare(self) -> None:
        self.connection.flush()
        self.connection.check()

    def commit(self) -> None:
        self.connection.tell("end_turn")
        self.connection.ask("commit", dict.fromkeys(map(str, self._in_flight), True))

    def close(self) -> None:
        self.connection.close()

    def _choose(self, parked: bool, floor: float) -> Head | Lull:
        connection = self.connection
        first = connection.ask("heads", FIRST_HEADS)
        if not has_room(self.rules, connection.exact_tally):
            return Lull(math.inf)
        return choose(self._heads(*first), self.rules, connection.exact_tally.pages, connection.now, parked, floor)

    def _heads(self, free: list[Any], resting: list[Any]) -> Iterator[Head]:
        """In order of score. More are asked for only if the policy reads past the last free one."""
        limit, shown = FIRST_HEADS, set()
        while True:
            last = free[-1][b"host"].decode() if len(free) == limit else None
            for *_, head in sorted(map(ranked_head, free + resting)):
                if head.host not in shown:
                    shown.add(head.host)
                    yield head
                if head.host == last:
                    break
            if last is None:
                return
            limit *= 8
            free, resting = self.connection.ask("heads", limit)
