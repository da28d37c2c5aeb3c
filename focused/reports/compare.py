"""Several spiders on one topic and budget, each judged by the same verdicts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from focused.core.errors import Mistake
from focused.core.urls import key_of
from focused.core.verdicts import read_verdicts
from focused.reports.chart import chart_of, harvest_curve
from focused.reports.html import write_page
from focused.storage.journal import Journal
from focused.storage.reader import CrawlFolder


@dataclass
class Standing:
    spider: str
    hits: list[bool]  # whether each page was on topic, in the order fetched
    recall: float

    @property
    def found(self) -> int:
        return sum(self.hits)

    @property
    def harvest(self) -> float:
        return self.found / max(len(self.hits), 1)


def read_labels(path: str, wanted: Sequence[str]) -> set[int]:
    """The keys of the pages on topic."""
    if not (keys := {key_of(url) for url, on_topic in read_verdicts(path, wanted).items() if on_topic}):
        raise Mistake(f"{path} has no URL that is labelled as on topic")
    return keys


def compare(folder: Path, spiders: Sequence[str], labels: set[int] | None, threshold: float) -> list[Standing]:
    """Reads each spider's crawl under `folder`, and writes `compare.html` there."""
    fetched, relevances, topic = {}, defaultdict(list), ""
    for spider in spiders:
        with CrawlFolder(folder / spider) as crawl:
            rows = Journal(crawl.db).relevances()
            fetched[spider], topic = [key for key, _ in rows], crawl.meta("topic")["name"]
        for key, relevance in rows:
            relevances[key].append(relevance or 0.0)
    on_topic = labels or {key for key, values in relevances.items() if mean(values) >= threshold}
    table = [
        Standing(spider, [key in on_topic for key in keys], len(on_topic.intersection(keys)) / max(len(on_topic), 1))
        for spider, keys in fetched.items()
    ]
    chart = chart_of({row.spider: harvest_curve(row.hits) for row in table})
    write_page(folder / "compare.html", "compare.html", topic=topic, rows=table, chart=chart, labelled=bool(labels))
    return table
