"""A crawl's results as tables and files for other programs."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from focused.core.errors import Mistake, did_you_mean
from focused.core.files import replacing
from focused.reports.export import formats
from focused.reports.export.rows import DATASETS, Row, form_id
from focused.reports.filters import Filters
from focused.storage.reader import CrawlFolder

__all__ = ["FORMATS_OF", "export", "form_id"]

_TABULAR = ("csv", "jsonl", "parquet")
FORMATS_OF = dict.fromkeys(DATASETS, _TABULAR) | {"pages": (*_TABULAR, "md", "zip")}  # the first is the default
_CRAWL_FILE = re.compile(r"(pages|forms|marks)\.jsonl|(crawl|index)[.-]|report\.html")
_EVERYTHING = Filters()


def export(
    path: Path, what: str, target: Path | IO[bytes], kind: str, filters: Filters = _EVERYTHING, *, separator: str = ","
) -> int:
    """Writes one of the crawl's datasets in the format `kind`, and returns the number of its rows."""
    _check(what, target, kind)
    count = 0

    def counted(folder: CrawlFolder) -> Iterator[Row]:
        nonlocal count
        for count, row in enumerate(DATASETS[what].rows(folder, filters), 1):  # noqa: B007
            yield row

    def write(folder: CrawlFolder, file: IO[bytes]) -> None:
        rows, columns = counted(folder), DATASETS[what].columns.split()
        if kind == "csv":
            formats.write_csv(rows, columns, file, separator)
        elif kind == "zip":
            formats.write_zip(rows, folder, file)
        else:
            (formats.write_jsonl if kind == "jsonl" else formats.write_parquet)(rows, columns, file)

    with CrawlFolder(path) as folder:
        if not isinstance(target, Path):
            write(folder, target)
        elif kind == "md":
            formats.write_markdown(counted(folder), target)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            with replacing(target) as draft, draft.open("wb") as file:
                write(folder, file)
    return count


def _check(what: str, target: Path | IO[bytes], kind: str) -> None:
    if what not in FORMATS_OF:
        raise Mistake(f"cannot export {what!r}; {did_you_mean(what, FORMATS_OF)}")
    if kind not in FORMATS_OF[what]:
        raise Mistake(f"cannot write {what} as {kind!r}; {did_you_mean(kind, FORMATS_OF[what])}")
    if not isinstance(target, Path):
        if kind == "md":
            raise Mistake("md is a folder of files; name one with -o")
    elif _CRAWL_FILE.match(target.name) and (target.parent / "crawl.sqlite").exists():
        raise Mistake(f"{target} is a crawl's own file; choose another name with -o")
