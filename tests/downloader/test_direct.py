"""The direct path, with real sockets. Names under `.test` resolve to loopback by a table that the test writes."""

import asyncio
import json
import resource
import ssl
from datetime import UTC, datetime
from itertools import pairwise

import pytest
import trustme

from focused.crawl.guard import Guard, is_private
from focused.downloader import dns
from tests.support.web import Web, page, reply

NAMES = """
import json, os, socket
real = socket.getaddrinfo
def look_up(host, *args, **kwargs):
    table = json.loads(os.environ["NAMES"])
    address = table.get(host) or table.get("*") or host
    return real(address, *args, **{**kwargs, "flags": socket.AI_NUMERICHOST})
socket.getaddrinfo = look_up
"""


@pytest.fixture
def direct(crawl):
    def with_names(names):
        (crawl.folder / "sitecustomize.py").write_text(NAMES)
        crawl.direct, crawl.env["NAMES"] = True, json.dumps(names)
        return crawl

    return with_names


@pytest.fixture
def serve():
    servers = []
    yield lambda *args, **kwargs: servers.append(Web(*args, **kwargs)) or servers[-1]
    for server in servers:
        server.stop()


PRIVATE = """127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1
    ::1 :: fe80::1%eth0 fc00::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::7f00:1"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_private_addresses(address):
    assert is_private(address)


def test_public_addresses_and_named_hosts_pass():
    assert not any(map(is_private, ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34"]))
    guard = Guard(["intranet.test"], ["corp.test"])
    assert not guard.refusal("intranet.test", ["10.0.0.1"])
    assert not guard.refusal("wiki.corp.test", ["10.0.0.1"])
    assert guard.refusal("other.test", ["93.184.216.34", "10.0.0.1"])
    assert guard.refusal("printer.localhost")
    assert Guard([], ["org", "gov.bd"]).refusal("stranger.gov.bd", ["10.0.0.1"])


def test_the_guard_holds_after_dns_and_on_every_redirect(web, serve, direct):
    inner = serve("127.0.0.2")
    inner.otherwise = lambda url: page()
    named = f"http://inner.test:{inner.port}"
    web.pages = {"/": page(f"{named}/link", f"{inner.url}/literal", "/jump", "http://unknown.test/")}
    web.pages["/jump"] = reply(302, Location=f"{named}/redirect")
    crawl = direct({"inner.test": "127.0.0.2"})
    reasons = crawl(seeds=web.url).reasons
    assert inner.hits == []
    assert [reasons[url] for url in (f"{named}/link", f"{inner.url}/literal", f"{named}/redirect")] == [
        "private_address"
    ] * 3
    assert reasons["http://unknown.test/"] == "dns_error"
    assert len(crawl("FOCUSED_ALLOW_PRIVATE=1", seeds=web.url).kept) == 4


def test_robots_txt_cannot_redirect_past_the_guard(web, serve, direct):
    inner = serve("127.0.0.2")
    web.pages = {"/robots.txt": reply(302, Location=f"{inner.url}/secret"), "/": page()}
    assert direct({})(seeds=web.url).status == 1
    assert inner.hits == []


def test_certificates(serve, direct, tmp_path):
    authority = trustme.CA()
    middle = authority.create_child_ca()
    whole = middle.issue_cert("incomplete.test")
    incomplete = trustme.LeafCert(whole.private_key_pem.bytes(), whole.cert_chain_pems[0].bytes(), [])
    own = trustme.CA()
    certificates = {
        "good": middle.issue_cert("good.test"),
        "expired": authority.issue_cert("expired.test", not_after=datetime(2001, 1, 1, tzinfo=UTC)),
        "incomplete": incomplete,
        "other": authority.issue_cert("good.test"),
        "selfsigned": trustme.LeafCert(own.private_key_pem.bytes(), own.cert_pem.bytes(), []),
        "plain": None,
    }
    urls = {}
    for name, certificate in certificates.items():
        context = certificate and ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if certificate:
            certificate.configure_cert(context)
        server = serve(tls=context)
        server.pages["/"] = page()
        urls[name] = f"https://{name}.test:{server.port}/"
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    crawl = direct({"*": "127.0.0.1"})
    crawl.env["SSL_CERT_FILE"] = str(tmp_path / "authority.pem")
    result = crawl("DOWNLOAD_TIMEOUT=3", "RETRY_TIMES=0", seeds=",".join(urls.values()))
    assert result.kept == [urls["good"]]
    assert dict(result.query("SELECT url, detail FROM fetches WHERE reason = 'bad_certificate'")) == {
        urls["expired"]: "expired",
        urls["incomplete"]: "incomplete chain or unknown authority",
        urls["other"]: "made out to another host",
        urls["selfsigned"]: "self-signed",
    }
    assert result.reasons[urls["plain"]] in ("tls_error", "timeout")  # the server may wait for a line's end
    assert (
        len(crawl("DOWNLOAD_VERIFY_CERTIFICATES=0", "DOWNLOAD_TIMEOUT=3", "RETRY_TIMES=0", seeds=urls["good"]).kept)
        == 5
    )


def test_hosts_at_one_address_share_its_delay(web, direct):
    web.otherwise = lambda url: page()
    seeds = ",".join(f"http://{name}.test:{web.port}/" for name in "abc")
    assert len(direct({"*": "127.0.0.1"})("DOWNLOAD_DELAY=0.2", seeds=seeds).kept) == 3
    assert min(b - a for a, b in pairwise(web.times())) >= 0.2


def test_many_hosts_need_few_file_handles(web, direct):
    web.pages["/start"] = page(*(f"http://h{n}.test:{web.port}/" for n in range(300)))
    web.otherwise = lambda url: page()
    crawl = direct({"*": "127.0.0.1"})
    process = crawl.start("FOCUSED_ALLOW_PRIVATE=1", "CONCURRENT_REQUESTS_PER_DOMAIN=8", seeds=f"{web.url}/start")
    resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (160, 160))
    result = crawl.finish(process)
    assert (len(result.kept), result.reasons) == (301, {})


def test_dns_entries_expire(monkeypatch):
    answers = iter([["127.0.0.2"], ["127.0.0.3"]])
    monkeypatch.setattr(dns, "_look_up", lambda hostname: next(answers))

    async def ask():
        resolver = dns.Resolver()
        found = [await resolver.addresses("a.test"), await resolver.addresses("a.test")]
        resolver.ttl = 0
        return [*found, await resolver.addresses("a.test", dns.GRACE), await resolver.addresses("a.test")]

    assert asyncio.run(ask()) == [["127.0.0.2"]] * 3 + [["127.0.0.3"]]
