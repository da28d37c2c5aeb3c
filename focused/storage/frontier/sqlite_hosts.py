"""The hosts of the SQLite frontier: each one's best link, and when it may next be asked."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

from focused.core.frontier import Lease, Outcome, Rules
from focused.core.reasons import Reason
from focused.core.urls import site_of
from focused.storage.frontier.policy import ASKED_BY_HOST, Head, is_capped

_HEADS = """
    SELECT hosts.name, best, max(hosts.ready_at, ifnull(addresses.ready_at, 0)),
           max(hosts.active, ifnull(addresses.active, 0)), crawl_delay,
           hosts.pages + hosts.active, sites.pages + sites.active
    FROM hosts CROSS JOIN sites ON sites.name = site LEFT JOIN addresses ON addresses.name = address
    WHERE best IS NOT NULL AND closed IS NULL ORDER BY best DESC, best_id"""
_FIND_BEST = """
    UPDATE hosts SET (best, best_id) =
        (SELECT score, id FROM links WHERE host = ?1 AND state = 'waiting' ORDER BY score DESC, id LIMIT 1)
    WHERE name = ?1"""
# A lease that asked nothing gives back the delay that it began, unless a later lease has begun another.
_COOL = "ready_at = CASE WHEN :asked THEN max(ready_at, {until}) WHEN ready_at = :held THEN :taken ELSE ready_at END"


class Hosts:
    def __init__(self, db: sqlite3.Connection, rules: Rules) -> None:
        self.db, self.rules = db, rules
        self.changed: set[str] = set()  # hosts whose best link must be looked up again

    def free_all(self) -> None:
        for table in ("hosts", "sites", "addresses"):
            self.db.execute(f"UPDATE {table} SET active = 0 WHERE active")

    def cool_after_kill(self, killed_at: float) -> None:
        """Any host may have been asked after the last commit."""
        self.db.execute(
            "UPDATE hosts SET ready_at = max(ready_at, ?1 + max(crawl_delay, ?2)) WHERE crawl_delay OR ?2",
            (killed_at, self.rules.delay),
        )

    def recount(self) -> None:
        """Take each host's and site's pages from the record of fetches."""
        self.db.execute(
            """UPDATE hosts SET pages = counts.pages FROM
               (SELECT host, count(DISTINCT key) AS pages FROM fetches WHERE page GROUP BY host) AS counts
               WHERE host = name"""
        )
        self.db.execute(
            """UPDATE sites SET pages = sums.pages
               FROM (SELECT site, sum(pages) AS pages FROM hosts GROUP BY site) AS sums WHERE sums.site = name"""
        )

    def refresh(self) -> None:
        for host in self.changed:
            if not self.db.execute(_FIND_BEST, (host,)).rowcount:
                self.db.execute("INSERT OR IGNORE INTO sites (name) VALUES (?)", (site_of(host),))
                self.db.execute("INSERT INTO hosts (name, site) VALUES (?, ?)", (host, site_of(host)))
                self.db.execute(_FIND_BEST, (host,))
        self.changed.clear()

    def heads(self) -> Iterator[Head]:
        self.refresh()
        with closing(self.db.execute(_HEADS)) as rows:
            yield from map(Head._make, rows)

    def take(self, head: Head, now: float) -> tuple[int, str | None]:
        """Begin a lease at this host. Returns the id of its best link, and its address."""
        link, site, address = self.db.execute(
            "SELECT best_id, site, address FROM hosts WHERE name = ?", (head.host,)
        ).fetchone()
        held = now + self.rules.delay
        self.db.execute("UPDATE hosts SET active = active + 1, ready_at = ? WHERE name = ?", (held, head.host))
        self.db.execute("UPDATE sites SET active = active + 1 WHERE name = ?", (site,))
        if address:
            self.db.execute("UPDATE addresses SET active = active + 1, ready_at = ? WHERE name = ?", (held, address))
        self.changed.add(head.host)
        return link, address

    def release(self, host: str, lease: Lease, outcome: Outcome, now: float) -> None:
        values = {
            "host": host,
            "site": site_of(host),
            "asked": outcome.asked,
            "taken": lease.taken_at,
            "held": lease.taken_at + self.rules.delay,
            "host_ready": now + outcome.wait,
            "address_ready": now + min(outcome.wait, self.rules.delay),
            "page": outcome.page,
            "closed": outcome.closed,
            "crawl_delay": outcome.crawl_delay,
            "address": outcome.address or lease.address,
        }
        [(host_pages,)] = self.db.execute(
            f"""UPDATE hosts SET active = active - 1, pages = pages + :page, closed = ifnull(:closed, closed),
                crawl_delay = ifnull(:crawl_delay, crawl_delay), address = ifnull(:address, address),
                {_COOL.format(until=":host_ready")} WHERE name = :host RETURNING pages""",
            values,
        )
        [(site_pages,)] = self.db.execute(
            "UPDATE sites SET active = active - 1, pages = pages + :page WHERE name = :site RETURNING pages", values
        )
        if lease.address:
            self.db.execute("UPDATE addresses SET active = active - 1 WHERE name = ?", (lease.address,))
        if values["address"]:
            self.db.execute("INSERT OR IGNORE INTO addresses (name) VALUES (:address)", values)
            self.db.execute(
                f"UPDATE addresses SET {_COOL.format(until=':address_ready')} WHERE name = :address", values
            )
        if is_capped(self.rules, host_pages, site_pages):
            self.db.execute("UPDATE hosts SET closed = ? WHERE name = ?", (Reason.HOST_CAP, host))

    def reopen(self, now: float, everything: bool) -> None:
        if everything:
            self.db.execute(
                "UPDATE hosts SET closed = NULL, ready_at = min(ready_at, ? + max(crawl_delay, ?))"
                " WHERE closed IS NOT NULL AND closed NOT IN (?, ?)",
                (now, self.rules.delay, *ASKED_BY_HOST),
            )
        self.db.execute(
            "UPDATE hosts SET closed = NULL WHERE closed IS NOT NULL AND ready_at <= ? AND closed != ?",
            (now, Reason.HOST_CAP),
        )

    def closed(self, limit: int) -> dict[str, Reason]:
        self.refresh()
        rows = self.db.execute(
            "SELECT name, closed FROM hosts WHERE closed IS NOT NULL AND best IS NOT NULL ORDER BY best DESC LIMIT ?",
            (limit,),
        )
        return {host: Reason(reason) for host, reason in rows}
