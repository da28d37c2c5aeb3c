"""One spelling for each URL, and the names that group URLs: twins, hosts and sites."""

import re
from functools import cache, lru_cache
from hashlib import blake2b
from typing import TYPE_CHECKING

from ada_url import join_url, normalize_url

if TYPE_CHECKING:
    from tldextract import TLDExtract

_NOISE = re.compile(
    r"(?i)(utm_\w+|[gd]clid|[gw]braid|fbclid|msclkid|yclid|igshid|mc_[ce]id|_ga|_gl|_hs(enc|mi)"
    r"|phpsessid|jsessionid|aspsessionid\w*|session_?id|cfid|cftoken|oscsid|zenid)(=|$)|sid=[0-9a-f]{26,}$"
)
_PATH_SESSION = re.compile(r"(?i);(jsessionid|phpsessid|sessionid)=[^/?]*")
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_UNRESERVED = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~")


def canonical(url: str, base: str | None = None) -> str | None:
    """The URL as a browser resolves it, less fragment, credentials, tracking and session parameters.

    None if it is malformed or not http(s).
    """
    try:
        url = join_url(base, url) if base else normalize_url(url)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    scheme, _, authority, rest = url.partition("#")[0].split("/", 3)
    if "%" in rest:
        rest = _ESCAPE.sub(_plain_escape, rest)
    path, _, query = rest.partition("?")
    if ";" in path:
        path = _PATH_SESSION.sub("", path)
    if query:
        query = "&".join(pair for pair in query.split("&") if pair and not _NOISE.match(pair))
    return f"{scheme}//{authority.rpartition('@')[2]}/{path}{'?' if query else ''}{query}"


def _plain_escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    return character if character in _UNRESERVED else match[0].upper()


def key_of(url: str) -> int:
    """A signed 64-bit identity that a canonical URL shares with its http, https and www twins."""
    name = url.partition("://")[2].removeprefix("www.")
    return int.from_bytes(blake2b(name.encode(), digest_size=8).digest(), signed=True)


def origin_of(url: str) -> str:
    """`https://www.example.org:8443`: what a robots.txt rules over."""
    return url[: url.index("/", 8)]


def host_of(url: str) -> str:
    """`example.org:8443`: the unit of politeness, shared by twins."""
    return url.split("/", 3)[2].removeprefix("www.")


def hostname_of(url: str) -> str:
    """`www.example.org`: the name or address to connect to."""
    return _without_port(url.split("/", 3)[2])


def _without_port(host: str) -> str:
    return host[1 : host.index("]")] if host.startswith("[") else host.partition(":")[0]


@lru_cache(maxsize=20_000)
def site_of(host: str) -> str:
    """A host's registered domain or, where its suffix is unknown, the host."""
    return suffix_list()(_without_port(host)).top_domain_under_public_suffix or host


def is_under(hostname: str, domain: str) -> bool:
    return hostname == domain or hostname.endswith(f".{domain}")


@cache
def suffix_list() -> "TLDExtract":
    """The public suffix list that tldextract ships. It is never fetched."""
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
