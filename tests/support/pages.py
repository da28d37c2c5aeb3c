"""The web application on loopback, and a Chromium to look at it."""

import re
import select
import socket
import socketserver
import ssl
import threading
from collections import Counter
from contextlib import closing, contextmanager, suppress

import trustme
from waitress import wasyncore

from focused import Results
from focused.core.config import read_config
from focused.core.urls import host_of
from focused.ui.exposure import Exposure
from focused.ui.server import Server
from focused.ui.site import Site
from tests.support.needs import program

PUBLIC_HOST, PASSWORD = "crawls.test", "long enough"
PATIENCE = 60_000  # milliseconds
QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--no-proxy-server"),
    f"--host-resolver-rules=MAP {PUBLIC_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
DEFAULTS = {"FOCUSED_RELEVANCE": "lexical", "FOCUSED_SEARCH": "none", "DOWNLOAD_DELAY": 0}


def settings_for(root, **values):
    return read_config({**DEFAULTS, "FOCUSED_CRAWLS_DIR": str(root), **values})


@contextmanager
def serving(root, url="", **values):
    """Gives the `Server`, whose `address` is on loopback whatever its public `url`."""
    with closing(Site(settings_for(root, **values), Exposure(url=url))) as site:
        server = Server(site, 0)
        server.address = f"http://127.0.0.1:{server.waitress.effective_port}"
        thread = threading.Thread(target=server.waitress.run, daemon=True)
        thread.start()
        try:
            yield server
        finally:
            server.waitress.task_dispatcher.shutdown()
            server.waitress.trigger.pull_trigger(lambda: wasyncore.close_all(server.waitress.trigger._map))  # noqa: SLF001
            thread.join()


@contextmanager
def serving_behind_tls(root, **values):
    """As `serving`, with a proxy in front that ends TLS. The server's `address` is the proxy's."""
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert(PUBLIC_HOST).configure_cert(context)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                suppress(OSError),
                context.wrap_socket(self.request, server_side=True) as outside,
                socket.create_connection(("127.0.0.1", server.waitress.effective_port)) as inside,
            ):
                other = {outside: inside, inside: outside}
                while data := (source := select.select(other, [], [])[0][0]).recv(1 << 16):
                    other[source].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads, address = True, f"https://{PUBLIC_HOST}:{proxy.server_address[1]}"
        with serving(root, f"{address}/", **values) as server:
            server.address = address
            threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
            try:
                yield server
            finally:
                proxy.shutdown()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)
        yield browser
        browser.close()


def log_in(tab, name, password=PASSWORD):
    tab.get_by_label("Name").fill(name)
    tab.get_by_label("Password").fill(password)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")


def assert_overview_agrees(tab, folder):
    """Every figure of the overview that is open is that of `status --json` and of `pages.jsonl`."""

    def numbers(selector):
        return [int(re.search(r"\d+", text.replace(",", ""))[0]) for text in tab.locator(selector).all_inner_texts()]

    status, hosts = Results(folder).status(), Counter(host_of(page["url"]) for page in Results(folder).pages())
    harvest = int(f"{100 * status['kept'] / status['pages']:.0f}")
    assert numbers(".tiles dd") == [status["pages"], status["kept"], harvest, status["hosts"], status["waiting"]]
    assert (numbers(".axis :last-child"), status["kept"]) == ([status["pages"]], hosts.total())
    assert numbers(".bars b") == [hosts[host] for host in tab.locator(".bars span").all_inner_texts()]
    reasons = Counter()
    for link, count in zip(tab.locator(".counts a").all(), numbers(".counts b"), strict=True):
        reasons[re.search(r"reason=(\w+)", link.get_attribute("href"))[1]] += count
    assert reasons == status["reasons"]


def behind(web, monkeypatch):
    """Child processes reach every host through this web, and only loopback without it."""
    for name, value in {"http_proxy": web.url, "https_proxy": web.url, "no_proxy": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
