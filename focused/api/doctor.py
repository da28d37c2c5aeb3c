"""Checks the install and the services that a crawl uses. The findings hold no secrets, so users can share them."""

import os
import platform
import re
import socket
import sqlite3
import ssl
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies

import certifi

from focused import __version__
from focused.core.certificates import ca_file
from focused.core.chromium import FLAGS, find_browser
from focused.core.config import DEFAULTS, Config
from focused.core.errors import Failure, Mistake
from focused.core.identity import contact_of, user_agent
from focused.core.resources import bundled
from focused.core.terminal import printable

TIMEOUT = 5.0  # seconds for the proxy to answer
BROWSER_TIMEOUT = 30.0
STALE_DAYS = 365  # from this age a GeoIP database is worth renewing

# The libraries with compiled code, which are the ones that break in a bad install.
_NATIVE = ("ada_url", "msgpack", "numpy", "orjson", "pypdfium2", "selectolax", "Stemmer", "tokenizers")
_EXTRAS = ("ddgs", "pyarrow", "mcp", "redis", "scrapy_playwright", "scrapyd", "trafilatura")
_CREDENTIALS = re.compile(r"(?<=://)\S*@|(?<=\S)\?\S+")

State = Literal["ok", "off", "note", "FAIL"]
Outcomes = Iterator[tuple[State, str]]


class Finding(NamedTuple):
    subject: str
    state: State
    detail: str


def examine(config: Config) -> Iterator[Finding]:
    for check in (_install, _settings, _model, _browser, _geoip, _proxy, _redis, _providers):
        subject = check.__name__.lstrip("_")
        try:
            for state, detail in check(config):
                yield Finding(subject, state, _redacted(detail))
        except (Mistake, Failure) as error:
            yield Finding(subject, "FAIL", _redacted(str(error)))
        except Exception as error:  # noqa: BLE001 (a broken library is a finding, and the other checks go on)
            first_line = str(error).strip().partition("\n")[0]
            yield Finding(subject, "FAIL", _redacted(f"{type(error).__name__}: {first_line}"))


def _redacted(text: str) -> str:
    """Without keys, URLs' credentials and queries, or the name of the user's home folder."""
    if key := os.environ.get("BRAVE_API_KEY", "").strip():
        text = text.replace(key, "***")
    if len(home := str(Path.home())) > 1:
        text = text.replace(home + os.sep, "~" + os.sep)
    return printable(_CREDENTIALS.sub("", text), 300)


def _install(config: Config) -> Outcomes:
    versions = f"focused {__version__}, Scrapy {metadata.version('scrapy')}, Python {platform.python_version()}"
    yield "ok", f"{versions}, SQLite {sqlite3.sqlite_version}, {platform.system()} {platform.machine()}"
    for name in _NATIVE:
        import_module(name)
    with closing(sqlite3.connect(":memory:")) as database:
        if not database.execute("SELECT sqlite_compileoption_used('ENABLE_FTS5')").fetchone()[0]:
            yield "FAIL", "this SQLite lacks FTS5, which the search index needs"
    if not all(bundled(folder).is_dir() for folder in ("data", "models")):
        yield "FAIL", "the bundled data or models are missing; install the package again"
    extras = [f"{name} {metadata.version(name)}" for name in _EXTRAS if find_spec(name)]
    yield "ok", f"extras: {', '.join(extras) or 'none'}"


def _settings(config: Config) -> Outcomes:
    """Name the changed settings without their values, which may be private."""
    changed = [name for name, value in config.items() if value != DEFAULTS[name]]
    yield "ok", f"changed: {', '.join(changed)}" if changed else "all at their defaults"
    if not contact_of(config):
        state = "a placeholder" if config.contact else "unset"
        yield "note", f"FOCUSED_CONTACT is {state}, so site owners cannot reach you and Wikipedia allows fewer requests"
    if path := ca_file():
        yield "ok", f"certificate authorities come from SSL_CERT_FILE ({path})"


