import re
import socket
import time
from pathlib import Path

import pytest
from scrapy.settings import Settings

from focused.api import doctor
from focused.core.config import read_config
from focused.documents.countries import geoip
from tests.support.certificates import private_authority
from tests.support.encoder import empty_caches, encoder
from tests.support.mmdb import write_mmdb
from tests.support.needs import program
from tests.support.providers import Brave, Hit, Searxng
from tests.support.redis import RedisServer

SECRET = "s3cr3t"
QUIET = {"FOCUSED_SEARCH": "none", "FOCUSED_RELEVANCE": "lexical", "FOCUSED_BROWSER": "/no/such/browser"}


@pytest.fixture(autouse=True)
def bare_machine(monkeypatch, tmp_path):
    monkeypatch.setattr(geoip, "downloaded_path", lambda: tmp_path / "absent.mmdb")
    for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def closed_port():
    with socket.socket() as held:  # bound, so that nothing else can listen there
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def found(subject, **settings):
    """What the doctor says on one subject, once it is clear that no line holds the secret."""
    findings = list(doctor.examine(read_config(Settings(QUIET | settings))))
    assert SECRET not in str(findings)
    return "\n".join(f"{finding.state} {finding.detail}" for finding in findings if finding.subject == subject)


def test_a_sound_install(crawl, web, tmp_path):
    encoder()
    database = write_mmdb(tmp_path / "test.mmdb", {"127.0.0.2": "BD"})
    crawl.direct = True
    with Searxng([Hit("http://a.example/", "Water")]) as engine:
        settings = engine.settings | {"FOCUSED_GEOIP_DB": database, "FOCUSED_BROWSER": program("chromium")}
        result = crawl.command("doctor", *(f"--set={name}={value}" for name, value in settings.items()))
    states = {line.split()[1]: line.split()[0] for line in reversed(result.stdout.splitlines())}
    subjects = ("install", "settings", "model", "browser", "geoip", "proxy", "providers")
    assert states == dict.fromkeys(subjects, "ok") | {"redis": "off"}, result.said
    assert (result.status, web.asked) == (0, [])


def test_a_failed_check_sets_the_exit_status_and_the_rest_go_on(crawl):
    result = crawl.command("doctor", *(f"--set={n}={v}" for n, v in (QUIET | {"FOCUSED_RENDER": "auto"}).items()))
    assert result.status == 1
    assert "FAIL  browser" in result.stdout
    assert result.stdout.splitlines()[-1].startswith("off   providers")


def test_a_broken_library_is_a_finding(monkeypatch):
    monkeypatch.setattr(doctor, "_NATIVE", ["no_such_library"])
    assert "FAIL ModuleNotFoundError: No module named 'no_such_library'" in found("install")


def test_settings_are_named_without_their_values():
    assert "FOCUSED_CONTACT" in found("settings", FOCUSED_CONTACT=f"{SECRET}@example.org")
    assert "note FOCUSED_CONTACT is a placeholder" in found("settings", FOCUSED_CONTACT="you@example.org")


def test_a_model_that_is_absent_or_damaged(tmp_path, monkeypatch):
    with empty_caches(monkeypatch, tmp_path):
        assert found("model", FOCUSED_RELEVANCE="semantic").startswith("note the encoder has not been downloaded")
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("junk")
    assert found("model", FOCUSED_RELEVANCE="semantic", FOCUSED_ENCODER=str(tmp_path)).startswith("FAIL")


def test_geoip_databases(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    old = write_mmdb(tmp_path / "old.mmdb", {"127.0.0.2": "BD"}, built=time.time() - 2 * 365 * 86400)
    assert found("geoip").startswith("off")
    assert "(~/old.mmdb); it is old" in found("geoip", FOCUSED_GEOIP_DB=str(old))
    assert found("geoip", FOCUSED_GEOIP_DB=__file__).startswith("FAIL")


@pytest.mark.parametrize(
    ("proxy", "finding"),
    [
        ("http://user:{secret}@127.0.0.1:{open}", "ok http_proxy: 127.0.0.1:{open} takes connections"),
        ("user:{secret}@127.0.0.1:{closed}", "FAIL http_proxy: 127.0.0.1:{closed} takes no connection"),
        ("http://{secret}:1/2@127.0.0.1:{open}", "FAIL http_proxy is no URL"),
        ("socks5://user:{secret}@127.0.0.1:{open}", "FAIL http_proxy is no URL"),
    ],
)
def test_proxies(proxy, finding, web, closed_port, monkeypatch):
    values = {"secret": SECRET, "open": web.port, "closed": closed_port}
    monkeypatch.setenv("http_proxy", proxy.format(**values))
    assert found("proxy").startswith(finding.format(**values))


def test_an_https_proxy_must_speak_tls_with_a_trusted_certificate(tmp_path, monkeypatch):
    tls, authority = private_authority(tmp_path)
    with Searxng(tls=tls) as secure, Searxng() as plain:
        monkeypatch.setenv("https_proxy", secure.url)
        assert "is not trusted" in found("proxy")
        monkeypatch.setenv("SSL_CERT_FILE", authority)
        assert found("proxy").startswith("ok")
        monkeypatch.setenv("https_proxy", plain.url.replace("http", "https"))
        assert found("proxy").startswith("FAIL")


def test_redis(tmp_path, closed_port):
    def says(credentials, port):
        return found("redis", FOCUSED_REDIS_URL=f"redis://{credentials}@127.0.0.1:{port}")

    with RedisServer(tmp_path, password=SECRET) as redis:
        for user, denied in (("guest", "-info"), ("reader", "-@scripting")):
            redis.client.execute_command("ACL", "SETUSER", user, "on", f">{SECRET}", "~*", "+@all", denied)
        assert re.fullmatch(r"ok Redis [\d.]+ answers", says(f":{SECRET}", redis.port))
        assert says(f"guest:{SECRET}", redis.port) == "ok Redis server answers"
        assert says(f"reader:{SECRET}", redis.port).startswith("FAIL Redis does not let this user run scripts")
        assert re.match("FAIL .* refuses the user or password", says(f":{SECRET}2", redis.port))
    assert re.match("FAIL .* cannot use Redis", says(f":{SECRET}", closed_port))
    assert says(f":{SECRET}/x", closed_port).startswith("FAIL FOCUSED_REDIS_URL must look like")


def test_providers(monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", SECRET)
    with Searxng([Hit("http://a.example/", "Water")]) as searxng, Brave() as brave:
        settings = searxng.settings | brave.settings | {"FOCUSED_SEARCH": "searxng,brave"}
        settings["FOCUSED_SEARXNG_URL"] = searxng.url.replace("//", f"//user:{SECRET}@")
        lines = found("providers", **settings).splitlines()
    assert [line.partition(":")[0] for line in lines] == ["ok searxng", "FAIL brave"]
    assert brave.requests
