"""How a crawl stands, for the closing summary and for `scrapy status`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from shlex import quote
from typing import Any

from focused.core.endings import Ending
from focused.core.errors import Failure
from focused.core.frontier import Tally
from focused.core.reasons import Reason, Refused
from focused.corpus.audit import Quality, read_quality
from focused.storage.guesses import costly_guesses
from focused.storage.journal import Journal
from focused.storage.reader import CrawlFolder
from focused.storage.recrawl.changes import Changes, read_changes
from focused.storage.writer import FORMS, PAGES

SHOWN = 5  # reasons, hosts or pages in a list


@dataclass
class Status:
    folder: str
    spider: str
    topic: str
    running: bool
    ending: Ending | None  # None while it runs, or if it was killed
    stop: str | None  # the strategy's own words
    max_pages: int
    tally: Tally
    hosts: int
    forms: int
    shells: int  # pages that looked as if they needed a browser
    reasons: dict[Reason, int]
    closed_hosts: dict[str, Reason]
    best: list[dict[str, Any]]
    failures: list[str]  # the first ones, where no page came at all
    changes: Changes | None = None  # if it has been recrawled
    is_worker: bool = False  # the tally is then the shared crawl's, and the rest this worker's
    workers: list[dict[str, Any]] = field(default_factory=list)  # of a shared crawl, until they are merged
    quality: Quality | None = None  # once there is an audit
    warnings: list[str] = field(default_factory=list)  # of guesses that have cost a large share of a site

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self)
        tally = fields.pop("tally")._asdict()
        return {**fields, **tally, "harvest": round(self.harvest, 4)}

    @property
    def harvest(self) -> float:
        return self.tally.kept / max(self.tally.pages, 1)


def read_status(path: Path) -> Status:
    with CrawlFolder(path) as folder:
        job, run, journal = folder.meta("job"), folder.meta("run"), Journal(folder.db)
        if not job or not run:
            raise Failure(f"the crawl in {path} has not begun")
        tally, hosts = Tally(**run["tally"]), journal.hosts()
        if before := folder.meta("before_recrawl"):  # the tally counts the unfinished recrawl alone
            tally = tally._replace(pages=before[0], kept=sum(host["kept"] for host in hosts))
        failures = [] if tally.pages else journal.failures(SHOWN)
        reasons = Counter[Reason]()
        for _, reason, count in journal.reasons():
            reasons[Reason(reason)] += count
        return Status(
            folder=str(path),
            spider=job["spider"],
            topic=folder.meta("topic")["name"],
            running=not run["ending"] and folder.is_running(),
            ending=run["ending"] and Ending(run["ending"]),
            stop=run["stop"],
            max_pages=job["max_pages"],
            tally=tally,
            hosts=len(hosts),
            forms=len(journal.form_keys()),
            shells=sum(host["shells"] for host in hosts),
            reasons=dict(reasons.most_common()),
            closed_hosts={host: Reason(reason) for host, reason in run["closed_hosts"].items()},
            best=[dict(row) for row in journal.best(SHOWN)],
            failures=[f"{url}: {Refused(Reason(reason), detail)}" for url, reason, detail in failures],
            changes=read_changes(folder),
            is_worker=bool(folder.meta("shared")),
            quality=read_quality(path),
            warnings=[cost.warning for cost in costly_guesses(folder.db)[:SHOWN]],
        )


def summary_lines(status: Status, new_pages: int, seconds: float, recrawl: bool = False) -> Iterator[str]:
    if recrawl and status.changes:
        idle = not status.changes.visited and status.ending is Ending.REFRESHED
        yield (
            "No page was due, or none that was due could be had."
            if idle
            else f"The recrawl ended after {duration(seconds)}: {why_it_ended(status)}."
        )
        yield from _change_lines(status.changes)
        yield f"  files      {Path(status.folder) / PAGES} holds {_count(status.tally.kept, 'live page')}"
        return
    if not status.tally.pages and status.ending is not Ending.STOPPED:
        yield "error: no page could be fetched."
        closed = [f"{host}: {reason.meaning}; try later" for host, reason in status.closed_hosts.items()]
        yield from (f"  {failure}" for failure in status.failures or closed[:SHOWN])
        return
    if not new_pages and status.ending in (Ending.BUDGET, Ending.ENOUGH_KEPT, Ending.EXHAUSTED):
        yield f"This crawl is already complete: {why_it_ended(status)}."
    else:
        yield f"The crawl ended after {duration(seconds)}: {why_it_ended(status)}."
    yield from _figures(status)
    folder = Path(status.folder)
    if status.is_worker:
        yield f"  files      this worker's are in {folder}; to join them all, run: scrapy merge {folder.parents[1]}"
        return
    yield f"  files      {folder / PAGES}, with {FORMS}, report.html and the WARC beside it"


def status_lines(status: Status) -> Iterator[str]:
    state = "running" if status.running else f"ended: {why_it_ended(status)}"
    yield f"{status.spider} on {status.topic!r} in {status.folder}, {state}"
    yield from _figures(status)
    yield from (f"  {failure}" for failure in status.failures)
    yield from (f"  warning    {warning}" for warning in status.warnings)
    for worker in status.workers:
        state = "running" if worker["running"] else "stopped"
        yield f"  worker     {worker['name']}, {state}: {_count(worker['pages'], 'page')}, {worker['kept']:,} kept"
    if status.changes:
        yield from _change_lines(status.changes)
        for change in status.changes.latest[:10]:
            yield f"    {change['kind']:8} {change['url']}"
            yield from (f"             {line}" for line in change["detail"].splitlines())
    if status.best:
        yield "Best pages"
        yield from (
            f"  {page['relevance']:.2f}  {(page['title'] or '')[:50]:50}  {page['url']}" for page in status.best
        )


def why_it_ended(status: Status) -> str:
    if status.ending is Ending.STRATEGY and status.stop:
        return status.stop
    return status.ending.meaning if status.ending else "it was cut off; run it again to resume"


def _figures(status: Status) -> Iterator[str]:
    tally = status.tally
    yield f"  pages      {tally.pages:,} of {status.max_pages:,} fetched, from {_count(status.hosts, 'host')}"
    yield f"  kept       {tally.kept:,} (harvest {status.harvest:.0%}), and {_count(status.forms, 'search form')}"
    if status.quality:
        yield from quality_lines(status.quality)
    elif tally.pages and not (status.is_worker or status.workers):
        yield "  quality    not measured: the harvest is the model's own opinion"
        yield f"             to correct it by 20 answers: scrapy review {quote(status.folder)} (--audit 40 measures it)"
    yield f"  queue      {_count(tally.waiting, 'link')}" + (f", {tally.pruned:,} pruned" if tally.pruned else "")
    if status.reasons:
        yield "  left out   " + ", ".join(f"{count:,} {reason}" for reason, count in status.reasons.items())
    if closed := [f"{host} ({reason})" for host, reason in status.closed_hosts.items()]:
        more = f", and {len(closed) - SHOWN} more" if len(closed) > SHOWN else ""
        yield f"  closed     {', '.join(closed[:SHOWN])}{more}"
    if status.shells:
        yield f"  scripts    {_count(status.shells, 'page')} looked as if a browser were needed; see FOCUSED_RENDER"


def quality_lines(quality: Quality) -> Iterator[str]:
    yield f"  quality    precision {quality.precision}, recall among fetched pages {quality.recall}"
    yield f"             90% intervals, from {quality.basis}"


def _change_lines(changes: Changes) -> Iterator[str]:
    counts = ", ".join(f"{count:,} {kind}" for kind, count in changes.counts.items())
    yield f"  recrawl {changes.recrawls:<2} {changes.visited:,} visited: {counts}"
    if changes.missing:
        yield f"  missing    {_count(changes.missing, 'page')}, gone if the next recrawl finds the same"
    for label, places in (("busy sites", changes.sites), ("busy dirs", changes.directories)):
        if places:
            yield f"  {label:10} " + ", ".join(f"{each.place} ({each.rate:.0%} of visits)" for each in places[:3])


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    minutes, hours = seconds / 60, seconds / 3600
    return f"{seconds:.0f} s" if minutes < 2 else f"{minutes:.0f} min" if hours < 2 else f"{hours:.1f} h"
