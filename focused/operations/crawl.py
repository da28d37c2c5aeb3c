"""Reading one crawl's results. Every method works while the crawl runs."""

import contextlib
import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from focused.core.blocks import Block, Paragraph
from focused.core.document import Document
from focused.core.errors import Mistake
from focused.core.reasons import Reason
from focused.core.seedlists import url_of
from focused.core.urls import key_of
from focused.documents.markdown import markdown
from focused.documents.tables import DataTable
from focused.reports.changes import PageChange, changes_of
from focused.reports.export import export
from focused.reports.filters import Filters
from focused.reports.records import Record, records_of
from focused.reports.tables import tables_of
from focused.reports.why import Explanation, explain
from focused.reports.workers import read_any_status
from focused.storage.activity import Overview, PageRow, latest_pages, page_row, read_overview
from focused.storage.journal import STAGES, Journal
from focused.storage.reader import CrawlFolder


@dataclass(frozen=True)
class CrawlView:
    path: Path

    def open(self) -> CrawlFolder:
        return CrawlFolder(self.path)

    def overview(self) -> Overview | None:
        """The few figures that are quick to read. None if the crawl has not begun, or cannot be opened."""
        with contextlib.suppress(Mistake, sqlite3.Error), self.open() as folder:
            return read_overview(folder)
        return None

    def status(self) -> dict[str, Any]:
        """What `scrapy status --json` prints."""
        plain: dict[str, Any] = json.loads(json.dumps(read_any_status(self.path).as_json()))
        return plain

    def job_and_settings(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The arguments and the settings that a resume keeps."""
        with self.open() as folder:
            if not (job := folder.meta("job")):
                raise Mistake("this crawl never began; start it again")
            return job, folder.meta("settings") or {}

    def latest_pages(self, limit: int, before: int | None = None, only_kept: bool = False) -> list[PageRow]:
        with self.open() as folder:
            return latest_pages(folder, limit, before=before, only_kept=only_kept)

    def page(self, url: str) -> PageRow:
        """The page that this URL, or its redirects, led to."""
        with self.open() as folder:
            if not (row := page_row(folder, folder.final_url(_address(url)))):
                raise Mistake("this crawl has not fetched that page")
            return row

    def document(self, url: str) -> Document | None:
        """A fetched page, read from the archive. Without one, a kept page still has its plain text."""
        url = self.page(url).url
        with self.open() as folder:
            if document := folder.document(url):
                return document
            if not (line := next((line for line in folder.pages() if key_of(line["url"]) == key_of(url)), None)):
                return None
        blocks: list[Block] = [Paragraph(text) for text in line["text"].split("\n\n")]
        return Document(url, line["content_type"], line["title"], line["text"], blocks=blocks)

    def markdown(self, url: str) -> str:
        if not (document := self.document(url)):
            raise Mistake("that page was neither kept nor archived, so its text is not stored")
        return markdown(document)

    def tables(self, url: str) -> list[DataTable]:
        with self.open() as folder:
            return tables_of(folder, self.page(url).url)

    def changes(self, url: str | None = None, after: int = 0) -> Iterator[PageChange]:
        """What recrawls found, on one page or on all, from the change numbered `after` on."""
        with self.open() as folder:
            yield from changes_of(folder, url and _address(url), after)

    def records(self, form_id: str | None = None) -> Iterator[Record]:
        with self.open() as folder:
            yield from records_of(folder, form_id)

    def why(self, url: str) -> Explanation:
        with self.open() as folder:
            return explain(folder, _address(url))

    def left_out(self) -> dict[str, list[tuple[Reason, int]]]:
        """By the stage at which they were left out, how many URLs each reason has cost."""
        with self.open() as folder:
            rows = Journal(folder.db).reasons()
        return {stage: [(Reason(row[1]), row[2]) for row in rows if row[0] == stage] for stage in reversed(STAGES)}

    def left_out_urls(self, reason: Reason, stage: str | None, limit: int, skip: int) -> list[sqlite3.Row]:
        with self.open() as folder:
            return Journal(folder.db).left_out(reason, limit, skip, stage)

    def export(self, what: str, target: Path | IO[bytes], kind: str, filters: Filters) -> int:
        return export(self.path, what, target, kind, filters)


def _address(text: str) -> str:
    if not (url := url_of(text.strip())):
        raise Mistake(f"{text[:100]!r} is no web address")
    return url
