"""The frontier of a single process, in the crawl's own database.

It shares the store's transaction, so a page and its links are committed together. SQLite's page cache is the
hot part in memory; nothing here grows with the crawl.
"""

import heapq
import json
import math
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import msgpack

from focused.core.entry import Entry
from focused.core.frontier import NEAR_BITS, Fate, Known, Lease, Lull, Outcome, Rules, Tally, simhash_blocks
from focused.core.reasons import Reason
from focused.core.urls import host_of, key_of
from focused.storage.database import signed, unsigned
from focused.storage.frontier.policy import choose, has_room
from focused.storage.frontier.sqlite_hosts import Hosts

_ENTRY = "url, score, depth, parent, anchor, evidence, listing, attempts, hops"
_INSERT = f"INSERT INTO links (key, host, {_ENTRY}, state) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11,"
_REPLACE = f"(key, host, {_ENTRY}) = (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)"
_BETTER_PATH = """(depth, parent, anchor) = (SELECT iif(better, ?5, depth), iif(better, ?6, parent),
    iif(better, ?7, anchor) FROM (SELECT ?5 < depth OR (?5 = depth AND ?4 > score) AS better))"""
_STATES = {Fate.DONE: "done", Fate.AGAIN: "waiting", Fate.LATER: "later", Fate.MOVED: "moved"}
_BATCH = 500  # keys in one query
_PRUNED_AT_ONCE, _SAMPLE = 100_000, 10_000  # links


def _row(entry: Entry) -> tuple[Any, ...]:
    url, evidence = entry.url, msgpack.packb(entry.evidence) if entry.evidence else None
    return (key_of(url), host_of(url), url, entry.score, entry.depth, entry.parent, entry.anchor, evidence,
            entry.listing, entry.attempts, entry.hops)  # fmt: skip


def _entry(row: Sequence[Any]) -> Entry:
    url, score, depth, parent, anchor, evidence, listing, attempts, hops = row
    return Entry(url, score, depth, parent, anchor, _unpack(evidence) or {}, bool(listing), attempts, hops)


def _unpack(data: bytes | None) -> Any:
    return msgpack.unpackb(data, strict_map_key=False) if data else None