def _model(config: Config) -> Outcomes:
    from focused.relevance.encoders.encoder import NoRuntime, load_encoder
    from focused.relevance.encoders.hub import NotDownloaded

    if config.relevance == "lexical":
        yield "off", "lexical relevance needs no model"
        return
    try:
        encoder = load_encoder(config.encoder, download=False)
    except (NotDownloaded, NoRuntime) as absent:  # A crawl then downloads the model, or goes by words alone.
        yield "note", str(absent)
        return
    vectors = encoder.encode(["a boat", "a ship", "income tax"])
    works = vectors[0] @ vectors[1] > vectors[0] @ vectors[2]
    outcome = "encodes text" if works else "does not tell like words from unlike"
    yield "ok" if works else "FAIL", f"{config.encoder} {outcome} ({vectors.shape[1]} dimensions)"


def _browser(config: Config) -> Outcomes:
    try:
        path = find_browser(config.browser)
    except Mistake as mistake:
        yield "off" if config.render == "never" else "FAIL", str(mistake)
        return
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS, timeout=BROWSER_TIMEOUT * 1000)
        yield "ok", f"Chromium {browser.version} starts ({path})"


def _geoip(config: Config) -> Outcomes:
    from focused.documents.countries.geoip import GeoIP, database_path

    if not (path := database_path(config.geoip_db)):
        yield "off", "no database; `scrapy download geoip` fetches one"
        return
    with closing(GeoIP(path)) as database:
        built = datetime.fromtimestamp(database.built, UTC)
    is_stale = (datetime.now(UTC) - built).days > STALE_DAYS
    advice = "; it is old, and `scrapy download geoip` fetches a new one" if is_stale else ""
    yield "note" if is_stale else "ok", f"{database.kind} of {built:%Y-%m-%d} ({path}){advice}"


def _proxy(config: Config) -> Outcomes:
    proxies = {f"{scheme}_proxy": url for scheme, url in getproxies().items() if scheme in ("http", "https")}
    if not proxies:
        yield "off", "neither http_proxy nor https_proxy is set"
    for variable, url in proxies.items():
        try:
            parts = urlsplit(url if "://" in url else f"http://{url}")
            host, port = parts.hostname, parts.port or {"http": 80, "https": 443}[parts.scheme]
        except (ValueError, KeyError):
            host = None
        if not host or parts.scheme not in ("http", "https") or "@" in parts.path + parts.query + parts.fragment:
            yield "FAIL", f"{variable} is no URL of the form http://host:port"
            continue
        try:
            with socket.create_connection((host, port), TIMEOUT) as connection:
                if parts.scheme == "https":
                    context = ssl.create_default_context(cafile=ca_file() or certifi.where())
                    context.wrap_socket(connection, server_hostname=host).close()
        except ssl.SSLCertVerificationError:
            yield (
                "FAIL",
                f"{variable}: the certificate of {host}:{port} is not trusted; SSL_CERT_FILE can name its authority",
            )
        except ssl.SSLError:
            yield "FAIL", f"{variable}: {host}:{port} speaks no TLS; write its address with http://"
        except OSError as error:
            yield "FAIL", f"{variable}: {host}:{port} takes no connection ({error.strerror or 'timed out'})"
        else:
            yield "ok", f"{variable}: {host}:{port} takes connections"


def _redis(config: Config) -> Outcomes:
    if not (url := config.redis_url):
        yield "off", "FOCUSED_REDIS_URL is unset"
        return
    if not find_spec("redis"):
        raise Failure('FOCUSED_REDIS_URL needs the redis extra: pip install ".[redis]"')
    from redis import ResponseError

    from focused.storage.frontier.redis.server import connect

    with connect(url) as client:
        try:
            client.eval("return 1", 0)
        except ResponseError:
            raise Failure("Redis does not let this user run scripts, which a crawl needs: allow +@scripting") from None
        try:
            server: Any = client.info("server")
        except ResponseError:  # A crawl works without INFO, which hosted servers often withhold.
            server = {"redis_version": "server"}
    yield "ok", f"Redis {server['redis_version']} answers"


def _providers(config: Config) -> Outcomes:
    from focused.seeds.searcher import Searcher

    if not config.search:
        yield "off", "FOCUSED_SEARCH is none, so a crawl needs seeds"
    with closing(Searcher(config, user_agent(config))) as searcher:
        for check in searcher.check():
            yield "ok" if check.works else "FAIL", f"{check.provider}: {check.detail}"
