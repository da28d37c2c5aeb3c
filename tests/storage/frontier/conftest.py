import sqlite3
from itertools import count

import pytest

from focused.core.frontier import Rules
from focused.storage.frontier.redis.connection import Connection
from focused.storage.frontier.redis.frontier import RedisFrontier
from focused.storage.frontier.sqlite import SqliteFrontier
from focused.storage.schema import SCHEMA
from tests.support.redis import RedisServer

LEASE_SECONDS = 30
_names = count()


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now


def database():
    db = sqlite3.connect(":memory:")
    db.executescript(SCHEMA)
    return db


class Alone:
    """A crawl, whose frontier `open` gives as a new run would find it."""

    def __init__(self):
        self.clock, self.db = Clock(), database()

    def open(self, max_pages=1000, **rules):
        self.db.rollback()
        return SqliteFrontier(self.db, Rules(max_pages, **rules), self.clock)

    def commit(self, frontier):
        frontier.prepare()
        self.db.commit()
        frontier.commit()


class Shared(Alone):
    def __init__(self, server):
        super().__init__()
        self.server, self.name = server, f"crawl-{next(_names)}"

    def open(self, max_pages=1000, worker=None, newcomer=False, **rules):
        self.db.rollback()
        connection = Connection(self.server.client, self.name, worker or "first", LEASE_SECONDS, 0, self.clock)
        connection.enter()
        return RedisFrontier(connection, database() if worker else self.db, Rules(max_pages, **rules), newcomer)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis"), "--appendonly", "no") as running:
        yield running


@pytest.fixture(params=["sqlite", "redis"])
def new_crawl(request):
    if request.param == "sqlite":
        return Alone
    running = request.getfixturevalue("server")
    return lambda: Shared(running)


@pytest.fixture
def crawl(new_crawl):
    return new_crawl()


@pytest.fixture
def shared(server):
    return Shared(server)
