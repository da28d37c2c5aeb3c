"""What changed on each page that a recrawl found changed, from the versions in the archive."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from focused.documents.differences import differences
from focused.documents.parallel import parallel_pairs
from focused.documents.reading import Options
from focused.reports.sources import id_of, options_of, read_version
from focused.storage.history import Version, judged_fetch, noticed_changes, versions
from focused.storage.reader import CrawlFolder
from focused.storage.recrawl.ledger import ChangeKind
from focused.storage.warc import timestamp


@dataclass
class PageChange:
    number: int  # in the order in which the crawl noticed its changes
    url: str
    title: str
    kind: str  # new, changed or gone
    recrawl: int
    noticed_at: str
    lines: list[str]  # what changed, or why the page is gone

    @property
    def id(self) -> str:
        return id_of("c", f"{self.url} {self.recrawl} {self.kind}")


def changes_of(folder: CrawlFolder, url: str | None = None, after: int = 0) -> Iterator[PageChange]:
    """Those of one page or of all, oldest first. `after` is the number of the last change that is not wanted."""
    jobs = ((row, _versions_to_compare(folder, row)) for row in noticed_changes(folder, url, after))
    for row, lines in parallel_pairs(partial(_compare, options_of(folder)), jobs, label="Comparing"):
        fetch = judged_fetch(folder, row["url"])
        title, lines = (fetch and fetch["title"]) or "", lines or [line for line in row["detail"].split("\n") if line]
        yield PageChange(row["id"], row["url"], title, row["kind"], row["run"], timestamp(row["noticed_at"]), lines)


def _versions_to_compare(folder: CrawlFolder, change: sqlite3.Row) -> list[Version]:
    """None are needed where the recrawl has already noted the differences."""
    known = versions(folder, change["url"]) if change["kind"] == ChangeKind.CHANGED and not change["detail"] else []
    return [version for version in known if version.fetched_at <= change["noticed_at"]][-2:]


def _compare(options: Options, pair: list[Version]) -> list[str]:
    old, new = (read_version(version, options) for version in pair) if len(pair) == 2 else (None, None)
    if not (old and new):
        return []
    if old.unreadable and new.unreadable:
        return ["The file differs, but has no text to compare."]
    return differences(old, new) or ["Only the order or the layout of its text differs."]
