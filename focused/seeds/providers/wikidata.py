"""The official websites of the organisations that a search of Wikidata finds."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from focused.core.config import Config
from focused.core.urls import hostname_of, is_public_suffix, is_under
from focused.seeds.providers.base import (
    Audience,
    ProviderError,
    SearchResult,
    base_url,
    dig,
    rows,
    text_of,
    url_of,
    without_credentials,
)
from focused.seeds.providers.client import ApiClient
from focused.seeds.providers.mediawiki import MAX_ROWS, MediaWiki

MAX_TERMS = 10
MAX_TERMS_WITHOUT_CONTACT = 3  # Wikimedia then allows only about ten requests a minute.
BATCH = 50  # items in one request, the most that the API takes
MAX_BATCH_BYTES = 32 * 1024 * 1024  # An item comes with all its statements, and a large company has thousands.
MAX_CLASSES = 5
MIN_MEMBERS = 2  # among the items found, for a class to be searched too

INSTANCE_OF, COUNTRY, COUNTRY_CODE, WEBSITE, DISSOLVED, END_TIME = "P31", "P17", "P297", "P856", "P576", "P582"
HUMAN = "Q5"
# Organisation, business, enterprise, company, public company, privately held company, state-owned enterprise,
# government agency, nonprofit organisation, website and brand. Their members are about anything.
_GENERAL_CLASSES = frozenset(
    "Q43229 Q4830453 Q6881511 Q783794 Q891723 Q1589009 Q270791 Q327333 Q163740 Q35127 Q431289".split()  # noqa: SIM905
)
_ITEM = re.compile(r"Q\d{1,12}")


class Wikidata:
    name = "wikidata"

    def __init__(self, config: Config, client: ApiClient) -> None:
        self._url = base_url("FOCUSED_WIKIDATA_URL", config.wikidata_url)
        self._api = MediaWiki(config, client, MAX_BATCH_BYTES)
        self.address = without_credentials(self._url)

    def probe(self) -> bool:
        return bool(self._search(f"university haswbstatement:{WEBSITE}", 1, "en"))

    def sites(self, terms: Sequence[str], limit: int, audience: Audience, domain: str) -> Iterator[SearchResult]:
        """The websites of the items that the terms find, less those outside `domain`. It cannot list a site's pages."""
        websites = self._websites(terms, limit, audience) if not domain or is_public_suffix(domain) else ()
        return (site for site in websites if not domain or is_under(hostname_of(site.url), domain))

    def _websites(self, terms: Sequence[str], limit: int, audience: Audience) -> Iterator[SearchResult]:
        """Items whose names or descriptions hold a term, and then the country's other items of the same classes.

        The second step finds the banks, say, that have no description, or none in the language of the terms.
        """
        language = audience.language or "en"
        filters = f"haswbstatement:{WEBSITE} -haswbstatement:{INSTANCE_OF}={HUMAN}"
        if audience.country:
            filters += f" haswbstatement:{COUNTRY}={self._country(audience.country)}"
        terms = terms[: MAX_TERMS if self._api.has_contact else MAX_TERMS_WITHOUT_CONTACT]
        hits = [self._search(f"{term} {filters}", limit, language) for term in terms]
        found = list(dict.fromkeys(item for turn in zip_longest(*hits) for item in turn if item))[:limit]
        members: Counter[str] = Counter()
        for entity in self._entities(found, language):
            members.update(_classes(entity))
            yield from _results(entity, language)
        classes = [item for item, count in members.most_common(MAX_CLASSES) if count >= MIN_MEMBERS]
        if not (classes and audience.country):
            return
        either = "|".join(f"{INSTANCE_OF}={item}" for item in classes)
        others = [
            item for item in self._search(f"haswbstatement:{either} {filters}", MAX_ROWS, language) if item not in found
        ]
        # The classes come first in the batch, so their names are known when their members arrive.
        names: dict[str, str] = {}
        for entity in self._entities([*classes, *others] if others else [], language):
            if (item := dig(entity, "id")) in classes:
                names[item] = _text(entity, "labels", language)
            else:
                yield from _results(entity, language, [names[item] for item in _classes(entity) if item in names])

    def _country(self, code: str) -> str:
        if not (items := self._search(f"haswbstatement:{COUNTRY_CODE}={code}", 1, "en")):
            raise ProviderError(f"knows no country with the code {code}", cooldown=0)
        return items[0]

    def _search(self, query: str, limit: int, language: str) -> list[str]:
        params = {"list": "search", "srsearch": query, "srnamespace": 0, "srlimit": min(limit, MAX_ROWS), "srprop": ""}
        hits = rows(self._api.call(self._url, "query", uselang=language, **params), "query", "search")
        return [title for hit in hits if _ITEM.fullmatch(title := str(dig(hit, "title")))]

    def _entities(self, items: list[str], language: str) -> Iterator[Any]:
        """In the order asked for. A batch is requested only when it is needed."""
        for start in range(0, len(items), BATCH):
            batch = items[start : start + BATCH]
            params = {"ids": "|".join(batch), "props": "labels|descriptions|claims", "languages": f"{language}|en|mul"}
            data = self._api.call(self._url, "wbgetentities", **params)
            yield from (dig(data, "entities", item) for item in batch)


def _values(entity: Any, name: str) -> list[Any]:
    """A property's current values: the preferred ones if there are any, and none that is deprecated or has ended."""
    claims = [claim for claim in rows(entity, "claims", name) if not dig(claim, "qualifiers", END_TIME)]
    for rank in ("preferred", "normal"):
        values = [dig(claim, "mainsnak", "datavalue", "value") for claim in claims if dig(claim, "rank") == rank]
        if any(values):
            return list(filter(None, values))
    return []


def _classes(entity: Any) -> list[str]:
    items = (str(dig(value, "id")) for value in _values(entity, INSTANCE_OF))
    return [item for item in items if _ITEM.fullmatch(item) and item not in _GENERAL_CLASSES]


def _text(entity: Any, part: str, language: str) -> str:
    """The label or description in the language, or else in English, or else the one for all languages."""
    return next(filter(None, (text_of(dig(entity, part, code, "value")) for code in (language, "en", "mul"))), "")


def _results(entity: Any, language: str, classes: Sequence[str] = ()) -> list[SearchResult]:
    if _values(entity, DISSOLVED):
        return []
    label, about = _text(entity, "labels", language), [_text(entity, "descriptions", language), *classes]
    urls = filter(None, map(url_of, _values(entity, WEBSITE)))
    return [SearchResult(url, label, "; ".join(filter(None, about))) for url in urls]
