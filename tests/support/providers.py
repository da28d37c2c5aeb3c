"""Loopback stand-ins for the search services, true to their paging, limits and errors.

    with Searxng([Hit("http://a.example/", "Kelp", "Kelp forests")]) as engine:
        crawl(settings=engine.settings)
        assert engine.queries == ["kelp"]

`hits` may be changed while one runs, and replies put in `faults` are sent first.
"""

import hashlib
import json
import re
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit


class Hit(NamedTuple):
    url: str
    title: str = ""
    text: str = ""


class Article(NamedTuple):
    title: str
    text: str = ""
    links: tuple = ()  # external
    namespace: int = 0


@dataclass
class Reply:
    body: object = ""  # JSON unless it is text or bytes
    status: int = 200
    headers: dict = field(default_factory=dict)
    drip: float = 0.0  # seconds before each byte of the body
    cut_after: int | None = None  # bytes of the body that are sent before the connection is closed


class Request(NamedTuple):
    path: str
    params: dict
    headers: dict
    time: float


def ranked(items, query, every_word=False):
    """Those whose title and text hold each quoted phrase and any (or every) word, most mentions first."""
    phrases, words = re.findall(r'"([^"]+)"', query.lower()), re.findall(r"\w+", query.lower())
    scored = []
    for item in items:
        text = f"{item.title} {item.title} {item.text}".lower()
        counts = [text.count(word) for word in words]
        if all(phrase in text for phrase in phrases) and (all if every_word else any)(counts):
            scored.append((sum(counts), item))
    return [item for _, item in sorted(scored, key=lambda pair: -pair[0])]


