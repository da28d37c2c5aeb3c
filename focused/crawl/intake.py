"""The way into the frontier: every new link is screened, and each refusal is recorded with its reason."""

from collections.abc import Iterable
from typing import NamedTuple

from focused.core.document import Link
from focused.core.entry import Entry
from focused.core.frontier import Frontier
from focused.core.reasons import Refused
from focused.core.urls import key_of, unwrap
from focused.crawl.scope import Scope
from focused.storage.writer import Store

UNSCORED = 0.25  # for a refused link that a resume with other rules lets in


class Screened(NamedTuple):
    links: list[Link]  # may be fetched, and have not been
    waiting: dict[str, Entry]
    fetched: dict[str, float]


class Intake:
    def __init__(self, frontier: Frontier, scope: Scope, store: Store) -> None:
        self.frontier, self.scope, self.store = frontier, scope, store

    def screen(self, links: list[Link], parent: str | None, depth: int) -> Screened:
        """Sort a page's links, so that no time is spent on scoring those that cannot be fetched."""
        for link in links:
            if "archive" in link.url and not self.scope.domains:
                link.url = unwrap(link.url)
        waiting, settled = self.frontier.known([link.url for link in links])
        admitted, refusals = [], []
        for link in links:
            if link.url in waiting:
                admitted.append(link)
            elif link.url not in settled:
                entry = Entry(link.url, UNSCORED, depth, parent, link.anchor)
                if refused := self.scope.refusal(entry):
                    refusals.append((entry, refused))
                else:
                    admitted.append(link)
        if refusals:
            self.store.record_refusals(refusals)
        return Screened(admitted, waiting, {url: value for url, value in settled.items() if value is not None})

    def admit(self, entries: Iterable[Entry]) -> list[Entry]:
        """Those of these entries that may be queued."""
        admitted: list[Entry] = []
        refusals: dict[int, tuple[Entry, Refused]] = {}
        for entry in entries:
            if refused := self.scope.refusal(entry):
                refusals[key_of(entry.url)] = (entry, refused)
            else:
                admitted.append(entry)
        if refusals:
            self.store.record_refusals(refusals.values())
        return admitted

    def add(self, entries: Iterable[Entry]) -> None:
        """Queue links that no strategy scored. One that waits already can only rise."""
        self.frontier.offer(self.admit(entries), raise_only=True)
