"""The data card: what a corpus holds, where it came from, what its publishers allow, and how good it is."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from focused import __version__
from focused.core.terminal import printable
from focused.core.urls import host_of
from focused.reports.status import Status, read_status, why_it_ended
from focused.storage.journal import Journal
from focused.storage.marks import PERSON, standing_marks
from focused.storage.reader import CrawlFolder

SHOWN = 20  # rows of a table


def data_card(folder: CrawlFolder) -> str:
    """As Markdown."""
    status, days = read_status(folder.path), set[str]()
    counts = {name: Counter[str]() for name in ("Sources", "Languages", "Kinds of file", "Licences", "Opt-outs")}
    for page in folder.pages():
        days.add(page["fetched_at"][:10])
        refused = [use for use, allowed in (page.get("permissions") or {}).items() if allowed is False]
        counts["Sources"][host_of(page["url"])] += 1
        counts["Languages"][page["language"] or "unknown"] += 1
        counts["Kinds of file"][page["content_type"]] += 1
        counts["Licences"][page["licence"] or "none stated"] += 1
        counts["Opt-outs"].update(refused or ["text and data mining" if page["tdm_reserved"] else "none stated"])
    topic, settings, journal = folder.meta("topic"), folder.meta("settings") or {}, Journal(folder.db)
    marks = [mark for mark in standing_marks(folder.path, folder.meta("marks_topic")).values() if not mark.audit]
    by_person = sum(mark.by == PERSON for mark in marks)
    facts = {
        "Topic": topic["description"],
        "Pages": f"{status.tally.kept:,} kept, of {status.tally.pages:,} fetched",
        "Fetched": f"{min(days)} to {max(days)} (UTC)" if days else "no page was kept",
        "Crawler": f"focused {__version__}, spider {status.spider}",
        "Seeds": ", ".join(journal.seeds()[:SHOWN]),
        "Ending": "it is still running" if status.running else why_it_ended(status),
        "Relevance": f"{folder.meta('run')['relevance']}, kept from {settings.get('FOCUSED_KEEP_THRESHOLD', 0.5)}",
        "Corrections": f"{by_person:,} marks by a person, and {len(marks) - by_person:,} by a language model",
    }
    lines = [f"# Data card: {_text(topic['name'])}", "", *_table(("Fact", "Value"), facts.items()), "## Quality", ""]
    lines += _quality(status)
    for name, count in counts.items():
        rest = count.total() - sum(pages for _, pages in count.most_common(SHOWN))
        rows = [*count.most_common(SHOWN), *[(f"{len(count) - SHOWN:,} others", rest)] * bool(rest)]
        lines += [f"## {name}", "", *_table((name, "Pages"), ((value, f"{pages:,}") for value, pages in rows))]
    lines.append("Licences and opt-outs are as the pages and their sites state them. None stated is no permission.\n")
    return "\n".join(lines)


def _quality(status: Status) -> Iterator[str]:
    if not (quality := status.quality):
        yield "Not measured: no random sample of these pages has been checked. `scrapy review --audit 40` does that.\n"
        return
    rows = [("Precision", str(quality.precision)), ("Recall among the fetched pages", str(quality.recall))]
    yield from _table(("Measure", "Estimate, with its 90% interval"), rows)
    yield f"From {quality.basis}. The pages were drawn at random by strata, and kept apart from training.\n"


def _table(headings: tuple[str, str], rows: Iterable[tuple[str, str]]) -> list[str]:
    return [*(f"| {_text(left)} | {_text(right)} |" for left, right in [headings, ("---", "---"), *rows]), ""]


def _text(value: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", printable(str(value), 1000))
