"""What the recrawls of a folder found, for `status` and the report."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from focused.core.urls import host_of
from focused.storage.reader import CrawlFolder
from focused.storage.recrawl.ledger import ChangeKind

SHOWN = 10
LINES_SHOWN = 5  # of what changed on a page


@dataclass
class ChangeRate:
    place: str  # a host, or a directory with its host
    pages: int
    rate: float  # share of visits that found a change


@dataclass
class Changes:
    recrawls: int
    visited: int  # in the last one
    missing: int  # pages that gave a 404 or 410 once
    counts: dict[str, int]  # new, changed and gone, in the last one
    latest: list[dict[str, str]]
    sites: list[ChangeRate]
    directories: list[ChangeRate]


def read_changes(folder: CrawlFolder) -> Changes | None:
    if not (run := folder.meta("recrawls")):
        return None
    counts = dict(folder.db.execute("SELECT kind, count(*) FROM changes WHERE run = ? GROUP BY kind", (run,)))
    latest = folder.db.execute("SELECT url, kind, detail FROM changes WHERE run = ? ORDER BY id LIMIT 50", (run,))
    [(visited,)] = folder.db.execute(
        "SELECT count(DISTINCT key) FROM fetches WHERE id > ? AND status IN (200, 304)", (folder.meta("recrawl_from"),)
    )
    return Changes(
        recrawls=run,
        visited=visited,
        missing=folder.db.execute("SELECT count(*) FROM watched WHERE kept AND misses").fetchone()[0],
        counts={str(kind): counts.get(kind, 0) for kind in ChangeKind},
        latest=[dict(row) | {"detail": _shortened(row["detail"])} for row in latest],
        sites=_change_rates(folder, host_of),
        directories=_change_rates(
            folder, lambda url: url.partition("://")[2].partition("?")[0].rpartition("/")[0] + "/"
        ),
    )


def _shortened(detail: str) -> str:
    lines = detail.split("\n")
    return "\n".join([*lines[:LINES_SHOWN], "… and more in `export changes`"]) if lines[LINES_SHOWN:] else detail


def _change_rates(folder: CrawlFolder, place_of: Callable[[str], str]) -> list[ChangeRate]:
    sums: dict[str, list[float]] = defaultdict(lambda: [0, 0, 0])
    for url, visits, changes in folder.db.execute("SELECT url, visits, changes FROM watched WHERE visits"):
        total = sums[place_of(url)]
        total[:] = total[0] + 1, total[1] + visits, total[2] + changes
    # One more visit in the divisor, so that a single lucky visit does not top the list.
    highest = sorted(sums.items(), key=lambda item: -item[1][2] / (item[1][1] + 1))[:SHOWN]
    return [ChangeRate(place, int(pages), changes / visits) for place, (pages, visits, changes) in highest if changes]
