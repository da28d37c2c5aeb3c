"""Reaching the Redis server. Its URL may hold a password, so no message repeats it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import quote, urlsplit

from redis import Redis, RedisError, exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry

from focused.core.errors import Failure, Mistake

logger = logging.getLogger(__name__)

FORMAT = 1  # of the keys and records
CONNECT_SECONDS, REPLY_SECONDS = 5.0, 20.0
_MALFORMED = (
    "FOCUSED_REDIS_URL must look like redis://host:6379/0, rediss://:password@host or unix:///path; "
    "in a password, write / ? # @ as %2F %3F %23 %40"
)


def connect(url: str) -> Redis:
    try:
        parts = urlsplit(url)
        # What follows a bare / ? or # in a password would be taken for the host's name, and be shown.
        if "@" in parts.path + parts.query + parts.fragment and parts.scheme != "unix":
            raise ValueError
        if parts.scheme != "unix" and not (parts.path.strip("/") or "0").isdigit():
            raise ValueError
        options = {"socket_connect_timeout": CONNECT_SECONDS, "socket_timeout": REPLY_SECONDS}
        client: Redis = Redis.from_url(url, retry=Retry(NoBackoff(), 0), **options)
        with explained(client), suppress(exceptions.BusyLoadingError):
            client.ping()
    except (ValueError, TypeError):
        raise Mistake(_MALFORMED) from None
    return client


@contextmanager
def explained(client: Redis) -> Iterator[None]:
    """Turns redis-py's errors into ours."""
    try:
        yield
    except (exceptions.AuthenticationError, exceptions.NoPermissionError):
        raise Mistake(f"Redis at {address_of(client)} refuses the user or password in FOCUSED_REDIS_URL") from None
    except RedisError as error:
        raise Failure(f"FOCUSED_REDIS_URL: cannot use Redis at {address_of(client)}: {error}") from None


def address_of(client: Redis) -> str:
    options = client.get_connection_kwargs()
    return str(options.get("path") or f"{options.get('host', 'localhost')}:{options.get('port', 6379)}")


def prefix_of(name: str) -> str:
    """What all the keys of a crawl begin with. It holds nothing that SCAN would take for a pattern."""
    return f"focused:{FORMAT}:{{{quote(name)}}}:"


def warn_of_risks(client: Redis) -> None:
    try:
        info = client.info()
    except RedisError:  # a hosted Redis may keep this to itself
        return
    if info.get("maxmemory") and str(info.get("maxmemory_policy")).startswith("allkeys"):
        logger.warning("Redis evicts keys when it is full, which breaks a crawl: set maxmemory-policy noeviction.")
    if not info.get("aof_enabled"):
        logger.warning("Redis keeps no append-only file, so its restart may lose the frontier: set appendonly yes.")
