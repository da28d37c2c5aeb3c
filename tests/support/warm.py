"""Runs `scrapy` commands as forks of one process that has already imported the project.

Starting Python and importing take longer than the crawl of a tiny website. A fork is still a process of its own, with
its own folder, environment, output, signals and exit status. Set TESTS_COLD=1 to start every command from scratch.
"""

import atexit
import contextlib
import gc
import importlib
import json
import os
import pkgutil
import runpy
import signal
import subprocess
import sys
import threading
import time
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Libraries that most crawls import on first use.
LIBRARIES = ("scrapy.cmdline", "scrapy.core.engine", "twisted.internet.asyncioreactor", "requests", "scipy.sparse")
# Large libraries that few commands use. Our modules that import one are not preloaded either.
RARELY_USED = ("flask", "mcp", "pandas", "playwright", "pyarrow", "pypdfium2", "scrapy_playwright", "sklearn")
# Python or a library reads these variables as it starts, so a change to one needs a new interpreter.
READ_AT_START = ("PYTHON", "LC_", "LANG", "TZ", "HF_", "OPENBLAS_", "OMP_")


def start(words, folder, env, stdout, stderr):
    """Start `scrapy WORDS` in a folder, with its output going to two files. The result is used as a `Popen` is."""
    changed = {name for name in env.keys() | _environment().keys() if env.get(name) != _environment().get(name)}
    needs_new_python = any(name.startswith(READ_AT_START) for name in changed - {"PYTHONPATH"})
    is_benchmark = "PYTEST_CURRENT_TEST" not in env  # Benchmarks count the start too.
    if needs_new_python or is_benchmark or "TESTS_COLD" in env or sys.platform != "linux":
        with stdout.open("wb") as out, stderr.open("wb") as err:
            return subprocess.Popen(
                [sys.executable, "-m", "scrapy", *words], cwd=folder, env=env, stdout=out, stderr=err
            )
    for path in (stdout, stderr):
        path.write_bytes(b"")
    reimport = any(name.startswith("FOCUSED_") for name in changed)  # The settings read these when imported.
    order = {"words": words, "folder": folder, "env": env, "stdout": stdout, "stderr": stderr, "reimport": reimport}
    return Fork(_ask(order), words)


class Fork:
    """The parts of `subprocess.Popen` that tests use, for a child of the warm process."""

    def __init__(self, pid, args):
        self.pid, self.args, self.returncode = pid, args, None
        self._lock = threading.Lock()

    def poll(self):
        with self._lock:
            if self.returncode is None:
                self.returncode = _ask({"poll": self.pid})
            return self.returncode

    def wait(self, timeout=None):
        started = time.monotonic()
        while self.poll() is None:
            if timeout is not None and time.monotonic() - started > timeout:
                raise subprocess.TimeoutExpired(self.args, timeout)
            time.sleep(0.02)
        return self.returncode

    def send_signal(self, number):
        # Only `poll` reaps the child, so until then its id cannot pass to another process.
        with self._lock:
            if self.returncode is None:
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


_turn = threading.Lock()
_START = dict(os.environ)


def _environment():
    """The warm process's environment."""
    return {"OPENBLAS_NUM_THREADS": "1", **_START, "PYTHONPATH": str(ROOT)}


@cache
def _server():
    command, pipe = [sys.executable, "-P", __file__], subprocess.PIPE
    server = subprocess.Popen(command, env=_environment(), stdin=pipe, stdout=pipe)
    atexit.register(server.communicate)
    return server


def _ask(order):
    with _turn:
        server = _server()
        server.stdin.write(json.dumps(order, default=str).encode() + b"\n")
        server.stdin.flush()
        return json.loads(server.stdout.readline())


def _preload():
    from scrapy import commands
    from scrapy.settings import Settings

    import focused

    sys.modules.update(dict.fromkeys(RARELY_USED))  # An import of a module that is None here fails.
    modules = [module.name for module in pkgutil.walk_packages(focused.__path__, "focused.")]
    # Scrapy imports its default components by name.
    for name, value in Settings().items():
        if name.endswith("_BASE") and "DOWNLOAD_HANDLERS" not in name:
            modules += [path.rpartition(".")[0] for path in (*value, *value.values()) if "scrapy." in str(path)]
    modules += [module.name for module in pkgutil.iter_modules(commands.__path__, "scrapy.commands.")]
    for name in (*LIBRARIES, *modules):
        with contextlib.suppress(Exception):  # A command that needs the module will import it itself.
            importlib.import_module(name)
    for name in RARELY_USED:
        del sys.modules[name]
    # Every crawl would load the public suffix list and compile the report's templates.
    importlib.import_module("focused.core.urls").site_of("example.org")
    with contextlib.suppress(AttributeError):
        for template in ("base.html", "chart.html", "report.html"):
            importlib.import_module("focused.reports.html").environment().get_template(template)
    assert "twisted.internet.reactor" not in sys.modules, "a module installs Twisted's reactor when it is imported"
    gc.collect()
    gc.freeze()


def _serve():
    """Answer the tests until they end. It returns an order only in a new child, which is to carry it out."""
    with os.fdopen(os.dup(0), "rb") as orders, os.fdopen(os.dup(1), "wb", buffering=0) as answers:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        _preload()
        for order in map(json.loads, orders):
            if "poll" in order:
                pid, status = os.waitpid(order["poll"], os.WNOHANG)
                answer = os.waitstatus_to_exitcode(status) if pid else None
            elif not (answer := os.fork()):
                return order
            answers.write(json.dumps(answer).encode() + b"\n")
    os._exit(0)


def _become(words, folder, env, stdout, stderr, reimport):
    """Make this fork what `python -m scrapy WORDS` would be."""
    for number, path in ((1, stdout), (2, stderr)):
        with Path(path).open("wb") as file:
            os.dup2(file.fileno(), number)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.path[:1] = [folder, *env["PYTHONPATH"].split(os.pathsep)]
    sys.argv = ["scrapy", *words]
    importlib.invalidate_caches()
    if reimport:
        for name in [name for name in sys.modules if name.partition(".")[0] == "focused"]:
            del sys.modules[name]
    if Path("sitecustomize.py").exists():
        runpy.run_path("sitecustomize.py")
    try:
        runpy.run_module("scrapy", run_name="__main__", alter_sys=True)
    except SystemExit as end:
        if isinstance(end.code, int):
            _status.append(end.code)
        raise


def _exit_early():
    """The last exit handler. Taking every module apart after it would be a third of a small crawl's time."""
    if _status:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(_status[0])


if __name__ == "__main__":
    _status = []
    atexit.register(_exit_early)
    _become(**_serve())
