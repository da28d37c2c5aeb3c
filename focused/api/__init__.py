"""Crawls from Python. Each runs in a process of its own, so a notebook may run one after another."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from focused.core.errors import Failure, Mistake
from focused.core.userfiles import user_path

__all__ = ["Failure", "Mistake", "Results", "run"]


@dataclass(frozen=True)
class Results:
    """A crawl's folder. It may be read while the crawl runs."""

    folder: Path | str

    def pages(self) -> Iterator[dict[str, Any]]:
        """The lines of `pages.jsonl`: `pandas.DataFrame(results.pages())` makes a table of them."""
        from focused.storage.reader import CrawlFolder

        with CrawlFolder(self._path) as folder:
            yield from folder.pages()

    def forms(self) -> Iterator[dict[str, Any]]:
        from focused.storage.reader import CrawlFolder

        with CrawlFolder(self._path) as folder:
            yield from folder.forms()

    def status(self) -> dict[str, Any]:
        """What `scrapy status --json` prints."""
        from focused.reports.workers import read_any_status

        plain: dict[str, Any] = json.loads(json.dumps(read_any_status(self._path).as_json()))
        return plain

    @property
    def _path(self) -> Path:
        return user_path(self.folder)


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
