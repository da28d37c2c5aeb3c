"""Maps a function over many documents on every core, in order and with bounded memory."""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

from focused.core.terminal import CLEAR_LINE
from focused.documents.isolation import WorkerPool, end_idle_readers

MAX_WORKERS = 8  # one process gathers the results, and cannot keep more of them busy
_AHEAD = 4  # items in flight for each worker, so that one slow item does not idle the others
_SERIAL_SECONDS = 0.3  # a job that ends sooner is not worth starting workers for

K = TypeVar("K")
T = TypeVar("T")
R = TypeVar("R")


def parallel_map(
    function: Callable[[T], R], items: Iterable[T], *, total: int | None = None, label: str = "Reading"
) -> Iterator[R]:
    """Like `map`, with progress on a terminal. The function, the items and the results must be picklable."""
    results = _results(function, iter(items))
    return _with_progress(results, total, label) if sys.stderr.isatty() else results


def parallel_pairs(
    function: Callable[[T], R], pairs: Iterable[tuple[K, T]], *, total: int | None = None, label: str = "Reading"
) -> Iterator[tuple[K, R]]:
    """Maps the second item of each pair. The first stays in this process, and comes back beside the result."""
    waiting: deque[K] = deque()

    def items() -> Iterator[T]:
        for key, item in pairs:
            waiting.append(key)
            yield item

    return ((waiting.popleft(), result) for result in parallel_map(function, items(), total=total, label=label))


def _results(function: Callable[[T], R], items: Iterator[T]) -> Iterator[R]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers, until = min(cores, MAX_WORKERS), time.monotonic() + _SERIAL_SECONDS
    for item in items:
        yield function(item)
        if workers > 1 and time.monotonic() > until:
            break
    end_idle_readers()
    pending: deque[tuple[T, Future[R]]] = deque()

    def oldest() -> R:
        item, future = pending.popleft()
        try:
            return future.result()
        except ChildProcessError:  # here a reader is isolated, so a file that crashes it costs only itself
            return function(item)

    with ThreadPoolExecutor(workers) as threads, closing(WorkerPool(workers)) as pool:
        try:
            for item in items:
                pending.append((item, threads.submit(pool.call, function, item)))
                while pending and (pending[0][1].done() or len(pending) >= _AHEAD * workers):
                    yield oldest()
            while pending:
                yield oldest()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)


def _with_progress(results: Iterator[R], total: int | None, label: str) -> Iterator[R]:
    shown_at = time.monotonic()
    try:
        for count, result in enumerate(results, 1):
            if time.monotonic() > shown_at + 0.2:
                shown_at = time.monotonic()
                print(f"{CLEAR_LINE}{label} {count:,}{f' of {total:,}' if total else ''}", end="", file=sys.stderr)
            yield result
    finally:
        print(CLEAR_LINE, end="", file=sys.stderr, flush=True)
