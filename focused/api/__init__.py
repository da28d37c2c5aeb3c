"""Crawls from Python. Each runs in a process of its own, so a notebook may run one after another."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from focused.core.errors import Failure, Mistake
from focused.core.userfiles import user_path

if TYPE_CHECKING:  # every command imports this package, so the heavy parts are loaded when they are used
    from focused.corpus.pages import Change
    from focused.corpus.review import Question
    from focused.documents.tables import DataTable
    from focused.operations.crawl import CrawlView
    from focused.operations.curator import Curator
    from focused.reports.why import Explanation

__all__ = ["Failure", "Mistake", "Results", "run"]


@dataclass(frozen=True)
class Results:
    """A crawl's folder. It may be read while the crawl runs."""

    folder: Path | str

    def pages(self) -> Iterator[dict[str, Any]]:
        """The lines of `pages.jsonl`: `pandas.DataFrame(results.pages())` makes a table of them."""
        with self._crawl.open() as folder:
            yield from folder.pages()

    def forms(self) -> Iterator[dict[str, Any]]:
        with self._crawl.open() as folder:
            yield from folder.forms()

    def status(self) -> dict[str, Any]:
        """What `scrapy status --json` prints."""
        return self._crawl.status()

    def markdown(self, url: str) -> str:
        return self._crawl.markdown(url)

    def tables(self, url: str) -> list["DataTable"]:
        return self._crawl.tables(url)

    def why(self, url: str) -> "Explanation":
        return self._crawl.why(url)

    def mark(self, url: str, on_topic: bool | None) -> "Change":
        """Puts a fetched page into the corpus or takes it out. None takes the mark back."""
        with self._curator() as curator:
            return curator.mark(url, on_topic)

    def review(self, judge: "Callable[[Question], bool | None]", questions: int = 20) -> "Change":
        """Asks `judge` about the pages that teach the most, and corrects the corpus. None skips a page."""
        with self._curator() as curator:
            return curator.ask(judge, questions)

    def audit(self, judge: "Callable[[Question], bool | None]", questions: int = 40) -> dict[str, Any] | None:
        """Asks `judge` about pages drawn at random, and returns the `quality` of `status`."""
        with self._curator() as curator:
            curator.ask(judge, questions, audit=True)
        quality: dict[str, Any] | None = self.status()["quality"]
        return quality

    def rejudge(
        self, topic: str | Path | None = None, *, settings: Mapping[str, Any] | None = None, preview: bool = False
    ) -> "Change":
        """Judges every fetched page again from the archive. A preview changes nothing."""
        with self._curator(settings) as curator:
            return curator.rejudge(str(topic) if topic else None, preview=preview)

    def undo_rejudge(self) -> "Change":
        with self._curator() as curator:
            return curator.undo_rejudge()

    @property
    def _crawl(self) -> "CrawlView":
        from focused.operations.crawl import CrawlView

        return CrawlView(user_path(self.folder))

    def _curator(self, settings: Mapping[str, Any] | None = None) -> "closing[Curator]":
        from focused.core.config import read_config
        from focused.operations.curator import Curator

        return closing(Curator(self._crawl.path, read_config(settings or {})))


def run(
    topic: str | Path | None = None,
    *,
    spider: str = "shark",
    settings: Mapping[str, Any] | None = None,
    quiet: bool = False,
    **arguments: Any,
) -> Results:
    """`scrapy crawl`: the keywords are its `-a` arguments, and may be lists. Raises `Mistake` or `Failure`.

    An interrupt stops the crawl cleanly, and the same call resumes it.
    """
    from focused.crawl.child import ChildCrawl

    arguments = {name: value for name, value in {"topic": topic, **arguments}.items() if value is not None}
    [folder] = ChildCrawl.start(spider, arguments, settings or {}, echo=not quiet).wait()
    return Results(Path(json.loads(folder)))
