"""What the review and the audit share: a page is put as a question, and its answer becomes a mark."""

from pathlib import Path
from typing import NamedTuple

from focused.core.config import Config
from focused.core.errors import Mistake
from focused.core.terminal import printable
from focused.core.urls import key_of
from focused.corpus.pages import Change, Pages, reading
from focused.corpus.profiles import Profiles
from focused.storage.corpus import JudgedPage
from focused.storage.marks import PERSON, Mark, add_marks
from focused.storage.reader import CrawlFolder

EXCERPT = 600  # characters


class Question(NamedTuple):
    url: str
    title: str
    excerpt: str
    probability: float  # that it is on topic, as the model sees it
    text: str = ""  # passages from all through the page


class Questions:
    """Use one from one thread at a time."""

    is_audit = False

    def __init__(self, folder: Path, config: Config, pages: Pages) -> None:
        self.folder, self.config, self.pages = folder, config, pages
        self._skipped: set[int] = set()
        self._history: list[tuple[str, Mark | None]] = []  # each answer's URL, and the mark that it replaced
        self._question: Question | None = None

    @property
    def answered(self) -> int:
        return len(self._history)

    def question(self) -> Question | None:
        """The same one until it is answered. None if no page is left to ask about."""
        if not self._question and (chosen := self._choose()):
            page, probability = chosen
            with CrawlFolder(self.folder) as crawl:
                _, lead, body = next((each.page for each in Profiles(self.pages, crawl.db, [page])), ("", "", ""))
            excerpt = printable(" ".join(lead.split()), EXCERPT)
            self._question = Question(page.url, page.title, excerpt, probability, f"{lead} {body}")
        return self._question

    def answer(self, url: str, on_topic: bool | None, by: str = PERSON) -> None:
        """None skips the page."""
        if (key := key_of(url)) not in self.pages.by_key:
            raise Mistake(f"the crawl in {self.folder} has not judged {printable(url, 200)}")
        earlier, self._question = self.pages.marks.get(key), None
        if on_topic is None or (earlier and earlier.by == PERSON != by):
            self._skipped.add(key)
        else:
            self._history.append((url, earlier))
            self._write(Mark(url, on_topic, by, self.is_audit))

    def undo(self) -> str | None:
        """Takes back the last yes or no, and returns its URL."""
        if not self._history:
            return None
        (url, earlier), self._question = self._history.pop(), None
        self._write(Mark(url, None))
        if earlier:
            self._write(earlier)
        return url

    def apply(self) -> Change:
        raise NotImplementedError

    def _choose(self) -> tuple[JudgedPage, float] | None:
        raise NotImplementedError

    def _is_open(self, page: JudgedPage) -> bool:
        return self.pages.is_candidate(page) and page.key not in self.pages.marks and page.key not in self._skipped

    def _write(self, mark: Mark) -> None:
        add_marks(self.folder, [mark])
        self.pages.marks.pop(key_of(mark.url), None)
        if mark.on_topic is not None:
            self.pages.marks[key_of(mark.url)] = mark

    def _refresh(self) -> None:
        with reading(self.folder, self.config) as (self.pages, _):
            pass
