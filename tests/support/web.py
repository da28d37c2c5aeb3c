"""Tiny websites on loopback, and real crawls of them. Tests get them as the `web` and `crawl` fixtures.

    def test_links_are_followed(web, crawl):
        web.pages = {f"{A}/": page("/a|Herons"), f"{A}/a": page()}
        assert crawl().kept == [f"{A}/", f"{A}/a"]

The server answers as a proxy for any host, and directly for its own `url`. It forwards nothing.
"""

import contextlib
import json
import os
import random
import socket
import sqlite3
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from tests.support import warm
from tests.support.needs import ROOT

A, B, C = "http://a.example.org", "http://b.example.net", "http://c.example.com"
WORDS = {
    "birds": "birds bird feathers nest wings song migration beak flock heron sparrow owl eggs plumage marsh robin "
    "swallow chicks roost warbler falcon gull wren finch dawn reeds branch flight perch moult",
    "taxes": "taxes tax invoice ledger refund audit payroll receipt deduction filing salary budget clerk expense "
    "deadline pension account levy rebate income form office payment balance credit penalty rate claim fee wage",
}
PROSE_SEEDS = random.Random(0)  # seeded anew for each test, so that its text does not depend on the tests before it


def prose(subject="birds", sentences=12, seed=None):
    """Text on the subject, unlike any other unless it has the same seed."""
    rng, words = random.Random(PROSE_SEEDS.getrandbits(64) if seed is None else seed), WORDS[subject].split()
    shape = "The {} and the {} of {} are seen with {} in the {} by {}."
    return " ".join(shape.format(*rng.sample(words, 2), words[0], *rng.sample(words, 3)) for _ in range(sentences))


def html(*links, subject="birds", text=None, title=None, head="", body=""):
    """A link is "href" or "href|anchor text"."""
    items = "".join('<li><a href="{}">{}</a></li>'.format(*f"{link}|More on {subject}".split("|")) for link in links)
    title, text = subject.title() if title is None else title, prose(subject) if text is None else text
    return f"<html><head><title>{title}</title>{head}</head><body><h1>{title}</h1><p>{text}</p>{body}<ul>{items}</ul>"


def reply(status=200, body=b"", **headers):
    """Headers are written with underscores: `Retry_After="3"`."""
    body = body.encode() if isinstance(body, str) else body
    fields = {"Content_Type": "text/html; charset=utf-8", "Content_Length": len(body), **headers}
    head = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in fields.items() if value is not None)
    return f"HTTP/1.1 {status} -\r\n{head}\r\n".encode("latin-1") + body


def page(*links, **parts):
    return reply(200, html(*links, **parts))


def plain(text):
    return reply(200, text, Content_Type="text/plain")


def slowly(answer, seconds):
    return lambda request: time.sleep(seconds) or answer


def in_turn(*answers):
    """The answers one after another, and then the last for good."""
    left = list(answers)

    def answer(request):
        due = left.pop(0) if len(left) > 1 else left[0]
        return due(request) if callable(due) else due

    return answer


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


class Hit(NamedTuple):
    time: float
    url: str
    headers: dict


