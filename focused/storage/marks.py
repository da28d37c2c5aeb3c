"""A user's verdicts on pages. They have a file of their own, so that they can be added while a crawl runs."""

import json
from pathlib import Path

MARKS = "marks.jsonl"


def add_mark(folder: Path, url: str, on_topic: bool) -> None:
    with (folder / MARKS).open("a", encoding="utf-8") as file:
        file.write(json.dumps({"format": 1, "url": url, "on_topic": on_topic}) + "\n")


def read_marks(folder: Path) -> dict[str, bool]:
    """By URL, whether the page is on topic. The last verdict on a page stands."""
    path, marks = folder / MARKS, {}
    for line in path.read_bytes().splitlines() if path.exists() else ():
        try:
            mark = json.loads(line)
            marks[str(mark["url"])] = bool(mark["on_topic"])
        except (ValueError, LookupError, TypeError):  # being written just now
            continue
    return marks
