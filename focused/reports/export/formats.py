"""Rows to CSV, JSON Lines, Parquet, Markdown files, or a ZIP of the original documents."""

import csv
import io
import json
import logging
import mimetypes
import os
import re
import sys
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote, urlsplit

from focused.core.blocks import Heading
from focused.core.document import Document
from focused.core.errors import Mistake
from focused.documents.kinds import EXTENSIONS
from focused.documents.markdown import markdown
from focused.reports.sources import Row, views
from focused.storage.reader import CrawlFolder
from focused.storage.writer import json_line

logger = logging.getLogger(__name__)

EXCEL_CELL = 32_000  # a cell holds 32,767 UTF-16 units; a longer text would spill into rows of its own
ROW_GROUP = 4_000_000  # characters in a row group of Parquet, which is held in memory
_LONG_TEXTS = ("text", "markdown", "detail")
_FRONT = (
    *("id", "url", "title", "relevance", "language", "country", "fetched_at"),
    *("published", "modified", "author", "description", "licence", "ocr"),
)
_FORMULA = re.compile(r"[\s\ufeff]*[=+\-@＝＋－＠]|[\t\r]")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_csv(rows: Iterable[Row], columns: list[str], file: IO[bytes], separator: str = ",") -> None:
    """Begins with a byte-order mark, without which Excel does not read UTF-8."""
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text, delimiter=separator)
    columns = [name for name in columns if name != "simhash"]  # Excel would read some as numbers
    writer.writerow([_cell(name, separator) for name in columns])
    writer.writerows([_cell(row.get(name), separator) for name in columns] for row in rows)
    text.detach()


def _cell(value: Any, separator: str) -> Any:
    if isinstance(value, float) and separator == ";":  # where Excel splits at semicolons, it reads decimal commas
        return str(value).replace(".", ",")
    if not isinstance(value := flat(value), str):
        return value
    value = fit_for_excel(value)
    return f"'{value}" if _FORMULA.match(value) else value


def fit_for_excel(text: str) -> str:
    """Without control characters, and cut to what a cell holds."""
    text = _CONTROLS.sub(" ", text[: EXCEL_CELL + 1])
    if len(text) > EXCEL_CELL // 2 and len(units := text.encode("utf-16-le")) > 2 * EXCEL_CELL:
        return f"{units[: 2 * EXCEL_CELL].decode('utf-16-le', 'ignore')} […]"
    return text


def flat(value: Any) -> Any:
    """A list or a mapping as JSON text."""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False) if value else None
    return value


def write_jsonl(rows: Iterable[Row], columns: list[str], file: IO[bytes]) -> None:
    file.writelines(json_line(dict.fromkeys(columns) | row) for row in rows)


def write_parquet(rows: Iterable[Row], columns: Mapping[str, type], file: IO[bytes]) -> None:
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own allocator holds on to 20 MB more
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        raise Mistake('Parquet needs its extra: pip install ".[parquet]"') from None
    types = {str: "string", int: "int64", float: "float64", bool: "bool", list: pyarrow.list_(pyarrow.float32())}
    schema = pyarrow.schema([(name, types[kind]) for name, kind in columns.items()])
    short = [name for name in columns if name not in _LONG_TEXTS]  # statistics would hold copies of long texts
    typed = ({name: _typed(row.get(name), kind) for name, kind in columns.items()} for row in rows)
    with parquet.ParquetWriter(file, schema, use_dictionary=short, write_statistics=short) as writer:
        for group in _row_groups(typed):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))
            group.clear()
            pyarrow.default_memory_pool().release_unused()


def _typed(value: Any, kind: type) -> Any:
    if kind is list or (value := flat(value)) is None:
        return value
    return json.dumps(value) if kind is str and not isinstance(value, str) else kind(value)


def _row_groups(rows: Iterable[Row]) -> Iterator[list[Row]]:
    group, size = [], 0
    for row in rows:
        group.append(row)
        size += sum(
            10 + (len(v) if isinstance(v, str) else 8 * len(v) if isinstance(v, list) else 0) for v in row.values()
        )
        if size >= ROW_GROUP:
            yield group
            group, size = [], 0
    if group:
        yield group


def write_markdown(pages: Iterable[Row], crawl: CrawlFolder, folder: Path) -> None:
    """A file for each page. JSON values are valid YAML, so the front matter holds any title."""
    folder.mkdir(parents=True, exist_ok=True)
    for page, body in views(crawl, pages, _titled_markdown):
        front = "".join(f"{name}: {json.dumps(page[name], ensure_ascii=False)}\n" for name in _FRONT if page.get(name))
        stem = os.fsdecode(_stem(page).encode(sys.getfilesystemencoding(), "ignore"))  # what this system can spell
        (folder / f"{stem}.md").write_text(f"---\n{front}---\n\n{body.rstrip()}\n", "utf-8")


def _titled_markdown(page: Row, document: Document) -> str:
    has_title = any(isinstance(block, Heading) and block.level == 1 for block in document.blocks[:5])
    title = [] if has_title or not page["title"] else [Heading(page["title"])]
    return markdown(replace(document, blocks=[*title, *document.blocks]))


def write_zip(pages: Iterable[Row], crawl: CrawlFolder, file: IO[bytes]) -> None:
    """The files as they were served, a folder for each host, and `index.csv` to say what each is."""
    index, missing, columns = [], 0, ["id", "url", "title", "relevance", "country", "fetched_at"]
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for page in pages:
            if not (reply := crawl.original(page["url"])):
                missing += 1
                continue
            kind = page["content_type"]
            extension = f".{EXTENSIONS[kind]}" if kind in EXTENSIONS else mimetypes.guess_extension(kind) or ""
            name = f"{_safe(urlsplit(page['url']).netloc)}/{_stem(page)}{extension}"
            archive.writestr(name, reply.body)
            index.append({"file": name, **{column: page[column] for column in columns}})
        with archive.open("index.csv", "w") as listing:
            write_csv(index, ["file", *columns], listing)
    if missing:
        logger.warning("%s documents are not in the crawl's WARC files, and are left out", missing)


def _stem(page: Row) -> str:
    leaf = unquote(urlsplit(page["url"]).path).rstrip("/").rpartition("/")[2]
    return f"{_safe(leaf.rsplit('.', 1)[0])[:40] or 'index'}-{page['id']}"


def _safe(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name).strip(".-")
