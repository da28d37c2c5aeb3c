"""The certificate authorities that every HTTPS client of ours trusts."""

import os
import ssl
from functools import cache

from focused.core.errors import Mistake


def ca_file() -> str | None:
    """The file that SSL_CERT_FILE names, or None for the client's own default."""
    path = os.environ.get("SSL_CERT_FILE")
    return _checked(path) if path else None


def verify_for(url: str) -> str | bool:
    """The `verify` argument of `requests`, which does not read SSL_CERT_FILE itself."""
    return (url.lower().startswith("https:") and ca_file()) or True


@cache
def _checked(path: str) -> str:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
    except ssl.SSLError:
        raise Mistake(f"SSL_CERT_FILE names {path}, which holds no certificate in PEM form") from None
    except OSError as error:
        raise Mistake(f"SSL_CERT_FILE names {path}, which cannot be read: {error.strerror}") from None
    return path
