"""Countries and languages, from their codes or their names as people type them."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache

from focused.core.errors import Mistake, did_you_mean

MAX_NAME_LENGTH = 100

# Names are understood in these languages, and each country's and language's name in its own.
_WORLD_LANGUAGES = ("en", "es", "fr", "de", "pt", "it", "nl", "ru", "ar", "zh", "ja", "ko", "hi", "bn", "id", "tr")
# Common names that differ from ISO's. The first is the one that is shown.
EVERYDAY_NAMES = {
    "AE": ("United Arab Emirates", "UAE", "Emirates"),
    "BA": ("Bosnia and Herzegovina", "Bosnia"),
    "CD": ("DR Congo", "DRC", "Democratic Republic of the Congo", "Democratic Republic of Congo"),
    "CG": ("Republic of the Congo", "Republic of Congo"),
    "CI": ("Côte d'Ivoire", "Ivory Coast"),
    "CN": ("China", "PRC"),
    "GB": ("United Kingdom", "UK", "Britain", "Great Britain", "England", "Scotland", "Wales", "Northern Ireland"),
    "HK": ("Hong Kong",),
    "KR": ("South Korea", "Korea", "Republic of Korea"),
    "MK": ("North Macedonia", "Macedonia"),
    "MM": ("Myanmar", "Burma"),
    "MO": ("Macao", "Macau"),
    "NL": ("Netherlands", "Holland"),
    "PS": ("Palestine",),
    "SA": ("Saudi Arabia", "KSA"),
    "SZ": ("Eswatini", "Swaziland"),
    "TL": ("Timor-Leste", "East Timor"),
    "TR": ("Türkiye", "Turkey"),
    "US": ("United States", "USA", "America"),
    "VA": ("Vatican City", "Vatican", "Holy See"),
    "XK": ("Kosovo", "XKX"),
}
_EVERYDAY_LANGUAGES = {"farsi": "fa", "mandarin": "zh", "castellano": "es", "filipino": "tl", "greek": "el"}
_SAME_LANGUAGE = {"fil": "tl", "cmn": "zh", "iw": "he", "in": "id", "ji": "yi", "mo": "ro", "nb": "no", "nn": "no"}
# Country codes that people mistake for language codes.
_MISTAKEN = {"cn": "zh", "cz": "cs", "dk": "da", "gr": "el", "jp": "ja", "ua": "uk", "vn": "vi"}
_TAG = re.compile(r"([A-Za-z]{2,3})([-_][A-Za-z0-9]{2,8})+(\.[\w-]+)?")  # es-MX, zh_Hant_TW, de_DE.UTF-8


def country_codes(names: Sequence[str]) -> list[str]:
    """ISO 3166 alpha-2 codes in capitals, each once."""
    codes: list[str] = []
    waiting = list(names)
    while waiting:
        name = waiting.pop(0)
        # A list that was split at its commas has "Korea, Republic of" in two parts.
        if waiting and _plain(f"{name} {waiting[0]}") in _iso_countries():
            name = f"{name} {waiting.pop(0)}"
        codes.append(_look_up("country", name, _iso_countries, _countries_in_all_languages))
    return list(dict.fromkeys(codes))


def language_codes(names: Sequence[str]) -> list[str]:
    """ISO 639-1 codes, or 639-3 where there is none, each once. A region or script is left off."""
    codes = []
    for name in names:
        tag = _TAG.fullmatch(name.strip())
        code = _look_up("language", tag[1] if tag else name, _iso_languages, _languages_in_all_languages)
        codes.append(_SAME_LANGUAGE.get(code, code))
    return list(dict.fromkeys(codes))


def country_name(code: str, language: str = "en") -> str:
    """A country's everyday name: in `language` where that is known, or else in English."""
    from babel import Locale, localedata

    code = code.upper()
    if language != "en" and localedata.exists(language) and (name := Locale(language).territories.get(code)):
        return str(name)
    if code in EVERYDAY_NAMES:
        return EVERYDAY_NAMES[code][0]
    return str(Locale("en").territories.get(code, code)).replace(" & ", " and ")


def official_languages(code: str) -> list[str]:
    """The country's official languages that have locale data, the most spoken first."""
    from babel import languages, localedata

    return [name for name in languages.get_official_languages(code, de_facto=True) if localedata.exists(name)]


def _look_up(kind: str, name: str, *tables: Callable[[], dict[str, str]]) -> str:
    """Later tables are slower to build, so each is built only if those before it lack the name."""
    key = _plain(name[: MAX_NAME_LENGTH + 1])
    for table in tables:
        if key in table():
            return table()[key]
    if len(key) <= 3:  # Too many codes are one letter apart for a guess to help.
        hint = f"did you mean {_MISTAKEN[key]!r}?" if key in _MISTAKEN else "give its name or its ISO code"
        raise Mistake(f"unknown {kind} {name[:MAX_NAME_LENGTH]!r}; {hint}")
    known = {known.title() for table in tables for known in table() if len(known) > 3}
    raise Mistake(f"unknown {kind} {name[:MAX_NAME_LENGTH]!r}; {did_you_mean(key.title(), known)}")


def _plain(name: str) -> str:
    """Without case, accents, punctuation or a leading article."""
    text = re.sub("[\u0300-\u036f.'’‘\"“”]", "", unicodedata.normalize("NFKD", name).casefold())
    words = re.sub(r"[-–_,()]", " ", text.replace("&", " and ")).split()
    return " ".join("saint" if word == "st" and len(words) > 1 else word for word in words).removeprefix("the ")


@cache
def _iso_countries() -> dict[str, str]:
    import pycountry

    fields = ("alpha_2", "alpha_3", "name", "common_name", "official_name", "flag")
    table = {_plain(getattr(row, field, row.name)): row.alpha_2 for row in pycountry.countries for field in fields}
    return table | {_plain(name): code for code, names in EVERYDAY_NAMES.items() for name in (code, *names)}


@cache
def _countries_in_all_languages() -> dict[str, str]:
    codes = sorted(set(_iso_countries().values()))
    pairs = [(code, language) for language in _WORLD_LANGUAGES for code in codes]
    pairs += [(code, language) for code in codes for language in official_languages(code)]
    return {_plain(country_name(code, language)): code for code, language in reversed(pairs)}


@cache
def _iso_languages() -> dict[str, str]:
    """Only the languages that have a two-letter code: with the other 7,000, most typos would be a valid code."""
    import pycountry

    table: dict[str, str] = {}
    for row in pycountry.languages:
        if code := getattr(row, "alpha_2", None):
            names = (code, row.alpha_3, getattr(row, "bibliographic", code), row.name.partition(" (")[0])
            table |= {_plain(name): code for name in names}
    return table | _EVERYDAY_LANGUAGES | _SAME_LANGUAGE


@cache
def _languages_in_all_languages() -> dict[str, str]:
    from babel import Locale, localedata

    codes = [code for code in localedata.locale_identifiers() if len(code) <= 3]
    table = {code: code for code in codes}
    pairs = [(code, code) for code in codes] + [(code, language) for language in _WORLD_LANGUAGES for code in codes]
    for code, language in pairs:
        table.setdefault(_plain(Locale(language).languages.get(code, code)), code)
    return table
