"""Crawls from Python. Each runs in a process of its own, so a notebook may run one after another."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from focused.core.errors import Failure, Mistake
from focused.core.userfiles import user_path

__all__ = ["Failure", "Mistake", "Results", "run"]

LAST_WORDS = 2000  # characters of a failed crawl's output that its exception keeps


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
    arguments = {name: value for name, value in {"topic": topic, **arguments}.items() if value is not None}
    with tempfile.TemporaryDirectory() as scratch:
        if _is_many(seeds := arguments.get("seeds", "")):  # a URL may hold a comma
            arguments["seeds"] = Path(scratch, "seeds.txt")
            arguments["seeds"].write_text("\n".join(map(str, seeds)), "utf-8")
        words = {
            name: ",".join(map(str, value)) if _is_many(value) else str(value) for name, value in arguments.items()
        }
        answer = Path(scratch, "folder")
        order = {"spider": spider, "arguments": words, "settings": dict(settings or {}), "answer": answer}
        status, said = _carry_out(json.dumps(order, default=_plain), quiet)
        if status:
            raise (Mistake if status == 2 else Failure)(said.rpartition("error: ")[2].strip())
        return Results(Path(answer.read_text("utf-8")))


def _is_many(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)


def _plain(value: Any) -> Any:
    if isinstance(value, type):
        if value.__module__ == "__main__" or "<locals>" in value.__qualname__:
            raise Mistake(f"the crawl's process cannot import {value.__name__}; put it in a .py file of its own")
        return f"{value.__module__}.{value.__qualname__}"
    return list(value) if _is_many(value) else str(value)


def _carry_out(order: str, quiet: bool) -> tuple[int, str]:
    """The order goes through a pipe, where no other user sees a password. Closing the pipe stops the crawl."""
    paths = os.pathsep.join(map(os.path.abspath, sys.path))
    environment = {**os.environ, "PYTHONPATH": paths, "PYTHONIOENCODING": "utf-8"}
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", "focused.api.child"],
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,  # or Ctrl-C would reach it twice, which forces the stop
    )
    assert child.stdin
    assert child.stdout
    said = ""
    try:
        print(order, file=child.stdin, flush=True)
        for line in child.stdout:
            said = (said + line)[-LAST_WORDS:]
            if not quiet:
                sys.stderr.write(line)
    finally:
        child.communicate()
    return child.returncode, said
