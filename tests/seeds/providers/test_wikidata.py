import pytest

from focused.core.errors import Failure
from focused.seeds.searcher import Searcher
from tests.support.directories import Item, Wikidata, claim
from tests.support.providers import Article, Reply
from tests.support.searching import USER_AGENT, config, searcher, urls
from tests.support.web import page

HOME, ABROAD, BANK, BUSINESS = (
    claim("P17", "Q902"),
    claim("P17", "Q668"),
    claim("P31", "Q22687"),
    claim("P31", "Q4830453"),
)


def site(name, *more, **qualifiers):
    return claim("P856", f"http://{name}.example.com.bd/", *more, **qualifiers)


def names(links):
    return [url.removeprefix("http://").partition(".")[0] for url in urls(links)]


@pytest.fixture
def wikidata():
    items = [
        Item("Q902", "Bangladesh", claims=[claim("P297", "BD")]),
        Item("Q22687", "bank"),
        Item("Q1", "Padma Bank", "commercial bank", [HOME, BANK, BUSINESS, site("padma")]),
        Item("Q2", "Delta Bank", "", [HOME, BANK, BUSINESS, site("old"), site("delta", "preferred")]),
        Item("Q3", "Hill Bank", "", [HOME, site("wrong", "deprecated"), site("former", P582="2020"), site("hill")]),
        Item("Q4", "Closed Bank", "", [HOME, site("closed"), claim("P576", "1999")]),
        Item("Q5", "Odd Bank", "", [HOME, claim("P856", None), claim("P856", "mailto:a@example.org")]),
        Item("Q6", "Foreign Bank", "", [ABROAD, BANK, site("foreign")]),
        Item("Q7", "A. Person", "bank manager", [HOME, claim("P31", "Q5"), site("person")]),
        Item("Q8", "মেঘনা", "", [HOME, BANK, site("meghna")], language="bn"),
        Item("Q9", "Jute Mills", "", [HOME, BUSINESS, site("jute")]),
        Item("Q10", "River Life", "insurance company", [HOME, site("life")]),
    ]
    with Wikidata(items) as service:
        yield service


def sites(service, *terms, **options):
    return searcher(service, **{"countries": ["BD"], **options}).sites(terms)["wikidata"]


def test_it_lists_the_countrys_current_sites_and_then_others_of_their_class(wikidata, waits):
    found = sites(wikidata, "banks", "insurance")
    assert names(found) == ["padma", "life", "delta", "hill", "meghna"]
    assert [(link.anchor, link.context) for link in found[::4]] == [("Padma Bank", "commercial bank"), ("", "bank")]


def test_without_a_country_it_lists_only_what_the_words_find(wikidata, waits):
    assert names(sites(wikidata, "bank", countries=[])) == ["padma", "delta", "hill", "foreign"]


def test_many_items_come_in_batches_up_to_the_limit(wikidata, waits):
    wikidata.hits += [Item(f"Q1{n:03}", "A school", "", [HOME, site(f"s{n}")]) for n in range(130)]
    assert len(sites(wikidata, "school", settings={"FOCUSED_DIRECTORY_RESULTS": 120})) == 120
    assert len(wikidata.requests) == 5


def test_a_term_cannot_add_a_filter(wikidata, waits):
    assert sites(wikidata, "haswbstatement:P31=Q22687") == []


@pytest.mark.parametrize(("contact", "searches"), [("", 3), ("you@example.org", 3), ("desk@library.test", 10)])
def test_without_a_contact_it_sends_few_requests(wikidata, waits, contact, searches):
    sites(wikidata, *"abcdefghijkl", settings={"FOCUSED_CONTACT": contact})
    assert len(wikidata.requests) == 1 + searches


def test_what_came_before_a_refusal_is_used(wikidata, waits, caplog):
    wikidata.faults += [None, None, None, Reply("", 429, {"Retry-After": "3600"})]
    assert names(sites(wikidata, "bank")) == ["padma", "delta", "hill"]
    assert "using what it had sent" in caplog.text
    with pytest.raises(Failure, match="knows no country with the code NP"):
        sites(wikidata, "bank", countries=["NP"])


@pytest.mark.parametrize(
    ("countries", "settings", "is_asked"),
    [
        (["BD"], {}, True),
        ([], {}, False),
        (["BD"], {"FOCUSED_SEARCH": "none"}, False),
        (["BD"], {"FOCUSED_WIKIPEDIA_URL": "https://wiki.example.org"}, False),
        (["BD"], {"FOCUSED_WIKIDATA_URL": ""}, False),
    ],
)
def test_a_country_crawl_asks_it_along_with_wikipedia(wikidata, waits, countries, settings, is_asked):
    engine = Searcher(config(**{"FOCUSED_WIKIDATA_URL": wikidata.url} | settings), USER_AGENT, countries=countries)
    assert bool(engine.sites(["bank"])) == bool(wikidata.requests) == is_asked


def test_a_crawl_starts_from_its_sites_as_well_as_wikipedias_and_the_best_first(wikidata, wikipedia, web, crawl):
    wikidata.hits.append(Item("Q11", "Bank of the river", "a poem", [HOME, site("poem")]))
    wikipedia.hits = [Article("Banks of Bangladesh", "", ["http://cited.example.com.bd/"])]
    web.otherwise = lambda url: page(subject="taxes")
    crawl.direct = True
    settings = (
        wikidata.settings | wikipedia.settings | {"FOCUSED_SEARCH": "wikipedia,wikidata", "CONCURRENT_REQUESTS": 1}
    )
    result = crawl(*(f"{name}={value}" for name, value in settings.items()), topic="banks", seeds=None, country="bd")
    asked = [url.removeprefix("http://").partition(".")[0] for url in web.asked]
    assert (result.status, set(asked)) == (0, {"padma", "delta", "hill", "meghna", "poem", "cited"})
    assert asked.index("padma") < asked.index("poem")
