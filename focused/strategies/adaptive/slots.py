"""The hashing trick: hosts, folders, words and lists each get a slot in tables of a fixed size."""

import re
import zlib
from functools import lru_cache

from focused.core.urls import host_of, site_of
from focused.core.words import stems

SLOTS = 1 << 16  # slot 0 stands for no name
WORDS = 8  # of an anchor and URL, that have weights of their own
PLACES = ("host", "folder", "shape", "prefix", "parent_folder", "folder_name", "site", "subdomain")

_VARYING = re.compile(r"(?<=~)[^/]+|\d+|(?<==)[^&]*|[^/.?]+(?=(\.\w+)?/?$)")
_LAST_PART = re.compile(r"[^-_./]*(\.\w{1,5})?$")


def slot_of(name: str) -> int:
    return zlib.crc32(name.encode(errors="ignore")) % SLOTS


@lru_cache(maxsize=5000)
def slots_of(url: str, text: str) -> tuple[int, ...]:
    """Those of a link's PLACES, and then of its words."""
    path, host = url.partition("?")[0].rstrip("/")[:500], host_of(url)
    folder = path.rpartition("/")[0]
    shape = _VARYING.sub("*", url.split("/", 3)[3][:200])
    prefix = _LAST_PART.sub("", path[len(folder) :][:100], count=1)  # `auth-` of `auth-ldap.html`
    own = folder if not url.endswith("/") and path.count("/") > 2 else path
    places = (
        f"host {host}",
        own,
        f"shape {shape}",
        f"prefix {folder}{prefix}",
        f"parent {own.rpartition('/')[0] if own.count('/') > 2 else own}",
        f"name {own.rpartition('/')[2]}",
        f"site {site_of(host)}",
        f"subdomain {url.split('/', 3)[2].partition('.')[0]}",
    )
    words = list(dict.fromkeys(stems(text)))[:WORDS]
    return (*map(slot_of, (*places, *words)), *[0] * (WORDS - len(words)))
