"""Searchers for tests."""

import socket

from scrapy.settings import Settings

from focused.core.config import read_config
from focused.seeds.searcher import Searcher
from tests.support.providers import Hit

USER_AGENT = "focused/0.1 (me@example.org)"


def config(**settings):
    return read_config(Settings(settings))


def searcher(*services, settings=None, **options):
    """One that asks these mock services, in this order."""
    merged = {name: value for service in services for name, value in service.settings.items()}
    merged["FOCUSED_SEARCH"] = [service.settings["FOCUSED_SEARCH"] for service in services]
    return Searcher(config(**merged | (settings or {})), USER_AGENT, **options)


def kelp_hits(count):
    return [Hit(f"http://site{n}.example/", f"Kelp {n}", "Kelp & other seaweed") for n in range(count)]


def urls(links):
    return [link.url for link in links]


def closed_port_url():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{listener.getsockname()[1]}"
