"""Why a page was fetched, or why it was not fetched or not kept."""

from dataclasses import dataclass

from focused.core.reasons import Reason, Refused
from focused.storage.journal import Journal
from focused.storage.reader import CrawlFolder

LONGEST_PATH = 200


@dataclass
class Hop:
    url: str
    anchor: str
    score: float  # of the link
    relevance: float | None  # of the page
    parent: str | None


@dataclass
class Explanation:
    verdict: str
    reason: Reason | None
    path: list[Hop]  # from a seed to the URL; empty if the crawl never met it


def explain(folder: CrawlFolder, url: str) -> Explanation:
    journal = Journal(folder.db)
    refusal, link = journal.refusal(url), journal.waiting(url)
    row = refusal or folder.last_fetch(url) or link
    if not row:
        return Explanation("never met: no fetched page offered a link to it", None, [])
    reason = None
    if row is link:
        reason = row["closed"] and Reason(row["closed"])
        verdict = f"not fetched ({reason}): {reason.meaning}" if reason else _waiting(row["score"], row["ahead"])
    elif row["reason"]:
        reason = Reason(row["reason"])
        outcome = "not fetched" if row is refusal else "fetched, not kept" if row["page"] else "no page came"
        verdict = f"{outcome} ({reason}): {Refused(reason, row['detail'])}"
    else:
        verdict = f"kept, with relevance {row['relevance']:.2f}"
    path = [Hop(row["url"], row["anchor"], row["score"], row["relevance"], row["parent"])]
    while (parent := path[0].parent) and len(path) < LONGEST_PATH and (row := folder.last_fetch(parent)):
        path.insert(0, Hop(row["url"], row["anchor"], row["score"], row["relevance"], row["parent"]))
    return Explanation(verdict, reason, path)


def _waiting(score: float, ahead: int) -> str:
    if score < 0:
        return "not fetched yet: parked, to be tried if all other links run out"
    return f"not fetched yet: it waits with score {score:.2f}, behind {ahead:,} better links"
