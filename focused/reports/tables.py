"""The data tables of a crawl's pages, as they stand now or in every version that the archive holds."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from focused.core.document import Document
from focused.documents.paging import Lists
from focused.documents.parallel import parallel_pairs
from focused.documents.reading import Options
from focused.documents.tables import DataTable, Value, data_tables, numbered
from focused.reports.sources import Row, id_of, latest_version, options_of, read_version, views
from focused.storage.history import Version, noticed_changes, versions
from focused.storage.reader import CrawlFolder
from focused.storage.warc import timestamp

COLUMNS = [
    *("id", "table_id", "page_id", "url", "title", "caption", "row", "column"),
    *("row_heading", "column_heading", "text", "number", "unit", "ocr", "fetched_at", "recrawl"),
]


@dataclass
class TablePart:
    """What one version of one page holds of a table. Those on the pages of one list share their `table_id`."""

    table_id: str
    table: DataTable
    source: Row  # the page's id, URL and title, and the facts of this version
    first_row: int  # the number of rows in the parts before it

    def cells(self) -> Iterator[Row]:
        """The rows of the long table."""
        columns, rows = numbered(self.table.columns), self.table.row_keys
        for value in self.table.values():
            yield {
                "id": id_of("v", f"{self.table_id} {self.source['page_id']} {rows[value.row]} {columns[value.column]}"),
                "table_id": self.table_id,
                **self.source,
                "caption": self.table.caption,
                **self._placed(value),
            }

    def _placed(self, value: Value) -> Row:
        return {
            "row": self.first_row + value.row + 1,
            "column": value.column + 1,
            "row_heading": value.row_heading,
            "column_heading": self.table.columns[value.column],
            "text": value.text,
            "number": value.quantity and value.quantity.number,
            "unit": (value.quantity and value.quantity.unit) or None,
        }


_Found = tuple[list[DataTable], bool]  # a document's tables, and whether it was recognised in scans


def tables_of(folder: CrawlFolder, url: str) -> list[DataTable]:
    """Those of one page, in its latest version."""
    return _read(options_of(folder), latest_version(folder, url))[0]


def table_parts(folder: CrawlFolder, pages: Iterable[Row], history: bool = False) -> Iterator[TablePart]:
    lists, counts = Lists(), Counter[tuple[str, int]]()
    recrawls = _recrawls(folder)
    for page, (tables, ocr) in _all_versions(folder, pages) if history else views(folder, pages, _found):
        recrawl = recrawls.get((page["url"], page["fetched_at"]), 0)
        source = {"page_id": page["id"], "url": page["url"], "title": page["title"], "ocr": ocr}
        source |= {"fetched_at": page["fetched_at"], "recrawl": recrawl}
        name = lists.name(page["url"], page["parent"], page["anchor"])
        for table, header in zip(tables, numbered(str(table.columns) for table in tables), strict=True):
            table_id = id_of("t", f"{name if any(table.columns) else page['url']} {header}")
            counted = table_id, recrawl if history else 0
            yield TablePart(table_id, table, source, counts[counted])
            counts[counted] += len(table.rows)


def _all_versions(folder: CrawlFolder, pages: Iterable[Row]) -> Iterator[tuple[Row, _Found]]:
    jobs = (
        (page | {"text": "", "fetched_at": timestamp(version.fetched_at)}, version)
        for page in pages
        for version in versions(folder, page["url"])
    )
    return parallel_pairs(partial(_read, options_of(folder)), jobs)


def _recrawls(folder: CrawlFolder) -> dict[tuple[str, str], int]:
    """By a page's URL and the time of a version, the number of the recrawl that found it."""
    found = {}
    for change in noticed_changes(folder):
        times = [each.fetched_at for each in versions(folder, change["url"]) if each.fetched_at <= change["noticed_at"]]
        if times and change["kind"] != "gone":
            found[change["url"], timestamp(times[-1])] = change["run"]
    return found


def _read(options: Options, version: Version | None) -> _Found:
    document = read_version(version, options)
    return _found({}, document) if document else ([], False)


def _found(page: Row, document: Document) -> _Found:
    return data_tables(document), document.ocr
