"""Who can reach the server, and under which names."""

import socket
from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Exposure:
    host: str = "127.0.0.1"  # the address that is listened on
    url: str = ""  # under which others reach it, as through a proxy

    @property
    def public(self) -> bool:
        return bool(self.url) or not _is_loopback(self.host)

    @property
    def https(self) -> bool:
        return self.url.startswith("https://")

    def admits(self, host_header: str) -> bool:
        """Refuses unknown names, against DNS rebinding."""
        try:
            name = urlsplit(f"//{host_header}").hostname or ""
        except ValueError:
            return False
        if _is_loopback(name):
            return True
        own_names = (self.host.lower(), urlsplit(self.url).hostname, socket.gethostname().lower())
        return self.public and (name in own_names or _is_address(name))


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _is_loopback(name: str) -> bool:
    return name == "localhost" or (_is_address(name) and ip_address(name).is_loopback)
