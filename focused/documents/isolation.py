"""Runs a reader in a child process, where a hang, a crash or a flood of memory costs one file and not the crawl.

Children are started when first needed and used again. They are plain interpreters with the parent's import path:
multiprocessing would import the main script anew, and forking is unsafe among threads.
"""

import atexit
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from focused.core.reasons import Reason, Refused

MAX_CHILDREN = 2
MAX_MEMORY = 2 * 2**30
_READS_PER_CHILD = 200  # then it is replaced, with whatever it has leaked
_START = "import sys; sys.path[:] = sys.argv[1:]; from focused.documents.isolation import serve; serve()"

T = TypeVar("T")


class _Child:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C lets the crawl finish the files it is reading
        )
        self.reads = 0
        self.late = False

    def ask(self, function: Callable[..., Any], arguments: tuple[Any, ...], timeout: float) -> Any:
        assert self.process.stdin
        assert self.process.stdout
        self.reads += 1
        timer = threading.Timer(timeout, self.expire)
        timer.daemon = True
        timer.start()
        try:
            pickle.dump((function, arguments, timeout), self.process.stdin)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.end()
            if self.late:
                return Refused(Reason.TOO_COMPLEX, f"not read within {timeout:g} s")
            return Refused(Reason.BROKEN_FILE, "its reader crashed")
        finally:
            timer.cancel()

    def expire(self) -> None:
        self.late = True
        self.process.kill()

    def end(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:  # closes the pipes and waits
            pass


_slots = threading.Semaphore(MAX_CHILDREN)
_idle: list[_Child] = []


def isolated(function: Callable[..., T], *arguments: Any, timeout: float) -> T:
    """The result of a module-level function, or `Refused` for whatever went wrong in it."""
    with _slots:
        child = _take_idle() or _Child()
        result: T | Refused = child.ask(function, arguments, timeout)
        if child.reads < _READS_PER_CHILD and not child.late and child.process.poll() is None:
            _idle.append(child)
        else:
            child.end()
    if isinstance(result, Refused):
        raise result
    return result


def _take_idle() -> _Child | None:
    with suppress(IndexError):
        while (child := _idle.pop()).process.poll() is not None:
            child.end()
        return child
    return None


@atexit.register
def _end_idle() -> None:
    while child := _take_idle():
        child.end()


def serve() -> None:
    """The child's life. It ends when the parent closes the pipe or dies."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what libraries print must not get among the answers
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):  # a lower limit is in force
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    gc.set_threshold(100_000)  # a large file makes millions of objects, and few cycles
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, arguments, timeout = pickle.load(sys.stdin.buffer)
        _die_in(int(timeout) + 5)
        pickle.dump(_attempt(function, arguments), answers)
        answers.flush()
        _die_in(0)


def _die_in(seconds: int) -> None:
    """So that a stuck child does not outlive a parent that was killed."""
    if sys.platform != "win32":
        signal.alarm(seconds)


def _attempt(function: Callable[..., T], arguments: tuple[Any, ...]) -> T | Refused:
    try:
        return function(*arguments)
    except Refused as refusal:
        return refusal
    except (MemoryError, RecursionError):
        return Refused(Reason.TOO_COMPLEX, "reading it takes too much memory")
    except Exception as error:  # noqa: BLE001  # readers raise all kinds of things on damaged files
        return Refused(Reason.BROKEN_FILE, f"{type(error).__name__}: {error}"[:200])
