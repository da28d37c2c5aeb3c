"""Removing every trace of a domain from a crawl's folder. A resume does not fetch it again."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path

import orjson

from focused.core.files import replacing
from focused.core.urls import hostname_of, is_under
from focused.storage.database import open_database, read_meta, write_meta
from focused.storage.duplicates import forget_kept
from focused.storage.integrity import SET_ASIDE
from focused.storage.recrawl.interlude import conclude
from focused.storage.snapshot import discard_snapshots
from focused.storage.warc import spans
from focused.storage.writer import FORMS, PAGES, Store

logger = logging.getLogger(__name__)


def purge(folder: Path, domain: str) -> int:
    """Returns how many kept pages were removed."""
    from focused.storage.index.indexer import discard_index

    def is_purged(url: str) -> bool:
        return is_under(hostname_of(url), domain)

    open_database(folder).close()
    store = Store(folder)
    try:
        conclude(store)
        db = store.db
        db.create_function("purged", 1, lambda url: bool(url) and is_purged(url), deterministic=True)
        [(pages,)] = db.execute("SELECT count(DISTINCT key) FROM fetches WHERE page AND purged(url)")
        removed = sum(is_purged(orjson.loads(line)["url"]) for line in _lines(folder / PAGES, lambda url: False))
        for name in (PAGES, FORMS):
            store.files.rewrite(name, _lines(folder / name, is_purged))
        for name in [name for name in store.files.lengths if name.startswith("crawl-")]:
            if (folder / name).exists():
                records = [(offset, size, bool(url) and is_purged(url)) for url, offset, size in spans(folder / name)]
                if any(purged for _, _, purged in records):
                    store.files.rewrite(name, _without_purged(db, folder / name, records))
            elif db.execute("SELECT 1 FROM fetches WHERE warc = ? AND purged(url)", (name,)).fetchone():
                logger.warning("%s has been moved away, and still holds pages of %s", name, domain)
        for table in ("fetches", "refusals", "links", "simhashes", "watched", "changes"):
            db.execute(f"DELETE FROM {table} WHERE purged(url)")
        for table in ("profiles", "spare_lines", "overruled"):
            db.execute(f"DELETE FROM {table} WHERE key NOT IN (SELECT key FROM fetches)")
        db.execute("DELETE FROM forms WHERE purged(json_extract(CAST(record AS TEXT), '$.url'))")
        db.execute("DELETE FROM surfaced WHERE form NOT IN (SELECT key FROM forms)")
        (folder / "changes.atom").unlink(missing_ok=True)  # it quotes pages; the next recrawl writes it again
        db.execute("DELETE FROM notes WHERE name LIKE '%/http%' AND purged(substr(name, instr(name, '/') + 1) || '/')")
        query = "SELECT DISTINCT detail FROM fetches WHERE purged(iif(reason = 'duplicate', detail, ''))"
        for (original,) in db.execute(query).fetchall():
            forget_kept(db, original)  # its copies elsewhere get their turn on the next resume
        _purge_set_aside(folder, domain)
        db.execute("DELETE FROM notes WHERE name LIKE 'relevance/%'")  # it holds passages of the best pages
        db.execute("DELETE FROM meta WHERE name = 'lexicon'")
        db.execute("DELETE FROM hosts WHERE purged('http://' || name || '/')")
        db.execute("UPDATE tally SET pages = pages - ?, kept = kept - ?", (pages, removed))
        [tally] = db.execute("SELECT json_object('pages', pages, 'kept', kept, 'waiting', waiting) FROM tally")
        if run := read_meta(db, "run"):
            write_meta(db, "run", run | {"tally": run["tally"] | orjson.loads(tally[0])})
        if job := read_meta(db, "job"):
            write_meta(db, "job", job | {"purged": sorted({*job["purged"], domain})})
        discard_index(folder)
        discard_snapshots(folder)
        store.commit()
        db.execute("VACUUM")  # deleted rows would linger in free pages
    finally:
        store.close()
    return removed


def _purge_set_aside(folder: Path, domain: str) -> None:
    for path in folder.glob(f"*{SET_ASIDE}"):
        if not path.name.startswith((PAGES, FORMS)):
            logger.warning("%s is no part of the crawl, and may hold pages of %s; delete it to be sure", path, domain)
            continue
        with replacing(path) as draft, path.open("rb") as lines, draft.open("wb") as file:
            file.writelines(line for line in lines if domain.encode() not in line)


def _lines(path: Path, is_purged: Callable[[str], bool]) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from (line for line in file if not is_purged(orjson.loads(line)["url"]))


def _without_purged(db: sqlite3.Connection, path: Path, records: list[tuple[int, int, bool]]) -> Iterator[bytes]:
    """The archive's bytes, less the purged records. The other fetches learn their new offsets."""
    fetches, cut = dict(db.execute("SELECT warc_offset, id FROM fetches WHERE warc = ?", (path.name,))), 0
    with path.open("rb") as file:
        for offset, size, is_purged in records:
            if is_purged:
                cut += size
                continue
            if offset in fetches:
                db.execute("UPDATE fetches SET warc_offset = ? WHERE id = ?", (offset - cut, fetches[offset]))
            file.seek(offset)
            yield file.read(size)
