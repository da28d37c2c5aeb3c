"""A copy of the database and `pages.jsonl` from before a rejudge, by which that is undone."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from uuid import uuid4

from focused.core.errors import Mistake
from focused.storage.corpus import last_fetch_id
from focused.storage.database import open_database, write_meta
from focused.storage.writer import FORMS, PAGES, Store

UNDO = "undo"  # a folder in the crawl's


def take_snapshot(store: Store) -> None:
    """Of the last commit. It counts from the next commit on, and until then the snapshot before it does."""
    name, folder = uuid4().hex[:8], store.folder / UNDO
    discard_snapshots(store.folder, but=store.meta("snapshot"))
    folder.mkdir(exist_ok=True)
    with closing(open_database(store.folder)) as db, closing(sqlite3.connect(folder / f"{name}.sqlite")) as copy:
        db.backup(copy)
    for file in (PAGES, FORMS):
        shutil.copyfile(store.folder / file, folder / f"{name}.{file}")
    store.set_meta("snapshot", name)


def restore_snapshot(store: Store) -> None:
    """The files are put in place as a rewrite, which the one step of replacing the database commits."""
    name, folder = store.meta("snapshot"), store.folder / UNDO
    if not name or not (folder / f"{name}.sqlite").exists():
        raise Mistake(f"there is no rejudge to undo in {store.folder}; a later crawl or purge ends that chance")
    with closing(sqlite3.connect(folder / f"{name}.sqlite")) as copy:
        archives = "SELECT name, length FROM files WHERE name LIKE 'crawl-%' ORDER BY name"
        same_archives = copy.execute(archives).fetchall() == store.db.execute(archives).fetchall()
        if last_fetch_id(copy) != last_fetch_id(store.db) or not same_archives:
            raise Mistake(f"{store.folder} has been crawled since; rejudge it with the earlier topic and settings")
        rewrites = (store.meta("rewrites") or 0) + 1
        for file in (PAGES, FORMS):
            shutil.copyfile(folder / f"{name}.{file}", store.folder / f"{file}.rewrite-{rewrites}")
        write_meta(copy, "rewrites", rewrites)
        write_meta(copy, "snapshot", None)
        copy.commit()
        store.db.rollback()
        copy.backup(store.db)
    discard_snapshots(store.folder)


def discard_snapshots(folder: Path, but: str | None = None) -> None:
    for path in (folder / UNDO).glob("????????.*"):
        if path.name[:8] != but:
            path.unlink()
    if (folder / UNDO).is_dir() and not any((folder / UNDO).iterdir()):
        (folder / UNDO).rmdir()
