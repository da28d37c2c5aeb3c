"""The named reason for each way in which a download fails."""

from collections.abc import Iterator

from OpenSSL import SSL
from scrapy import exceptions as scrapy
from scrapy.core.downloader.handlers.http11 import TunnelError
from twisted.internet import error as twisted
from twisted.web.client import RequestTransmissionFailed, ResponseFailed

from focused.core.reasons import Reason, Refused

_KINDS: list[tuple[tuple[type[BaseException], ...], Reason]] = [
    ((SSL.Error,), Reason.TLS_ERROR),
    ((scrapy.DownloadTimeoutError, twisted.TimeoutError, twisted.TCPTimedOutError), Reason.TIMEOUT),
    ((scrapy.DownloadCancelledError,), Reason.TOO_LARGE),
    ((scrapy.CannotResolveHostError,), Reason.DNS_ERROR),
    ((scrapy.DownloadConnectionRefusedError, scrapy.DownloadFailedError), Reason.CONNECTION_ERROR),
    ((scrapy.ResponseDataLossError, twisted.ConnectError, twisted.ConnectionClosed), Reason.CONNECTION_ERROR),
    ((TunnelError, ResponseFailed, RequestTransmissionFailed, ConnectionError), Reason.CONNECTION_ERROR),
    ((scrapy.IgnoreRequest,), Reason.DROPPED),
]
_DETAILS: dict[type, str] = {
    scrapy.DownloadConnectionRefusedError: "refused",
    scrapy.ResponseDataLossError: "the reply broke off",
    TunnelError: "the proxy refused the tunnel",
}


def refusal_for(error: BaseException) -> Refused | None:
    """The refusal that a failed download amounts to, or None if the error is a bug."""
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, Refused):
            return cause
    for kinds, reason in _KINDS:
        if any(isinstance(cause, kinds) for cause in causes):
            return Refused(reason, _DETAILS.get(type(error), ""))
    return None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Scrapy wraps Twisted's errors, which wrap a list of others."""
    if error:
        yield error
        for failure in getattr(error, "reasons", ()):
            yield from _causes(failure.value)
        yield from _causes(error.__cause__)
