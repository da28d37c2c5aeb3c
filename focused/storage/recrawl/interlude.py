"""A recrawl is an interlude in its crawl: the old queue and counts are put aside for it, and brought back after."""

from collections.abc import Iterator

from focused.core.frontier import Rules
from focused.storage.database import read_meta, read_note, write_meta
from focused.storage.frontier.sqlite import SqliteFrontier
from focused.storage.recrawl.holding import hold_good_versions
from focused.storage.recrawl.ledger import Ledger
from focused.storage.writer import PAGES, Store


def put_aside(store: Store) -> None:
    """Links that were already waiting are not new, so they wait on for a resume of the crawl itself."""
    db = store.db
    before = db.execute("SELECT pages, (SELECT ifnull(max(id), 0) FROM fetches) FROM tally").fetchone()
    write_meta(db, "before_recrawl", before)
    write_meta(db, "recrawl_from", before[1])
    db.execute("UPDATE links SET state = 'held' WHERE state IN ('waiting', 'leased')")
    db.execute("UPDATE links SET state = 'held later' WHERE state = 'later'")
    db.execute("UPDATE hosts SET best = NULL, best_id = NULL")
    db.execute("UPDATE tally SET pages = 0, kept = 0")
    for table in ("hosts", "sites"):  # the caps count this run's pages
        db.execute(f"UPDATE {table} SET pages = 0")


def hold(store: Store) -> None:
    placeholders = read_note(store.db, "placeholders") or ()
    hold_good_versions(store.db, store.meta("recrawls"), store.meta("recrawl_from"), placeholders)


def conclude(store: Store) -> None:
    """Ends the recrawl that is open, if one is: just now, or one that was killed."""
    db = store.db
    if not (before := read_meta(db, "before_recrawl")):
        return
    pages_before, last_fetch = before
    hold(store)
    db.execute("UPDATE links SET state = 'done' WHERE state != 'done' AND key IN (SELECT key FROM watched)")
    frontier = SqliteFrontier(db, Rules(0))
    db.execute("UPDATE links SET state = iif(state = 'held', 'waiting', 'later') WHERE state LIKE 'held%'")
    frontier.hosts.changed.update(host for (host,) in db.execute("SELECT name FROM hosts"))
    frontier.prepare()
    frontier.hosts.recount()
    [(new_pages,)] = db.execute(
        "SELECT count(*) FROM (SELECT min(id) AS first FROM fetches WHERE page GROUP BY key) WHERE first > ?",
        (last_fetch,),
    )
    kept = 0

    def counted() -> Iterator[bytes]:
        nonlocal kept
        for line in Ledger(store).live_lines():
            kept += 1
            yield line

    store.files.flush()
    store.files.rewrite(PAGES, counted())
    db.execute("UPDATE tally SET pages = ?, kept = ?", (pages_before + new_pages, kept))
    db.execute("DELETE FROM revisits")
    write_meta(db, "before_recrawl", None)
    write_meta(db, "run", read_meta(db, "run") | {"tally": frontier.tally()._asdict()})
    store.commit()
