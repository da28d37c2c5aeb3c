"""The private names that `focused/downloader/internals` relies on. Ruff's SLF rule keeps others out of the rest."""

import inspect
import re

from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from twisted.web.client import HTTPConnectionPool

from focused.downloader.internals.handler import DownloadHandler

HANDLERS = (HTTP11DownloadHandler, DownloadHandler)


def test_twisteds_pool_is_as_we_know_it():
    pool = HTTPConnectionPool(None)
    assert vars(pool)["_connections"] == vars(pool)["_timeouts"] == {}
    assert list(inspect.signature(vars(HTTPConnectionPool)["_putConnection"]).parameters) == [
        "self",
        "key",
        "connection",
    ]
    assert "_factory" in vars(HTTPConnectionPool)


def test_scrapys_handler_is_as_we_know_it():
    """Ours makes the agent in its place, and must pass all that it does."""
    arguments = [re.findall(r"(?m)^ {12}(\w+)=", inspect.getsource(each.download_request)) for each in HANDLERS]
    assert arguments[0] == arguments[1] != []


def test_scrapys_cookies_use_the_suffix_list_that_we_replace():
    assert "_split_domain(domain)" in inspect.getsource(cookies)


def test_scrapys_engine_and_crawler_are_as_we_know_them():
    assert "self._slot.nextcall.schedule()" in inspect.getsource(ExecutionEngine)
    assert "self.inprogress.remove(request)" in inspect.getsource(inspect.getmodule(ExecutionEngine))
    assert "self.spider = self._create_spider(*args, **kwargs)" in inspect.getsource(Crawler)
