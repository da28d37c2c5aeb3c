"""The folder of a shared crawl: under `workers/` stands an ordinary crawl folder for each worker."""

import json
import re
import socket
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from focused.core.config import Config
from focused.core.errors import Mistake
from focused.storage.database import DATABASE, LOCK, WORKERS
from focused.storage.reader import CrawlFolder
from focused.storage.writer import Store

NAME_FILE = "shared.json"


def worker_folders(folder: Path) -> list[Path]:
    """Those of workers that have begun."""
    found = []
    for database in sorted(folder.glob(f"{WORKERS}/*/{DATABASE}")):
        with CrawlFolder(database.parent) as worker:
            found += [worker.path] if worker.meta("run") else []
    return found


def last_fetch_id(folder: CrawlFolder) -> int:
    return int(folder.db.execute("SELECT ifnull(max(id), 0) FROM fetches").fetchone()[0])


def progress_of(workers: Iterable[CrawlFolder]) -> dict[str, int]:
    """Each worker's last fetch, by the worker's id."""
    return {worker.meta("shared")["worker"]: last_fetch_id(worker) for worker in workers}


def has_own_pages(folder: Path) -> bool:
    """Whether one process has crawled in this folder itself, before any merge or since."""
    if not (folder / DATABASE).exists():
        return False
    with CrawlFolder(folder) as own:
        merged = own.meta("merged") or {"fetches": 0, "rewrites": None}
        return (last_fetch_id(own), own.meta("rewrites")) != (merged["fetches"], merged["rewrites"])


def take_slot(folder: Path, name: str, config: Config) -> tuple[Store, str]:
    """The first worker's folder of this machine that nobody holds, and the crawl's name in Redis.

    A folder keeps the name that it was first given, however `out` is spelt later.
    """
    if has_own_pages(folder):
        raise Mistake(f"{folder} holds the crawl of a single process; drop FOCUSED_REDIS_URL, or choose another out=")
    workers, machine = folder / WORKERS, re.sub(r"[^\w.-]", "_", socket.gethostname())
    try:
        workers.mkdir(parents=True, exist_ok=True)
        with FileLock(workers / LOCK):
            if not (workers / NAME_FILE).exists():
                (workers / NAME_FILE).write_text(json.dumps({"format": 1, "name": name}), "utf-8")
            slot = next(path for number in count(1) if _is_free(path := workers / f"{machine}-{number}"))
            name = _name_in(workers / NAME_FILE)
            return Store(slot, config.warc, config.warc_max_bytes), name
    except OSError as error:
        raise Mistake(f"cannot write to {folder}: {error.strerror}") from None


def _name_in(path: Path) -> str:
    try:
        return str(json.loads(path.read_bytes())["name"])
    except (ValueError, LookupError, TypeError):
        raise Mistake(f"{path} is damaged; delete it, and give out= as it was first given") from None


def _is_free(slot: Path) -> bool:
    try:
        with FileLock(slot / LOCK, timeout=0):
            return True
    except Timeout:
        return False
