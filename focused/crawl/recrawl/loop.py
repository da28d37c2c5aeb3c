"""The crawl loop, for pages that were fetched before."""

import asyncio
import re
import sqlite3
from dataclasses import replace

from focused.core.document import Document
from focused.core.endings import Ending
from focused.core.frontier import Outcome
from focused.core.reasons import Reason, Refused
from focused.core.urls import key_of
from focused.crawl.loop import Crawl
from focused.crawl.parts import Parts
from focused.crawl.placeholders import LONGEST_NOTICE, SURE_NOTICE, notice_of
from focused.relevance.base import Judgement
from focused.storage.fetch import Fetch
from focused.storage.recrawl.holding import note_change
from focused.storage.recrawl.interlude import conclude, hold
from focused.storage.recrawl.ledger import ChangeKind, Ledger
from focused.storage.recrawl.schedule import digest_of

_NO_LONGER_WANTED = (Reason.OFF_TOPIC, Reason.NOINDEX, Reason.DUPLICATE)
SAME_SUBJECT = 0.7  # the overlap from which a changed page is still about the same
_MOVED_FOR_GOOD = (301, 308)


class Recrawl(Crawl):
    def __init__(self, parts: Parts) -> None:
        super().__init__(parts)
        self.ledger = Ledger(parts.store)
        traps, overruled = parts.guesses.traps, parts.guesses.traps.exempt
        traps.exempt = lambda url: overruled(url) or bool(self.ledger.row(url))

    @property
    def has_failed(self) -> bool:
        run = self.run
        return run.ending in (Ending.FOLDER_FAULT, Ending.OUTAGE) or (run.failures > 0 and not run.pages)

    def validators(self, url: str) -> dict[str, str]:
        """The headers of a conditional request."""
        row = self.ledger.row(url)
        pairs = {"If-None-Match": row["etag"], "If-Modified-Since": row["last_modified"]} if row else {}
        return {name: value.partition("\n")[0] for name, value in pairs.items() if value}

    async def _finish(self) -> None:
        """A text may have moved to a page that was taken for its duplicate earlier in this run."""
        await asyncio.wait([self._appeals])
        async with self.parts.navigator.lock:
            with self.parts.store.writing():
                hold(self.parts.store)
            self.commit()
        await self._hear_appeals()

    async def _judge_page(self, fetch: Fetch) -> None:
        row = self.ledger.row(fetch.entry.url)
        is_same = bool(row and await self._compare(fetch, row) and row["kept"])
        if fetch.document and len(fetch.document.text) <= LONGEST_NOTICE and not (row and row["kept"]):
            self._note_change(fetch.entry.url, self._notice(fetch.document))  # it may be the notice that others give
        try:
            await super()._judge_page(fetch)
        except Refused as refused:
            # A kept page stays while it passes the lower threshold, so that a small drift does not remove it.
            is_near = refused.reason is Reason.OFF_TOPIC and fetch.judgement and fetch.judgement.follow
            if not (row and row["kept"] and (is_near or (is_same and refused.reason is Reason.PLACEHOLDER))):
                raise
        if is_same:
            raise Refused(Reason.UNCHANGED)

    async def _compare(self, fetch: Fetch, row: sqlite3.Row) -> bool:
        """Whether a watched page is unchanged. One that has kept most of its words keeps its judgement.

        Judging it again would count it twice in the model's calibration, which would drift with every recrawl.
        """
        document, reply, digest = fetch.document, fetch.reply, _digest(fetch)
        assert document
        assert reply
        is_same, before = bool(digest == row["digest"]), None
        # The stored digest may come from another release's reader, or from text that a pipeline had changed.
        if not is_same and (old := await asyncio.to_thread(self.parts.guesses.archived, fetch.entry.url)):
            is_same = _digest(old) == digest or bool(old.reply and old.reply.as_shown()[0] == reply.as_shown()[0])
            before = old.document
        old_text = before.text if before else ""
        if (is_same or _overlap(old_text, document.text) >= SAME_SUBJECT) and (earlier := self.ledger.judged(row)):
            relevance, similarity, keep = earlier
            fetch.judgement = Judgement(relevance, similarity, relevance >= self.config.follow_threshold, keep)
        if row["kept"] and not is_same:
            shrunk = len(document.text) <= min(SURE_NOTICE, len(old_text) / 2)
            self._note_change(row["url"], self._notice(document, before), shrunk)
        return is_same

    def _notice(self, document: Document, before: Document | None = None) -> str:
        """A time or a number is passed over, unless it is just what has changed on this page."""
        exact, loose = notice_of(document), notice_of(document, loosely=True)
        is_update = before is not None and notice_of(before, loosely=True) == loose
        return exact if is_update or exact in self.parts.guesses.placeholders.known else loose

    def _note_change(self, url: str, notice: str, shrunk: bool = False) -> None:
        if not self.parts.guesses.overrules.allows(Reason.PLACEHOLDER, url):
            note_change(self.parts.store.db, url, notice, shrunk)

    def _revise(self, fetch_id: int, fetch: Fetch) -> None:
        super()._revise(fetch_id, fetch)
        if fetch.line:
            self.ledger.keep(fetch.entry.url, ChangeKind.NEW)

    def _outcome(self, fetch: Fetch) -> Outcome:
        outcome = super()._outcome(fetch)
        if fetch.reason is Reason.UNCHANGED:  # a 304 confirms a page, so it is a visit of the budget too
            outcome.page, outcome.free = not fetch.entry.listing, False
        return outcome

    def _record(self, fetch: Fetch, outcome: Outcome) -> None:
        row = self.ledger.row(fetch.entry.url)
        if row and row["kept"] and fetch.reason is Reason.PLACEHOLDER:
            fetch.judgement = None  # the page's standing is that of its good version
        changed = self._has_changed(fetch, row)
        super()._record(fetch, outcome)
        if row:
            self._after_revisit(fetch, row, changed)
        if fetch.line:
            self.ledger.keep(fetch.entry.url, ChangeKind.CHANGED if row and row["kept"] else ChangeKind.NEW)

    def _last_commit(self) -> None:
        if self.run.ending is Ending.EXHAUSTED:  # the crawl's own queue may be far from that
            self.run.ending = Ending.REFRESHED
        super()._last_commit()
        if not self.fault:
            with self.parts.store.writing():
                conclude(self.parts.store)

    def _has_changed(self, fetch: Fetch, row: sqlite3.Row | None) -> bool:
        """A page that leads to others also changes by gaining a link."""
        if not fetch.document or not row or fetch.document.wall:
            return fetch.entry.listing and fetch.reason is Reason.LISTING
        gained = {key_of(link.url) for link in fetch.document.links if link.in_main} - self.ledger.links(row)
        return bool(gained) or bool(row["kept"] and fetch.reason is not Reason.UNCHANGED)

    def _after_revisit(self, fetch: Fetch, row: sqlite3.Row, changed: bool) -> None:
        """A wall or a transient failure says nothing of the page, so it leaves the last good version standing."""
        if fetch.reason is Reason.NOT_FOUND:
            self.ledger.missed(row, fetch.detail)
        elif fetch.reason is Reason.REDIRECT:
            if fetch.reply and fetch.reply.status in _MOVED_FOR_GOOD and key_of(fetch.detail) != row["key"]:
                if row["kept"]:
                    self._note_change(row["url"], f"moved to {fetch.detail}")
                self.ledger.remove(row, f"moved to {fetch.detail}")
                if not ((target := self.ledger.row(fetch.detail)) and target["kept"]):  # it may have been a duplicate
                    self.frontier.requeue([replace(fetch.entry, url=fetch.detail, hops=fetch.entry.hops + 1)])
        elif fetch.judgement or fetch.reason in (Reason.UNCHANGED, Reason.LISTING):
            self.ledger.visited(row, changed, _digest(fetch), fetch.headers)
            if fetch.reason in _NO_LONGER_WANTED and row["kept"]:
                self.ledger.remove(row, f"now {fetch.reason}", watch_on=True)


def _digest(fetch: Fetch) -> bytes | None:
    return digest_of(fetch.document, fetch.reply.body) if fetch.document and fetch.reply else None


def _overlap(one: str, other: str) -> float:
    """The Jaccard similarity of two texts' words, in pieces of four letters since some scripts have no spaces."""
    first, second = (set(re.findall(r"[^\W\d]{1,4}", text)) for text in (one, other))
    return len(first & second) / max(len(first | second), 1)
