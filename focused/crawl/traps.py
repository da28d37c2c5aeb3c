"""Crawler traps: URLs that go on for ever and say nothing new.

A trap is told by what it yields, since a flat cap on `?id=N` pages would cut off a real catalogue.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import unquote

from cachetools import LRUCache

from focused.core.document import Document
from focused.core.entry import Entry
from focused.core.reasons import Reason, Refused

MAX_URL_LENGTH = 2048
MAX_REPEATS = 3  # of one path segment
BARREN_RUN = 25  # pages in a row with next to nothing new, after which their pattern is retired
NEW_NUMBERS = 6  # a date or a counter changes fewer than this; a table of figures changes more
SAMPLE = 1200  # characters compared, from each end of a page's unseen lines
REMEMBERED = 1000  # phrases of four words
MAX_RETIRED = 10_000

_DIGITS = re.compile(r"\d+")
_NUMBER = re.compile(r"\d[\d.,]*")
_VALUE = re.compile(r"=[^&]*")
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\s\u0e00-\u0eff\u3040-\u9fff]+")  # some scripts have no spaces


def pattern_of(url: str) -> str | None:
    """The URL less its query's values and its numbered segments; None if it has neither."""
    _, _, host, rest = url.split("/", 3)
    path, mark, query = rest.partition("?")
    segments = ["*" if _DIGITS.search(segment) else segment for segment in unquote(path).split("/")]
    if not mark and "*" not in segments:
        return None
    keys = "&".join(sorted(set(_VALUE.sub("", query).split("&"))))
    return f"{host}/{'/'.join(segments)}{mark}{keys}"


@dataclass(slots=True)
class Yield:
    """What the latest pages of a pattern said."""

    lines: set[int] = field(default_factory=set)
    phrases: set[int] = field(default_factory=set)
    numbers: set[int] = field(default_factory=set)
    barren: int = 0

    def has_news(self, text: str) -> bool:
        lines = text.splitlines()
        unseen = " ".join(line for line in lines if hash(line) not in self.lines)
        self.lines = set(map(hash, lines[:200]))
        if len(unseen) > 2 * SAMPLE:
            unseen = f"{unseen[:SAMPLE]} {unseen[-SAMPLE:]}"
        words = ["", "", "", *_WORD.findall(_DIGITS.sub("0", unseen))]
        phrases = set(map(hash, zip(words, words[1:], words[2:], words[3:], strict=False))) - self.phrases
        numbers = set(map(hash, _NUMBER.findall(unseen)))
        new_numbers = numbers - self.numbers
        if len(self.phrases) > REMEMBERED:
            self.phrases.clear()
        self.phrases |= phrases
        self.numbers = numbers
        return bool(phrases) or len(new_numbers) >= NEW_NUMBERS


class Traps:
    def __init__(self, retired: Iterable[str] = ()) -> None:
        self.retired = dict.fromkeys(retired)
        self._yields: LRUCache[str, Yield] = LRUCache(300)

    def refusal(self, entry: Entry) -> Refused | None:
        url = entry.url
        if len(url) > MAX_URL_LENGTH:
            return Refused(Reason.TRAP, f"longer than {MAX_URL_LENGTH} characters")
        if url.count("/") > 2 + MAX_REPEATS:
            segments = Counter(part for part in url.partition("?")[0].split("/")[3:] if not part.isdigit())
            if max(segments.values(), default=0) > MAX_REPEATS:
                return Refused(Reason.TRAP, "its path repeats itself")
        if self.retired and entry.depth and (pattern := pattern_of(url)) in self.retired:
            return Refused(Reason.TRAP, f"pages like {pattern} said nothing new")
        return None

    def observe(self, document: Document, new_links: Iterable[str]) -> bool:
        """True if this page retires its pattern. One that leads out of its pattern, as an index does, has yielded."""
        if document.unreadable or not (pattern := pattern_of(document.url)):
            return False
        if not (record := self._yields.get(pattern)):
            record = self._yields[pattern] = Yield()
        if record.has_news(f"{document.title}\n{document.text}") or any(
            pattern_of(url) != pattern for url in new_links
        ):
            record.barren = 0
            return False
        record.barren += 1
        if record.barren != BARREN_RUN:
            return False
        if len(self.retired) >= MAX_RETIRED:
            del self.retired[next(iter(self.retired))]
        self.retired[pattern] = None
        return True
