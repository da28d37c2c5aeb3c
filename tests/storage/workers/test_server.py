import pytest

from focused.core.errors import Failure, Mistake
from focused.storage.frontier.redis.server import connect, warn_of_risks


@pytest.mark.parametrize(
    "url",
    [
        "127.0.0.1:{port}",
        "http://:hunter2@127.0.0.1:{port}",
        "redis://:hunter2@127.0.0.1:port",
        "redis://:hunter2/x@127.0.0.1:{port}",
        "redis://:12#hunter2@127.0.0.1:{port}",
        "redis://:hunter2@127.0.0.1:{port}/zero",
        "redis://:hunter2@127.0.0.1:{port}?colour=red",
        "redis://:hunter2@127.0.0.1:{port}",
        "redis://127.0.0.1:{port}",
    ],
)
def test_a_wrong_url_is_a_mistake_that_never_shows_the_password(redis, url):
    with pytest.raises(Mistake, match="FOCUSED_REDIS_URL") as caught:
        connect(url.format(port=redis.port))
    assert "hunter2" not in str(caught.value)


def test_a_server_that_is_not_there_is_named(redis):
    redis.kill()
    with pytest.raises(Failure, match=f"cannot use Redis at 127.0.0.1:{redis.port}"):
        connect(redis.url)


def test_settings_that_can_lose_a_crawl_are_pointed_out(redis, caplog):
    warn_of_risks(redis.client)
    assert not caplog.text
    for name, value in {"appendonly": "no", "maxmemory": "1gb", "maxmemory-policy": "allkeys-lru"}.items():
        redis.client.config_set(name, value)
    warn_of_risks(redis.client)
    assert "noeviction" in caplog.text
    assert "appendonly yes" in caplog.text
