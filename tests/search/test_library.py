from dataclasses import replace

import pytest

from focused.core.config import DEFAULTS
from focused.core.errors import Mistake
from focused.reports.filters import Filters
from focused.search import index, library
from focused.search.library import Library, SearchRequest
from focused.search.professions import profession_names, profession_of
from focused.search.query import Query
from focused.storage.marks import add_mark
from tests.support.encoder import encoder
from tests.support.folders import CLASSES, append_pages, filler, record

GROUPS = DEFAULTS["FOCUSED_SOURCE_GROUPS"]


def test_titles_and_frequent_words_rank_first(tmp_path, find):
    pages = [
        record("http://a.example/once", "Marsh", "heron " + "reed " * 50),
        record("http://a.example/often", "Marsh", "heron " * 4 + "reed " * 47),
        record("http://a.example/title", "Heron", "heron " + "reed " * 50),
    ]
    assert find("heron", append_pages(tmp_path, [*pages, *filler()])) == ["title", "often", "once"]


@pytest.fixture
def mixed(tmp_path):
    pages = [
        record("https://en.wikipedia.org/wiki", text="heron", country="US", published="2020-05-17"),
        record("https://www.birds.co.uk/pdf", text="heron", country="GB", content_type="application/pdf"),
        record("https://shop.birds.co.uk/shop", text="heron", country="GB", published="2024-12-31"),
        record("https://notwikipedia.org:8443/port", text="heron"),
    ]
    return append_pages(tmp_path, pages)


@pytest.mark.parametrize(
    ("given", "names"),
    [
        ({"country": "united kingdom"}, "pdf shop"),
        ({"country": "gb", "type": ".PDF"}, "pdf"),
        ({"site": "https://www.birds.co.uk/x"}, "pdf shop"),
        ({"site": "shop.birds.co.uk"}, "shop"),
        ({"site": "notwikipedia.org"}, "port"),
        ({"source": "wikipedia"}, "wiki"),
        ({"source": "other"}, "pdf port shop"),
        ({"since": "2025"}, "pdf port"),
        ({"until": "2024"}, "shop wiki"),
        ({"since": "2020/5/17", "until": "2020-05"}, "wiki"),
        ({"country": "FR"}, ""),
    ],
)
def test_filters(mixed, find, given, names):
    assert sorted(find("heron", mixed, filters=Filters.parse(given, GROUPS))) == names.split()


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"type": "pfd"}, "'pdf'"),
        ({"since": "2025-13"}, "a date"),
        ({"site": "a b"}, "no domain"),
        ({"source": "Gogle"}, "'Google'"),
    ],
)
def test_a_bad_filter_is_named(given, said):
    with pytest.raises(Mistake, match=said):
        Filters.parse(given, GROUPS)


def test_matches_are_counted_by_source_country_and_type(mixed, ask):
    answer = ask("heron", mixed)
    assert {name: count for name, count in answer.sources.items() if count} == {"Wikipedia": 1, "other": 3}
    assert answer.other_sites == {"birds.co.uk": 2, "notwikipedia.org": 1}
    assert (answer.countries, answer.types) == ({"GB": 2, "US": 1}, {"html": 3, "pdf": 1})


@pytest.mark.parametrize(
    "filters", [Filters(type="pdf"), Filters(country="GB", since="2025"), Filters(source="other", type="html")]
)
def test_choosing_a_count_gives_that_many_results(mixed, ask, filters):
    answer = ask("heron", mixed, filters=filters)
    for name, counts in {"source": answer.sources, "country": answer.countries, "type": answer.types}.items():
        assert counts
        for value, count in counts.items():
            assert ask("heron", mixed, filters=replace(filters, **{name: value})).total == count


def test_a_page_marked_off_topic_leaves_the_results_at_once(mixed, find):
    assert "shop" in find("heron", mixed)
    add_mark(mixed, "https://shop.birds.co.uk/shop", False)
    assert sorted(find("heron", mixed)) == ["pdf", "port", "wiki"]


