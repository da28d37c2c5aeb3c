"""Several spiders on one topic and budget, each judged by the same verdicts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from statistics import mean

from focused.core.errors import Mistake
from focused.core.seedlists import url_of
from focused.core.urls import key_of
from focused.core.userfiles import read_rows
from focused.reports.chart import chart_of, harvest_curve
from focused.reports.html import write_page
from focused.storage.reader import CrawlFolder

_NO = ("0", "no", "n", "false", "off", "off-topic", "off_topic", "wrong", "irrelevant")
_UNSAID = ("", "n/a", "?", "-")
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
    rows = {}
    for row in read_rows(path, "the labels file"):
        if urls := [url for cell in row.cells if "/" in cell and (url := url_of(cell))]:
            rows[key_of(urls[0])] = [
                cell.strip().casefold() for cell in row.cells if not ("/" in cell and url_of(cell))
            ]
    if wanted:
        classes = tuple(f"{name.casefold()}." for name in wanted)
        keys = {key for key, cells in rows.items() if any(f"{cell}.".startswith(classes) for cell in cells)}
    else:
        keys = _marked_yes(path, rows)
    if not keys:
        raise Mistake(f"{path} has no URL that is labelled as on topic")
    return keys


def _marked_yes(path: str, rows: dict[int, list[str]]) -> set[int]:
    """By the one column that holds only verdicts. With no other column at all, every URL is on topic."""
    columns = [column for column in zip_longest(*rows.values(), fillvalue="") if any(column)]
    verdicts = [column for column in columns if set(column) <= {*_YES, *_NO, *_UNSAID}]
    verdicts = [column for column in verdicts if not "".join(column).isdigit()] or verdicts
    if not columns:
        return set(rows)
    if len(verdicts) != 1:
        raise Mistake(f"{path} needs one column of yes and no; for classes, name the wanted ones with --label")
    return {key for key, verdict in zip(rows, verdicts[0], strict=True) if verdict in _YES}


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
