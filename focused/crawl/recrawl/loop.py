"""The crawl loop, for pages that were fetched before."""

import sqlite3
from array import array
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

from focused.core.endings import Ending
from focused.core.frontier import Fate, Outcome
from focused.core.reasons import Reason
from focused.core.urls import key_of
from focused.crawl.loop import Crawl
from focused.storage.fetch import Fetch
from focused.storage.recrawl.interlude import conclude
from focused.storage.recrawl.ledger import Change, Ledger
from focused.storage.recrawl.schedule import digest_of

_NO_LONGER_WANTED = (Reason.OFF_TOPIC, Reason.NOINDEX, Reason.DUPLICATE)
_MOVED_FOR_GOOD = (301, 308)


class Recrawl(Crawl):
    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.store)

    @property
    def has_failed(self) -> bool:
        return self.ending in (Ending.FOLDER_FAULT, Ending.OUTAGE) or (self.failures > 0 and not self.pages)

    def validators(self, url: str) -> dict[str, str]:
        """The headers of a conditional request."""
        row = self.ledger.row(url)
        pairs = {"If-None-Match": row["etag"], "If-Modified-Since": row["last_modified"]} if row else {}
        return {name: value.partition("\n")[0] for name, value in pairs.items() if value}

    async def digest(self, fetch: Fetch) -> None:
        await super().digest(fetch)
        row = self.ledger.row(fetch.entry.url)
        if not (row and row["kept"] and fetch.judgement and fetch.reason in (None, Reason.OFF_TOPIC)):
            return
        if _digest(fetch) == row["digest"]:
            fetch.reason = Reason.UNCHANGED
        elif fetch.judgement.follow:  # a page that was kept does not leave by a hair
            fetch.reason = None

    def outcome(self, fetch: Fetch) -> Outcome:
        outcome = super().outcome(fetch)
        if fetch.reason is Reason.UNCHANGED:  # a 304 confirms a page, so it is a visit of the budget too
            outcome.page, outcome.free = not fetch.entry.listing, False
        return outcome

    def settle(self, fetch: Fetch, line: Mapping[str, Any] | None = None) -> Fate:
        row = self.ledger.row(fetch.entry.url)
        with self.writing():
            changed = self._has_changed(fetch, row)
            fate = super().settle(fetch, line)
            if row:
                self._after_revisit(fetch, row, changed)
            if line:
                self.ledger.keep(fetch.entry.url, Change.CHANGED if row and row["kept"] else Change.NEW)
            return fate
        return Fate.DONE

    def close(self) -> None:
        if self.ending is Ending.EXHAUSTED:  # the crawl's own queue may be far from that
            self.ending = Ending.REFRESHED
        super().close()

    def conclude(self) -> None:
        if not self.fault:
            with self.writing():
                conclude(self.store)

    def _has_changed(self, fetch: Fetch, row: sqlite3.Row | None) -> bool:
        """A page that leads to others also changes by gaining a link."""
        if not fetch.document or not row or fetch.document.wall:
            return fetch.entry.listing and fetch.reason is Reason.LISTING
        query = "SELECT links FROM fetches WHERE key = ? AND relevance IS NOT NULL ORDER BY id DESC LIMIT 1"
        before = self.store.db.execute(query, (row["key"],)).fetchone()
        gained = {key_of(link.url) for link in fetch.document.links if link.in_main} - set(
            array("q", before[0] if before else b"")
        )
        return bool(gained) or bool(row["kept"] and fetch.reason is not Reason.UNCHANGED)

    def _after_revisit(self, fetch: Fetch, row: sqlite3.Row, changed: bool) -> None:
        """A wall or a passing failure says nothing of the page, so it leaves the last good version standing."""
        if fetch.reason is Reason.NOT_FOUND:
            self.ledger.missed(row, fetch.detail)
        elif fetch.reason is Reason.REDIRECT:
            if fetch.reply and fetch.reply.status in _MOVED_FOR_GOOD and key_of(fetch.detail) != row["key"]:
                self.ledger.remove(row, f"moved to {fetch.detail}")
                if not ((target := self.ledger.row(fetch.detail)) and target["kept"]):  # it may have been a duplicate
                    self.frontier.requeue([replace(fetch.entry, url=fetch.detail, hops=fetch.entry.hops + 1)])
        elif fetch.judgement or fetch.reason in (Reason.UNCHANGED, Reason.LISTING):
            self.ledger.visited(row, changed, _digest(fetch), fetch.headers)
            if fetch.reason in _NO_LONGER_WANTED and row["kept"]:
                self.ledger.remove(row, f"now {fetch.reason}", watch_on=True)


def _digest(fetch: Fetch) -> bytes | None:
    return digest_of(fetch.document, fetch.reply.body) if fetch.document and fetch.reply else None
