"""The rate limit on wrong passwords."""

import math
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from limits import RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from werkzeug.exceptions import TooManyRequests

from focused.search.printing import counted

WINDOW = 300  # seconds
# Wrong tries in a window. The limit for a name alone is high, or anybody could lock its user out.
FOR_NAME_FROM_ADDRESS, FROM_ADDRESS, FOR_NAME = 5, 20, 50
T = TypeVar("T")


class Attempts:
    def __init__(self) -> None:
        self._limiter, self._lock = MovingWindowRateLimiter(MemoryStorage()), threading.Lock()

    def check(self, name: str, address: str, verify: Callable[[], T]) -> T:
        """Calls `verify` unless a limit is reached. Checks run one at a time, so parallel tries gain nothing."""
        keys = {FOR_NAME_FROM_ADDRESS: f"{address} {name[:100]}", FROM_ADDRESS: address, FOR_NAME: name[:100]}
        limits = [(RateLimitItemPerSecond(most, WINDOW), key) for most, key in keys.items()]
        with self._lock:
            windows = [self._limiter.get_window_stats(*limit) for limit in limits]
            if resets := [window.reset_time for window in windows if not window.remaining]:
                wait = math.ceil(max(resets) - time.time())
                message = f"Too many wrong passwords. Try again in {counted(math.ceil(wait / 60), 'minute')}."
                raise TooManyRequests(message, retry_after=wait)
            if not (verified := verify()):
                for limit in limits:
                    self._limiter.hit(*limit)
            return verified
