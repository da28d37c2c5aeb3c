import pytest

from tests.support.mmdb import write_mmdb
from tests.support.providers import Hit, Searxng
from tests.support.web import A, B, C, Web, html, page, reply

HOME, NEIGHBOUR = "http://birds.example.com.bd", "http://birds.example.co.in"
DHAKA = "<footer>Motijheel, Dhaka, Bangladesh. +880 2 9551234</footer>"
LONDON = "<footer>London, United Kingdom. +44 20 7946 0000</footer>"
NOTICE = "countries are told by the other evidence"


@pytest.fixture
def servers(crawl):
    """Four servers with addresses of their own, reached without the proxy."""
    crawl.direct = True
    started = [Web(f"127.0.0.{number}") for number in range(2, 6)]
    yield started
    for server in started:
        server.stop()


def test_servers_are_placed_by_their_addresses_unless_their_pages_say_otherwise(servers, crawl, tmp_path):
    local, foreign, expatriate, cdn = servers
    places = {local.address: "BD", foreign.address: "SE", expatriate.address: "US", cdn.address: "BD"}
    database = write_mmdb(tmp_path / "test.mmdb", places)
    local.pages = {"/": page("/more", *(f"{server.url}/" for server in servers[1:])), "/more": page()}
    foreign.pages = {"/": page()}
    expatriate.pages = {"/": page("/bare", body=DHAKA), "/bare": page()}
    cdn.pages = {"/": reply(200, html(), CF_RAY="1")}
    result = crawl(f"FOCUSED_GEOIP_DB={database}", "FOCUSED_ALLOW_PRIVATE=1", seeds=local.url, country="bd")
    assert result.kept == [f"{local.url}/", f"{local.url}/more", f"{expatriate.url}/", f"{expatriate.url}/bare"]
    assert result.reasons == {f"{foreign.url}/": "other_country", f"{cdn.url}/": "other_country"}
    evidence = {record["url"]: record["country_evidence"] for record in result.records}
    assert evidence[f"{local.url}/"] == [{"kind": "address", "country": "BD", "weight": 3, "detail": local.address}]
    assert {piece["kind"] for piece in evidence[f"{expatriate.url}/"]} == {"address", "name", "place", "telephone"}
    assert NOTICE not in result.said


def test_every_crawl_gives_its_pages_a_country(servers, web, crawl, tmp_path):
    server = servers[0]
    database = write_mmdb(tmp_path / "test.mmdb", {server.address: {"country_code": "NP"}, web.address: "SE"})
    server.pages = {"/": page(f"{HOME}/", f"{A}/", f"{B}/")}
    web.pages = {f"{HOME}/": page(), f"{A}/": reply(200, html(), Content_Language="en-NZ"), f"{B}/": page()}
    result = crawl(f"FOCUSED_GEOIP_DB={database}", seeds=server.url)
    countries = {record["url"]: record["country"] for record in result.records}
    assert countries == {f"{server.url}/": "NP", f"{HOME}/": "BD", f"{A}/": "NZ", f"{B}/": None}  # not the proxy's SE
    assert result.said.count("behind a proxy") == result.said.count(NOTICE) == 1


def test_without_a_database_the_crawl_says_so_once(servers, crawl, tmp_path):
    server, crawl.env = servers[0], {"XDG_CACHE_HOME": str(tmp_path), "HOME": str(tmp_path)}
    server.pages = {"/": page("/more", body=DHAKA), "/more": page()}
    result = crawl(seeds=server.url, country="Bangladesh")
    assert len(result.kept) == 2
    assert result.said.count("scrapy download geoip") == result.said.count(NOTICE) == 1


def test_foreign_hosts_get_no_request_and_a_foreign_seed_is_only_followed(web, crawl):
    seed = "http://portal.example.co.uk"
    web.pages = {
        f"{seed}/": page("/asia"),
        f"{seed}/asia": page(f"{HOME}/", f"{NEIGHBOUR}/", f"{A}/", "http://birds.example.org.np/"),
        f"{HOME}/": page("/moved"),
        f"{HOME}/moved": reply(301, Location=f"{NEIGHBOUR}/moved"),
        f"{A}/": page("/more", body=LONDON),
        "http://birds.example.org.np/": page(),
    }
    result = crawl(seeds=seed, country="bd, Nepal")
    assert result.kept == [f"{HOME}/", "http://birds.example.org.np/"]
    assert not web.times(NEIGHBOUR)
    assert [url for url in web.asked if url.startswith(A)] == [f"{A}/"]
    assert {result.reasons[url] for url in (f"{seed}/", f"{NEIGHBOUR}/", f"{A}/", f"{A}/more")} == {"other_country"}
    assert "birds.example.co.in is in IN" in crawl.command("why", f"{NEIGHBOUR}/", crawl.out).said


def test_pages_that_came_before_their_sites_address_are_not_lost(web, crawl):
    web.pages = {
        f"{HOME}/": page(f"{A}/"),
        f"{A}/": page("/taxes"),
        f"{A}/taxes": page("/contact", subject="taxes"),
        f"{A}/contact": page(subject="taxes", body=DHAKA),
    }
    assert crawl(seeds=HOME, country="bd", spider="bfs").kept == [f"{A}/", f"{HOME}/"]
    assert web.asked == [f"{HOME}/", f"{A}/", f"{A}/taxes", f"{A}/contact", f"{A}/"]


def test_verdicts_on_hosts_survive_a_resume(web, crawl):
    web.pages = {
        f"{B}/": page(f"{C}/", f"{C}/queued|A ledger", body=DHAKA),
        f"{C}/": page(f"{B}/bare", body=LONDON),
        f"{C}/queued": page(),
        f"{B}/bare": page(f"{C}/more"),
        f"{C}/more": page(),
    }
    assert crawl(seeds=B, country="bd", max_pages=2).kept == [f"{B}/"]
    assert crawl(seeds=B, country="bd").kept == [f"{B}/", f"{B}/bare"]
    assert [url for url in web.asked if url.startswith(C)] == [f"{C}/"]
    assert {f"{C}/more", f"{C}/queued"} <= set(crawl(seeds=B, country="bd,uk").kept)


def test_seed_searches_name_the_country(web, crawl):
    web.pages, crawl.direct = {f"{HOME}/": page()}, True
    with Searxng([Hit(f"{HOME}/", "Birds", "Birds of Bangladesh")]) as engine:
        result = crawl(*(f"{name}={value}" for name, value in engine.settings.items()), seeds=None, country="bd")
    assert result.kept == [f"{HOME}/"]
    assert engine.queries
    assert all("Bangladesh" in query for query in engine.queries)


def test_a_database_of_the_wrong_kind_stops_the_crawl_before_it_starts(web, crawl, tmp_path):
    database = write_mmdb(tmp_path / "asn.mmdb", {"127.0.0.2": {"autonomous_system_number": (6, 1)}}, kind="Test-ASN")
    result = crawl(f"FOCUSED_GEOIP_DB={database}", country="bd")
    assert (result.status, result.said.count("\n"), web.hits) == (2, 1, [])
    assert "of the kind Test-ASN; use a country or city database" in result.said
