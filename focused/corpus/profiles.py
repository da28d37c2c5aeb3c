"""The pages' profiles: as the crawl stored them, or else made from the archive."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from focused.core.document import Document
from focused.core.urls import key_of
from focused.corpus.pages import Pages
from focused.documents.parallel import parallel_map
from focused.documents.reading import Options, reading_options
from focused.relevance.collective.profile import Profile
from focused.storage.archived import archived_fetch
from focused.storage.corpus import JudgedPage, fetch_row, read_profile
from focused.storage.reader import CrawlFolder


class Profiles:
    def __init__(self, pages: Pages, db: Connection, wanted: Sequence[JudgedPage]) -> None:
        """`keys` are those of the wanted pages that have a profile, or could be given one."""
        self.db, self.made = db, dict[int, bytes]()
        missing = [page for page in wanted if not page.has_profile]
        read = partial(_from_archive, pages.folder, reading_options(pages.config, pages.languages))
        rows = (fetch_row(db, page.id) | {"relevance": page.score} for page in missing)
        for page, profile in zip(missing, parallel_map(read, rows, total=len(missing)), strict=True):
            if profile:
                self.made[page.key] = profile
        if lost := {page.key: page for page in missing if not page.reason and page.key not in self.made}:
            with CrawlFolder(pages.folder) as crawl:  # the archive is switched off, or was moved away
                for line in crawl.pages():
                    if found := lost.get(key_of(line["url"])):
                        document = Document(found.url, "", found.title, line["text"], language=found.language)
                        self.made[found.key] = Profile.of(document, line["anchor"], found.score).pack()
        self.keys = [page.key for page in wanted if page.has_profile or page.key in self.made]

    def __getitem__(self, key: int) -> Profile:
        return Profile.unpack(self.made.get(key) or read_profile(self.db, key) or b"")

    def __iter__(self) -> Iterator[Profile]:
        return map(self.__getitem__, self.keys)


def _from_archive(folder: Path, options: Options, row: dict[str, Any]) -> bytes | None:
    fetch = archived_fetch(folder, options, row)
    return Profile.of(fetch.document, row["anchor"], row["relevance"]).pack() if fetch and fetch.document else None
