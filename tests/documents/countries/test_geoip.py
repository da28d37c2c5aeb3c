import csv
import gzip
from contextlib import closing

import pytest

from focused.core.errors import Mistake
from focused.documents.countries import geoip
from focused.documents.countries.geoip import GeoIP, behind_cdn, open_database
from tests.support.mmdb import write_mmdb
from tests.support.needs import shared


@pytest.mark.parametrize("name", ["GeoLite2-Country-Test.mmdb", "GeoIP2-City-Test.mmdb"])
def test_maxminds_samples(name):
    with shared("sets", "geoip", "expected.csv").open() as file:
        expected = {row["ip"]: row["country"] for row in csv.DictReader(file)}
    with closing(GeoIP(shared("sets", "geoip", name))) as database:
        assert {address: database.country(address) for address in expected} == expected


@pytest.mark.parametrize("kind", ["DBIP-Country-Lite", "DBIP-City-Lite", "GeoIP2-Enterprise", "country ipv4"])
@pytest.mark.parametrize(
    "record", ["BD", {"country_code": "bd"}, {"country": "BD"}, {"country": "Bangladesh", "country_code": "BD"}]
)
def test_nested_and_flat_records(tmp_path, kind, record):
    records = {"127.0.0.1": "NP", "127.0.0.2": record, "127.0.0.6": "ZZ"}
    with closing(GeoIP(write_mmdb(tmp_path / "a.mmdb", records, kind))) as database:
        found = [database.country(address) for address in (*records, "127.0.0.7", "::1", "nonsense")]
    assert found == ["NP", "BD", None, None, None, None]


def test_a_database_without_countries_is_named_for_what_it_is():
    with pytest.raises(Mistake, match="of the kind GeoLite2-ASN; use a country or city database"):
        GeoIP(shared("sets", "geoip", "GeoLite2-ASN-Test.mmdb"))


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("a.mmdb", lambda good: b"", "damaged"),
        ("a.mmdb", lambda good: good[: len(good) // 2], "damaged"),
        ("a.mmdb", lambda good: b"\xff" * 60 + good[60:], "damaged"),
        ("a.csv", lambda good: b"1.0.0.0,1.0.0.255,AU\n", "no .mmdb file"),
        ("a.mmdb.gz", gzip.compress, "unpack it first"),
    ],
)
def test_a_file_that_is_no_database(tmp_path, name, spoil, message):
    path = write_mmdb(tmp_path / name, {"127.0.0.2": "BD"})
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(Mistake, match=message):
        open_database(str(path))


def test_a_path_that_is_no_file(tmp_path):
    with pytest.raises(Mistake, match="No such file"):
        open_database(str(tmp_path / "absent.mmdb"))
    with pytest.raises(Mistake, match="Is a directory"):
        open_database(str(tmp_path))


def test_the_downloaded_database_is_the_default_and_its_damage_stops_nothing(tmp_path, monkeypatch, caplog):
    path = tmp_path / "downloaded.mmdb"
    monkeypatch.setattr(geoip, "downloaded_path", lambda: path)
    assert open_database("") is None
    write_mmdb(path, {"127.0.0.2": "BD"})
    with closing(open_database("")) as database:
        assert database.country("127.0.0.2") == "BD"
    path.write_bytes(b"junk")
    assert open_database("") is None
    assert "scrapy download geoip" in caplog.text


def test_cdns_are_told_by_their_headers():
    assert behind_cdn({"cf-ray": "1"})
    assert behind_cdn({"server": "AkamaiGHost"})
    assert behind_cdn({"via": "1.1 abc.cloudfront.net (CloudFront)"})
    assert not behind_cdn({"server": "nginx", "via": "1.1 varnish"})