class Web:
    """`pages` maps a URL, or a path on the server itself, to a reply or to a function of the request that gives one.

    A function that gives None has the connection dropped. Other URLs go to `otherwise`.
    """

    def __init__(self, address="127.0.0.1", tls=None):
        self.pages, self.hits, self.otherwise = {}, [], lambda url: reply(404)
        self.address, self.port, self.tls = address, 0, tls
        self._connections = set()
        self.start()

    @property
    def url(self):
        return f"http{'s' if self.tls else ''}://{self.address}:{self.port}"

    @property
    def asked(self):
        return [hit.url for hit in self.hits if not hit.url.endswith("/robots.txt")]

    def times(self, prefix=""):
        return [hit.time for hit in self.hits if hit.url.startswith(prefix)]

    def answer(self, request):
        url = request.path
        self.hits.append(Hit(time.monotonic(), url, dict(request.headers)))
        answer = self.pages.get(url) or (reply(404) if url.endswith("/robots.txt") else self.otherwise(url))
        return answer(request) if callable(answer) else answer

    def start(self):
        """After `stop`, it comes back on the same port."""
        web = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def handle(self):
                web._connections.add(self.connection)
                with contextlib.suppress(OSError):  # crawlers hang up on purpose
                    super().handle()
                web._connections.discard(self.connection)

            def do_GET(self):
                answer = web.answer(self)
                self.close_connection |= answer is None
                self.wfile.write(answer or b"")

            do_POST = do_GET  # noqa: N815

            def log_message(self, *arguments):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 256

        self._server = Server((self.address, self.port), Handler)
        self.port = self._server.server_port
        if self.tls:
            self._server.socket = self.tls.wrap_socket(self._server.socket, True, do_handshake_on_connect=False)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.socket.close()
        for connection in list(self._connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


@dataclass
class Result:
    status: int
    said: str  # standard error, then standard output
    stdout: str
    out: Path

    def lines(self, name):
        path = self.out / name
        return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []

    @property
    def records(self):
        return self.lines("pages.jsonl")

    @property
    def kept(self):
        return sorted(record["url"] for record in self.records)

    def query(self, sql, *values):
        with contextlib.closing(sqlite3.connect(self.out / "crawl.sqlite")) as db, db:
            return db.execute(sql, values).fetchall()

    @property
    def reasons(self):
        """By URL, the last reason for which it was not fetched or not kept."""
        rows = self.query("SELECT url, reason FROM fetches ORDER BY id") + self.query(
            "SELECT url, reason FROM refusals"
        )
        return {url: reason for url, reason in dict(rows).items() if reason}


class Crawls:
    """Runs `scrapy` in a scratch folder, behind the web as its proxy unless `direct` is set.

    `crawl("DOWNLOAD_DELAY=1", spider="bfs", max_pages=5)`: settings, then arguments. None leaves an argument out.
    """

    SETTINGS = (
        "DOWNLOAD_DELAY=0",
        "FOCUSED_RELEVANCE=lexical",
        "FOCUSED_SEARCH=none",
        "FOCUSED_TAXONOMY=none",
        "FOCUSED_SITEMAPS=False",
    )

    def __init__(self, web, folder):
        self.web, self.folder, self.out = web, folder, folder / "out"
        self.direct, self.env = False, {}
        self.processes = []

    def __call__(self, *settings, **arguments):
        return self.finish(self.start(*settings, **arguments))

    def start(self, *settings, spider="shark", options=(), **arguments):
        given = {"topic": "birds", "seeds": f"{A}/", "max_pages": 1000, "out": self.out, **arguments}
        words = [word for name, value in given.items() if value is not None for word in ("-a", f"{name}={value}")]
        words += [word for setting in (*self.SETTINGS, *settings) for word in ("-s", setting)]
        return self.launch("crawl", spider, *words, *options, out=given["out"])

    def command(self, *words):
        return self.finish(self.launch(*words))

    def launch(self, *words, out=None):
        # Even a direct crawl reaches nothing but loopback: the proxy takes all else.
        exempt = ",".join(["localhost", "test", *(f"127.0.0.{n}" for n in range(1, 100))]) if self.direct else ""
        proxies = {"http_proxy": self.web.url, "https_proxy": self.web.url, "no_proxy": exempt}
        paths = os.pathsep.join([str(self.folder), str(ROOT)])
        env = {**os.environ, **proxies, "SCRAPY_SETTINGS_MODULE": "focused.settings", "PYTHONPATH": paths}
        logs = [self.folder / f"{name}-{len(self.processes)}.log" for name in ("stderr", "stdout")]
        process = warm.start(list(map(str, words)), self.folder, env | self.env, stdout=logs[1], stderr=logs[0])
        process.logs, process.out = logs, self.folder / (out or self.out)
        self.processes.append(process)
        return process

    def said(self, process):
        return "".join(log.read_text(errors="replace") for log in process.logs)

    def finish(self, process, traceback=False):
        status, said = process.wait(240), self.said(process)
        assert traceback or "Traceback" not in said, said
        return Result(status, said, process.logs[1].read_text(errors="replace"), process.out)

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