@pytest.mark.parametrize("profession", [None, profession_of("biologist")])
def test_paging_shows_each_result_once(tmp_path, find, monkeypatch, profession):
    monkeypatch.setattr(library, "PERSONAL_POOL", 7)
    pages = [record(f"http://a.example/{n}", text="heron " * (n % 7 + 1) + "species" * (n % 9 == 0)) for n in range(25)]
    append_pages(tmp_path, pages)
    shown = [name for page in (1, 2, 3, 4) for name in find("heron", tmp_path, page=page, profession=profession)]
    assert sorted(map(int, shown)) == list(range(25))


def test_of_very_many_matches_the_likeliest_are_ranked(tmp_path, ask, monkeypatch):
    monkeypatch.setattr(index, "MOST_RANKED", 5)
    pages = [record(f"http://a.example/{n}", "Marsh", "reed " * 100 + "heron") for n in range(30)]
    answer = ask("heron", append_pages(tmp_path, [*pages, record("http://a.example/best", "Heron", "heron")]))
    assert (answer.total, answer.hits[0].title) == (31, "Heron")


def test_crawls_are_ranked_together_and_a_shared_page_comes_once(tmp_path, find, caplog):
    shared = record("http://a.example/shared", "Marsh", "heron heron heron reed")
    on_topic = append_pages(tmp_path / "herons", [shared, record("http://a.example/best", "Heron", "heron heron")])
    aside = append_pages(
        tmp_path / "other", [record("http://b.example/aside", "Taxes", "heron " + "tax " * 99), shared, *filler()]
    )
    (tmp_path / "broken").mkdir()
    assert find("heron", aside, tmp_path / "broken", on_topic) == ["best", "shared", "aside"]
    assert "leaves out" in caplog.text


def test_a_page_of_several_crawls_is_counted_once_and_found_by_any_of_its_versions(tmp_path, ask):
    old, new = (record("http://a.example/", text="heron", published=day) for day in ("2020-01-01", "2024-01-01"))
    folders = append_pages(tmp_path / "old", [old]), append_pages(tmp_path / "new", [new])
    for given in ({}, {"since": "2024"}):
        answer = ask("heron", *folders, filters=Filters.parse(given, GROUPS))
        assert (answer.total, len(answer.hits), sum(answer.sources.values())) == (1, 1, 1)


@pytest.mark.parametrize(
    ("profession", "first"),
    [
        ("software engineer", "code"),
        ("Teachers", "lessons"),
        ("a biologist", "taxonomy"),
        ("retired zoologist", "taxonomy"),
        ("I sell train tickets", "travel"),
    ],
)
def test_a_profession_brings_its_meaning_first(tmp_path, find, profession, first):
    append_pages(tmp_path, [*CLASSES, *filler()])
    assert find("class", tmp_path)[0] == "society"
    assert find("class", tmp_path, profession=profession_of(profession))[0] == first


def test_the_encoder_reranks_by_meaning(tmp_path, find):
    encoder()
    pages = [
        record(
            "http://a.example/word",
            "Tax forms",
            "File the return. A loan shark pays income tax.",
        ),
        record(
            "http://a.example/meaning",
            "Ocean predators",
            "The great white is a large shark, a fish that hunts seals at sea.",
        ),
    ]
    semantic = Library(DEFAULTS)
    indexes, _ = semantic.indexes([append_pages(tmp_path, [*pages, *CLASSES, *filler()])])

    def first(text, profession=None):
        return semantic.search(SearchRequest(Query.parse(text), profession), indexes).hits[0].url.rpartition("/")[2]

    assert (find("shark", tmp_path)[0], first("shark")) == ("word", "meaning")
    assert first("class", profession_of("I study beetles and frogs")) == "taxonomy"


def test_professions():
    assert all(profession_of(name).name == name for name in profession_names())
    assert profession_of("Programmer").hint == "programming"
    assert "taxonomy" in profession_of("biology student").words
    assert profession_of("chemistry teacher").hint == "chemistry teaching"
    assert [profession_of(name).name for name in ("dentist", "student")] == ["dentist", "student"]
    with pytest.raises(Mistake, match="telling words"):
        profession_of("I am the")
