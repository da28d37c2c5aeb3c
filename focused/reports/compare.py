"""Several spiders on one topic and budget, each judged by the same verdicts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from focused.documents.urls import key_of
from focused.errors import Mistake
from focused.reports.chart import chart_of, harvest_curve
from focused.reports.html import write_page
from focused.seeds.lists import url_of
from focused.store.reader import CrawlFolder
from focused.userfiles import read_rows

_NO = ("0", "no", "n", "false", "off", "off-topic", "off_topic", "wrong", "irrelevant")
_YES = ("1", "yes", "y", "true", "on", "on-topic", "on_topic", "right", "relevant")


@dataclass
class Row:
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
    """The keys of the pages on topic. A row is a URL, with yes or no, or with a class if some are `wanted`."""
    keys = set()
    for row in read_rows(path, "the labels file"):
        urls = [url for cell in row.cells if "/" in cell and (url := url_of(cell))]
        labels = [cell.strip().casefold() for cell in row.cells if cell.strip() and "/" not in cell]
        if not urls:
            continue
        if wanted:
            on_topic = any(f"{label}.".startswith(f"{name.casefold()}.") for label in labels for name in wanted)
        elif labels and not set(labels) & {*_YES, *_NO}:
            raise Mistake(f"{path} labels a page {labels[0]!r}, not yes or no; name the wanted classes with --label")
        else:
            on_topic = not labels or [label for label in labels if label in (*_YES, *_NO)][-1] in _YES
        if on_topic:
            keys.add(key_of(urls[0]))
    if not keys:
        raise Mistake(f"{path} has no URL that is labelled as on topic")
    return keys


def compare(folder: Path, spiders: Sequence[str], labels: set[int] | None, threshold: float) -> list[Row]:
    """Reads each spider's crawl under `folder`, and writes `compare.html` there."""
    fetched, relevances, topic = {}, defaultdict(list), ""
    for spider in spiders:
        with CrawlFolder(folder / spider) as crawl:
            rows = crawl.db.execute("SELECT key, relevance FROM fetches WHERE page ORDER BY id").fetchall()
            fetched[spider], topic = [key for key, _ in rows], crawl.meta("topic")["name"]
        for key, relevance in rows:
            relevances[key].append(relevance or 0.0)
    on_topic = labels or {key for key, values in relevances.items() if mean(values) >= threshold}
    table = [
        Row(spider, [key in on_topic for key in keys], len(on_topic.intersection(keys)) / max(len(on_topic), 1))
        for spider, keys in fetched.items()
    ]
    chart = chart_of({row.spider: harvest_curve(row.hits) for row in table})
    write_page(folder / "compare.html", "compare.html", topic=topic, rows=table, chart=chart, labelled=bool(labels))
    return table
