"""Joins the workers' folders into an ordinary crawl folder, with every page once. Theirs are only read."""

import heapq
import logging
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from focused.cluster.archives import take_archives
from focused.cluster.folders import has_own_pages, last_fetch_id, worker_folders
from focused.cluster.leftovers import Leftovers
from focused.errors import Mistake
from focused.frontier.base import Rules
from focused.frontier.sqlite import SqliteFrontier
from focused.reasons import PASSING, Reason
from focused.store.database import DATABASE, WORKERS, unsigned, write_meta
from focused.store.reader import CrawlFolder
from focused.store.writer import FORMS, PAGES, Store, json_line, lock_folder

logger = logging.getLogger(__name__)

SCRATCH = ".merging"
# A link for each URL by its last fetch, unless it has one.
_LINKS = """
    INSERT OR IGNORE INTO links (key, host, url, state, score, depth, parent, anchor, listing, attempts, hops, due,
                                 relevance)
    SELECT key, host, url, CASE WHEN page THEN 'done' WHEN reason = 'redirect' THEN 'moved'
                                WHEN reason IN ({passing}) THEN 'later' ELSE 'done' END,
           score, depth, parent, anchor, reason IS 'listing', 0, 0, 0, relevance
    FROM (SELECT *, max(id) FROM fetches WHERE page >= ? GROUP BY key) ORDER BY id"""


def merge(folder: Path, others: Sequence[Path] = (), redis_url: str = "", forget: bool = False) -> int:
    """`others` are copies of the folder from other machines. Returns the number of workers.

    With `redis_url` the waiting links come too, and with `forget` Redis then drops the crawl.
    """
    paths = worker_folders(folder) + [path for other in others for path in _workers_in(other)]
    if not paths:
        raise Mistake(f"{folder} holds no workers' folders, so there is nothing to merge")
    with ExitStack() as stack:
        workers = _open(paths, stack)
        leftovers = Leftovers(redis_url, workers[0].meta("shared"), forget)
        stack.callback(lock_folder(folder).release)
        _check_target(folder)
        scratch = folder / SCRATCH
        shutil.rmtree(scratch, ignore_errors=True)
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        with closing(Store(scratch)) as store:
            _fill(store, workers, leftovers, _rewrites(folder))
            store.commit()
            names = {PAGES, FORMS, *store.files.lengths}
        _swap(scratch, folder, names)
        if forget:
            leftovers.forget()
    return len(workers)


def _check_target(folder: Path) -> None:
    is_ours = (folder / DATABASE).exists() or (folder / WORKERS).exists() or (folder / SCRATCH).exists()
    if has_own_pages(folder) or (not is_ours and any([*folder.glob("*.jsonl"), *folder.glob("crawl-*.warc.gz")])):
        raise Mistake(f"{folder} has pages of its own, which a merge would replace; name a new folder before it")


def _workers_in(source: Path) -> list[Path]:
    """`source` is a shared crawl's folder, or one worker's."""
    if (source / DATABASE).exists():
        with CrawlFolder(source) as own:
            if own.meta("shared"):
                return [source]
    if not (found := worker_folders(source)):
        raise Mistake(f"{source} holds no workers' folders")
    return found


def _open(paths: list[Path], stack: ExitStack) -> list[CrawlFolder]:
    """Each as it stands at this moment, the one with the most fetches first. Of two copies, the later counts."""
    folders = [stack.enter_context(CrawlFolder(path)) for path in paths]
    for folder in folders:
        folder.db.execute("BEGIN")
    workers: dict[str, CrawlFolder] = {}
    for folder in sorted(folders, key=last_fetch_id, reverse=True):
        if folder.meta("shared")["crawl"] != folders[0].meta("shared")["crawl"]:
            raise Mistake(f"{folder.path} and {folders[0].path} belong to different crawls")
        workers.setdefault(folder.meta("shared")["worker"], folder)
    return list(workers.values())


