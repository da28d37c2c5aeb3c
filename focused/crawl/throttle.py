"""How many fetches run at once: more while throughput grows, fewer on slow replies and errors."""

import time
from collections.abc import Callable
from statistics import median

FIRST_LIMIT = 8
WINDOW = 1.0  # least seconds between changes
SLOW = 3.0  # times the usual latency
NEVER_SLOW = 0.5  # seconds
STRAINED_SHARE = 0.25  # of replies that time out or ask for less


class Throttle:
    def __init__(self, most: int, bytes_per_second: int = 0, clock: Callable[[], float] = time.monotonic) -> None:
        self.most, self.least, self.limit = most, max(1, most // 8), min(most, FIRST_LIMIT)
        self.bytes_per_second, self.clock = bytes_per_second, clock
        if bytes_per_second:  # nothing is known yet of how large the pages are
            self.least = self.limit = 1
        self._paid_until = self._began = clock()
        self._latencies: list[float] = []
        self._strained, self._full, self._capped = 0, False, False
        self._usual_latency, self._throughput = float("inf"), 0.0

    def admits(self, in_flight: int) -> bool:
        self._full |= in_flight >= self.limit
        return in_flight < self.limit

    def pause(self) -> float:
        """Seconds until the bytes received so far are within the cap."""
        seconds = max(0.0, self._paid_until - self.clock())
        self._capped |= seconds > 0
        return seconds

    def received(self, size: int) -> None:
        if self.bytes_per_second:
            self._paid_until = max(self._paid_until, self.clock()) + size / self.bytes_per_second

    def observe(self, latency: float, strained: bool) -> None:
        self._latencies.append(latency)
        self._strained += strained
        elapsed = self.clock() - self._began
        if elapsed >= WINDOW and len(self._latencies) >= max(self.limit, 4):
            self._adjust(len(self._latencies) / elapsed, median(self._latencies))

    def _adjust(self, throughput: float, latency: float) -> None:
        slow = latency > max(SLOW * self._usual_latency, NEVER_SLOW)
        if slow or self._capped or self._strained > STRAINED_SHARE * len(self._latencies):
            self.limit = max(self.least, int(self.limit * 0.7))
        elif self._full and throughput >= self._throughput:
            self.limit = min(self.most, 2 * self.limit)
        # The usual latency creeps up, so that a crawl that has moved on to slower hosts is not held back for good.
        self._usual_latency, self._throughput = min(latency, 1.2 * self._usual_latency), throughput
        self._began, self._latencies, self._strained = self.clock(), [], 0
        self._full = self._capped = False
