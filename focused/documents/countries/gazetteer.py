"""Finds the names of countries and of their places in a text."""

import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

import pycountry
import regex
from babel import Locale, localedata
from babel.core import get_global

from focused.core.resources import bundled
from focused.documents.countries.domains import is_country
from focused.documents.countries.names import EVERYDAY_NAMES, country_name

MIN_REGION_LENGTH = 5  # shorter names of regions are too often ordinary words
MIN_STEM_LENGTH = 4  # in scripts without capitals, a name this long may take an ending

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_START = regex.compile(rf"(?<![\p{{L}}\p{{M}}])[\p{{Lu}}\p{{Lo}}]|[{_UNSPACED}]")
_LETTER = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}]--[{_UNSPACED}\p{{Hangul}}]]")


class Mention(NamedTuple):
    kind: str  # name or place
    country: str
    words: str


class Gazetteer:
    def __init__(self, mentions: dict[str, Mention]) -> None:
        self._mentions = {name.upper(): mention for name, mention in mentions.items()} | mentions
        lengths = defaultdict(set)
        for name in self._mentions:
            lengths[name[:2]].add(len(name))
        self._lengths = {start: sorted(found, reverse=True) for start, found in lengths.items()}

    def find(self, text: str) -> Iterator[Mention]:
        """The longest name at each position, so that New Mexico is not Mexico. Names must be capitalised."""
        text, end = unicodedata.normalize("NFC", text), 0
        for match in _START.finditer(text):
            if (start := match.start()) < end:
                continue
            for length in self._lengths.get(text[start : start + 2], ()):
                name = text[start : start + length]
                if name in self._mentions and (_takes_endings(name) or not _LETTER.match(text, start + length)):
                    end = start + length
                    yield self._mentions[name]
                    break


def _takes_endings(name: str) -> bool:
    return len(name) >= MIN_STEM_LENGTH and name.lower() == name.upper()


def gazetteer(language: str | None) -> Gazetteer:
    """For pages in one language. It knows the English and the local spellings too."""
    return _gazetteer(language if language and language.isalpha() and localedata.exists(language) else "en")


@lru_cache(maxsize=8)
def _gazetteer(language: str) -> Gazetteer:
    codes = list(filter(is_country, map(str, Locale("en").territories)))
    zones = get_global("zone_territories")
    # Where two of these share a name, the later one wins.
    places = _regions() | {zone.rpartition("/")[2].replace("_", " "): code for zone, code in zones.items()}
    places |= {city: zones.get(zone) for zone, row in Locale(language).time_zones.items() if (city := row.get("city"))}
    places |= {city: code for code, cities in country_words("cities").items() for city in cities}
    names = {country_name(code, spoken): code for spoken in ("en", language) for code in codes}
    names |= {name: code for code, everyday in EVERYDAY_NAMES.items() for name in everyday}
    misleading = set(_words()["misleading"].replace("\n", " ").split(", "))
    return Gazetteer(
        {
            unicodedata.normalize("NFC", words): Mention(kind, code, words)
            for kind, table in (("place", places), ("name", names))
            for words, code in table.items()
            if is_country(code) and words not in misleading
        }
    )


@cache
def _regions() -> dict[str, Any]:
    """States, provinces and districts whose name only one country uses."""
    owners = defaultdict(set)
    for region in pycountry.subdivisions:
        if len(name := regex.split(r" ?[\[(,]", region.name)[0]) >= MIN_REGION_LENGTH:
            owners[name].add(region.country_code)
    return {name: codes.pop() for name, codes in owners.items() if len(codes) == 1}


def country_words(section: str) -> dict[str, list[str]]:
    """The bundled `cities` or `money` words, by country."""
    return {code: words.split(", ") for code, words in _words()[section].items()}


@cache
def _words() -> dict[str, Any]:
    return tomllib.loads(bundled("data", "countries", "words.toml").read_text("utf-8"))
