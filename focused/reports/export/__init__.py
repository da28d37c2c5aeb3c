"""A crawl's results as tables and files for other programs."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from focused.core.errors import Mistake, did_you_mean
from focused.core.files import replacing
from focused.reports.card import data_card
from focused.reports.export import formats, rows
from focused.reports.export.datasets import DATASETS, Export
from focused.reports.filters import Filters
from focused.reports.sources import Row, form_id
from focused.reports.tables import table_parts
from focused.storage.reader import CrawlFolder

__all__ = ["FORMATS_OF", "export", "form_id", "is_folder"]

_TABULAR = ("csv", "xlsx", "jsonl", "parquet")
# The default format comes first.
FORMATS_OF = dict.fromkeys(DATASETS, _TABULAR) | {"pages": (*_TABULAR, "md", "zip"), "card": ("md",)}
_CRAWL_FILE = re.compile(r"(pages|forms|marks)\.jsonl|(crawl|index)[.-]|report\.html|changes\.atom")
_EVERYTHING = Filters()


def export(
    path: Path, what: str, target: Path | IO[bytes], kind: str, filters: Filters = _EVERYTHING, **options: Any
) -> int:
    """Writes one of the crawl's datasets in the format `kind`, and returns the number of its rows.

    `options` are the further fields of `Export`. A failed export leaves an earlier file as it was.
    """
    _check(what, target, kind)
    asked = Export(kind, filters, **options)
    with CrawlFolder(path) as folder:
        if not isinstance(target, Path):
            return _write(folder, what, asked, target)
        if is_folder(what, kind):
            formats.write_markdown(pages := _Counted(rows.pages(folder, filters)), folder, target)
            return pages.count
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as draft, draft.open("wb") as file:
            return _write(folder, what, asked, file)


def is_folder(what: str, kind: str) -> bool:
    """Whether the export is a folder of files, and not one file."""
    return (what, kind) == ("pages", "md")


def _write(folder: CrawlFolder, what: str, asked: Export, file: IO[bytes]) -> int:
    if what == "card":
        file.write(data_card(folder).encode())
        return 1
    if asked.kind == "xlsx":
        from focused.reports.export import workbook
    if (what, asked.kind) == ("tables", "xlsx"):
        parts = table_parts(folder, rows.pages(folder, asked.filters), asked.history)
        return workbook.write_table_sheets(parts, file, asked.history)
    dataset = DATASETS[what](folder, asked)
    counted, columns = _Counted(dataset.rows), list(dataset.columns)
    match asked.kind:
        case "csv":
            formats.write_csv(counted, columns, file, asked.separator)
        case "xlsx":
            workbook.write_xlsx(counted, columns, file, what)
        case "jsonl":
            formats.write_jsonl(counted, columns, file)
        case "parquet":
            formats.write_parquet(counted, dataset.columns, file)
        case "zip":
            formats.write_zip(counted, folder, file)
    return counted.count


class _Counted:
    def __init__(self, items: Iterable[Row]) -> None:
        self.items, self.count = items, 0

    def __iter__(self) -> Iterator[Row]:
        for item in self.items:
            self.count += 1
            yield item


def _check(what: str, target: Path | IO[bytes], kind: str) -> None:
    if what not in FORMATS_OF:
        raise Mistake(f"cannot export {what!r}; {did_you_mean(what, FORMATS_OF)}")
    if kind not in FORMATS_OF[what]:
        raise Mistake(f"cannot write {what} as {kind!r}; {did_you_mean(kind, FORMATS_OF[what])}")
    if not isinstance(target, Path):
        if is_folder(what, kind):
            raise Mistake("md is a folder of files; name one with -o")
    elif _CRAWL_FILE.match(target.name) and (target.parent / "crawl.sqlite").exists():
        raise Mistake(f"{target} is a crawl's own file; choose another name with -o")
