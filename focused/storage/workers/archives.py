"""Brings a worker's WARC files into the merged folder."""

import os
import shutil
from pathlib import Path

from focused.core.errors import Mistake
from focused.storage.reader import CrawlFolder
from focused.storage.writer import Store


def take_archives(worker: CrawlFolder, store: Store) -> dict[str, str]:
    """Returns their new names by their old ones. A file that the user has moved away is left out."""
    files = worker.db.execute("SELECT name, length FROM files WHERE name GLOB 'crawl-*' ORDER BY name").fetchall()
    present = [(name, length) for name, length in files if (worker.path / name).exists()]
    names = {}
    for name, length in present:
        source, new_name = worker.path / name, f"crawl-{len(store.files.lengths):05}.warc.gz"
        check_length(source, length)
        # Either folder may yet append to its last file. The others never change, so they need no room twice.
        if name == present[-1][0] or not _linked(source, store.folder / new_name):
            os.truncate(shutil.copyfile(source, store.folder / new_name), length)
        store.files.lengths[new_name], names[name] = length, new_name
        store.db.execute("INSERT INTO files VALUES (?, ?)", (new_name, length))
    return names


def check_length(path: Path, committed: int) -> None:
    if path.stat().st_size < committed:
        raise Mistake(f"{path} is shorter than its worker left it; copy it again")


def _linked(source: Path, target: Path) -> bool:
    try:
        target.hardlink_to(source)
    except OSError:  # another disk, or one without links
        return False
    return True
