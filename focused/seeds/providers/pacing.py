"""Spaces the requests to a service."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class RateLimiter:
    """One request at a time, with `gap` seconds after each, or `pause` seconds after one that took over `slow`."""

    def __init__(self, gap: float = 0.0, slow: float = math.inf, pause: float = 0.0) -> None:
        self.gap, self._slow, self._pause = gap, slow, pause
        self._not_before = -math.inf
        self._lock = threading.Lock()

    def delay(self, seconds: float) -> None:
        """Hold the next request back for at least this long."""
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    @contextmanager
    def request(self, sleep: Callable[[float], None]) -> Iterator[None]:
        """Wait for a turn. `sleep` may raise to end the wait."""
        while not self._lock.acquire(timeout=0.05):
            sleep(0)
        try:
            sleep(self._not_before - time.monotonic())
            started = time.monotonic()
            try:
                yield
            finally:
                self.delay(self._pause if time.monotonic() - started > self._slow else self.gap)
        finally:
            self._lock.release()
