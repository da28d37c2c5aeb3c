"""Certificate checks that name the fault. They share one context, since loading the authorities is slow."""

import os
from functools import cached_property
from ipaddress import ip_address
from typing import Any

import certifi
from OpenSSL import SSL
from service_identity import CertificateError, VerificationError
from service_identity.cryptography import verify_certificate_hostname, verify_certificate_ip_address
from twisted.internet.interfaces import IOpenSSLClientConnectionCreator
from twisted.python.failure import Failure
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

from focused.core.reasons import Reason, Refused

_CODES = SSL.X509VerificationCodes
_FAULTS = {
    _CODES.ERR_CERT_HAS_EXPIRED: "expired",
    _CODES.ERR_CERT_NOT_YET_VALID: "not yet valid",
    _CODES.ERR_DEPTH_ZERO_SELF_SIGNED_CERT: "self-signed",
    _CODES.ERR_SELF_SIGNED_CERT_IN_CHAIN: "unknown authority",
    _CODES.ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY: "incomplete chain or unknown authority",
    _CODES.ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE: "incomplete chain or unknown authority",
}


@implementer(IPolicyForHTTPS)
class VerifyingPolicy:
    """Trusts Mozilla's authorities, or those in the file that SSL_CERT_FILE names."""

    def __init__(self, ciphers: str | None = None) -> None:
        self.ciphers = ciphers

    @cached_property
    def context(self) -> SSL.Context:
        context = SSL.Context(SSL.TLS_CLIENT_METHOD)
        context.load_verify_locations(os.environ.get("SSL_CERT_FILE") or certifi.where())
        context.set_options(SSL.OP_ALL | SSL.OP_LEGACY_SERVER_CONNECT | SSL.OP_NO_COMPRESSION)
        if self.ciphers:
            context.set_cipher_list(self.ciphers.encode())
        return context

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:  # noqa: N802
        return _ConnectionCreator(self.context, hostname.decode("ascii"))


@implementer(IOpenSSLClientConnectionCreator)
class _ConnectionCreator:
    def __init__(self, context: SSL.Context, hostname: str) -> None:
        self.context, self.hostname = context, hostname.rstrip(".")

    def clientConnectionForTLS(self, tlsProtocol: Any) -> SSL.Connection:  # noqa: N802, N803
        def verify(connection: SSL.Connection, certificate: Any, code: int, depth: int, valid: int) -> bool:
            fault = _FAULTS.get(code, f"OpenSSL error {code}") if not valid else None
            if not fault and depth == 0 and not self._is_for_host(certificate.to_cryptography()):
                fault = "made out to another host"
            if fault:
                refused = Refused(Reason.BAD_CERTIFICATE, fault)
                tlsProtocol.failVerification(Failure(refused))  # type: ignore[no-untyped-call]
            return not fault

        connection = SSL.Connection(self.context)
        connection.set_verify(SSL.VERIFY_PEER, verify)
        if not self._is_address():
            connection.set_tlsext_host_name(self.hostname.encode())
        return connection

    def _is_address(self) -> bool:
        try:
            return bool(ip_address(self.hostname))
        except ValueError:
            return False

    def _is_for_host(self, certificate: Any) -> bool:
        check = verify_certificate_ip_address if self._is_address() else verify_certificate_hostname
        try:
            check(certificate, self.hostname)
        except (VerificationError, CertificateError, ValueError):
            return False
        return True
