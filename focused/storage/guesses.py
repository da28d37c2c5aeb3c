"""What the guesses (traps, walls and duplicates) have refused, and what that has cost each site."""

import json
from collections import Counter
from collections.abc import Collection, Mapping
from sqlite3 import Connection
from typing import NamedTuple

from focused.core.entry import Entry
from focused.core.reasons import GUESSES, Reason
from focused.core.urls import host_of, key_of
from focused.storage.database import unsigned
from focused.storage.recrawl.holding import held_pages
from focused.storage.writer import PAGES, Store

COSTLY_SHARE, COSTLY_COUNT = 0.2, 10  # of a host's URLs
SHOWN = 5  # warnings

# A page's last fetch, unless that only confirmed it.
_LAST = """page AND reason IN (SELECT value FROM json_each(?)) AND NOT EXISTS (
    SELECT 1 FROM fetches AS later WHERE later.key = fetches.key AND later.id > fetches.id
                                     AND later.reason IS NOT 'unchanged')
    AND key NOT IN (SELECT key FROM watched WHERE kept)"""


class RefusedPage(NamedTuple):
    id: int  # of its fetch
    entry: Entry
    reason: Reason
    detail: str
    simhash: int


class Cost(NamedTuple):
    host: str
    reason: Reason
    refused: int
    urls: int  # all that were fetched from the host or refused as traps

    @property
    def warning(self) -> str:
        return (
            f"{self.refused:,} of {self.urls:,} URLs on {self.host} were left out as {self.reason}: "
            f"{self.reason.meaning}. If that is wrong, run it again with -s FOCUSED_OVERRULE={self.reason}:{self.host}"
        )


def refused_pages(db: Connection, reasons: Collection[Reason]) -> list[RefusedPage]:
    """In the order of their fetches."""
    query = f"SELECT id, reason, detail, simhash, url, score, depth, parent, anchor FROM fetches WHERE {_LAST}"
    return [
        RefusedPage(fetch, Entry(*entry), Reason(reason), detail, unsigned(simhash or 0))
        for fetch, reason, detail, simhash, *entry in db.execute(f"{query} ORDER BY id", (_json(reasons),))
    ]


def take_trapped(db: Connection, detail: str, limit: int = -1) -> list[Entry]:
    """Forgets links that were refused as one trap, to queue them. The order of keys is as good as random."""
    rows = db.execute(
        """DELETE FROM refusals WHERE key IN (SELECT key FROM refusals WHERE reason = 'trap' AND detail = ? LIMIT ?)
           RETURNING url, score, depth, parent, anchor""",
        (detail, limit),
    )
    return [Entry(*row) for row in rows]


def withdraw(store: Store, urls: Mapping[str, bool]) -> set[str]:
    """Records these pages as placeholders, a kept one only where its value is true. Returns those that were kept."""
    kept = set()
    for url, even_if_kept in urls.items():
        query = "SELECT id, reason FROM fetches WHERE key = ? AND page ORDER BY id DESC LIMIT 1"
        for fetch, reason in store.db.execute(query, (key_of(url),)).fetchall():
            if reason or even_if_kept:
                store.db.execute("UPDATE fetches SET reason = ?, detail = '' WHERE id = ?", (Reason.PLACEHOLDER, fetch))
                kept |= set() if reason else {url}
    if kept:
        store.files.flush()
        with (store.folder / PAGES).open("rb") as lines:
            store.files.rewrite(PAGES, (line for line in lines if json.loads(line)["url"] not in kept))
    return kept


def costly_guesses(db: Connection) -> list[Cost]:
    """The guesses that have cost a large share of a host, the costliest first."""
    query = f"SELECT host, reason, count(*) FROM fetches WHERE {_LAST} GROUP BY host, reason"
    refused = Counter({(host, Reason(reason)): count for host, reason, count in db.execute(query, (_json(GUESSES),))})
    trapped = Counter(host_of(url) for (url,) in db.execute("SELECT url FROM refusals WHERE reason = 'trap'"))
    refused.update({(host, Reason.TRAP): count for host, count in trapped.items()})
    if max(refused.values(), default=0) < COSTLY_COUNT:
        return []
    urls = trapped + Counter(dict(map(tuple, db.execute("SELECT host, count(DISTINCT key) FROM fetches GROUP BY 1"))))
    costs = (Cost(host, reason, count, urls[host]) for (host, reason), count in refused.most_common())
    return [cost for cost in costs if cost.refused >= max(COSTLY_COUNT, COSTLY_SHARE * cost.urls)]


def guess_warnings(db: Connection, recrawl_from: int | None = None) -> list[str]:
    """For a run's summary. `recrawl_from` is the last fetch before a recrawl that has just ended."""
    if recrawl_from is None:
        return [cost.warning for cost in costly_guesses(db)[:SHOWN]]
    return [
        f"{count:,} kept pages on {host} now give one and the same text, as in maintenance, so their good versions are "
        f"held. To take the new text, run it again with -s FOCUSED_OVERRULE=placeholder:{host}"
        for host, count in list(held_pages(db, recrawl_from).items())[:SHOWN]
    ]


def _json(reasons: Collection[Reason]) -> str:
    return json.dumps(list(reasons))
