import pytest

from tests.support.redis import RedisServer

PASSWORD = "heron-s3cret"


@pytest.fixture
def redis(tmp_path):
    with RedisServer(tmp_path / "redis", password=PASSWORD) as server:
        yield server


@pytest.fixture
def workers(crawl, redis):
    """The `crawl` fixture, whose crawls are now workers."""
    crawl.env["FOCUSED_REDIS_URL"] = redis.url
    return crawl
