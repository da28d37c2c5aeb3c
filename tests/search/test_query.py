import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from focused.core.config import DEFAULTS
from focused.core.errors import Mistake
from focused.search.highlight import SNIPPET, Highlighter
from focused.search.library import Library, SearchRequest
from focused.search.query import MAX_CHARACTERS, MAX_TERMS, Query
from tests.support.folders import append_pages, record

TEXTS = {
    "en": "Bleached corals recover in cool cities. The WHO says so.",
    "order": "Corals bleached; to be or not to be.",
    "fr": "Le récif de l'île est près du café.",
    "de": "Die Straße führt zum Riff.",
    "ru": "Коралловые рифы живут в тёплом море.",
    "el": "Ο κοραλλιογενής ύφαλος.",
    "ar": "الشِّعاب المرجانية",
    "bn": "কেন্দ্রীয় ব্যাংক সুদের হার ঠিক করে।",
    "zh": "我们保护珊瑚礁和海洋。",
    "ja": "サンゴ礁の白化はNASAも調べた。",
    "ko": "산호초는 바다에 있다.",
    "th": "แนวปะการังสวยงาม",
    "cpp": "Templates in C++ are hard.",
    "cs": "Generics in C# are easy.",
    "c": "Pointers in C, and the ﬁrst e-mail.",
}


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    pages = [record(f"http://a.example/{name}", "Page", text) for name, text in TEXTS.items()]
    library = Library(DEFAULTS | {"FOCUSED_RELEVANCE": "lexical"})
    indexes, _ = library.indexes([append_pages(tmp_path_factory.mktemp("crawl"), pages)])
    yield lambda text: library.search(SearchRequest(Query.parse(text)), indexes).hits
    library.close()


@pytest.mark.parametrize(
    ("text", "names", "marked"),
    [
        ("coral bleaching", "en order", "Bleached"),
        ('"bleached corals"', "en", "Bleached corals"),
        ("“corals bleached”", "order", "Corals bleached"),
        ("coral -recover", "order", "Corals"),
        ('coral -"cool city"', "order", "Corals"),
        ("what is the city of corals?", "en", "cities"),
        ("to be or not to be", "order", "not"),
        ("WHO coral", "en", "WHO"),
        ('"cool', "en", "cool"),
        ("RECIF cafe", "fr", "récif"),
        ("re\u0301cif", "fr", "récif"),
        ("strasse", "de", "Straße"),
        ("Straße", "de", "Straße"),
        ("рифами", "ru", "рифы"),
        ("теплом", "ru", "тёплом"),
        ("ΥΦΑΛΟΣ", "el", "ύφαλος"),
        ("الشعاب", "ar", "الشِّعاب"),
        ("ব্যাংকের", "bn", "ব্যাংক"),
        ("珊瑚礁", "zh", "珊瑚"),
        ("海", "zh", "海"),
        ("白化 nasa", "ja", "NASA"),
        ("ｻﾝｺﾞ", "ja", "サン"),
        ("산호초", "ko", "산호"),
        ("ปะการัง", "th", "ปะ"),
        ("c++", "cpp", "C++"),
        ("C#", "cs", "C#"),
        ("c", "c", "C"),
        ("e-mail", "c", "mail"),
        ("first", "c", None),
        ("title:coral* OR (NEAR", "", None),
        ("-coral", "", None),
        ("!!! ???", "", None),
    ],
)
def test_a_query_finds_its_words_in_any_script(search, text, names, marked):
    hits = sorted(search(text), key=lambda hit: hit.url)
    assert [hit.url.rpartition("/")[2] for hit in hits] == names.split()
    assert not marked or (marked, True) in hits[0].snippet


@settings(max_examples=300)
@given(st.text(st.one_of(st.characters(), st.sampled_from('"-*:^(){} c+#\0\ud800')), max_size=30))
def test_any_text_is_a_query(search, text):
    assert len(search(text)) <= len(TEXTS)
    assert "".join(piece for piece, _ in Highlighter(Query.parse(text)).mark(text)) == text


def test_the_limits_of_a_query():
    assert len(Query.parse(" ".join(f"w{n}" for n in range(100))).terms) == MAX_TERMS
    with pytest.raises(Mistake, match="2,000 characters"):
        Query.parse("a" * (MAX_CHARACTERS + 1))


def test_the_snippet_is_the_sentence_with_most_of_the_words():
    text = "A heron stood. " + "Nothing happened. " * 50 + "Then the heron ate a frog. " + "It slept. " * 50
    snippet = "".join(piece for piece, _ in Highlighter(Query.parse("frogs herons")).snippet(text))
    assert snippet.startswith("Then the heron ate a frog.")
    assert snippet.endswith("…")
    assert len(snippet) <= SNIPPET + 1


def test_only_forms_of_the_word_are_marked():
    pieces = Highlighter(Query.parse("cat")).mark("Cats concatenate a catalogue for the bobcat")
    assert [text for text, is_match in pieces if is_match] == ["Cats"]
