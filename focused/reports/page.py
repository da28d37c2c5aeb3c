"""`report.html`: one page on how a crawl went."""

from itertools import islice
from pathlib import Path

from focused.core.reasons import Reason
from focused.corpus.clusters import find_clusters
from focused.reports.chart import chart_of, harvest_curve
from focused.reports.html import write_page
from focused.reports.hubs import hubs_and_authorities
from focused.reports.status import duration, read_status, why_it_ended
from focused.storage.journal import STAGES, Journal
from focused.storage.reader import CrawlFolder
from focused.storage.warc import timestamp

REPORT = "report.html"
PAGES_SHOWN, HOSTS_SHOWN, WORDS_SHOWN, FORMS_SHOWN = 20, 15, 60, 500
BORDERLINE_SHOWN = 12
FALLING, SPENT = 0.7, 0.15  # the latest yield, as a share of the best


def write_report(path: Path) -> Path:
    status = read_status(path)
    with CrawlFolder(path) as folder:
        journal = Journal(folder.db)
        kept = journal.outcomes()
        window = max(len(kept) // 10, 10)
        curves = {"All pages so far": harvest_curve(kept), f"The last {window:,} pages": harvest_curve(kept, window)}
        hubs, authorities = hubs_and_authorities(folder)
        forms = list(islice(folder.forms(), FORMS_SHOWN))
        threshold, (first, last) = (folder.meta("settings") or {}).get("FOCUSED_KEEP_THRESHOLD", 0.5), journal.period()
        reasons = [(stage, Reason(reason), count) for stage, reason, count in journal.reasons()]
        write_page(
            path / REPORT,
            "report.html",
            status=status,
            ending="it is still running" if status.running else why_it_ended(status),
            countries=folder.meta("job")["countries"],
            run=folder.meta("run"),
            date=_time(folder.meta("run")["updated_at"]),
            began=first and _time(first),
            duration=first and duration(last - first),
            seeds=journal.seeds(),
            trend=_trend(kept, window),
            clusters=[] if status.is_worker or folder.damage else find_clusters(path, sample_only=True),
            borderline=journal.borderline(threshold, BORDERLINE_SHOWN),
            threshold=threshold,
            stages={stage: [(reason, count) for at, reason, count in reasons if at == stage] for stage in STAGES},
            chart=chart_of(curves) if len(kept) > 1 else None,
            best=journal.best(PAGES_SHOWN),
            hosts=journal.hosts()[:HOSTS_SHOWN],
            hubs=hubs,
            authorities=authorities,
            words=list(islice(folder.meta("lexicon") or {}, WORDS_SHOWN)),
            databases=[form for form in forms if form["kind"] == "database"],
            search_boxes=[form for form in forms if form["kind"] != "database"],
        )
    return path / REPORT


def _trend(kept: list[bool], window: int) -> str:
    """How the yield has moved, so that the user knows when to stop."""
    if len(kept) < 3 * window or not any(kept):
        return ""
    yields = harvest_curve(kept, window)[window - 1 :]
    latest, best = yields[-1], max(yields)
    figures = f"Of the last {window:,} pages {latest:.0%} were kept, against {best:.0%} at the best."
    if latest >= FALLING * best:
        return f"{figures} The yield holds up, so a higher max_pages should find more."
    if latest > SPENT * best:
        return f"{figures} The yield is falling: a further page on topic now takes about {1 / latest:.0f} fetches."
    return f"{figures} The yield is all but spent: stop here, or add other seeds."


def _time(when: float) -> str:
    return timestamp(when)[:16].replace("T", " ")