class Service:
    query_parameter = "q"

    def __init__(self, hits=(), tls=None):
        self.hits, self.requests, self.faults, self.tls = list(hits), [], deque(), tls

    @property
    def queries(self):
        return [r.params[self.query_parameter] for r in self.requests if self.query_parameter in r.params]

    def answer(self, request):
        raise NotImplementedError

    def __enter__(self):
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                parts = urlsplit(self.path)
                request = Request(unquote(parts.path), dict(parse_qsl(parts.query)), self.headers, time.monotonic())
                service.requests.append(request)
                reply = (service.faults.popleft() if service.faults else None) or service.answer(request)
                is_json = not isinstance(reply.body, str | bytes)
                body = json.dumps(reply.body) if is_json else reply.body
                body = body.encode() if isinstance(body, str) else body
                kind = f"{'application/json' if is_json else 'text/html'}; charset=utf-8"
                self.send_response(reply.status)
                for name, value in {"Content-Type": kind, "Content-Length": len(body), **reply.headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                try:
                    body = b"" if self.command == "HEAD" else body[: reply.cut_after]
                    for part in [bytes([byte]) for byte in body] if reply.drip else [body]:
                        time.sleep(reply.drip)
                        self.wfile.write(part)
                except ConnectionError:
                    pass

            do_HEAD = do_GET  # noqa: N815

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if self.tls:
            self._server.socket = self.tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' if self.tls else ''}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()


class Searxng(Service):
    """Ten results a page, with no sign of the last."""

    json_allowed = True
    has_limiter = False
    unresponsive = ()  # (engine, message); with any, every engine counts as failed

    @property
    def settings(self):
        return {"FOCUSED_SEARCH": "searxng", "FOCUSED_SEARXNG_URL": self.url}

    def answer(self, request):
        query, page = request.params.get("q", ""), request.params.get("pageno", "1")
        if request.path != "/search":
            return Reply("<h1>Page not found</h1>", 404)
        if self.has_limiter and "text/html" not in request.headers.get("Accept", ""):
            return Reply("Too Many Requests", 429)
        if request.params.get("format") != "json":
            return Reply("<h1>SearXNG</h1>")
        if not self.json_allowed:
            return Reply("<h1>Forbidden</h1>", 403)
        if not query:
            return Reply({"error": "No query"}, 400)
        language = re.fullmatch(r"all|[a-z]{2,3}(-[A-Za-z]{2})?", request.params.get("language", "all"))
        if not page.isdigit() or int(page) < 1 or not language:
            return Reply({"error": "Invalid value for a parameter"}, 400)
        if re.search(r"(^|\s)!!", query):
            return Reply("", 302, {"Location": f"{self.url}/bang"})
        hits = [] if self.unresponsive else ranked(self.hits, query)[10 * int(page) - 10 : 10 * int(page)]
        results = [{"url": h.url, "title": h.title, "content": h.text[:300], "engine": "mock"} for h in hits]
        return Reply({"query": query, "results": results, "answers": [], "unresponsive_engines": self.unresponsive})


class Brave(Service):
    """Put `key` in BRAVE_API_KEY."""

    key = "mock-key-0123456789"
    per_second = 50
    quota = 1000
    countries = ("ALL", "DE", "ES", "FR", "GB", "IN", "JP", "US")  # some of those it takes
    languages = ("bn", "de", "en", "es", "fr", "jp", "nb", "pt-br", "pt-pt", "zh-hans")
    _served = ()

    @property
    def settings(self):
        return {"FOCUSED_SEARCH": "brave", "FOCUSED_BRAVE_URL": self.url}

    @staticmethod
    def error(status, code, headers=None):
        body = {"type": "ErrorResponse", "error": {"id": "x", "status": status, "code": code, "detail": code.lower()}}
        return Reply(body, status, headers or {})

    def answer(self, request):
        params = {"q": "", "count": "20", "offset": "0", "country": "US", "search_lang": "en", **request.params}
        query, count, offset = params["q"], int(params["count"]), int(params["offset"])
        if request.path != "/res/v1/web/search":
            return self.error(404, "NOT_FOUND")
        if request.headers.get("X-Subscription-Token") != self.key:
            return self.error(422, "SUBSCRIPTION_TOKEN_INVALID")
        in_range = 0 < len(query) <= 400 and len(query.split()) <= 50 and 1 <= count <= 20 and 0 <= offset <= 9
        if not in_range or params["country"] not in self.countries or params["search_lang"] not in self.languages:
            return self.error(422, "VALIDATION")
        if len(self._served) >= self.quota:
            return self.error(429, "QUOTA_LIMITED")
        left = self.per_second - sum(request.time - served < 1 for served in self._served)
        headers = {
            "X-RateLimit-Limit": f"{self.per_second}, {self.quota}",
            "X-RateLimit-Remaining": f"{max(left - 1, 0)}, {self.quota - len(self._served) - 1}",
            "X-RateLimit-Reset": "1, 5000",
        }
        if left <= 0:
            return self.error(429, "RATE_LIMITED", headers)
        self._served += (request.time,)
        hits = ranked(self.hits, query)[count * offset :]
        body = {"type": "search", "query": {"original": query, "more_results_available": len(hits) > count}}
        if hits:
            described = [(hit, f"<strong>{escape(hit.text[:300])}</strong>") for hit in hits[:count]]
            body["web"] = {"results": [{"title": h.title, "url": h.url, "description": text} for h, text in described]}
        return Reply(body, headers=headers)


class Wikipedia(Service):
    """`hits` are Articles. Every edition has the same, under /<language>/, and serves them as pages too."""

    query_parameter = "srsearch"
    most_rows = 500

    @property
    def settings(self):
        return {"FOCUSED_SEARCH": "wikipedia", "FOCUSED_WIKIPEDIA_URL": f"{self.url}/{{language}}"}

    @property
    def api_requests(self):
        return [request for request in self.requests if request.path.endswith("/w/api.php")]

    @staticmethod
    def error(code, headers=None):
        body = {"error": {"code": code, "info": f"Something about {code}."}}
        return Reply(body, headers={"MediaWiki-API-Error": code, **(headers or {})})

    def answer(self, request):
        params = request.params
        if request.path == "/robots.txt":
            return Reply("User-agent: *\nDisallow: /w/\nDisallow: /*/w/\n", headers={"Content-Type": "text/plain"})
        if not request.path.endswith("/w/api.php"):
            return self._page(request.path.partition("/wiki/")[2].replace("_", " "))
        if not re.match(r"[\w-]+/\S+", request.headers.get("User-Agent", "")):
            return Reply("Please set a user agent.", 403)
        if (params.get("action"), params.get("format"), params.get("formatversion")) != ("query", "json", "2"):
            return self.error("badvalue")
        modules = {"search": self._search, "extlinks": self._extlinks, "exturlusage": self._exturlusage}
        return modules[params.get("list") or params["prop"]](params)

    def _page(self, title):
        for article in self.hits:
            if article.title == title:
                links = "".join(f'<li><a href="{escape(url)}">{escape(url)}</a></li>' for url in article.links)
                return Reply(
                    f"<title>{escape(title)}</title><main><p>{escape(article.text)}</p><ul>{links}</ul></main>"
                )
        return Reply("<h1>No such article</h1>", 404)

    def _window(self, found, params, limit, cursor):
        start = int(params.get(cursor, 0))
        end = start + min(int(params.get(limit, 10)), self.most_rows)
        further = {"continue": {cursor: str(end), "continue": "-||"}} if end < len(found) else {"batchcomplete": True}
        return found[start:end], further

    def _search(self, params):
        query = params.get("srsearch", "")
        if not query or len(query) > 300:
            return self.error("request_too_long" if query else "missingparam")
        articles = [article for article in self.hits if article.namespace == 0]
        found = ranked(articles, query.replace(" OR ", " "), every_word=" OR " not in query)
        shown, further = self._window(found, params, "srlimit", "sroffset")
        hits = [
            {"ns": 0, "title": a.title, "snippet": f'<span class="searchmatch">{escape(a.text[:150])}</span>'}
            for a in shown
        ]
        return Reply({**further, "query": {"searchinfo": {"totalhits": len(found)}, "search": hits}})

    def _extlinks(self, params):
        titles = params["titles"].split("|")
        if len(titles) > 50:
            return self.error("toomanyvalues")
        articles = [article for article in self.hits if article.title in titles]  # in the order of their ids
        shown, further = self._window([(a, url) for a in articles for url in a.links], params, "ellimit", "elcontinue")
        pages = [{"ns": 0, "title": title, "missing": True} for title in set(titles) - {a.title for a in articles}]
        for article in articles:
            links = [{"url": url} for owner, url in shown if owner is article]
            pages.append({"ns": 0, "title": article.title, **({"extlinks": links} if links else {})})
        return Reply({**further, "query": {"pages": pages}})

    def _exturlusage(self, params):
        host = params.get("euquery", "")
        if "://" in host:
            return self.error("badquery")
        found = [(a, url) for a in self.hits for url in a.links if host in ("", urlsplit(url).hostname)]
        shown, further = self._window(found, params, "eulimit", "eucontinue")
        wanted = params.get("eunamespace")  # applied after the limit, so an empty list can still be continued
        uses = [
            {"ns": a.namespace, "title": a.title, "url": url} for a, url in shown if wanted in (None, str(a.namespace))
        ]
        return Reply({**further, "query": {"exturlusage": uses}})


class Hub(Service):
    """Hugging Face's file downloads. `files` maps a name in any repository to its content."""

    def __init__(self, files=(), tls=None):
        super().__init__(tls=tls)
        self.files, self.cut_after = dict(files), None

    @property
    def file_requests(self):
        return [request for request in self.requests if "/resolve/" in request.path]

    def answer(self, request):
        revision, _, name = request.path.partition("/resolve/")[2].partition("/")
        if name not in self.files:
            return Reply("Entry not found", 404, {"X-Error-Code": "EntryNotFound"})
        content = self.files[name]
        headers = {"X-Repo-Commit": revision, "ETag": f'"{hashlib.sha256(content).hexdigest()}"'}
        if start := re.fullmatch(r"bytes=(\d+)-", request.headers.get("Range", "")):
            headers["Content-Range"] = f"bytes {start[1]}-{len(content) - 1}/{len(content)}"
            return Reply(content[int(start[1]) :], 206, headers)
        return Reply(content, headers=headers, cut_after=self.cut_after)