def _fill(store: Store, workers: list[CrawlFolder], leftovers: Leftovers, rewrites: int) -> None:
    db, frontier = store.db, SqliteFrontier(store.db, Rules(0))
    _take_fetches(store, frontier, workers)
    _take_tables(store, workers)
    links = _LINKS.format(passing=", ".join(f"'{reason}'" for reason in PASSING))
    db.execute(links, (True,))
    leftovers.put_into(frontier)
    db.execute(links, (False,))
    _count(frontier)
    frontier.save("sown", True)

    latest = max(workers, key=lambda worker: worker.meta("run")["updated_at"])
    for name in ("job", "topic", "scope"):
        write_meta(db, name, latest.meta(name))
    run, tally = latest.meta("run"), frontier.tally()
    if run["tally"]["pages"] > tally.pages and not any(worker.is_running() for worker in workers):
        logger.warning(
            "The crawl has %s pages, and these folders hold %s. Name those of the other machines too.",
            *(run["tally"]["pages"], tally.pages),
        )
    write_meta(db, "run", run | {"tally": tally._asdict(), "updated_at": time.time()})
    write_meta(db, "lexicon", workers[0].meta("lexicon") or {})
    write_meta(db, "rewrites", rewrites)
    taken = {worker.meta("shared")["worker"]: last_fetch_id(worker) for worker in workers}
    [(fetches,)] = db.execute("SELECT count(*) FROM fetches")
    write_meta(db, "merged", {"fetches": fetches, "rewrites": rewrites, "workers": taken})


def _take_fetches(store: Store, frontier: SqliteFrontier, workers: list[CrawlFolder]) -> None:
    """In order of time. A page was fetched twice if its worker died after committing it, but before saying so."""
    streams = [_fetches(worker, take_archives(worker, store)) for worker in workers]
    for fetch, line in heapq.merge(*streams, key=lambda pair: pair[0]["fetched_at"]):
        query = "SELECT max(page), max(reason IS NULL) FROM fetches WHERE key = ?"
        [(was_page, was_kept)] = store.db.execute(query, (fetch["key"],))
        if was_kept or (was_page and not line):
            continue
        has_simhash = line and fetch["simhash"] is not None
        if has_simhash and (original := frontier.original_of(unsigned(fetch["simhash"]), fetch["url"])):
            fetch |= {"reason": Reason.DUPLICATE, "detail": original}
        elif line:
            store.files.append(PAGES, json_line(line))
        store.db.execute(f"INSERT INTO fetches VALUES (?{', ?' * (len(fetch) - 1)})", list(fetch.values()))


def _fetches(worker: CrawlFolder, archives: dict[str, str]) -> Iterator[tuple[dict[str, Any], dict[str, Any] | None]]:
    """Each row, and the line of a kept page: they were written in the same order."""
    lines = worker.pages()
    for row in worker.db.execute("SELECT * FROM fetches ORDER BY id"):
        line = None if row["reason"] else next(lines, None)
        if not row["reason"] and not line:
            raise Mistake(f"{worker.path / PAGES} is shorter than its worker left it; copy it again")
        yield {**row, "id": None, "warc": archives.get(row["warc"])}, line


def _take_tables(store: Store, workers: list[CrawlFolder]) -> None:
    """The first worker's notes win: it has learnt from the most pages."""
    for table in ("refusals", "forms", "topical_sites", "notes"):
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
    pages = db.execute("SELECT count(*), host FROM fetches WHERE page GROUP BY host").fetchall()
    frontier.hosts.changed.update(host for (host,) in db.execute("SELECT DISTINCT host FROM links"))
    frontier.prepare()
    db.executemany("UPDATE hosts SET pages = ? WHERE name = ?", pages)
    db.execute(
        """UPDATE sites SET pages = sums.pages
           FROM (SELECT site, sum(pages) AS pages FROM hosts GROUP BY site) AS sums WHERE sums.site = name"""
    )


def _rewrites(folder: Path) -> int:
    """The search index is built anew when this changes."""
    if not (folder / DATABASE).exists():
        return 1
    with CrawlFolder(folder) as earlier:
        return int(earlier.meta("rewrites") or 0) + 1


def _swap(scratch: Path, folder: Path, names: set[str]) -> None:
    """The database goes first and comes last, so a merge that is cut off leaves a folder that is plainly unmerged."""
    for path in (*folder.glob(f"{DATABASE}*"), *folder.glob("crawl-*.warc.gz")):
        path.unlink()
    for name in (*names, DATABASE):
        (scratch / name).replace(folder / name)
