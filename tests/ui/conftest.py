import re
import shutil
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect

from focused.search import accounts
from tests.support.pages import PASSWORD, PATIENCE, behind, chromium, log_in, serving, serving_behind_tls
from tests.support.web import Crawls, Web

expect.set_options(timeout=PATIENCE)


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr(accounts, "SCRYPT", "scrypt:1024:8:1")


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def demo_crawl(tmp_path_factory):
    with closing(Crawls(web := Web(), tmp_path_factory.mktemp("demo"))) as crawl:
        result = crawl(spider="bfs", topic="coral reefs", seeds=None, replay="demo", max_pages=70)
    web.stop()
    assert result.status == 0, result.said
    return result.out


@pytest.fixture
def reefs(demo_crawl, root):
    """A copy of one crawl of the demo web."""
    return shutil.copytree(demo_crawl, root / "reefs")


@pytest.fixture
def root(tmp_path):
    return tmp_path / "crawls"


@pytest.fixture
def visit(browser, web, root, monkeypatch):
    """Starts a server with these settings and opens a page. No page may log an error or ask another host.

    With `tls` the server is public, behind a proxy, and the owner logs in.
    """
    behind(web, monkeypatch)
    problems = []

    def watch(tab, address):
        def on_console(message):
            # Chromium logs the status of a page that refuses a form, which is an answer and no fault.
            is_refusal = re.search("status of 400", message.text) and message.location["url"].startswith(address)
            if message.type in ("error", "warning") and not is_refusal:
                problems.append(message.text)

        tab.on("console", on_console)
        tab.on("pageerror", problems.append)
        tab.on("request", lambda request: request.url.startswith((address, web.url)) or problems.append(request.url))
        tab.on("dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else problems.append(dialog))

    with ExitStack() as stack:

        def visit(path="/", tls=False, scripts=True, **settings):
            server = stack.enter_context((serving_behind_tls if tls else serving)(root, **settings))
            options = {"base_url": server.address, "ignore_https_errors": True, "java_script_enabled": scripts}
            context = stack.enter_context(browser.new_context(reduced_motion="reduce", **options))
            context.set_default_timeout(PATIENCE)
            context.on("page", lambda tab: watch(tab, server.address))
            tab = context.new_page()
            tab.site = server.site
            tab.goto(path)
            if tls:
                server.site.accounts.appoint_owner("owner", PASSWORD)
                log_in(tab, "owner")
            return tab

        yield visit
    assert problems == []
