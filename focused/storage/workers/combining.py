"""Fills a new crawl folder from those of the workers, with every page once."""

import heapq
import logging
import time
from collections.abc import Iterator
from typing import Any

from focused.core.config import DEFAULTS
from focused.core.document import Document
from focused.core.frontier import Rules
from focused.core.overrules import Overrules
from focused.core.reasons import TRANSIENT, Reason
from focused.storage.database import unsigned, write_meta
from focused.storage.duplicates import Duplicates, Sketch
from focused.storage.frontier.sqlite import SqliteFrontier
from focused.storage.reader import CrawlFolder
from focused.storage.workers.archives import check_length, take_archives
from focused.storage.workers.folders import progress_of
from focused.storage.workers.leftovers import Leftovers
from focused.storage.writer import FORMS, PAGES, Store, json_line

logger = logging.getLogger(__name__)

# A link for each URL by its last fetch, unless it has one.
_LINKS = """
    INSERT OR IGNORE INTO links (key, host, url, state, score, depth, parent, anchor, listing, attempts, hops, due,
                                 relevance)
    SELECT key, host, url, CASE WHEN page THEN 'done' WHEN reason = 'redirect' THEN 'moved'
                                WHEN reason IN ({passing}) THEN 'later' ELSE 'done' END,
           score, depth, parent, anchor, reason IS 'listing', 0, 0, 0, relevance
    FROM (SELECT *, max(id) FROM fetches WHERE page >= ? GROUP BY key) ORDER BY id"""


def combine(store: Store, workers: list[CrawlFolder], leftovers: Leftovers, earlier: CrawlFolder | None) -> None:
    db, frontier = store.db, SqliteFrontier(store.db, Rules(0))
    _take_fetches(store, frontier, workers)
    _take_tables(store, workers)
    links = _LINKS.format(passing=", ".join(f"'{reason}'" for reason in TRANSIENT))
    db.execute(links, (True,))
    leftovers.put_into(frontier, earlier)
    db.execute(links, (False,))
    _count(frontier)
    frontier.save("sown", True)

    latest = max(workers, key=lambda worker: worker.meta("run")["updated_at"])
    for name in ("job", "topic", "scope", "settings"):
        write_meta(db, name, latest.meta(name))
    run, tally = latest.meta("run"), frontier.tally()
    if run["tally"]["pages"] > tally.pages and not any(worker.is_running() for worker in workers):
        logger.warning(
            "The crawl has %s pages, and these folders hold %s. Name those of the other machines too.",
            *(run["tally"]["pages"], tally.pages),
        )
    write_meta(db, "run", run | {"tally": tally._asdict(), "updated_at": time.time()})
    write_meta(db, "lexicon", workers[0].meta("lexicon") or {})
    rewrites = 1 + ((earlier and earlier.meta("rewrites")) or 0)  # the search index goes by it
    write_meta(db, "rewrites", rewrites)
    [(fetches,)] = db.execute("SELECT count(*) FROM fetches")
    write_meta(db, "merged", {"fetches": fetches, "rewrites": rewrites, "workers": progress_of(workers)})


def _take_fetches(store: Store, frontier: SqliteFrontier, workers: list[CrawlFolder]) -> None:
    """In order of time. A page was fetched twice if its worker died after committing it, but before saying so."""
    duplicates, overrules = Duplicates(frontier), Overrules(DEFAULTS | (workers[0].meta("settings") or {}))
    streams = [_fetches(worker, take_archives(worker, store)) for worker in workers]
    for fetch, line in heapq.merge(*streams, key=lambda pair: pair[0]["fetched_at"]):
        query = "SELECT max(page), max(reason IS NULL) FROM fetches WHERE key = ?"
        [(was_page, was_kept)] = store.db.execute(query, (fetch["key"],))
        if was_kept or (was_page and not line):
            continue
        if line and fetch["simhash"] is not None and (original := _original_of(line, fetch, duplicates, overrules)):
            fetch |= {"reason": Reason.DUPLICATE, "detail": original}
        elif line:
            store.files.append(PAGES, json_line(line))
        store.db.execute(f"INSERT INTO fetches VALUES (?{', ?' * (len(fetch) - 1)})", list(fetch.values()))


def _original_of(
    line: dict[str, Any], fetch: dict[str, Any], duplicates: Duplicates, overrules: Overrules
) -> str | None:
    """Two workers can each have kept a copy, if Redis lost its last writes."""
    url = fetch["url"]
    sketch = Sketch.of(Document(url, line["content_type"], line["title"], line["text"]), unsigned(fetch["simhash"]))
    original = None if overrules.allows(Reason.DUPLICATE, url) else duplicates.original_of(sketch, url)
    if not original:
        duplicates.remember(url, sketch)
    return original


def _fetches(worker: CrawlFolder, archives: dict[str, str]) -> Iterator[tuple[dict[str, Any], dict[str, Any] | None]]:
    """Each row, with the line of a kept page."""
    check_length(worker.path / PAGES, worker.committed_length(PAGES))
    lines, early = worker.pages(), dict[str, dict[str, Any]]()  # a page that was judged again has its line out of turn
    for row in worker.db.execute("SELECT * FROM fetches ORDER BY id"):
        while not row["reason"] and row["url"] not in early and (line := next(lines, None)):
            early[line["url"]] = line
        page = None if row["reason"] else early.pop(row["url"], None)
        yield {**row, "id": None, "warc": archives.get(row["warc"])}, page


def _take_tables(store: Store, workers: list[CrawlFolder]) -> None:
    """The first worker's notes win: it has learnt from the most pages."""
    for table in ("refusals", "forms", "topical_sites", "surfaced", "notes"):
        for worker in workers:
            rows = worker.db.execute(f"SELECT * FROM {table}")
            store.db.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?{', ?' * (len(rows.description) - 1)})", rows)
    store.db.execute("DELETE FROM refusals WHERE key IN (SELECT key FROM fetches)")
    store.db.execute("UPDATE forms SET written = site IN topical_sites")  # another worker may have proved the site
    for (line,) in store.db.execute("SELECT record FROM forms WHERE written"):
        store.files.append(FORMS, line)


def _count(frontier: SqliteFrontier) -> None:
    db = frontier.db
    db.execute(
        """UPDATE tally SET (pages, kept, free) = (
               SELECT count(DISTINCT key) FILTER (WHERE page), count(*) FILTER (WHERE reason IS NULL),
                      count(*) FILTER (WHERE NOT page) FROM fetches)"""
    )
    frontier.hosts.changed.update(host for (host,) in db.execute("SELECT DISTINCT host FROM links"))
    frontier.prepare()
    frontier.hosts.recount()
