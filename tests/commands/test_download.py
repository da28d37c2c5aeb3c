import gzip
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from focused.core.errors import Failure, Mistake
from focused.documents.countries import dbip
from focused.documents.countries.geoip import GeoIP
from tests.support.certificates import private_authority
from tests.support.encoder import encoder
from tests.support.mmdb import write_mmdb
from tests.support.providers import Reply, Service

TODAY = datetime.now(UTC)
THIS_MONTH = f"/free/dbip-country-lite-{TODAY:%Y-%m}.mmdb.gz"
LAST_MONTH = f"/free/dbip-country-lite-{TODAY.replace(day=1) - timedelta(days=1):%Y-%m}.mmdb.gz"


class Files(Service):
    def __init__(self, replies, tls=None):
        super().__init__(tls=tls)
        self.replies = replies

    def answer(self, request):
        return self.replies.get(request.path, Reply("Not found", 404))


@pytest.fixture
def packed(tmp_path):
    return gzip.compress(write_mmdb(tmp_path / "source.mmdb", {"127.0.0.2": "BD"}).read_bytes())


@pytest.fixture
def target(tmp_path, monkeypatch):
    path = tmp_path / "cache" / "country.mmdb"
    monkeypatch.setattr(dbip, "downloaded_path", lambda: path)
    return path


@pytest.fixture
def download(crawl):
    def run(*args, **env):
        crawl.direct, crawl.env = True, env
        return crawl.command("download", *args)

    return run


def test_geoip_is_saved_with_its_credit(download, tmp_path, packed):
    with Files({THIS_MONTH: Reply(packed)}) as server:
        setting = f"FOCUSED_GEOIP_URL={server.url}/free/"
        result = download("geoip", "-s", setting, XDG_CACHE_HOME=str(tmp_path), HOME=str(tmp_path))
    assert result.status == 0, result.said
    assert "DB-IP (https://db-ip.com)" in result.stdout
    assert "CC BY 4.0" in result.stdout
    assert server.requests[0].headers["User-Agent"].startswith("focused/")
    (path,) = tmp_path.rglob("dbip-*")
    assert str(path) in result.stdout
    with closing(GeoIP(path)) as database:
        assert database.country("127.0.0.2") == "BD"


def test_early_in_a_month_the_edition_before_is_taken(target, packed):
    with Files({LAST_MONTH: Reply(packed)}) as server:
        assert dbip.download_database(f"{server.url}/free", "test") == target
    assert [request.path for request in server.requests] == [THIS_MONTH, LAST_MONTH]
    assert target.read_bytes() == gzip.decompress(packed)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (lambda packed: Reply("", 404), "no edition for"),
        (lambda packed: Reply("", 503), "HTTP 503"),
        (lambda packed: Reply("<h1>Sign in to the network</h1>"), "no country database"),
        (lambda packed: Reply(gzip.compress(b"text")), "no country database"),
        (lambda packed: Reply(packed[:-20]), "broke off"),
        (lambda packed: Reply(packed[:-20], headers={"Content-Length": len(packed)}), "broke off"),
        (lambda packed: Reply(gzip.compress(bytes(3 << 20))), "more than 2 MiB"),
    ],
)
def test_a_failed_download_leaves_the_old_database(target, packed, monkeypatch, reply, message):
    monkeypatch.setattr(dbip, "MAX_BYTES", 2 << 20)
    target.parent.mkdir()
    target.write_bytes(b"old")
    with Files({THIS_MONTH: reply(packed)}) as server, pytest.raises(Failure, match=message):
        dbip.download_database(f"{server.url}/free", "test")
    assert {path.name: path.read_bytes() for path in target.parent.iterdir()} == {target.name: b"old"}


def test_a_source_that_is_no_url(target):
    with pytest.raises(Mistake, match="FOCUSED_GEOIP_URL"):
        dbip.download_database("downloads/free", "test")


def test_model_names_the_folder_that_holds_the_encoder(download):
    encoder()
    result = download("model")
    assert result.status == 0, result.said
    assert Path(result.stdout.partition(" ready in ")[2].strip(), "tokenizer.json").is_file()


def test_model_that_cannot_be_had_is_one_line(download, tmp_path):
    with Files({}) as hub:
        result = download(
            "model", HF_ENDPOINT=hub.url, HF_HOME=str(tmp_path), XDG_CACHE_HOME=str(tmp_path), HOME=str(tmp_path)
        )
    assert (result.status, result.said.count("\n")) == (1, 1)
    assert "could not be downloaded" in result.said


@pytest.mark.parametrize(("args", "message"), [([], "model, geoip"), (["geoip", "modle"], "did you mean 'model'")])
def test_a_wrong_name_downloads_nothing(download, args, message):
    with Files({}) as server:
        result = download(*args, "-s", f"FOCUSED_GEOIP_URL={server.url}")
    assert (result.status, server.requests) == (2, [])
    assert message in result.said


@pytest.mark.parametrize("is_trusted", [False, True])
def test_downloads_trust_the_authorities_in_ssl_cert_file(download, tmp_path, packed, is_trusted):
    tls, authority = private_authority(tmp_path)
    env = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "HF_HOME"), str(tmp_path))
    env |= {"SSL_CERT_FILE": authority} if is_trusted else {}
    with Files({THIS_MONTH: Reply(packed)}, tls) as server:
        result = download("geoip", "-s", f"FOCUSED_GEOIP_URL={server.url}/free", **env)
        model = download("model", HF_ENDPOINT=server.url, **env)
    assert (result.status == 0, "HTTP 404" in model.said) == (is_trusted, is_trusted)
    assert ("certificate" in result.said, "certificate" in model.said) == (not is_trusted, not is_trusted)
