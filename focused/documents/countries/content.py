"""Evidence of a page's country in its text. Importing this loads the data on every country."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import islice

import phonenumbers
import regex
from babel.core import get_global
from babel.numbers import get_territory_currencies

from focused.core.document import Document
from focused.core.urls import host_of, hostname_of, site_of
from focused.documents.countries.domains import country_of_domain, is_country
from focused.documents.countries.evidence import Evidence
from focused.documents.countries.gazetteer import Mention, country_words, gazetteer
from focused.documents.countries.tags import DECLARED

MAX_CHARACTERS = 20_000  # read from the main text and from the margins, half at each end
MAX_CONTACTS = 20  # telephone numbers that are read, and as many e-mail addresses
MAX_COUNTRIES = 3  # recorded for each kind of evidence
MAX_SHARERS = 6  # a language or currency of more countries than this points to none of them

# Weights in the main text and in the margins. Headers and footers weigh more, as they tell who owns the site.
WEIGHTS = {
    "name": (1.0, 1.5),
    "place": (1.0, 1.5),
    "currency": (1.0, 1.5),
    "telephone": (2.5, 3.0),
    "email": (1.0, 1.5),
}
LINK = 0.5  # for each of the first two sites that a page links to
HOME_LANGUAGE = 2.0
SHARED_LANGUAGE = 1.0

# A plus sign before a decimal number, as in +1.25, is a price change or a coordinate.
_TELEPHONE = re.compile(r"(?<!\d)\+(?! ?\d+\.\d{1,6}(?![\d.-]*\d)) ?\(?\d[\d ()./\u00a0\u2010-\u2013-]{6,20}")
_EMAIL_HOST = re.compile(r"@((?:[a-z0-9-]{1,63}\.){1,5}[a-z]{2,20})\b")


def content_evidence(document: Document, tags: list[Evidence]) -> list[Evidence]:
    """`tags` is the evidence from the page's declared tags."""
    places, linked = gazetteer(document.language), list(_linked_sites(document))
    finders: list[Callable[[str], Iterable[Mention]]] = [places.find, _money, _telephones, _emails]
    evidence = _shares(linked, {"links": min(len(linked), 2) * LINK})
    for part, text in enumerate((_ends(f"{document.title}\n{document.text}"), _ends(document.margins))):
        mentions = [mention for find in finders for mention in find(text)]
        evidence += _shares(mentions, {kind: weights[part] for kind, weights in WEIGHTS.items()})
    return evidence + _language(document.language or "", evidence, tags)


def _ends(text: str) -> str:
    half = MAX_CHARACTERS // 2
    return text if len(text) <= MAX_CHARACTERS else f"{text[:half]}\n{text[-half:]}"


def _shares(mentions: Iterable[Mention], weights: Mapping[str, float]) -> list[Evidence]:
    """The countries of each kind share its weight, so that a list of many countries counts for little."""
    kinds: defaultdict[str, list[Mention]] = defaultdict(list)
    for mention in mentions:
        kinds[mention.kind].append(mention)
    evidence = []
    for kind, found in kinds.items():
        for country, count in Counter(mention.country for mention in found).most_common(MAX_COUNTRIES):
            words = dict.fromkeys(mention.words for mention in found if mention.country == country)
            weight = round(weights[kind] * math.sqrt(count / len(found)), 2)
            evidence.append(Evidence(kind, country, weight, ", ".join(islice(words, 3))))
    return evidence


def _language(language: str, others: list[Evidence], tags: list[Evidence]) -> list[Evidence]:
    """A language is evidence for its main country, and for any other of its countries that has other evidence."""
    if language == "en":  # English is written everywhere.
        return []
    speakers = _speakers().get(language, {})
    weights = {piece.country: SHARED_LANGUAGE for piece in others + tags if piece.country in speakers}
    home = get_global("likely_subtags").get(language, "").rpartition("_")[2]
    has_region = any(piece.weight >= DECLARED for piece in tags)
    if home in speakers and sum(speakers.values()) <= MAX_SHARERS and not has_region:
        weights[home] = HOME_LANGUAGE
    return [Evidence("language", code, weight, language) for code, weight in weights.items()]


@cache
def _speakers() -> dict[str, dict[str, bool]]:
    """The countries in which each language is official, and whether it is so nationwide."""
    speakers: defaultdict[str, dict[str, bool]] = defaultdict(dict)
    for code, languages in get_global("territory_languages").items():
        for language, facts in languages.items():
            if (status := facts["official_status"]) and is_country(code):
                speakers[language.partition("_")[0]][code] = status != "official_regional"
    return speakers | {"tl": speakers["fil"]}


def _money(text: str) -> Iterator[Mention]:
    """Signs and codes count only beside a number, since many are words too: ALL, TRY, dram."""
    countries, pattern = _currencies()
    for match in pattern.finditer(text):
        if sign := match["before"] or match["after"]:
            yield from (Mention("currency", code, sign) for code in countries[sign])


@cache
def _currencies() -> tuple[dict[str, list[str]], "regex.Pattern[str]"]:
    users = defaultdict(list)
    for code in filter(is_country, get_global("territory_currencies")):
        for sign in (*get_territory_currencies(code), *country_words("money").get(code, ())):
            users[sign].append(code)
    users |= {"GBP": ["GB"], "AUD": ["AU"], "NZD": ["NZ"]}  # Some small islands use these too.
    signs = {sign: codes for sign, codes in users.items() if len(codes) <= MAX_SHARERS}
    # It starts at a digit and looks back, which is many times quicker than trying every sign everywhere.
    before = r"(?<=(?<!\p{L})(?<before>\L<signs>)[.\s]{0,2}\d)"
    after = r"\s?(?<after>\L<signs>)(?![\p{Ll}\p{Lu}])"
    return signs, regex.compile(rf"\d(?:{before})?[\d,.]*(?:(?<=\d){after})?", signs=list(signs))


def _telephones(text: str) -> Iterator[Mention]:
    for match in islice(_TELEPHONE.finditer(text), MAX_CONTACTS):
        # A second number or the opening hours may follow, so groups of digits are dropped until it could be one.
        groups = re.findall(r"\d+", match[0])
        tries = (_telephone("".join(groups[:count])) for count in range(len(groups), 0, -1))
        yield from islice(filter(None, tries), 1)


def _telephone(digits: str) -> Mention | None:
    try:
        number = phonenumbers.parse(f"+{digits}")
    except phonenumbers.NumberParseException:
        return None
    prefix = number.country_code or 0
    country = phonenumbers.region_code_for_number(number) or phonenumbers.region_code_for_country_code(prefix)
    is_whole = phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE
    return Mention("telephone", country, f"+{prefix}") if is_whole and is_country(country) else None


def _emails(text: str) -> Iterator[Mention]:
    for match in islice(_EMAIL_HOST.finditer(text), MAX_CONTACTS):
        if country := country_of_domain(match[1]):
            yield Mention("email", country, f"@{match[1]}")


def _linked_sites(document: Document) -> Iterator[Mention]:
    own = site_of(host_of(document.url))
    for hostname in dict.fromkeys(hostname_of(link.url) for link in document.links):
        if (country := country_of_domain(hostname)) and site_of(hostname) != own:
            yield Mention("links", country, hostname)
