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
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote, urlsplit

from focused.core.errors import Mistake
from focused.documents.kinds import EXTENSIONS
from focused.reports.export.rows import Row
from focused.storage.reader import CrawlFolder
from focused.storage.writer import json_line

logger = logging.getLogger(__name__)

EXCEL_CELL = 32_000  # a cell holds 32,767 UTF-16 units; a longer text would spill into rows of its own
ROW_GROUP = 2000
_PARQUET_TYPES = {
    **dict.fromkeys(("relevance", "confidence"), "float64"),
    **dict.fromkeys(("depth", "pages", "fetched", "forms", "recrawl", "status"), "int64"),
    "tdm_reserved": "bool",
}
_FORMULA = re.compile(r"[\s\ufeff]*[=+\-@＝＋－＠]|[\t\r]")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_MARKUP = re.compile(r"([\\`*_\[\]<&]|^#)", re.MULTILINE)


def write_csv(rows: Iterable[Row], columns: list[str], file: IO[bytes], separator: str = ",") -> None:
    """Begins with a byte-order mark, without which Excel does not read UTF-8."""
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text, delimiter=separator)
    columns = [name for name in columns if name != "simhash"]  # Excel would read some as numbers
    writer.writerow(columns)
    writer.writerows([_cell(row.get(name), separator) for name in columns] for row in rows)
    text.detach()


def _cell(value: Any, separator: str) -> Any:
    if isinstance(value, float) and separator == ";":  # where Excel splits at semicolons, it reads decimal commas
        return str(value).replace(".", ",")
    if not isinstance(value := _flat(value), str):
        return value
    value = _CONTROLS.sub(" ", value)
    if len(value) > EXCEL_CELL // 2 and len(units := value.encode("utf-16-le")) > 2 * EXCEL_CELL:
        value = f"{units[: 2 * EXCEL_CELL].decode('utf-16-le', 'ignore')} […]"
    return f"'{value}" if _FORMULA.match(value) else value


def _flat(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False) if value else None
    return value


def write_jsonl(rows: Iterable[Row], columns: list[str], file: IO[bytes]) -> None:
    file.writelines(json_line({name: row.get(name) for name in columns}) for row in rows)


def write_parquet(rows: Iterator[Row], columns: list[str], file: IO[bytes]) -> None:
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        raise Mistake('Parquet needs its extra: pip install ".[parquet]"') from None
    schema = pyarrow.schema([(name, _PARQUET_TYPES.get(name, "string")) for name in columns])
    with parquet.ParquetWriter(file, schema) as writer:
        while group := [{name: _flat(row.get(name)) for name in columns} for row in islice(rows, ROW_GROUP)]:
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


def write_markdown(pages: Iterable[Row], folder: Path) -> None:
    """A file for each page. JSON values are valid YAML, so the front matter holds any title."""
    folder.mkdir(parents=True, exist_ok=True)
    for page in pages:
        names = ("id", "url", "title", "relevance", "language", "country", "fetched_at", "published", "licence")
        front = "".join(f"{name}: {json.dumps(page[name], ensure_ascii=False)}\n" for name in names if page.get(name))
        title, text = (_MARKUP.sub(r"\\\1", page[name]) for name in ("title", "text"))
        stem = os.fsdecode(_stem(page).encode(sys.getfilesystemencoding(), "ignore"))  # what this system can spell
        (folder / f"{stem}.md").write_text(f"---\n{front}---\n\n# {title}\n\n{text}\n", "utf-8")


def write_zip(pages: Iterable[Row], crawl: CrawlFolder, file: IO[bytes]) -> None:
    """The files as they were served, a folder for each host, and `index.csv` to say what each is."""
    index, missing = [], 0
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for page in pages:
            if not (reply := crawl.original(page["url"])):
                missing += 1
                continue
            kind = page["content_type"]
            extension = f".{EXTENSIONS[kind]}" if kind in EXTENSIONS else mimetypes.guess_extension(kind) or ""
            name = f"{_safe(urlsplit(page['url']).netloc)}/{_stem(page)}{extension}"
            archive.writestr(name, reply.body)
            index.append({"file": name, **{key: value for key, value in page.items() if key != "text"}})
        with archive.open("index.csv", "w") as listing:
            write_csv(index, ["file", "id", "url", "title", "relevance", "country", "fetched_at"], listing)
    if missing:
        logger.warning("%s documents are not in the crawl's WARC files, and are left out", missing)


def _stem(page: Row) -> str:
    leaf = unquote(urlsplit(page["url"]).path).rstrip("/").rpartition("/")[2]
    return f"{_safe(leaf.rsplit('.', 1)[0])[:40] or 'index'}-{page['id']}"


def _safe(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name).strip(".-")
