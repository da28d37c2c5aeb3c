"""A certificate authority of our own, for servers on loopback."""

import ssl

import trustme


def private_authority(folder):
    """A server's TLS context for 127.0.0.1, and the path to put in SSL_CERT_FILE so that clients trust it."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(folder / "authority.pem")
    return context, str(folder / "authority.pem")
