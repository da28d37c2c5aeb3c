"""Backing off from hosts and folders that give nothing but errors, whatever the strategy.

After a run of failures, each further failure parks half of the links that are left there. The others are the probes:
one page from any of them brings all back. Now and then more are let through, and parked links are always fetched when
nothing else waits.
"""

from typing import Any
from zlib import crc32

from cachetools import LRUCache

from focused.core.reasons import WALLS, Reason
from focused.core.urls import host_of

FAILING_RUN = 4  # failures in a row; a place is allowed one more for each page that it has given, up to MAX_CREDIT
MAX_CREDIT = 40
MAX_HALVINGS = 10
PROBE_PERIOD = 25  # pages, after which one failing host has a halving undone
FOLDER_DEPTH = 4  # levels of folders that are told apart
PARKING = 100.0  # is taken off a parked link's score, which keeps its order and lies below what strategies park
REMEMBERED = 5000  # places
FAILURES = WALLS | {
    Reason.NOT_FOUND,
    Reason.FORBIDDEN,
    Reason.HTTP_ERROR,
    Reason.REDIRECT_LOOP,
    Reason.BAD_CERTIFICATE,
    Reason.TLS_ERROR,
    Reason.SERVER_ERROR,
    Reason.TIMEOUT,
}


class Backoff:
    def __init__(self) -> None:
        self._counts: LRUCache[str, tuple[int, int]] = LRUCache(REMEMBERED)  # by place: pages, and failures in a row
        self._halvings: dict[str, dict[str, int]] = {}  # by failing host, the longest untried first, and by place
        self._pages = 0

    def observe(self, url: str, reason: Reason | None) -> list[str]:
        """Note a page, or why there was none. Returns the hosts whose waiting links must be adjusted anew."""
        if reason and reason not in FAILURES:
            return []
        host = host_of(url)
        before = self._halvings.get(host, {})
        halvings = dict(before)
        for place in _places(url):
            pages, failures = self._counts.get(place, (0, 0))
            pages, failures = self._counts[place] = (pages, failures + 1) if reason else (pages + 1, 0)
            if failures >= FAILING_RUN + min(pages, MAX_CREDIT):
                halvings[place] = min(halvings.get(place, 0) + 1, MAX_HALVINGS)
            elif not reason:
                halvings.pop(place, None)
        changed = [self._set(host, halvings)] if halvings != before else []
        self._pages += not reason
        if not reason and self._halvings and self._pages % PROBE_PERIOD == 0:
            host, halvings = next(iter(self._halvings.items()))
            changed.append(self._set(host, {place: times - 1 for place, times in halvings.items() if times > 1}))
        return changed

    def adjust(self, url: str, score: float) -> float:
        """The score that a link waits with. It may be one that was adjusted before."""
        if abs(score + PARKING) <= 1:
            score += PARKING
        if score >= 1 or not self._halvings or not (failing := self._halvings.get(host_of(url))):  # a seed scores 1
            return score
        halvings = max(failing.get(place, 0) for place in _places(url))
        return score - PARKING if crc32(url.encode()) % (1 << halvings) else score

    def state(self) -> dict[str, Any]:
        return {"version": 1, "halvings": self._halvings}

    def restore(self, state: dict[str, Any]) -> None:
        self._halvings = state["halvings"]

    def _set(self, host: str, halvings: dict[str, int]) -> str:
        self._halvings.pop(host, None)
        if halvings:
            self._halvings[host] = halvings
        if len(self._halvings) > REMEMBERED:
            del self._halvings[next(iter(self._halvings))]
        return host


def _places(url: str) -> list[str]:
    """Its host and the folders that it lies in."""
    folders = url.partition("?")[0].split("/")[3:-1][:FOLDER_DEPTH]
    return ["/".join([host_of(url), *folders[:depth]]) for depth in range(len(folders) + 1)]
