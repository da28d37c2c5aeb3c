"""The frontier that workers share. The Lua files are joined into one script, in the order of `connection.PARTS`."""

from importlib.util import find_spec

from focused.core.errors import Mistake


def require_redis() -> None:
    if not find_spec("redis"):
        raise Mistake('FOCUSED_REDIS_URL needs the redis extra: pip install ".[redis]"')
