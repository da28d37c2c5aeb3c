"""How a shared crawl stands, from the folders of the workers that are here."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from focused.core.reasons import Reason
from focused.reports.status import SHOWN, Status, read_status
from focused.storage.database import DATABASE
from focused.storage.journal import Journal
from focused.storage.reader import CrawlFolder
from focused.storage.workers.folders import has_own_pages, progress_of, worker_folders


def read_any_status(folder: Path) -> Status:
    """That of the workers, as long as they have pages that are not merged; otherwise the folder's own."""
    paths = [] if has_own_pages(folder) else worker_folders(folder)
    if not paths or _is_merged(folder, paths):
        return read_status(folder)
    statuses, times, workers = list(map(read_status, paths)), [], []
    hosts: set[str] = set()
    forms: set[int] = set()
    reasons: Counter[Reason] = Counter()
    for path, status in zip(paths, statuses, strict=True):
        with CrawlFolder(path) as worker:
            times.append(worker.meta("run")["updated_at"])
            own = Journal(worker.db).hosts()
            forms.update(Journal(worker.db).form_keys())
        hosts.update(row["host"] for row in own)
        reasons.update(status.reasons)
        counts = {name: sum(row[name] for row in own) for name in ("pages", "kept")}
        workers.append({"name": path.name, "running": status.running, **counts})
    running = any(status.running for status in statuses)
    latest = statuses[times.index(max(times))]  # its tally is the whole crawl's
    return replace(
        latest,
        folder=str(folder),
        running=running,
        ending=None if running else latest.ending,
        hosts=len(hosts),
        forms=len(forms),
        shells=sum(status.shells for status in statuses),
        reasons=dict(reasons.most_common()),
        best=sorted((page for status in statuses for page in status.best), key=lambda page: -page["relevance"])[:SHOWN],
        is_worker=False,
        workers=workers,
    )


def _is_merged(folder: Path, paths: list[Path]) -> bool:
    if not (folder / DATABASE).exists():
        return False
    with CrawlFolder(folder) as merged:
        taken = (merged.meta("merged") or {}).get("workers", {})
    for path in paths:
        with CrawlFolder(path) as worker:
            if progress_of([worker]).items() - taken.items() or worker.is_running():
                return False
    return True
