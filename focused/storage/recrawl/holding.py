"""Holds the good versions where much of a site has changed at once into the same text, as it does in maintenance.

No single visit can tell that. So each page's state from before its change is noted, and is put back afterwards.
"""

from collections import Counter
from collections.abc import Collection
from sqlite3 import Connection, Row

from focused.core.reasons import Reason
from focused.core.urls import host_of

MANY_PAGES = 10  # with one new text, which are held on a site of any size
LARGE_SHARE = 0.2  # of a host's visited pages, which are enough on a smaller one
FEW_PAGES = 3  # fewer may well have been merged


def note_change(db: Connection, page: Row, notice: str, shrunk: bool) -> None:
    """`page` is a kept page's row of `watched`, and `notice` a hash of what stands in its place now."""
    values = (page["key"], host_of(page["url"]), notice, shrunk, page["digest"], page["etag"], page["last_modified"])
    query = "INSERT OR IGNORE INTO revisits VALUES (?, ?, ?, ?, ?, ?, ?, (SELECT value FROM notes WHERE name = ?), 0)"
    db.execute(query, (*values, f"sketch/{page['url']}"))


def hold_good_versions(db: Connection, run: int, last_fetch: int, placeholders: Collection[str]) -> None:
    """Undoes those changes of recrawl number `run`, whose fetches follow `last_fetch`. Doing it twice does no harm."""
    query = "SELECT host, count(DISTINCT key) FROM fetches WHERE id > ? AND key IN (SELECT key FROM watched) GROUP BY 1"
    visited = Counter(dict(db.execute(query, (last_fetch,))))
    query = "SELECT url FROM watched WHERE kept OR key IN (SELECT key FROM revisits)"
    kept = Counter(host_of(url) for (url,) in db.execute(query))
    changes = db.execute("SELECT host, notice, count(*), min(shrunk) FROM revisits GROUP BY 1, 2").fetchall()
    for host, notice, pages, shrunk in changes:
        is_many = pages >= min(MANY_PAGES, max(FEW_PAGES, LARGE_SHARE * visited[host]))
        # A recrawl that was cut short may have seen too little of the site to tell.
        is_undecided = shrunk and pages == visited[host] < kept[host]
        if is_many or is_undecided or notice in placeholders:
            db.execute("UPDATE revisits SET held = 1 WHERE host = ? AND notice = ?", (host, notice))
    held = "key IN (SELECT key FROM revisits WHERE held)"
    db.execute(
        f"""UPDATE watched SET kept = 1, gone = 0, (digest, etag, last_modified) =
            (SELECT digest, etag, last_modified FROM revisits WHERE revisits.key = watched.key) WHERE {held}"""
    )
    db.execute(
        """INSERT OR REPLACE INTO notes SELECT 'sketch/' || url, ifnull(sketch, x'c0')  -- MessagePack's nil
           FROM revisits JOIN watched USING (key) WHERE held"""
    )
    db.execute(f"DELETE FROM changes WHERE run = ? AND {held}", (run,))
    query = f"UPDATE fetches SET reason = ?, detail = '', relevance = NULL WHERE id > ? AND {held}"
    db.execute(query, (Reason.PLACEHOLDER, last_fetch))


def held_pages(db: Connection, last_fetch: int) -> dict[str, int]:
    """By host, the kept pages for which the last recrawl met a placeholder."""
    query = """SELECT host, count(DISTINCT key) FROM fetches WHERE id > ? AND reason = ?
               AND key IN (SELECT key FROM watched WHERE kept) GROUP BY host ORDER BY 2 DESC"""
    return dict(map(tuple, db.execute(query, (last_fetch, Reason.PLACEHOLDER))))
