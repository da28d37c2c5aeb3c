"""The live searches that are under way or have just ended. Each is shown only to the one who asked."""

import secrets
import threading
import time
from dataclasses import dataclass, field

from focused.core.errors import Failure
from focused.search.engine import SearchEngine
from focused.search.fetcher import Fetcher
from focused.search.library import SearchRequest
from focused.search.live import LiveSearch
from focused.search.log import QueryLog

MAX_RUNNING = 3
KEPT_SECONDS = 900  # how long results stay in memory, so that paging works with the log off


@dataclass
class Running:
    search: LiveSearch
    asker: str
    thread: threading.Thread
    began_at: float = field(default_factory=time.monotonic)

    def is_for(self, question: SearchRequest, log: QueryLog) -> bool:
        own = self.search.question
        return (self.asker, own.query, own.profession) == (log.asker, question.query, question.profession)

    def matches(self, asker: str | None, text: str | None) -> bool:
        own = self.search.question.query.text
        return asker in (None, self.asker) and (text is None or text.casefold() == own.casefold())


class LiveSearches:
    def __init__(self, engine: SearchEngine) -> None:
        self._engine, self._lock = engine, threading.Lock()
        self._all: dict[str, Running] = {}
        self._spare: Fetcher | None = None
        self._keeps_a_spare = False

    def keep_fetcher_ready(self) -> None:
        """Keeps a spare fetcher running from now on, so that no search waits for a process to start."""
        self._keeps_a_spare = self._engine.can_search_web
        self._replace_spare()

    def start(self, question: SearchRequest, log: QueryLog) -> str:
        """Returns the search's ticket. The same query joins the search that is under way."""
        with self._lock:
            self._all = {key: run for key, run in self._all.items() if run.began_at > time.monotonic() - KEPT_SECONDS}
            running = {ticket: run for ticket, run in self._all.items() if run.thread.is_alive()}
            for ticket, run in running.items():
                if run.is_for(question, log) and not run.search.cancelled:
                    return ticket
            if own := [run for run in running.values() if run.asker == log.asker and not run.search.cancelled][:-1]:
                own[0].search.cancel()  # each asker may have two searches running
            if sum(not run.search.cancelled for run in running.values()) >= MAX_RUNNING:
                raise Failure(f"{MAX_RUNNING} web searches are under way already; try again in a few seconds")
            spare = self._spare if self._spare and self._spare.child.alive else None
            search, ticket, self._spare = self._engine.live_search(question, spare), secrets.token_urlsafe(9), None
            thread = threading.Thread(target=self._run, args=(search, log), daemon=True)
            self._all[ticket] = Running(search, log.asker, thread)
            thread.start()
            return ticket

    def find(self, ticket: str, question: SearchRequest, log: QueryLog) -> Running | None:
        run = self._all.get(ticket)
        return run if run and run.is_for(question, log) else None

    def forget(self, asker: str | None, text: str | None = None) -> None:
        """Cancels and drops the searches of one asker or all, for one query or all. None is logged afterwards."""
        with self._lock:
            gone = [self._all.pop(ticket) for ticket, run in list(self._all.items()) if run.matches(asker, text)]
        for run in gone:
            run.search.cancel()
        for run in gone:
            run.thread.join(5)

    def close(self) -> None:
        self._keeps_a_spare = False
        self.forget(None)
        if self._spare:
            self._spare.close()

    def _replace_spare(self) -> None:
        with self._lock:
            if self._keeps_a_spare and not self._spare:
                self._spare = Fetcher(self._engine.config)

    def _run(self, search: LiveSearch, log: QueryLog) -> None:
        search.run()
        self._engine.log_live_search(search, log)
        self._replace_spare()
