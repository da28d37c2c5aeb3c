"""A worker's line to its crawl in Redis. It batches operations, renews the worker's leases and waits out outages."""

import contextlib
import logging
import signal
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from importlib.resources import files
from typing import Any
from uuid import uuid4

import msgpack
from redis import Redis, RedisError, exceptions

from focused.core.frontier import Rules, Tally
from focused.storage.frontier.redis.server import address_of, prefix_of

logger = logging.getLogger(__name__)

PARTS = ("records", "hosts", "links", "leases", "workers", "memory", "main")
MOST_DEFERRED = 16  # operations that wait for the next request
LONGEST_PAUSE = 1.0  # seconds between two tries to reach Redis
_AWAY = (exceptions.ConnectionError, exceptions.TimeoutError, exceptions.ReadOnlyError, exceptions.OutOfMemoryError)
_BUSY = ("BUSY", "MISCONF", "MASTERDOWN", "NOREPLICAS", "OOM")


class RedisGone(ConnectionError):
    """An OSError, so the crawl ends as after a failed write: nothing more is committed."""


class Connection:
    """Every operation is safe to repeat, so a request whose reply got lost is simply sent again."""

    def __init__(
        self,
        client: Redis,
        name: str,
        worker: str,
        lease_seconds: float,
        patience: float,
        clock: Callable[[], float] | None = None,  # Redis's own, which all workers share
    ) -> None:
        self.client, self.prefix, self.patience, self.clock = client, prefix_of(name), patience, clock
        self.header: dict[str, Any] = {"worker": worker, "lease_seconds": lease_seconds, "rules": asdict(Rules(0))}
        self.now, self.tally, self.exact_tally = 0.0, Tally(), Tally()  # as of the last reply
        source = "\n".join((files(__package__) / f"{part}.lua").read_text("utf-8") for part in PARTS)
        self._script = client.register_script(source)
        self._deferred: list[tuple[Any, ...]] = []
        self._gone: str | None = None
        self._closed = threading.Event()

    def enter(self) -> str:
        """Returns the crawl's id. From here on, a Redis that does not know that id has lost the crawl."""
        crawl: str = self.ask("enter", uuid4().hex).decode()
        self.header["crawl"] = crawl
        if not self.clock:
            threading.Thread(target=self._renew, name="renewal", daemon=True).start()
        return crawl

    def tell(self, *step: Any) -> None:
        """An operation without a result travels with the next request."""
        self._deferred.append(step)
        if len(self._deferred) >= MOST_DEFERRED:
            self.flush()

    def flush(self) -> None:
        if self._deferred:
            self.ask(*self._deferred.pop())

    def ask(self, *step: Any) -> Any:
        steps, self._deferred = [*self._deferred, step], []
        self.check()
        try:
            reply = self._send(steps)
        except RedisError as error:
            reply = self._insist(steps, error)
        result, self.now, tally, exact_tally = msgpack.unpackb(reply, raw=True)
        self.tally, self.exact_tally = Tally(*tally), Tally(*exact_tally)
        return result

    def check(self) -> None:
        if self._gone:
            raise RedisGone(self._gone)

    def close(self) -> None:
        """Gives back what the worker still holds. If Redis is away, that expires by itself."""
        self._closed.set()
        if not self._gone:
            with contextlib.suppress(RedisError):
                self._send([("leave",)])
        self.client.close()

    def _send(self, steps: list[tuple[Any, ...]]) -> Any:
        request = {**self.header, "steps": steps, "now": self.clock() if self.clock else False}
        return self._script([self.prefix], [msgpack.packb(request, use_bin_type=False, unicode_errors="replace")])

    def _insist(self, steps: list[tuple[Any, ...]], error: RedisError) -> Any:
        """Blocks the whole worker, which can do nothing without its frontier."""
        where, began, pause = f"Redis at {address_of(self.client)}", time.monotonic(), 0.0
        with _stop_signals() as stop:
            while isinstance(error, _AWAY) or str(error).startswith(_BUSY):
                if pause and (stop.wait(pause) or time.monotonic() - began > self.patience):
                    break
                try:
                    reply = self._send(steps)
                except RedisError as again:
                    if not pause and not _is_lost(again):
                        logger.warning("%s is away (%s). Waiting for it, %.0f s at most.", where, again, self.patience)
                    error, pause = again, min(2 * pause + 0.05, LONGEST_PAUSE)
                else:
                    logger.log(logging.WARNING if pause else logging.INFO, "%s is back. The crawl goes on.", where)
                    return reply
        self._gone = f"{where} cannot be used ({error})"
        if _is_lost(error):
            self._gone = f"{where} no longer holds this crawl: it was emptied, or restarted without its data"
        raise RedisGone(self._gone) from None

    def _renew(self) -> None:
        while not self._closed.wait(self.header["lease_seconds"] / 5):
            with contextlib.suppress(RedisError, OSError, ValueError):  # the crawl's own next request will tell
                self._send([("renew",)])


def _is_lost(error: RedisError) -> bool:
    return str(error).startswith("LOST")


@contextlib.contextmanager
def _stop_signals() -> Iterator[threading.Event]:
    """Scrapy acts on Ctrl-C and on scrapyd's cancel in its event loop, which cannot run while we wait."""
    stop, handlers = threading.Event(), {}
    if threading.current_thread() is threading.main_thread():
        handlers = {number: signal.signal(number, lambda *_: stop.set()) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
