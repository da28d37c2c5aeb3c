"""The address guard: a page on the web must not be able to send the crawler into the user's own network."""

from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from focused.core.reasons import Reason, Refused
from focused.core.urls import is_public_suffix, is_under

_NAT64 = ip_network("64:ff9b::/96")


def is_private(address: str) -> bool:
    """True of all but public unicast addresses, also where IPv6 only wraps an IPv4 one."""
    ip = ip_address(address.partition("%")[0])
    if isinstance(ip, IPv6Address):
        wrapped = IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 or 1 < int(ip) <= 0xFFFFFFFF else None
        if inner := ip.ipv4_mapped or ip.sixtofour or wrapped:
            return is_private(str(inner))
        if ip.is_site_local:
            return True
    return not ip.is_global or ip.is_multicast


@lru_cache(maxsize=10_000)
def _names_a_private_address(hostname: str) -> bool:
    try:
        return is_private(hostname)
    except ValueError:
        return is_under(hostname.rstrip("."), "localhost")


class Guard:
    """Hosts and domains that the user named are exempt."""

    def __init__(self, hosts: Iterable[str] = (), domains: Iterable[str] = (), allow_all: bool = False) -> None:
        self.hosts, self.domains = (
            {host.removeprefix("www.") for host in hosts},
            [d for d in domains if not is_public_suffix(d)],
        )
        self.allow_all = allow_all

    def refusal(self, hostname: str, addresses: Iterable[str] = ()) -> Refused | None:
        """By the name alone, or also by the addresses that DNS gave for it."""
        private = hostname if _names_a_private_address(hostname) else next(filter(is_private, addresses), None)
        if not private or self.allow_all or hostname.removeprefix("www.") in self.hosts:
            return None
        if any(is_under(hostname, domain) for domain in self.domains):
            return None
        return Refused(Reason.PRIVATE_ADDRESS, private)