class SqliteFrontier:
    def __init__(self, db: sqlite3.Connection, rules: Rules, clock: Callable[[], float] = time.time) -> None:
        self.db, self.rules, self.clock = db, rules, clock
        self.hosts = Hosts(db, rules)
        self._pruned_to, self._cut_off = 0, (0.0, 0)
        self.hosts.free_all()
        self._queue_again("state = 'leased'")

    def known(self, urls: Sequence[str]) -> Known:
        known = Known({}, {})
        for start in range(0, len(urls), _BATCH):
            batch = [(url, key_of(url)) for url in urls[start : start + _BATCH]]
            query = f"SELECT key, state, relevance, {_ENTRY} FROM links WHERE key IN ({','.join('?' * len(batch))})"
            rows = {row[0]: row for row in self.db.execute(query, [key for _, key in batch])}
            for url, key in batch:
                if not (row := rows.get(key)):
                    continue
                if row[1] == "waiting":
                    known.waiting[url] = _entry(row[3:])
                elif row[1] != "later" or row[3] == url:
                    known.settled[url] = row[2]
        return known

    def offer(self, entries: Iterable[Entry], raise_only: bool = False) -> None:
        rows = [_row(entry) for entry in entries]
        change = "score = max(score, ?4)" if raise_only else "score = ?4, evidence = ?8"
        self.db.executemany(
            f"""{_INSERT} 'waiting') ON CONFLICT (key) DO UPDATE
                SET {change}, {_BETTER_PATH}, url = iif(state = 'later', ?3, url), state = 'waiting'
                WHERE state = 'waiting' OR (state = 'later' AND url != ?3)""",
            rows,
        )
        self.hosts.changed.update(row[1] for row in rows)

    def requeue(self, entries: Iterable[Entry]) -> None:
        self._put(entries, unless="state = 'leased'")

    def rescore(self, scores: Mapping[str, float]) -> None:
        self.db.executemany(
            "UPDATE links SET score = ?1 WHERE key = ?2 AND state = 'waiting' AND score != ?1",
            [(score, key_of(url)) for url, score in scores.items()],
        )
        self.hosts.changed.update(map(host_of, scores))

    def best(self, limit: int, host: str | None = None) -> list[Entry]:
        top: list[tuple[float, int]] = []  # a heap of (score, -id), worst first
        for name, score in [(host, math.inf)] if host else (head[:2] for head in self.hosts.heads()):
            least = top[0][0] if top and len(top) == limit else -math.inf
            if score < least:
                break
            for link in self.db.execute(
                "SELECT score, -id FROM links WHERE host = ? AND state = 'waiting' AND score >= ?"
                " ORDER BY score DESC, id LIMIT ?",
                (name, least, limit),
            ):
                (heapq.heappush if len(top) < limit else heapq.heappushpop)(top, link)
        return [self._read(-negative_id) for _, negative_id in sorted(top, reverse=True)]

    def lease(self, parked: bool = False, floor: float = 0.0) -> Lease | Lull:
        tally, now = self.tally(), self.clock()
        if not has_room(self.rules, tally):
            return Lull(math.inf)
        head = choose(self.hosts.heads(), self.rules, tally.pages, now, parked, floor)
        if isinstance(head, Lull):
            return head
        link, address = self.hosts.take(head, now)
        self.db.execute("UPDATE links SET state = 'leased' WHERE id = ?", (link,))
        return Lease(link, self._read(link), now, head.crawl_delay, address)

    def settle(self, lease: Lease, outcome: Outcome) -> None:
        now, host = self.clock(), host_of(lease.entry.url)
        if outcome.fate is Fate.MOVED:
            self._move(lease, outcome.entry)
        else:
            self.db.execute(
                """UPDATE links SET state = ?1, attempts = ?2, due = ?3, relevance = ifnull(?4, relevance),
                   evidence = iif(?1 = 'done', NULL, evidence) WHERE id = ?5""",
                (_STATES[outcome.fate], outcome.entry.attempts, now + outcome.later, outcome.relevance, lease.token),
            )
        self.db.execute(
            "UPDATE tally SET pages = pages + ?, kept = kept + ?, free = free + ?",
            (outcome.page, outcome.kept, outcome.free),
        )
        self.hosts.release(host, lease, outcome, now)
        self.hosts.changed.add(host)

    def revive(self, everything: bool = False) -> None:
        now = self.clock()
        self._queue_again("state = 'later' AND due <= ?", math.inf if everything else now)
        self.hosts.reopen(now, everything)

    def prune(self, keep: int) -> None:
        if (waiting := self.tally().waiting) <= keep:
            return
        if waiting <= _PRUNED_AT_ONCE:
            worst, values = "ORDER BY score, id DESC LIMIT ?", list[float]([waiting - keep])
        else:  # sorting them all would stop the crawl for seconds, so each call goes through one range of ids
            [(last,)] = self.db.execute("SELECT max(id) FROM links")
            if not 0 < self._pruned_to < last:
                self._pruned_to, self._cut_off = 0, self._quantile(1 - keep / waiting, last)
            worst = "AND id > ? AND id <= ? AND (score, -id) <= (?, ?) LIMIT ?"
            values = [self._pruned_to, self._pruned_to + _PRUNED_AT_ONCE, *self._cut_off, waiting - keep]
            self._pruned_to += _PRUNED_AT_ONCE
        query = f"DELETE FROM links WHERE id IN (SELECT id FROM links WHERE state = 'waiting' {worst}) RETURNING host"
        hosts = Counter(host for (host,) in self.db.execute(query, values))
        self.db.execute("UPDATE tally SET pruned = pruned + ?", (hosts.total(),))
        self.hosts.changed.update(hosts)

    def count_kept(self, change: int) -> None:
        self.db.execute("UPDATE tally SET kept = kept + ?", (change,))

    def tally(self) -> Tally:
        return Tally._make(self.db.execute("SELECT pages, kept, free, waiting, leased, pruned FROM tally").fetchone())

    def closed_hosts(self, limit: int) -> dict[str, Reason]:
        return self.hosts.closed(limit)

    def original_of(self, simhash: int, url: str) -> str | None:
        blocks = simhash_blocks(simhash)
        for other, other_url in self.db.execute("SELECT simhash, url FROM simhashes WHERE block IN (?,?,?,?)", blocks):
            if (unsigned(other) ^ simhash).bit_count() <= NEAR_BITS and key_of(other_url) != key_of(url):
                return str(other_url)
        rows = [(block, signed(simhash), url) for block in blocks]
        self.db.executemany("INSERT OR IGNORE INTO simhashes VALUES (?, ?, ?)", rows)
        return None

    def load(self, name: str) -> Any:
        row = self.db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        return _unpack(row and row[0])

    def save(self, name: str, value: Any) -> None:
        self.db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, msgpack.packb(value)))

    def prepare(self) -> None:
        self.hosts.refresh()

    def commit(self) -> None:
        """The store's commit has covered the frontier too."""

    def close(self) -> None:
        """The store closes the database."""

    def _quantile(self, share: float, last: int) -> tuple[float, int]:
        """The score and negated id under which about this share of the waiting links lie, by an even sample."""
        ids = json.dumps(list(range(last, 0, -max(last // _SAMPLE, 1))))
        query = "SELECT score, -links.id FROM json_each(?) CROSS JOIN links ON links.id = value WHERE state = 'waiting'"
        sample: list[tuple[float, int]] = sorted(self.db.execute(query, (ids,)))
        return (sample[min(int(share * len(sample)), len(sample) - 1)]) if sample else (math.inf, 0)

    def _read(self, link: int) -> Entry:
        return _entry(self.db.execute(f"SELECT {_ENTRY} FROM links WHERE id = ?", (link,)).fetchone())

    def _put(self, entries: Iterable[Entry], unless: str) -> None:
        rows = [_row(entry) for entry in entries]
        self.db.executemany(
            f"{_INSERT} 'waiting') ON CONFLICT (key) DO UPDATE SET {_REPLACE}, state = 'waiting' WHERE NOT ({unless})",
            rows,
        )
        self.hosts.changed.update(row[1] for row in rows)

    def _move(self, lease: Lease, target: Entry) -> None:
        row = _row(target)
        if self.db.execute("SELECT 1 FROM links WHERE key = ?", row[:1]).fetchone():
            self.db.execute("UPDATE links SET state = 'moved' WHERE id = ?", (lease.token,))
            self._put([target], unless="state != 'moved'")  # a twin, or a way back once a cookie is set
            self.offer([target], raise_only=True)
        else:  # the target takes over the row, and so its place among equal scores
            self.db.execute(f"UPDATE links SET {_REPLACE}, state = 'waiting' WHERE id = ?12", (*row, lease.token))
            self.db.execute(f"{_INSERT} 'moved')", _row(lease.entry))
            self.hosts.changed.add(row[1])

    def _queue_again(self, condition: str, *values: float) -> None:
        rows = self.db.execute(f"UPDATE links SET state = 'waiting' WHERE {condition} RETURNING host", values)
        self.hosts.changed.update(host for (host,) in rows)
