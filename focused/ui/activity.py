"""What a crawl has done so far. Each look reads only the fetches since the last, so watching a large one is cheap."""

import threading
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from focused.core.endings import Ending
from focused.core.frontier import Tally
from focused.core.reasons import Reason
from focused.storage.reader import CrawlFolder

SHOWN_HOSTS = 8
CURVE_POINTS = 120


@dataclass
class Overview:
    name: str
    topic: str
    spider: str
    max_pages: int
    tally: Tally
    running: bool
    ending: Ending | None  # None while it runs, or if it was killed
    updated_at: float
    forms: int

    @property
    def harvest(self) -> float:
        return self.tally.kept / max(self.tally.pages, 1)


def read_overview(folder: CrawlFolder) -> Overview | None:
    """None if the crawl has not begun."""
    job, run = folder.meta("job"), folder.meta("run")
    if not job or not run:
        return None
    ending, running = run["ending"] and Ending(run["ending"]), not run["ending"] and folder.is_running()
    [forms] = folder.db.execute("SELECT count(*) FROM forms WHERE written").fetchone()
    about = (folder.path.name, folder.meta("topic")["name"], job["spider"], job["max_pages"], Tally(**run["tally"]))
    return Overview(*about, running, ending, run["updated_at"], forms)


@dataclass
class Activity:
    last: tuple[Any, ...] = (0, 0.0)  # the id and time of the last fetch that was read
    kept: bytearray = field(default_factory=bytearray)  # whether each page was
    pages_by_host: Counter[str] = field(default_factory=Counter)
    kept_by_host: Counter[str] = field(default_factory=Counter)
    reasons: Counter[Reason] = field(default_factory=Counter)

    def extend(self, folder: CrawlFolder) -> None:
        query = "SELECT id, fetched_at, host, page, reason FROM fetches WHERE id > ? ORDER BY id"
        for number, fetched_at, host, page, reason in folder.db.execute(query, self.last[:1]):
            self.last = number, fetched_at
            if page:
                self.kept.append(not reason)
                self.pages_by_host[host] += 1
                self.kept_by_host[host] += not reason
            if reason and reason not in (Reason.REDIRECT, Reason.LISTING):
                self.reasons[Reason(reason)] += 1

    def figures(self) -> dict[str, Any]:
        """The busiest hosts with their pages and kept pages; the reasons; and the harvest so far, page by page."""
        hosts = [(host, n, self.kept_by_host[host]) for host, n in self.pages_by_host.most_common(SHOWN_HOSTS)]
        step, kept, curve = -(-len(self.kept) // CURVE_POINTS) or 1, 0, []
        for start in range(0, len(self.kept), step):
            kept += self.kept.count(1, start, end := min(start + step, len(self.kept)))
            curve.append((end, kept / end))
        reasons = self.reasons.most_common(SHOWN_HOSTS)
        return {"hosts": hosts, "host_count": len(self.pages_by_host), "reasons": reasons, "curve": curve}


class Activities:
    def __init__(self) -> None:
        self._known: dict[Path, Activity] = {}
        self._turn = threading.Lock()

    def figures(self, folder: CrawlFolder) -> dict[str, Any]:
        with self._turn:
            activity = self._known.get(folder.path, Activity())
            if not folder.db.execute("SELECT 1 FROM fetches WHERE id = ? AND fetched_at = ?", activity.last).fetchone():
                activity = self._known[folder.path] = Activity()  # it is new, or was made anew
            activity.extend(folder)
            return activity.figures()
