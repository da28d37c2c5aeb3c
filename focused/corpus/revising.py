"""Carries out decisions: pages leave the corpus, and others come in from the archive."""

import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from focused.core.config import DEFAULTS, Config
from focused.core.document import Document
from focused.core.entry import Entry
from focused.core.frontier import Lease, Rules
from focused.core.overrules import Overrules
from focused.core.reasons import Reason, Refused
from focused.corpus.pages import Change, Decision, Pages, moved
from focused.documents.parallel import parallel_map
from focused.documents.reading import reading_options
from focused.relevance.base import Judgement
from focused.storage.archived import archived_fetch
from focused.storage.corpus import CorpusWriter, fetch_row
from focused.storage.database import open_database
from focused.storage.duplicates import Duplicates
from focused.storage.fetch import Fetch
from focused.storage.frontier.sqlite import SqliteFrontier
from focused.storage.reader import CrawlFolder
from focused.storage.recrawl.interlude import conclude
from focused.storage.writer import Store

PATIENCE = 30.0  # seconds


class Revision:
    """Making one rescores the pages and takes out those that go. Then each of `arrivals` is to be admitted."""

    def __init__(self, pages: Pages, decisions: list[Decision], writer: CorpusWriter, duplicates: Duplicates) -> None:
        self.pages, self.writer, self.duplicates = pages, writer, duplicates
        self._overrules = Overrules(pages.config)
        self._coming, going = pages.moves(decisions)
        self.change = Change(pages.kept - len(going), went=list(map(moved, going)))
        for decision in decisions:
            page = decision.page
            if decision.relevance != page.relevance or decision.mark or page.is_overruled:
                writer.rescore(page, decision.relevance, decision.score if decision.mark else None)
            if page.reason in (None, Reason.OFF_TOPIC, Reason.DUPLICATE) and not decision.wanted:
                if (page.reason, page.detail) != (Reason.OFF_TOPIC, decision.detail):
                    writer.leave_out(page, Reason.OFF_TOPIC, decision.detail)
            elif page.reason == Reason.OFF_TOPIC and not pages.is_candidate(page):
                writer.leave_out(page, Reason.OTHER_LANGUAGE, page.language or "")
        for decision in going:
            duplicates.forget(decision.page.url)

    def arrivals(self, parallel: bool = False) -> Iterator[tuple[Decision, Fetch]]:
        """A page that was in the corpus before has its old line. Any other has a document, and is yet to get one."""
        new = []
        for decision in self._coming:
            if line := self.writer.spare_line(decision.page):
                yield decision, _from_line(line | {"relevance": decision.relevance})
            else:
                new.append(decision)
        read = partial(archived_fetch, self.pages.folder, reading_options(self.pages.config, self.pages.languages))
        rows = (fetch_row(self.writer.db, decision.page.id) for decision in new)
        fetches = parallel_map(read, rows, total=len(new), label="Admitting") if parallel else map(read, rows)
        for decision, fetch in zip(new, fetches, strict=True):
            if fetch:
                fetch.judgement, fetch.simhash = Judgement(decision.relevance, 0.0, follow=True, keep=True), None
                yield decision, fetch
            else:
                self.change.unavailable += 1
                self.writer.leave_out(decision.page, Reason.OFF_TOPIC, "now on topic, but the archive lacks it")

    def admit(self, decision: Decision, fetch: Fetch) -> None:
        """Unless it is a duplicate, or a pipeline has dropped it."""
        page = decision.page
        if fetch.simhash is None and not fetch.reason:
            try:
                self.duplicates.check(fetch, self._overrules.allows(Reason.DUPLICATE, page.url))
                fetch.line = fetch.line or fetch.page_fields()
            except Refused as refused:
                fetch.refuse(refused)
        if fetch.reason:
            self.writer.leave_out(page, fetch.reason, fetch.detail)
        else:
            self.writer.admit(page, fetch)
            self.change.came.append(moved(decision))
            self.change.kept += 1

    def complete(self, parallel: bool = False) -> Change:
        """Without the item pipelines. Commit straight after this."""
        for decision, fetch in self.arrivals(parallel):
            self.admit(decision, fetch)
        self.writer.write()
        return self.change


@contextmanager
def opened(folder: Path) -> Iterator[tuple[Store, SqliteFrontier]]:
    """A folder in which no crawl runs."""
    open_database(folder).close()  # one that is no crawl's is refused, not made
    with closing(Store(folder)) as store:
        conclude(store)
        yield store, SqliteFrontier(store.db, Rules(0))


def commit(store: Store, frontier: SqliteFrontier) -> None:
    frontier.prepare()
    store.set_meta("run", store.meta("run") | {"tally": frontier.tally()._asdict()})
    store.commit()


def revise(folder: Path, config: Config = DEFAULTS, scores: Mapping[int, float] | None = None) -> Change:
    """Makes the corpus follow the marks and any new scores. A running crawl takes up the marks by itself."""
    with CrawlFolder(folder) as crawl:
        deadline = time.monotonic() + PATIENCE
        while crawl.is_running() and (crawl.meta("run") or {}).get("ending") and time.monotonic() < deadline:
            time.sleep(0.1)  # the folder is held by a crawl that is closing, or by another correction
        if crawl.is_running():
            pages = Pages.read(folder, crawl.db, config)
            change = pages.preview(pages.decide())
            change.pending = True
            return change
    with opened(folder) as (store, frontier):
        return apply_marks(store, frontier, config, scores)


def apply_marks(
    store: Store, frontier: SqliteFrontier, config: Config, scores: Mapping[int, float] | None = None
) -> Change:
    pages = Pages.read(store.folder, store.db, config)
    change = Revision(pages, pages.decide(scores), CorpusWriter(store), Duplicates(frontier)).complete(parallel=True)
    commit(store, frontier)
    return change


def _from_line(line: dict[str, Any]) -> Fetch:
    document = Document(line["url"], line["content_type"], line["title"], line["text"])
    return Fetch(Lease(0, Entry(line["url"], 0), 0), document=document, line=line)
