"""Training pages from a user's verdicts: the marks in a crawl's folder, or a file of them."""

import logging
import re
from collections.abc import Mapping
from pathlib import Path

from focused.core.config import Config
from focused.core.document import Document
from focused.core.errors import Mistake
from focused.core.seedlists import urls_in
from focused.core.terminal import printable
from focused.core.userfiles import Row, read_rows
from focused.relevance.classifier.model import FILE_NAME
from focused.storage.marks import read_marks
from focused.storage.reader import CrawlFolder

logger = logging.getLogger(__name__)

ENOUGH_AGAINST = 20  # pages marked off topic; a crawl's own rejects make up the rest
REJECTED = 0.1  # the relevance under which a page is taken to be off topic without a mark

_RIGHT = "right yes y true 1 1.0 + on good relevant positive keep wahr vrai verdadero"
_WRONG = "wrong no n false 0 0.0 -1 - off bad irrelevant negative drop falsch faux falso"
_VERDICTS = dict.fromkeys(_RIGHT.split(), True) | dict.fromkeys(_WRONG.split(), False)


def train_from_marks(folder: Path, settings: Config) -> str:
    """Train on a crawl's marks, save the classifier in its folder, and return the report. Too few is a `Mistake`."""
    from focused.relevance.classifier.card import report, save
    from focused.relevance.classifier.training import train

    examples, counterexamples, source = marked_pages(folder)
    training = train(examples, counterexamples, settings)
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
        query = "SELECT url FROM fetches WHERE relevance < ? AND warc IS NOT NULL GROUP BY key ORDER BY key LIMIT ?"
        rejected = [
            url for (url,) in crawl.db.execute(query, (REJECTED, len(marks) + ENOUGH_AGAINST)) if url not in marks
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


def read_verdicts(path: str) -> dict[str, bool]:
    """From a list or a spreadsheet with a URL and a verdict in each row. A row with no verdict is not yet judged."""
    rows = read_rows(path, "marks file")
    for row in rows:
        if len(row.cells) == 1:
            row.cells = row.cells[0].replace(" topic", "").split()
    judged = [(urls[0], row) for row in rows if (urls := [url for cell in row.cells for url in urls_in(cell)])]
    column = _verdict_column(
        path, [row for _, row in judged], [row for row in rows if judged and row.line < judged[0][1].line]
    )
    verdicts = {}
    for url, row in judged:
        if cell := "".join(row.cells[column : column + 1]):
            if (verdict := _verdict(cell)) is None:
                raise Mistake(f"{path}, line {row.line}: {printable(cell, 40)!r} is no verdict; write yes or no")
            verdicts[url] = verdict
    return verdicts


def _verdict(cell: str) -> bool | None:
    return _VERDICTS.get(re.sub(r"[ _-]?topic$", "", cell.lower()))


def _verdict_column(path: str, rows: list[Row], above: list[Row]) -> int:
    """An exported sheet has other columns of 0 and 1, such as the depth, so words and a heading count first."""
    columns: dict[int, list[str]] = {}
    for row in rows:
        for at, cell in enumerate(row.cells):
            if cell:
                columns.setdefault(at, []).append(cell)
    likely = [
        at for at, cells in columns.items() if sum(_verdict(cell) is not None for cell in cells) >= len(cells) / 2
    ]
    headings = ("mark", "verdict", "label", "on topic", "on_topic", "relevant")
    named = [at for row in above for at, cell in enumerate(row.cells) if cell.lower() in headings and at in columns]
    for candidates in (named, likely):
        if len(candidates) == 1:
            return candidates[0]
    if likely:
        raise Mistake(f"several columns of {path} could hold the verdicts; give the right one the heading `mark`")
    raise Mistake(f"the marks file {path} has no row with a URL and a verdict, such as yes or no")
