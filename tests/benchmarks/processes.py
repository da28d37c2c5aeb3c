"""Running crawlers and servers as processes, for the benchmarks of whole crawls."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from tests.support.needs import ROOT

FAST = ("DOWNLOAD_DELAY=0", "CONCURRENT_REQUESTS=8", "CONCURRENT_REQUESTS_PER_DOMAIN=8")
OFFLINE = ("FOCUSED_SEARCH=none", "FOCUSED_TAXONOMY=none")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def server(*words, port):
    """A Python process that listens on this port of loopback. Yields its URL."""
    process = subprocess.Popen([sys.executable, *map(str, words)], cwd=ROOT, stdout=subprocess.DEVNULL)
    try:
        while process.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()


def start(words, proxy, cwd=ROOT, **environment):
    env = {**os.environ, "http_proxy": proxy, "https_proxy": proxy, "no_proxy": "", **environment}
    command = [sys.executable, "-m", "scrapy", *map(str, words)]
    return subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def crawl_words(spider, *settings, **arguments):
    options = [f"-s{setting}" for setting in (*OFFLINE, *settings)]
    return ["crawl", spider, *(f"-a{name}={value}" for name, value in arguments.items()), *options]


def pss(process):
    """The memory of a `psutil.Process` and its descendants, in bytes. Pages that they share count once."""
    return sum(each.memory_full_info().pss for each in (process, *process.children(recursive=True)))


def cpu_seconds(process):
    """Waits for it. Start-up and all threads count."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0, process.args
    return usage.ru_utime + usage.ru_stime
