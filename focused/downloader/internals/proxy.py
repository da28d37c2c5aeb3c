"""A tunnel to an https site through a proxy that is itself reached by TLS, which Scrapy does not offer."""

from typing import Any

from scrapy.core.downloader.handlers import http11
from twisted.internet.defer import Deferred
from twisted.internet.endpoints import HostnameEndpoint, connectProtocol, wrapClientTLS
from twisted.internet.protocol import Protocol
from twisted.web.client import URI

MAX_REPLY_BYTES = 64 * 1024


class ProxyUnreachable(Exception):
    """The connection to the proxy ended before it had answered."""


class _Tunnel(Protocol):
    """Sends CONNECT, and once the proxy agrees, hands the connection to the protocol that `factory` makes."""

    transport: Any

    def __init__(self, request: bytes, factory: Any) -> None:
        self.request, self.inner_factory, self.reply = request, factory, b""
        self.inner: Any = None
        self.ready: Deferred[Any] = Deferred(lambda ready: self.transport.abortConnection())

    def connectionMade(self) -> None:  # noqa: N802
        self.transport.write(self.request)

    def dataReceived(self, data: bytes) -> None:  # noqa: N802
        if self.inner:
            self.inner.dataReceived(data)
            return
        self.reply += data
        if self.ready.called or (b"\r\n\r\n" not in self.reply and len(self.reply) < MAX_REPLY_BYTES):
            return
        if self.reply.split()[1:2] == [b"200"]:
            self.inner = self.inner_factory.buildProtocol(self.transport.getPeer())
            self.inner.makeConnection(self.transport)
            self.ready.callback(self.inner)
        else:
            self.ready.errback(http11.TunnelError())
            self.transport.abortConnection()

    def connectionLost(self, reason: Any = None) -> None:  # noqa: N802
        if self.inner:
            self.inner.connectionLost(reason)
        elif not self.ready.called:
            self.ready.errback(ProxyUnreachable())


class _TunnelEndpoint:
    def __init__(self, proxy: Any, request: bytes) -> None:
        self.proxy, self.request = proxy, request

    def connect(self, factory: Any) -> Any:
        tunnel = _Tunnel(self.request, factory)
        return connectProtocol(self.proxy, tunnel).addCallback(lambda _: tunnel.ready)  # type: ignore[no-untyped-call]


class _TunnelAgent(http11._TunnelingAgent):
    def _getEndpoint(self, uri: URI) -> Any:  # noqa: N802
        host, port, authorization = self._proxyConf
        policy: Any = self._contextFactory
        plain: Any = HostnameEndpoint(self._reactor, host, port, self._endpointFactory._connectTimeout)
        proxy = wrapClientTLS(policy.creatorForNetloc(host.encode(), port), plain)
        tunnel: Any = _TunnelEndpoint(proxy, http11._tunnel_request_data(uri.host, uri.port, authorization))
        return wrapClientTLS(policy.creatorForNetloc(uri.host, uri.port), tunnel)


def tunnel_agent(proxy: str, authorization: bytes | None, policy: Any, pool: Any, timeout: float) -> Any:
    from twisted.internet import reactor

    address = URI.fromBytes(proxy.encode())  # type: ignore[no-untyped-call]
    settings = (address.host.decode(), address.port, authorization)
    return _TunnelAgent(reactor=reactor, proxyConf=settings, contextFactory=policy, connectTimeout=timeout, pool=pool)
