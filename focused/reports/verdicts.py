"""Training pages from a user's verdicts: the marks in a crawl's folder."""

import logging
from collections.abc import Mapping
from pathlib import Path

from focused.core.config import Config
from focused.core.document import Document
from focused.core.terminal import printable
from focused.relevance.classifier.model import FILE_NAME
from focused.storage.journal import Journal
from focused.storage.marks import read_marks
from focused.storage.reader import CrawlFolder

logger = logging.getLogger(__name__)

ENOUGH_AGAINST = 20  # pages marked off topic; a crawl's own rejects make up the rest
REJECTED = 0.1  # the relevance under which a page is taken to be off topic without a mark


def train_from_marks(folder: Path, config: Config) -> str:
    """Train on a crawl's marks, save the classifier in its folder, and return the report. Too few is a `Mistake`."""
    from focused.relevance.classifier.card import report, save
    from focused.relevance.classifier.training import train

    examples, counterexamples, source = marked_pages(folder)
    training = train(examples, counterexamples, config)
    save(training, folder / FILE_NAME, [source])
    return report(training)


def marked_pages(folder: Path, more: Mapping[str, bool] | None = None) -> tuple[list[Document], list[Document], str]:
    """A crawl's pages for and against the topic, and a line on where they came from. Nothing is fetched."""
    with CrawlFolder(folder) as crawl:
        marks = {**read_marks(folder), **(more or {})}
        pages = _pages(crawl, list(marks))
        if missing := [url for url in marks if url not in pages]:
            logger.warning(
                "Left out %d of the marked pages, which the crawl does not hold: %s",
                len(missing),
                printable(missing[0]),
            )
        right, wrong = ([page for url, page in pages.items() if marks[url] == side] for side in (True, False))
        rejected = [
            url for url in Journal(crawl.db).rejected(REJECTED, len(marks) + ENOUGH_AGAINST) if url not in marks
        ]
        presumed = list(_pages(crawl, rejected[: max(ENOUGH_AGAINST - len(wrong), 0)]).values())
    counts = f"{len(right)} marked on topic, {len(wrong)} marked off topic, {len(presumed)} that the crawl rejected"
    return right, wrong + presumed, f"{folder}: {counts}"


def _pages(crawl: CrawlFolder, urls: list[str]) -> dict[str, Document]:
    pages = {url: page for url in urls if (page := crawl.document(url))}
    if missing := set(urls) - pages.keys():  # the archive is switched off or was moved away
        for line in crawl.pages():
            if (url := line["url"]) in missing:
                pages[url] = Document(url, line["content_type"], line["title"], line["text"], language=line["language"])
    return pages
