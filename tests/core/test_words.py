import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from focused.core.words import link_words, terms, tokens, url_words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The heron's NEST, 1999", ["the", "heron", "s", "nest", "1999"]),
        ("C++ and C#, not basic+", ["c++", "and", "c#", "not", "basic"]),
        ("বাংলাদেশের পাখি", ["বাংলাদেশের", "পাখি"]),
        ("पक्षियों का गीत", ["पक्षियों", "का", "गीत"]),
        ("珊瑚礁 DNA鳥", ["珊瑚", "瑚礁", "dna", "鳥"]),
        ("海のサンゴ礁とシステム", ["海", "の", "サンゴ", "礁", "と", "システ", "ステム"]),
        ("นกบิน", ["นก", "กบิ", "บิน"]),
        ("Ｃｏｒａｌ ﬁsh mi\u00adgra\u00adtion", ["coral", "fish", "migration"]),
        ("İzmir", ["izmir"]),
        (f"short {'x' * 41}", ["short"]),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        (None, "the migrating birds", "Bird migration"),
        ("es", "los arrecifes de coral", "Arrecife coral"),
        ("es-MX", "pájaros", "pajaro"),
        ("fr", "l'oiseau des récifs", "oiseaux récif"),
        ("de", "die Vögel", "Vogel"),
        ("nb", "fuglene", "fugl"),
        (None, "птицы и рифы", "птица риф"),
        (None, "পাখিদের এবং বাংলাদেশের", "পাখি বাংলাদেশ"),
        (None, "الطُّيُور", "الطيور"),
        ("vi", unicodedata.normalize("NFD", "rạn"), "rạn"),
    ],
)
def test_forms_of_a_word_are_one_term(language, one, other):
    assert terms(one, language) == terms(other, language) != {}


@pytest.mark.parametrize(
    ("word", "text"), [("鳥", "渡り鳥の観察"), ("珊瑚礁", "保护珊瑚礁生态"), ("산호초", "산호초는 아름답다")]
)
def test_a_word_is_found_in_text_without_spaces(word, text):
    assert set() < terms(word).keys() <= terms(text).keys()


def test_terms_are_counted():
    assert terms("Birds, a bird (BIRD) and 12 nests.") == {"bird": 3, "nest": 1}


@given(st.text(st.characters()), st.sampled_from([None, "en", "tr", "bn", "zz", ""]))
def test_any_text_has_terms_that_add_up(text, language):
    once = terms(text, language)
    assert terms(f"{text}\n{text}", language) == once + once
    assert not any(" " in term for term in once)


@given(st.text("abCc+#' -.,é東京১ে7\u00a0"))
def test_cutting_a_text_at_punctuation_changes_no_term(text):
    assert terms(text) == terms(" ".join(tokens(text)))


def test_url_words():
    assert url_words("http://a.org/2020/nature/seaBirds_of-Per%C3%BA.html?id=7") == "nature sea Birds of Perú id"
    assert url_words("http://www.birdlife.org/index.php") == "birdlife"


def test_a_url_adds_only_what_its_anchor_lacks():
    assert link_words("Grey herons", "http://a.org/wiki/Grey_heron") == "Grey herons"
    assert link_words("Read more", "http://a.org/birds/heron") == "Read more birds heron"
    assert link_words("", "http://a.org/birds/17") == "birds"
