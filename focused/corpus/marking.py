"""The user's verdicts on single pages, and those that are carried over from another crawl or a file."""

from collections.abc import Mapping
from pathlib import Path

from focused.core.errors import Mistake
from focused.core.seedlists import url_of
from focused.core.terminal import printable
from focused.core.urls import key_of
from focused.core.userfiles import user_path
from focused.core.verdicts import read_verdicts
from focused.corpus.pages import Change, reading
from focused.corpus.profiles import Profiles
from focused.corpus.revising import revise
from focused.storage.database import DATABASE
from focused.storage.journal import Journal
from focused.storage.marks import MARKS, PERSON, Mark, add_marks, read_marks, standing_marks
from focused.storage.reader import CrawlFolder


def mark(folder: Path, verdicts: Mapping[str, bool | None], by: str = PERSON) -> Change:
    """These pages, and no others, come or go at once. None takes a verdict back."""
    add_marks(folder, [Mark(url, on_topic, by) for url, on_topic in verdicts.items()])
    return revise(folder)


def judged_url(folder: Path, typed: str) -> str:
    """The URL under which the crawl has judged the page that the user means."""
    with CrawlFolder(folder) as crawl:
        if (url := url_of(typed)) and Journal(crawl.db).judged(url := crawl.final_url(url)):
            return url
    if url and url in read_marks(folder):
        return url
    raise Mistake(f"the crawl in {folder} has not judged {printable(typed, 200)}; `scrapy why` tells what became of it")


def carried_marks(source: str) -> list[Mark]:
    """From a list or spreadsheet, or from a crawl's folder. Those bring their pages' passages, to teach by."""
    path = user_path(source)
    if path.is_file() and path.name != MARKS:
        return [Mark(url, on_topic) for url, on_topic in read_verdicts(source).items()]
    folder = path.parent if path.name == MARKS else path
    if not (folder / MARKS).exists():
        raise Mistake(f"{source} is neither a file of verdicts nor the folder of a crawl that has marks")
    if path.is_file() and not (folder / DATABASE).exists():
        return [each._replace(audit=False) for each in standing_marks(folder, None).values()]
    with reading(folder) as (pages, db):
        profiles = Profiles(pages, db, [page for page in pages.all if page.key in pages.marks])
        texts = {key: list(profiles[key].page) for key in profiles.keys}
    return [each._replace(audit=False, text=texts.get(key_of(each.url), each.text)) for each in pages.marks.values()]
