"""Name look-ups, in threads of their own, with a cache that expires.

The guard and the connection read the same entry, so a name cannot change its address between the two.
"""

import asyncio
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from cachetools import LRUCache
from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.interfaces import IHostnameResolver, IHostResolution
from zope.interface import implementer

from focused.core.reasons import Reason, Refused

TTL = 300.0
GRACE = 60.0  # An expired entry serves this much longer for the connection that follows the guard's look-up.
THREADS = 32


@implementer(IHostResolution)
@dataclass
class _Resolution:
    name: str

    def cancel(self) -> None:
        """A look-up in a thread cannot be cancelled."""


@implementer(IHostnameResolver)
class Resolver:
    def __init__(self, size: int = 10_000, timeout: float = 60.0, ttl: float = TTL) -> None:
        self.timeout, self.ttl = timeout, ttl
        self._cache: LRUCache[str, tuple[float, list[str]]] = LRUCache(max(size, 1000))
        self._threads = ThreadPoolExecutor(THREADS, "dns")
        self._tasks: set[asyncio.Task[None]] = set()

    async def addresses(self, hostname: str, grace: float = 0.0) -> list[str]:
        cached = self._cache.get(hostname)
        if cached and time.monotonic() - cached[0] < self.ttl + grace:
            return cached[1]
        look_up = asyncio.get_running_loop().run_in_executor(self._threads, _look_up, hostname)
        try:
            found = await asyncio.wait_for(look_up, self.timeout)
        except (OSError, UnicodeError) as error:
            raise Refused(Reason.DNS_ERROR, hostname) from error
        self._cache[hostname] = (time.monotonic(), found)
        return found

    def resolveHostName(  # noqa: N802
        self,
        resolutionReceiver: Any,  # noqa: N803
        hostName: str,  # noqa: N803
        portNumber: int = 0,  # noqa: N803
        addressTypes: Any = None,  # noqa: N803
        transportSemantics: str = "TCP",  # noqa: N803
    ) -> Any:
        """Resolve a name for Twisted, from the same cache."""
        resolution = _Resolution(hostName)
        resolutionReceiver.resolutionBegan(resolution)
        task = asyncio.ensure_future(self._deliver(resolutionReceiver, hostName, portNumber))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return resolution

    async def _deliver(self, receiver: Any, hostname: str, port: int) -> None:
        try:
            for address in await self.addresses(hostname, GRACE):
                receiver.addressResolved((IPv6Address if ":" in address else IPv4Address)("TCP", address, port))
        except Refused:
            pass  # Given no address, Twisted reports the failed look-up.
        receiver.resolutionComplete()


def _look_up(hostname: str) -> list[str]:
    return list(dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(hostname, None, type=socket.SOCK_STREAM)))
