"""The web application on loopback, and a Chromium to look at it."""

import threading
from contextlib import closing, contextmanager

from waitress import wasyncore

from focused.core.config import read_config
from focused.ui.exposure import Exposure
from focused.ui.server import Server
from focused.ui.site import Site
from tests.support.needs import program

QUIET = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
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
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)
        yield browser
        browser.close()


def behind(web, monkeypatch):
    """Child processes reach every host through this web, and only loopback without it."""
    for name, value in {"http_proxy": web.url, "https_proxy": web.url, "no_proxy": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
