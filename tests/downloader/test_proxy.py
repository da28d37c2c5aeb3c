"""An https:// proxy on loopback, which tunnels to one loopback server and nowhere else."""

import select
import socket
import ssl

import trustme

from tests.support.web import A, Web, page, reply


def test_a_proxy_that_speaks_tls_carries_both_schemes_and_one_that_does_not_is_named(web, crawl, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", "secure.example").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    site, proxy = Web(tls=context), Web(tls=context)
    site.pages = {"/": page("/a", f"{A}/", "https://wrong.example/", "https://barred.example/"), "/a": page()}

    def tunnel(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with socket.create_connection((site.address, site.port)) as upstream:
            other = {upstream: request.connection, request.connection: upstream}
            while data := (source := select.select(list(other), [], [])[0][0]).recv(1 << 16):
                other[source].sendall(data)

    proxy.pages = {"secure.example:443": tunnel, "wrong.example:443": tunnel, "barred.example:443": reply(403)}
    proxy.pages[f"{A}/"] = page()
    for handler in (proxy._server.RequestHandlerClass, web._server.RequestHandlerClass):  # noqa: SLF001
        handler.do_CONNECT = handler.do_GET
    address = proxy.url.replace("//", "//ada:secret@")
    crawl.env |= {"http_proxy": address, "https_proxy": address, "SSL_CERT_FILE": str(tmp_path / "authority.pem")}
    options = ("RETRY_TIMES=0", "DOWNLOAD_TIMEOUT=10")

    result = crawl(*options, seeds="https://secure.example/")

    assert result.kept == [f"{A}/", "https://secure.example/", "https://secure.example/a"]
    assert result.reasons == {
        "https://wrong.example/": "bad_certificate",
        "https://barred.example/": "connection_error",
    }
    assert {hit.headers.get("Proxy-Authorization") for hit in proxy.hits} == {"Basic YWRhOnNlY3JldA=="}
    assert not any("Proxy-Authorization" in hit.headers for hit in site.hits)

    web.pages["secure.example:443"] = tunnel
    crawl.env["https_proxy"] = web.url.removeprefix("http://")
    assert crawl(*options, seeds="https://secure.example/a", out="bare").status == 0

    del crawl.env["SSL_CERT_FILE"]
    crawl.env["https_proxy"] = proxy.url
    result = crawl(*options, "FOCUSED_OUTAGE_WAIT=0", seeds=f"https://secure.example/,{A}/", out="untrusted")
    site.stop()
    proxy.stop()
    assert (result.status, result.said.count("WARNING: TLS with the https:// proxy failed")) == (1, 1)
