"""Every use of a private name of Scrapy or Twisted. A test fails when one of them moves."""

from collections.abc import Callable
from typing import Any, cast

from scrapy import Request, Spider
from scrapy.downloadermiddlewares import cookies

from focused.core.urls import suffix_list


def keep_cookies_offline() -> None:
    """Scrapy's cookie middleware would download the public suffix list, on the reactor thread."""
    cookies._split_domain = suffix_list()


def requests_in_progress(engine: Any) -> set[Request]:
    """A request is in progress until its callback's items have passed the pipelines. No signal marks that moment."""
    return cast("set[Request]", engine._slot.inprogress)


def wake_engine(engine: Any) -> None:
    """An idle engine sleeps for 5 s."""
    engine._slot.nextcall.schedule()


def set_spider_factory(crawler: Any, factory: Callable[[], Spider]) -> None:
    crawler._create_spider = factory
