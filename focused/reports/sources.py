"""Reads fetched pages again from the archive, on every core, for the reports that need more than their text."""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from focused.core.blocks import Paragraph
from focused.core.config import Config
from focused.core.document import Document
from focused.core.reasons import Refused
from focused.core.urls import host_of, key_of
from focused.documents.kinds import MEDIA
from focused.documents.parallel import parallel_pairs
from focused.documents.reading import Options, read, reading_options
from focused.storage.database import unsigned
from focused.storage.history import Version, versions
from focused.storage.job import lasting_config
from focused.storage.marks import read_marks
from focused.storage.reader import CrawlFolder
from focused.storage.warc import read_reply

logger = logging.getLogger(__name__)

Row = dict[str, Any]
T = TypeVar("T")


def id_of(kind: str, name: str) -> str:
    """The same in every export and every crawl. It begins with a letter, so no spreadsheet takes it for a number."""
    return f"{kind}-{unsigned(key_of(name if '://' in name else f'x://{name}')):016x}"


def form_id(form: Row) -> str:
    """The id of a line of `forms.jsonl`."""
    name = " ".join([host_of(form["url"]), form["action"], *(each["name"] for each in form["fields"])])
    return id_of("f", f"x://{name}")


def options_of(folder: CrawlFolder) -> Options:
    """Those with which the crawl read its pages."""
    config = lasting_config(folder.meta("settings"), Config()) | {"FOCUSED_MEDIA": MEDIA}
    return reading_options(config, (folder.meta("job") or {}).get("languages", ()))


def rejected_urls(folder: CrawlFolder) -> set[str]:
    """The pages that the user has marked as off topic, which no export holds."""
    return {url for url, on_topic in read_marks(folder.path).items() if not on_topic}


def latest_version(folder: CrawlFolder, url: str) -> Version | None:
    """None unless it is in the archive."""
    return next((version for version in versions(folder, url)[-1:] if version.file), None)


def read_version(version: Version | None, options: Options) -> Document | None:
    try:
        if version and version.file:
            return read(version.url, *read_reply(version.file, version.offset).as_shown(), options)
    except Refused:
        pass
    return None


def views(folder: CrawlFolder, pages: Iterable[Row], view: Callable[[Row, Document], T]) -> Iterator[tuple[Row, T]]:
    """Each line of `pages.jsonl`, less its text, with what the module-level function `view` makes of its document.

    A page that is not in the archive has only its stored text, as plain paragraphs.
    """
    missing = 0
    jobs = (_job(folder, page) for page in pages)
    total = (folder.meta("run") or {}).get("tally", {}).get("kept")
    for page, (is_archived, result) in parallel_pairs(partial(_view, view, options_of(folder)), jobs, total=total):
        missing += not is_archived
        yield page, result
    if missing:
        logger.warning("%s pages are not in the crawl's WARC files, so their headings and tables are lost", missing)


def _job(folder: CrawlFolder, page: Row) -> tuple[Row, tuple[Row, Version | None]]:
    """The text is long, so it waits in memory only where the archive cannot give it."""
    version, facts = latest_version(folder, page["url"]), page | {"text": "", "markdown": ""}
    return facts, (facts if version else page, version)


def _view(view: Callable[[Row, Document], T], options: Options, job: tuple[Row, Version | None]) -> tuple[bool, T]:
    page, version = job
    if document := read_version(version, options):
        return True, view(page, document)
    blocks = [Paragraph(part) for part in page["text"].split("\n\n") if part]
    return False, view(page, Document(page["url"], page["content_type"], page["title"], page["text"], blocks=[*blocks]))
