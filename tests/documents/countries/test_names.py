import pycountry
import pytest
from hypothesis import given
from hypothesis import strategies as st

from focused.core.errors import Mistake
from focused.documents.countries.names import country_codes, country_name, language_codes


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("BD", ["bd", "BD", "bgd", " Bangladesh ", "BANGLADESH", "বাংলাদেশ", "Bangladés", "🇧🇩", "'bd'", ".bd"]),
        ("GB", ["uk", "U.K.", "gb", "the United Kingdom", "Britain", "England"]),
        ("US", ["USA", "U.S.A.", "united states of america", "Estados Unidos", "united-states"]),
        ("CI", ["Ivory Coast", "Côte d’Ivoire", "cote d'ivoire"]),
        ("DE", ["Deutschland", "Allemagne", "Германия", "ドイツ"]),
        ("TR", ["Turkey", "Türkiye", "TÜRKİYE"]),
        ("LC", ["St. Lucia", "Saint Lucia"]),
        ("TT", ["Trinidad & Tobago", "trinidad and tobago"]),
        ("RU", ["Russia", "Russian Federation"]),
        ("NA", ["na", "Namibia"]),
        ("ST", ["st"]),
        ("XK", ["xk", "Kosovo"]),
    ],
)
def test_countries_as_people_type_them(code, names):
    assert country_codes(names) == [code]


def test_a_name_that_was_split_at_its_comma():
    assert country_codes(["Korea", " Republic of", "Niger", "Nigeria"]) == ["KR", "NE", "NG"]


def test_every_country_is_found_by_the_name_that_is_shown():
    codes = [country.alpha_2 for country in pycountry.countries]
    assert country_codes([country_name(code) for code in codes]) == codes


def test_shown_names():
    assert [country_name(code) for code in ("bd", "HK", "TT")] == ["Bangladesh", "Hong Kong", "Trinidad and Tobago"]
    assert [country_name("DE", language) for language in ("es", "zz")] == ["Alemania", "Germany"]


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("es", ["es", "es-MX", "es_419", "spa", "Spanish", "español", "espanol", "Spanisch", "es_ES.UTF-8"]),
        ("bn", ["Bengali", "Bangla", "বাংলা", "ben"]),
        ("zh", ["zh-Hant-TW", "Chinese", "chi", "Mandarin", "中文"]),
        ("no", ["nb", "nb-NO", "Norwegian"]),
        ("el", ["Greek", "Ελληνικά"]),
        ("yue", ["yue", "Cantonese"]),
    ],
)
def test_languages_as_people_type_them(code, names):
    assert language_codes(names) == [code]


@pytest.mark.parametrize(
    ("look_up", "name", "message"),
    [
        (country_codes, "Bangladsh", "did you mean 'Bangladesh'"),
        (country_codes, "zz", "unknown country 'zz'"),
        (country_codes, "", "unknown country ''"),
        (country_codes, "x" * 100_000, "unknown country 'xxx"),
        (language_codes, "Spansh", "did you mean 'Spanish'"),
        (language_codes, "jp", "did you mean 'ja'"),
        (language_codes, "xx-YY", "unknown language 'xx'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unknown_name_is_one_short_line(look_up, name, message):
    with pytest.raises(Mistake, match=message) as caught:
        look_up([name])
    assert len(str(caught.value)) < 200


@given(st.text(max_size=12))
def test_any_text_gives_a_code_or_a_mistake(text):
    try:
        (code,) = country_codes([text])
    except Mistake:
        return
    assert country_codes([code]) == [code]
