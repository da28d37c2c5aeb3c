"""Crawler traps: URL patterns that go on for ever and say nothing new.

A trap is told by what it yields, since a flat cap on `?id=N` pages would cut off a real catalogue. It is only ever a
suspicion: the pattern's links are held back, and `guesses.py` probes it until a page has news.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from urllib.parse import unquote

from cachetools import LRUCache

from focused.core.document import Document
from focused.core.entry import Entry
from focused.core.reasons import Reason, Refused
from focused.crawl.novelty import Memory

MAX_URL_LENGTH = 2048
MAX_REPEATS = 3  # of one path segment
BARREN_RUN = 25  # pages in a row with nothing new, after which their pattern is suspected
MAX_SUSPECTS = 10_000
SERIES_MEMORY, FILTER_MEMORY = 20, 100  # pages; filters show the same items again after longer

_DIGIT = re.compile(r"\d")
_VALUE = re.compile(r"=[^&]*")
_ONE_NUMBER = re.compile(r"[^?]*(?:\?[^=&]*=[\d/.-]*)?")


def pattern_of(url: str) -> str | None:
    """The URL less its query's values and its numbered segments; None if it has neither."""
    path, mark, query = url.partition("?")
    keys = "&".join(sorted(set(_VALUE.sub("", query).split("&"))))
    return f"{shape}{mark}{keys}" if "*" in (shape := _shape(path)) or mark else None


def family_of(url: str) -> str | None:
    """What all combinations of a list's filters share, whether they stand in its query or deep in its path."""
    path, mark, _ = url.partition("?")
    if mark:
        return f"{_shape(path)}?*"
    host, *segments = _shape(path).split("/")
    return f"{host}/{segments[0]}/**" if len(segments) > 1 else None


def _shape(path: str) -> str:
    _, _, host, *segments = unquote(path).split("/")
    return "/".join([host, *("*" if _DIGIT.search(segment) else segment for segment in segments)])


def detail_of(pattern: str) -> str:
    return f"pages like {pattern} said nothing new"


@dataclass(slots=True)
class Yield:
    memory: Memory
    barren: int = 0  # pages in a row


class Traps:
    def __init__(self, suspects: Iterable[str] = (), exempt: Callable[[str], bool] = lambda url: False) -> None:
        self.suspects, self.exempt = dict.fromkeys(suspects), exempt
        self.probes: set[str] = set()  # URLs that pass, whatever their pattern
        self.lenient = False  # only those links are held back that a suspect's own pages gave
        self._yields: LRUCache[str, Yield] = LRUCache(200)

    def refusal(self, entry: Entry) -> Refused | None:
        detail = self._objection(entry)
        return Refused(Reason.TRAP, detail) if detail and not self.exempt(entry.url) else None

    def suspect_of(self, url: str) -> str | None:
        """The suspected pattern that covers this URL. A pattern that yields is safe from its family's suspicion."""
        if not self.suspects:
            return None
        if (pattern := pattern_of(url)) in self.suspects:
            return pattern
        return family if (family := family_of(url)) in self.suspects and not self._is_yielding(pattern) else None

    def is_self_made(self, entry: Entry) -> bool:
        """A list of links ends somewhere, but those that a suspect's pages give may not."""
        return bool(entry.parent and self.suspect_of(entry.parent) and self.suspect_of(entry.url))

    def observe(self, document: Document, new_links: Iterable[str]) -> bool:
        """Whether the page has news. One that leads out of its pattern, as an index does, has."""
        url = document.url
        pattern, family = names = pattern_of(url), family_of(url)
        if document.unreadable or not (widest := family or pattern):
            return True
        is_series, was_yielding = bool(_ONE_NUMBER.fullmatch(url) and pattern), self._is_yielding(pattern)
        first = (holder := pattern if is_series and pattern else widest) not in self._yields
        memory = self._yield(holder, SERIES_MEMORY if is_series else FILTER_MEMORY).memory
        news = memory.has_news(url, f"{document.title}\n{document.text}", is_series) or any(
            (family_of(link) or pattern_of(link)) != widest and not self.suspect_of(link) for link in new_links
        )
        if first and self.suspect_of(url):  # after a resume there is nothing yet to compare it with
            self._yields[holder].barren = 1
            return True
        # A pattern that yields says nothing of its family: one script may serve both articles and a calendar.
        for name in filter(None, names[: 1 if was_yielding else 2]):
            self._count(name, news)
        return news

    def _objection(self, entry: Entry) -> str | None:
        url = entry.url
        if len(url) > MAX_URL_LENGTH:
            return f"longer than {MAX_URL_LENGTH} characters"
        if url.count("/") > 2 + MAX_REPEATS:
            segments = Counter(part for part in url.partition("?")[0].split("/")[3:] if not part.isdigit())
            if max(segments.values(), default=0) > MAX_REPEATS:
                return "its path repeats itself"
        if not entry.depth or entry.hops or url in self.probes or not (pattern := self.suspect_of(url)):
            return None
        return None if self.lenient and not self.is_self_made(entry) else detail_of(pattern)

    def _is_yielding(self, pattern: str | None) -> bool:
        return pattern in self._yields and not self._yields[pattern or ""].barren

    def _yield(self, name: str, pages: int = FILTER_MEMORY) -> Yield:
        if name not in self._yields:
            self._yields[name] = Yield(Memory(pages))
        return self._yields[name]

    def _count(self, name: str, news: bool) -> None:
        record = self._yield(name)
        record.barren = 0 if news else record.barren + 1
        if news:
            self.suspects.pop(name, None)
        elif record.barren >= BARREN_RUN and len(self.suspects) < MAX_SUSPECTS:
            self.suspects[name] = None
