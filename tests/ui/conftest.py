from contextlib import ExitStack

import pytest

from focused.search import accounts
from tests.support.pages import behind, chromium, serving


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr(accounts, "SCRYPT", "scrypt:1024:8:1")


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def root(tmp_path):
    return tmp_path / "crawls"


@pytest.fixture
def visit(browser, web, root, monkeypatch):
    """Starts a server with these settings and opens its first page. No page may log an error or ask another host."""
    behind(web, monkeypatch)
    problems = []
    with ExitStack() as stack:

        def visit(**settings):
            server = stack.enter_context(serving(root, **settings))
            tab = stack.enter_context(browser.new_context(base_url=server.address)).new_page()
            tab.set_default_timeout(120_000)
            tab.on("console", lambda message: message.type in ("error", "warning") and problems.append(message.text))
            tab.on("pageerror", problems.append)
            tab.on("request", lambda request: request.url.startswith(server.address) or problems.append(request.url))
            tab.on("dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else problems.append(dialog))
            tab.site = server.site
            tab.goto("/")
            return tab

        yield visit
    assert problems == []
