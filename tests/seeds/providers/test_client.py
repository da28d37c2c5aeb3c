import gzip
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from focused.core.errors import Failure, Mistake
from focused.seeds.providers import client
from tests.support.certificates import private_authority
from tests.support.providers import Reply, Searxng
from tests.support.searching import closed_port_url, kelp_hits, searcher


def test_server_faults_are_tried_again_with_growing_waits(searxng, waits):
    searxng.faults += [Reply({"error": "search error"}, 500), Reply("cut", headers={"Content-Length": "99"})]
    assert searcher(searxng).search("kelp", 1)
    assert waits == [0.5, 1.0]


def test_retry_after_may_be_a_date(searxng, waits):
    searxng.faults.append(Reply("", 503, {"Retry-After": formatdate(time.time() + 50, usegmt=True)}))
    assert searcher(searxng).search("kelp", 1)
    assert 20 < waits[0] <= 50


@pytest.mark.parametrize(
    ("reply", "why", "attempts"),
    [
        (Reply("", 502), "HTTP 502", 3),
        (Reply("", 429, {"Retry-After": "3600"}), "fewer requests", 1),
        (Reply("", 404), "HTTP 404", 1),
        (Reply("<h1>Log in</h1>"), "other than JSON", 1),
        (Reply("[" * 100_000), "other than JSON", 1),
        (Reply({"results": "none"}), "other than JSON", 1),
        (Reply(gzip.compress(b" " * 9_000_000), headers={"Content-Encoding": "gzip"}), "more than 8 MiB", 1),
        (Reply(b" " * 9_000_000, 302, {"Location": "/search"}), "more than 8 MiB", 1),
        (Reply("", 302, {"Location": "/search"}), "in a loop", 4),
    ],
)
def test_a_bad_reply_is_named(searxng, waits, reply, why, attempts):
    searxng.faults += [reply] * 9
    with pytest.raises(Failure, match=why):
        searcher(searxng).search("kelp", 1)
    assert len(searxng.requests) == attempts


def test_a_redirect_on_the_same_host_is_followed(searxng):
    searxng.faults.append(Reply("", 308, {"Location": "/search?q=kelp"}))
    assert searcher(searxng).search("kelp", 1)


def test_a_reply_that_drips_is_given_up(searxng, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT", 0.3)
    searxng.faults.append(Reply(" " * 60, drip=0.05))
    with pytest.raises(Failure, match=r"no whole reply in 0\.3 s"):
        searcher(searxng).search("kelp", 1)


def test_a_password_in_the_address_is_sent_but_never_shown(searxng, waits):
    def at(url):
        return searcher(searxng, settings={"FOCUSED_SEARXNG_URL": url.replace("//", "//me:secret@")})

    at(searxng.url).search("kelp", 1)
    assert searxng.requests[0].headers["Authorization"] == "Basic bWU6c2VjcmV0"
    engine = at(closed_port_url())
    with pytest.raises(Failure, match="could not be reached") as failure:
        engine.search("kelp", 1)
    assert "secret" not in f"{failure.value} {engine.check()}"


def test_the_proxy_variables_are_obeyed(searxng, monkeypatch):
    monkeypatch.setenv("http_proxy", searxng.url)
    monkeypatch.setenv("no_proxy", "")
    address = closed_port_url()
    assert searcher(searxng, settings={"FOCUSED_SEARXNG_URL": address}).search("kelp", 1)
    assert address.endswith(searxng.requests[0].headers["Host"])


@pytest.mark.parametrize("reply", [Reply("", 429, {"Retry-After": "60"}), Reply(" " * 600, drip=0.1)])
def test_closing_ends_a_wait_or_a_download(searxng, reply):
    asked = threading.Event()
    searxng.answer = lambda request: asked.set() or reply
    engine = searcher(searxng)
    with ThreadPoolExecutor() as pool:
        search = pool.submit(engine.search, "kelp", 1)
        asked.wait()
        engine.close()
        assert search.result(timeout=10) == []
    assert engine.search("seaweed", 1) == []
    assert len(searxng.requests) == 1


def test_ssl_cert_file_names_the_authorities(tmp_path, monkeypatch):
    tls, authority = private_authority(tmp_path)
    with Searxng(kelp_hits(1), tls) as service:
        with pytest.raises(Failure, match=r"no trusted TLS certificate \(SSL_CERT_FILE"):
            searcher(service).search("kelp", 1)
        monkeypatch.setenv("SSL_CERT_FILE", authority)
        assert searcher(service).search("kelp", 1)
        for path, cause in ((tmp_path / "absent.pem", "cannot be read"), (__file__, "holds no certificate")):
            monkeypatch.setenv("SSL_CERT_FILE", str(path))
            with pytest.raises(Mistake, match=f"SSL_CERT_FILE names .* {cause}"):
                searcher(service).search("kelp", 1)
