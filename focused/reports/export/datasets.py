"""What can be exported: for each name, its columns and its rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import partial
from typing import NamedTuple

from focused.documents.chunks import DEFAULT_SIZE
from focused.documents.quantities import decimal_marks, quantity
from focused.reports import tables
from focused.reports.export import chunks, rows
from focused.reports.export.spool import Spool
from focused.reports.filters import Filters
from focused.reports.records import records_of
from focused.reports.sources import Row, views
from focused.storage.reader import CrawlFolder

MAX_FURTHER_COLUMNS = 500  # for users' fields and records' fields; the commonest are taken

_PAGE_COLUMNS = (
    "id site_id url title relevance language country content_type fetched_at published licence tdm_reserved "
    "unreadable depth parent anchor simhash country_evidence media text"
)
_RECORD_COLUMNS = "id form_id query source url relevance fetched_at"
_TYPES: dict[str, type] = {
    **dict.fromkeys(("relevance", "confidence", "coverage", "number"), float),
    **dict.fromkeys(("depth", "pages", "fetched", "forms", "recrawl", "status", "queries", "records"), int),
    **dict.fromkeys(("row", "column", "position"), int),
    **dict.fromkeys(("tdm_reserved", "ocr"), bool),
    "vector": list,
}


@dataclass(frozen=True)
class Export:
    """What the user asked for."""

    kind: str  # the format
    filters: Filters
    separator: str = ","  # of CSV
    history: bool = False  # every version of each table
    size: int = DEFAULT_SIZE  # of a chunk
    encoder: str = ""  # which gives each chunk a vector


class Dataset(NamedTuple):
    columns: dict[str, type]  # in which any value that is no number, truth value or vector counts as text
    rows: Iterator[Row]


def _pages(folder: CrawlFolder, export: Export) -> Dataset:
    """Fields that later releases or users' pipelines add come after the first release's."""
    columns, counts, types = _typed(_PAGE_COLUMNS.split()), Counter[str](), defaultdict[str, set[type]](set)
    for page in folder.pages():
        for name in (name for name in page if name not in columns):
            counts[name] += 1
            types[name].add(type(page[name]))
    for name in _commonest(counts):
        seen = types[name] - {type(None)}
        columns[name] = float if seen == {int, float} else seen.pop() if seen in ({int}, {float}, {bool}) else str
    return Dataset(columns, rows.pages(folder, export.filters))


def _tables(folder: CrawlFolder, export: Export) -> Dataset:
    parts = tables.table_parts(folder, rows.pages(folder, export.filters), export.history)
    return Dataset(_typed(tables.COLUMNS), (cell for part in parts for cell in part.cells()))


def _chunks(folder: CrawlFolder, export: Export) -> Dataset:
    found = views(folder, rows.pages(folder, export.filters), partial(chunks.chunk_rows, size=export.size))
    pieces = (row for _, of_page in found for row in of_page)
    if not export.encoder:
        return Dataset(_typed(chunks.COLUMNS), pieces)
    from focused.relevance.encoders.encoder import load_encoder

    return Dataset(_typed([*chunks.COLUMNS, "vector"]), chunks.with_vectors(pieces, load_encoder(export.encoder)))


def _records(folder: CrawlFolder, export: Export) -> Dataset:
    """JSON Lines keeps a record's fields together. In the other formats each is a column."""
    columns, wanted = _typed(_RECORD_COLUMNS.split()), export.filters
    found = (
        asdict(record)
        for record in records_of(folder)
        if not wanted or wanted.admits(rows.facts_of(folder, record.source) | {"relevance": record.relevance})
    )
    if export.kind == "jsonl":
        return Dataset(columns | {"fields": str}, found)
    spool, counts, marks = Spool[Row](), Counter[str](), defaultdict[str, set[str]](set)
    for record in found:
        spool.add(record)
        counts.update(record["fields"].keys())
        for name, text in record["fields"].items():
            marks[name] |= decimal_marks([text])
    headings = {name: f"{name} (field)" if name in columns else name for name in _commonest(counts)}

    def flattened() -> Iterator[Row]:
        with closing(spool):
            for record in spool:
                for name, text in record["fields"].items():
                    mark = min(marks[name]) if len(marks[name]) == 1 else None
                    record[headings.get(name, "")] = (export.kind == "xlsx" and quantity(text, mark)) or text
                yield record

    return Dataset(columns | dict.fromkeys(headings.values(), str), flattened())


def _typed(names: Iterable[str]) -> dict[str, type]:
    return {name: _TYPES.get(name, str) for name in names}


def _commonest(counts: Counter[str]) -> list[str]:
    """In the order in which they were first seen."""
    chosen = dict(counts.most_common(MAX_FURTHER_COLUMNS))
    return [name for name in counts if name in chosen]


def _plain(source: Callable[[CrawlFolder, Filters], Iterator[Row]], columns: str) -> "Builder":
    return lambda folder, export: Dataset(_typed(columns.split()), source(folder, export.filters))


Builder = Callable[[CrawlFolder, Export], Dataset]

DATASETS: dict[str, Builder] = {
    "pages": _pages,
    "sites": _plain(rows.sites, "id host country pages fetched relevance forms best_page"),
    "forms": _plain(
        rows.forms,
        "id site_id url title kind country action method confidence fields relevance queries records coverage",
    ),
    "changes": _plain(rows.changes, "id page_id change url title country detail recrawl noticed_at"),
    "dead": _plain(rows.dead, "id url reason status parent anchor fetched_at"),
    "tables": _tables,
    "records": _records,
    "chunks": _chunks,
}
