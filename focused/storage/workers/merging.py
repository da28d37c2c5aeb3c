"""Joins the workers' folders into an ordinary crawl folder. Theirs are only read."""

import shutil
from collections.abc import Sequence
from contextlib import ExitStack, closing, nullcontext
from pathlib import Path

from focused.core.errors import Mistake
from focused.storage.database import DATABASE, WORKERS
from focused.storage.reader import CrawlFolder
from focused.storage.workers.combining import combine
from focused.storage.workers.folders import has_own_pages, last_fetch_id, progress_of, worker_folders
from focused.storage.workers.leftovers import Leftovers
from focused.storage.writer import FORMS, PAGES, Store, lock_folder

SCRATCH = ".merging"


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
        earlier = _earlier_merge(folder, workers)
        scratch = folder / SCRATCH
        shutil.rmtree(scratch, ignore_errors=True)
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        with earlier or nullcontext(), closing(Store(scratch)) as store:
            combine(store, workers, leftovers, earlier)
            store.commit()
            names = {PAGES, FORMS, *store.files.lengths}
        _swap(scratch, folder, names)
        if forget:
            leftovers.forget()
    return len(workers)


def _earlier_merge(folder: Path, workers: list[CrawlFolder]) -> CrawlFolder | None:
    """What is about to be replaced. It may hold no page that these workers lack."""
    is_ours = any((folder / name).exists() for name in (DATABASE, WORKERS, SCRATCH))
    if has_own_pages(folder) or (not is_ours and any([*folder.glob("*.jsonl"), *folder.glob("crawl-*.warc.gz")])):
        raise Mistake(f"{folder} has pages of its own, which a merge would replace; name a new folder before it")
    if not (folder / DATABASE).exists():
        return None
    earlier, now = CrawlFolder(folder), progress_of(workers)
    if any(now.get(worker, 0) < last for worker, last in (earlier.meta("merged") or {}).get("workers", {}).items()):
        raise Mistake(f"{folder} was merged from workers' folders that are not all here; name their copies too")
    return earlier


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


def _swap(scratch: Path, folder: Path, names: set[str]) -> None:
    """The database goes first and comes last, so a merge that is cut off leaves a folder that is plainly unmerged."""
    for path in (*folder.glob(f"{DATABASE}*"), *folder.glob("crawl-*.warc.gz")):
        path.unlink()
    for name in (*names, DATABASE):
        (scratch / name).replace(folder / name)
