"""Why a page was fetched, or why it was not fetched or not kept."""

from dataclasses import dataclass

from focused.core.reasons import Reason, Refused
from focused.core.urls import host_of, key_of
from focused.storage.reader import CrawlFolder

LONGEST_PATH = 200


@dataclass
class Step:
    url: str
    anchor: str
    score: float  # of the link
    relevance: float | None  # of the page
    parent: str | None


@dataclass
class Explanation:
    verdict: str
    reason: Reason | None
    path: list[Step]  # from a seed to the URL; empty if the crawl never met it


def explain(folder: CrawlFolder, url: str) -> Explanation:
    key, db = key_of(url), folder.db
    refusal = db.execute("SELECT *, NULL AS relevance FROM refusals WHERE key = ?", (key,)).fetchone()
    link = db.execute("SELECT * FROM links WHERE key = ? AND state IN ('waiting', 'leased')", (key,)).fetchone()
    row = refusal or folder.last_fetch(url) or link
    if not row:
        return Explanation("never met: no fetched page offered a link to it", None, [])
    reason = None
    if row is link:
        closed = db.execute("SELECT closed FROM hosts WHERE name = ?", (host_of(url),)).fetchone()
        reason = Reason(closed[0]) if closed and closed[0] else None
        verdict = f"not fetched ({reason}): {reason.meaning}" if reason else _waiting(folder, link["score"])
    elif row["reason"]:
        reason = Reason(row["reason"])
        outcome = "not fetched" if row is refusal else "fetched, not kept" if row["page"] else "no page came"
        verdict = f"{outcome} ({reason}): {Refused(reason, row['detail'])}"
    else:
        verdict = f"kept, with relevance {row['relevance']:.2f}"
    path = [Step(row["url"], row["anchor"], row["score"], row["relevance"], row["parent"])]
    while (parent := path[0].parent) and len(path) < LONGEST_PATH and (row := folder.last_fetch(parent)):
        path.insert(0, Step(row["url"], row["anchor"], row["score"], row["relevance"], row["parent"]))
    return Explanation(verdict, reason, path)


def _waiting(folder: CrawlFolder, score: float) -> str:
    if score < 0:
        return "not fetched yet: parked, to be tried if all other links run out"
    [ahead] = folder.db.execute("SELECT count(*) FROM links WHERE state = 'waiting' AND score > ?", (score,)).fetchone()
    return f"not fetched yet: it waits with score {score:.2f}, behind {ahead:,} better links"
