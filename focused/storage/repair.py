"""Makes a folder whole again after its files were edited, cut or lost. The damaged ones are set aside, not deleted."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import orjson

from focused.core.config import DEFAULTS
from focused.core.entry import Entry
from focused.core.frontier import Rules
from focused.core.reasons import Reason
from focused.documents.reading import reading_options
from focused.storage.database import open_database
from focused.storage.frontier.sqlite import SqliteFrontier
from focused.storage.index.indexer import discard_index
from focused.storage.integrity import FORMS, PAGES, SET_ASIDE, damaged_files
from focused.storage.journal import JUDGED
from focused.storage.reader import CrawlFolder
from focused.storage.writer import Store, json_line

_NEEDED = {"url", "title", "text", "relevance", "language", "country", "content_type", "fetched_at", "simhash"}


def repair(folder: Path) -> list[str]:
    """Returns a sentence on each file that needed it."""
    open_database(folder).close()
    with closing(Store(folder, repairing=True)) as store:
        damaged, report = damaged_files(folder, store.db), []
        for name in sorted(damaged):  # the archives come first, as pages are read from them
            if name not in (PAGES, FORMS):
                report.append(_cut_archive(store, name))
            else:
                store.files.set_aside(name, 0)
                done = _rewrite_pages(store) if name == PAGES else _rewrite_forms(store)
                report.append(f"{name}: {done} Whatever the file held is in {name}{SET_ASIDE}.")
            store.commit()
        if PAGES in damaged:
            discard_index(folder)
    return report


def _cut_archive(store: Store, name: str) -> str:
    db, size = store.db, (store.folder / name).stat().st_size
    query = "SELECT ifnull(max(warc_offset), 0) FROM fetches WHERE warc = ? AND warc_offset <= ?"
    [(whole,)] = db.execute(query, (name, size))
    query = "UPDATE fetches SET warc = NULL, warc_offset = NULL WHERE warc = ? AND warc_offset >= ?"
    lost = db.execute(query, (name, whole)).rowcount
    store.files.lengths[name] = whole
    db.execute("UPDATE files SET length = ? WHERE name = ?", (whole, name))
    store.files.recover(name)
    return f"{name}: it now ends with its last whole record. {lost:,} responses are no longer archived."


def _rewrite_forms(store: Store) -> str:
    lines = [line for (line,) in store.db.execute("SELECT record FROM forms WHERE written")]
    store.files.rewrite(FORMS, lines)
    return f"{len(lines):,} forms were written again from the database."


def _rewrite_pages(store: Store) -> str:
    query = f"SELECT url, score, depth, parent, anchor FROM ({JUDGED}) WHERE reason IS NULL ORDER BY id"
    missing, counts = {row[0]: Entry(*row) for row in store.db.execute(query)}, Counter[str]()
    options = reading_options(DEFAULTS | (store.meta("settings") or {}))

    def lines() -> Iterator[bytes]:
        for page in _whole_lines(store.folder / PAGES):
            if missing.pop(page["url"], None):
                counts["taken"] += 1
                yield json_line(page)
        with CrawlFolder(store.folder) as crawl:
            for url in list(missing):
                if fetch := crawl.archived_fetch(url, options):
                    del missing[url]
                    counts["read"] += 1
                    yield json_line(fetch.page_fields())

    store.files.rewrite(PAGES, lines())
    frontier = SqliteFrontier(store.db, Rules(0))
    frontier.requeue(missing.values())
    frontier.prepare()
    query = "UPDATE fetches SET reason = ?, detail = 'its line was lost', page = 0 WHERE url = ? AND reason IS NULL"
    store.db.executemany(query, [(Reason.DROPPED, url) for url in missing])
    store.db.execute("UPDATE tally SET kept = ?, pages = pages - ?", (counts.total(), len(missing)))
    store.set_meta("run", store.meta("run") | {"tally": frontier.tally()._asdict()})
    again = f" {len(missing):,} are not archived, and a resume fetches them again." if missing else ""
    return f"{counts['taken']:,} lines were taken as they stood, and {counts['read']:,} read from the archive.{again}"


def _whole_lines(path: Path) -> Iterator[dict[str, Any]]:
    if path.exists():
        with path.open("rb") as file:
            for line in file:
                try:
                    page = orjson.loads(line.decode("utf-8-sig"))
                except ValueError:
                    continue
                if isinstance(page, dict) and page.keys() >= _NEEDED:
                    yield page
