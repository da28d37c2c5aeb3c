"""`report.html`: one page on how a crawl went."""

from itertools import islice
from pathlib import Path

from focused.reports.chart import chart_of, harvest_curve
from focused.reports.html import write_page
from focused.reports.hubs import hubs_and_authorities
from focused.reports.status import read_status, why_it_ended
from focused.storage.journal import Journal
from focused.storage.reader import CrawlFolder
from focused.storage.warc import timestamp

REPORT = "report.html"
PAGES_SHOWN, HOSTS_SHOWN, WORDS_SHOWN, FORMS_SHOWN = 20, 15, 60, 500


def write_report(path: Path) -> Path:
    status = read_status(path)
    with CrawlFolder(path) as folder:
        journal = Journal(folder.db)
        kept = journal.outcomes()
        window = max(len(kept) // 10, 10)
        curves = {"All pages so far": harvest_curve(kept), f"The last {window:,} pages": harvest_curve(kept, window)}
        hubs, authorities = hubs_and_authorities(folder)
        forms = list(islice(folder.forms(), FORMS_SHOWN))
        write_page(
            path / REPORT,
            "report.html",
            status=status,
            ending="it is still running" if status.running else why_it_ended(status),
            countries=folder.meta("job")["countries"],
            run=folder.meta("run"),
            date=timestamp(folder.meta("run")["updated_at"])[:16].replace("T", " "),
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
