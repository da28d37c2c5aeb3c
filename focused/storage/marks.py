"""Verdicts on pages. They have a file of their own, so that they can be added while a crawl runs."""

import json
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from focused.core.urls import key_of
from focused.storage.database import DATABASE, open_database, read_meta

MARKS = "marks.jsonl"
FORMAT = 2  # of a line that has more than a URL and yes or no; any other is of format 1
PERSON, MODEL = "person", "model"


class Mark(NamedTuple):
    url: str
    on_topic: bool | None  # None takes a verdict back
    by: str = PERSON
    audit: bool = False  # it measures the corpus, so nothing is trained on it
    text: list[str] | None = None  # passages of a page from another crawl, which this one may never fetch


def add_marks(folder: Path, marks: Iterable[Mark]) -> None:
    topic, lines = _marks_topic(folder), []
    for mark in marks:
        more = {name: value for name, value in mark._asdict().items() if value != Mark._field_defaults.get(name, value)}
        more |= {"topic": topic} if topic else {}
        version = FORMAT if more or mark.on_topic is None else 1
        lines.append(json.dumps({"format": version, "url": mark.url, "on_topic": mark.on_topic, **more}) + "\n")
    with (folder / MARKS).open("a+b", buffering=0) as file:  # one write, so that two writers' lines cannot mix
        file.seek(max(file.tell() - 1, 0))
        is_torn = file.read(1) not in (b"", b"\n")
        file.write(b"\n" * is_torn + "".join(lines).encode())


def add_mark(folder: Path, url: str, on_topic: bool) -> None:
    add_marks(folder, [Mark(url, on_topic)])


def standing_marks(folder: Path, topic: str | None) -> dict[int, Mark]:
    """By key, the last verdict on each page. A person's outranks a model's. `topic` is the crawl's `marks_topic`."""
    path, marks = folder / MARKS, dict[int, Mark]()
    for line in path.read_bytes().splitlines() if path.exists() else ():
        try:
            fields = json.loads(line)
            mark = Mark(**{name: fields[name] for name in Mark._fields if name in fields})
            key = key_of(mark.url)
        except (ValueError, LookupError, TypeError, AttributeError):  # being written just now
            continue
        if fields.get("topic") == topic and (mark.by == PERSON or marks.get(key, mark).by != PERSON):
            marks.pop(key, None)
            if mark.on_topic is not None:
                marks[key] = mark._replace(on_topic=bool(mark.on_topic))
    return marks


def read_marks(folder: Path) -> dict[str, bool]:
    """By URL, whether the page is on topic."""
    marks = standing_marks(folder, _marks_topic(folder)) if (folder / MARKS).exists() else {}
    return {mark.url: bool(mark.on_topic) for mark in marks.values()}


def _marks_topic(folder: Path) -> str | None:
    """A verdict holds for one topic. After a change of topic this names the new one, and each new mark carries it."""
    if not (folder / DATABASE).exists():
        return None
    with closing(open_database(folder)) as db:
        topic: str | None = read_meta(db, "marks_topic")
    return topic
