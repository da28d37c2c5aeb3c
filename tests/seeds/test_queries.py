import pytest
from hypothesis import given
from hypothesis import strategies as st

from focused.seeds.queries import MAX_CHARACTERS, MAX_WORDS, plain, with_phrases


@pytest.mark.parametrize("text", ["coral reefs", "C++ C# node.js", "l'eau e-mail R&D", "বাংলাদেশের অর্থনীতি", "珊瑚礁"])
def test_words_are_left_as_they_are(text):
    assert plain(text) == text


def test_operators_are_not():
    assert plain("!wp <3 insource:/a.*/ NOT -b ~c d*\r\n|e") == "wp 3 insource a not b c d e"


@given(st.text() | st.text("ab !:-\"'.", max_size=900) | st.text("珊瑚", min_size=300))
def test_any_text_gives_a_short_query_of_plain_words(text):
    query = plain(text)
    assert len(query) <= MAX_CHARACTERS
    assert len(query.split()) <= MAX_WORDS
    assert not set(query) & set('!:"|*~<>()\n')
    assert not any(word[0] in "-+'" for word in query.split())


@pytest.mark.parametrize(
    ("text", "sent"),
    [('“giant kelp” site:x "!!a b" c', '"giant kelp" site x "a b" c'), ('a "b c', "a b c"), ('"" "!"', "")],
)
def test_only_balanced_quotes_are_kept_as_phrases(text, sent):
    assert with_phrases(text) == sent
