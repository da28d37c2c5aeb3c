import pytest

from focused.core.seedlists import read_seeds
from tests.support.directories import CommonCrawl
from tests.support.providers import Article, Hit, Searxng, Wikipedia
from tests.support.web import A, B, C, Web, page


@pytest.fixture
def seeds(crawl):
    crawl.direct = True

    def run(service, *words):
        settings = [*crawl.SETTINGS, *(f"{name}={value}" for name, value in service.settings.items())]
        return crawl.command("seeds", *words, *(f"-s{setting}" for setting in settings))

    return run


def test_it_prints_a_ranked_list_that_a_crawl_reads(web, seeds, tmp_path):
    web.pages = {
        f"{A}/": page(f"{C}/atlas|Birds atlas", title="Birds, \x1b[2J see http://evil.example.org/; now"),
        f"{B}/a,b": page(f"{C}/atlas|Birds atlas"),
        f"{B}/tax": page(subject="taxes"),
        f"{C}/atlas": page(),
    }
    private = Web()
    hits = [Hit(url, "Birds") for url in (f"{B}/tax", f"{A}/dead", f"{private.url}/", f"{A}/", f"{B}/a,b")]
    with Searxng(hits) as engine:
        result = seeds(engine, "birds")
    private.stop()
    saved = tmp_path / "seeds.txt"
    saved.write_text(result.stdout)
    *good, last = read_seeds(str(saved))
    assert (set(good), last) == ({f"{A}/", f"{B}/a,b", f"{C}/atlas"}, f"{B}/tax")
    assert "linked from 2 results" in result.stdout
    assert "\x1b" not in result.said
    assert not private.hits


def test_language_country_and_limit_without_fetching(web, seeds):
    with Wikipedia([Article("Aves de España", "", [f"{A}/", f"{B}/"])]) as wikipedia:
        result = seeds(wikipedia, "aves", "--language=Spanish", "--country=spain", "-n2", "--no-fetch")
    assert wikipedia.queries == ["aves España"]
    assert [line.split()[0] for line in result.stdout.splitlines()] == [
        f"{wikipedia.url}/es/wiki/Aves_de_Espa%C3%B1a",
        f"{A}/",
    ]
    assert not web.hits


def test_reverse_search(seeds):
    with Searxng([Hit(f"{B}/links", "Good sites", "see a.example.org")]) as engine:
        result = seeds(engine, "--linking-to", "a.example.org")
    assert result.stdout == f"{B}/links  # Good sites (points at a.example.org)\n"


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [([], 2, "name a topic"), (["birds", "-n", "lots"], 2, "--limit"), (["birds"], 1, "search.formats")],
)
def test_what_goes_wrong_is_one_line(seeds, words, status, said):
    with Searxng() as engine:
        engine.json_allowed = False
        result = seeds(engine, *words)
    assert (result.status, len(result.said.splitlines())) == (status, 1)
    assert said in result.said


def test_common_crawl_lists_a_sites_pages_and_a_countrys_hosts(seeds, crawl, web):
    crawl.env["XDG_CACHE_HOME"] = crawl.env["HOME"] = str(crawl.folder)
    captures = ["http://wildbirds.org.bd/", "http://park.org.bd/fees", "http://park.org.bd/birds", "http://birds.org/"]
    with CommonCrawl(captures) as index:
        pages = seeds(index, "birds", "--under", "https://park.org.bd", "-sFOCUSED_SEARCH=none")
        hosts = seeds(index, "birds", "--country", "bd", "--no-fetch")
    assert [line.split()[0] for line in pages.stdout.splitlines()] == captures[2:0:-1]
    assert {line.split()[0] for line in hosts.stdout.splitlines()} == {captures[0], "http://park.org.bd/"}
    assert (len(index.requests), web.hits) == (3, [])
