"""Runs functions in worker processes, where a hang, a crash or a flood of memory costs one file and not the crawl.

Workers are plain interpreters with the parent's import path. Pools that are built on multiprocessing either run the
user's main script again or fork, which is unsafe among threads.
"""

import atexit
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, TypeVar, cast

from focused.core.reasons import Reason, Refused

MAX_READERS = 2
MAX_MEMORY = 2 * 2**30
_READS_PER_WORKER = 200  # then it is replaced, which frees whatever it has leaked
_START = "import sys; sys.path[:] = sys.argv[1:]; from focused.documents.isolation import serve; serve()"

T = TypeVar("T")


class WorkerPool:
    """Thread-safe. Workers are started when first needed, and used for up to `lifetime` calls."""

    def __init__(self, size: int, lifetime: int = sys.maxsize) -> None:
        self._slots, self._lifetime = threading.Semaphore(size), lifetime
        self._idle: list[subprocess.Popen[bytes]] = []
        self._calls: dict[subprocess.Popen[bytes], int] = {}

    def call(self, function: Callable[..., T], *arguments: Any, timeout: float = 0) -> T:
        """Returns or raises what a module-level function does. Raises `ChildProcessError` or `TimeoutError` too."""
        with self._slots:
            worker = self._take()
            try:
                result, error = _ask(worker, (function, arguments), timeout)
            except BaseException:
                self._end(worker)
                raise
            self._calls[worker] += 1
            self._idle.append(worker)
        if error:
            raise error
        return cast(T, result)

    def close(self) -> None:
        for worker in list(self._calls):
            worker.kill()
        self.end_idle()

    def end_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._end(self._idle.pop())

    def _take(self) -> subprocess.Popen[bytes]:
        with suppress(IndexError):
            while (worker := self._idle.pop()).poll() is not None or self._calls[worker] >= self._lifetime:
                self._end(worker)
            return worker
        worker = subprocess.Popen(
            [sys.executable, "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C lets the crawl finish the files that it is reading
        )
        self._calls[worker] = 0
        return worker

    def _end(self, worker: subprocess.Popen[bytes]) -> None:
        worker.kill()
        with suppress(OSError), worker:  # closes the pipes and waits
            del self._calls[worker]


def _ask(worker: subprocess.Popen[bytes], order: object, timeout: float) -> Any:
    orders, answers = cast(IO[bytes], worker.stdin), cast(IO[bytes], worker.stdout)
    is_late = threading.Event()
    timer = threading.Timer(timeout, lambda: (is_late.set(), worker.kill()))  # type: ignore[func-returns-value]
    timer.daemon = True
    if timeout:
        timer.start()
    try:
        pickle.dump(order, orders)
        orders.flush()
        return pickle.load(answers)
    except (OSError, EOFError, pickle.UnpicklingError):
        raise TimeoutError if is_late.is_set() else ChildProcessError("a worker process crashed") from None
    finally:
        timer.cancel()


def serve() -> None:
    """A worker's main loop. It ends when the parent closes the pipe or dies."""
    _is_worker.set()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what libraries print must not get among the answers
    gc.set_threshold(100_000)  # a large file makes millions of objects, and few cycles
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        pickle.dump(_outcome(*pickle.load(sys.stdin.buffer)), answers)
        answers.flush()


def _outcome(function: Callable[..., T], arguments: tuple[Any, ...]) -> tuple[T | None, Exception | None]:
    try:
        return function(*arguments), None
    except Exception as error:  # noqa: BLE001 - the caller gets it
        return None, error


_is_worker = threading.Event()
_readers = WorkerPool(MAX_READERS, _READS_PER_WORKER)
atexit.register(_readers.close)


def isolated(function: Callable[..., T], *arguments: Any, timeout: float) -> T:
    """The result of a reader, which is a module-level function. Raises `Refused` for whatever goes wrong in it."""
    if _is_worker.is_set():  # a process of its own would only double the memory
        return _read_within_limits(function, arguments, timeout)
    try:
        return cast(T, _readers.call(_read_within_limits, function, arguments, timeout, timeout=timeout))
    except TimeoutError:
        raise Refused(Reason.TOO_COMPLEX, f"not read within {timeout:g} s") from None
    except ChildProcessError:
        raise Refused(Reason.BROKEN_FILE, "its reader crashed") from None


def end_idle_readers() -> None:
    _readers.end_idle()


@contextmanager
def _limits(seconds: float) -> Iterator[None]:
    """The alarm ends a stuck worker, also one whose parent was killed."""
    if sys.platform == "win32":
        yield
        return
    import resource

    before = resource.getrlimit(resource.RLIMIT_DATA)
    with suppress(ValueError, OSError):  # a lower limit is in force
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, before[1]))
    signal.alarm(int(seconds) + 5)
    try:
        yield
    finally:
        signal.alarm(0)
        resource.setrlimit(resource.RLIMIT_DATA, before)


def _read_within_limits(function: Callable[..., T], arguments: tuple[Any, ...], timeout: float) -> T:
    try:
        with _limits(timeout):
            return function(*arguments)
    except Refused:
        raise
    except (MemoryError, RecursionError):
        raise Refused(Reason.TOO_COMPLEX, "reading it takes too much memory") from None
    except Exception as error:  # noqa: BLE001 - readers raise all kinds of things on damaged files
        raise Refused(Reason.BROKEN_FILE, f"{type(error).__name__}: {error}"[:200]) from None
