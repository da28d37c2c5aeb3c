"""The limit on guessing passwords."""

import math
import threading
import time
from collections.abc import Callable

from cachetools import LRUCache

WINDOW = 300  # seconds
# Wrong tries in a window. The limit for a name alone is high, or anybody could lock its user out.
FOR_NAME_FROM_ADDRESS, FROM_ADDRESS, FOR_NAME = 5, 20, 50


class Attempts:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._times: LRUCache[tuple[str | None, str | None], list[float]] = LRUCache(100_000)
        self._clock, self._turn = clock, threading.Lock()

    def begin(self, name: str, address: str) -> int:
        """Seconds to wait; if 0, the try may go ahead. It counts as wrong at once, so parallel tries gain nothing."""
        limits, now = _limits(name, address), self._clock()
        with self._turn:
            recent = {key: [then for then in self._times.get(key, ()) if then > now - WINDOW] for key in limits}
            if waits := [times[0] + WINDOW - now for key, times in recent.items() if len(times) >= limits[key]]:
                return math.ceil(max(waits))
            for key, times in recent.items():
                self._times[key] = [*times, now]
        return 0

    def succeed(self, name: str, address: str) -> None:
        with self._turn:
            for key in _limits(name, address):
                self._times[key] = self._times.get(key, [])[:-1]


def _limits(name: str, address: str) -> dict[tuple[str | None, str | None], int]:
    name = name[:100]
    return {(name, address): FOR_NAME_FROM_ADDRESS, (None, address): FROM_ADDRESS, (name, None): FOR_NAME}
