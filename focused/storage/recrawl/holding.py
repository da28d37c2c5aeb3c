"""Holds the good versions where much of a site has changed at once into the same text, as it does in maintenance.

No single visit can tell that. So each page's state from before its change is noted, and is put back afterwards.
"""

from collections import Counter
from collections.abc import Collection
from sqlite3 import Connection

from focused.core.reasons import Reason
from focused.core.urls import host_of, key_of

MANY_PAGES = 10  # with one new text, which are held on a site of any size
LARGE_SHARE = 0.2  # of a host's visited pages, which are enough on a smaller one
FEW_PAGES = 3  # fewer may well have been merged

# The pages that were kept when the recrawl began, less those that it has found gone.
_KEPT = """SELECT key FROM revisits WHERE kept
           UNION SELECT key FROM watched WHERE kept AND key NOT IN (SELECT key FROM revisits)"""


def note_change(db: Connection, url: str, notice: str, shrunk: bool) -> None:
    """`notice` is a hash of what stands at this URL now."""
    db.execute(
        """INSERT OR IGNORE INTO revisits
           SELECT :key, :host, :notice, ifnull(kept, 0), :shrunk, digest, etag, last_modified,
                  iif(kept, (SELECT value FROM notes WHERE name = 'sketch/' || url), x'c2'), 0  -- MessagePack's false
           FROM (SELECT 1) LEFT JOIN watched ON key = :key""",
        {"key": key_of(url), "host": host_of(url), "notice": notice, "shrunk": shrunk},
    )


def hold_good_versions(db: Connection, run: int, last_fetch: int, placeholders: Collection[str]) -> None:
    """Undoes those changes of recrawl number `run`, whose fetches follow `last_fetch`. Doing it twice does no harm."""
    query = "SELECT host, count(DISTINCT key) FROM fetches WHERE id > ? AND key IN ({}) GROUP BY 1"
    visited = Counter(dict(db.execute(query.format(_KEPT), (last_fetch,))))
    kept = Counter(host_of(url) for (url,) in db.execute(f"SELECT url FROM watched WHERE key IN ({_KEPT})"))
    query = "SELECT host, notice, sum(kept), min(shrunk OR NOT kept) FROM revisits GROUP BY 1, 2"
    for host, notice, pages, shrunk in db.execute(query).fetchall():
        is_many = pages >= min(MANY_PAGES, max(FEW_PAGES, LARGE_SHARE * visited[host]))
        # Where no sound page was seen, as on a tiny site or in a run that was cut short, shrinking is sign enough.
        is_undecided = shrunk and 0 < pages == visited[host] and kept[host] > 1
        if is_many or is_undecided or notice in placeholders:
            db.execute("UPDATE revisits SET held = 1 WHERE host = ? AND notice = ?", (host, notice))
    held = "key IN (SELECT key FROM revisits WHERE held)"
    db.execute(
        f"""UPDATE watched SET gone = 0, (kept, digest, etag, last_modified) =
            (SELECT kept, digest, etag, last_modified FROM revisits WHERE revisits.key = watched.key) WHERE {held}"""
    )
    db.execute(
        """INSERT OR REPLACE INTO notes SELECT 'sketch/' || url, ifnull(sketch, x'c0')  -- MessagePack's nil
           FROM revisits JOIN links USING (key) WHERE held"""
    )
    db.execute(f"UPDATE links SET state = 'held' WHERE {held} AND key NOT IN (SELECT key FROM watched)")  # for a resume
    db.execute(f"DELETE FROM changes WHERE run = ? AND {held}", (run,))
    query = f"UPDATE fetches SET reason = ?, detail = '', relevance = NULL WHERE id > ? AND {held}"
    db.execute(query, (Reason.PLACEHOLDER, last_fetch))


def held_pages(db: Connection, last_fetch: int) -> dict[str, int]:
    """By host, the kept pages for which the last recrawl met a placeholder."""
    query = """SELECT host, count(DISTINCT key) FROM fetches WHERE id > ? AND reason = ?
               AND key IN (SELECT key FROM watched WHERE kept) GROUP BY host ORDER BY 2 DESC"""
    return dict(map(tuple, db.execute(query, (last_fetch, Reason.PLACEHOLDER))))
