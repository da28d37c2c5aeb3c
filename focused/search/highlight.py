"""Finding a query's words in a text: for snippets, and for ranking pages that are in no index."""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import cache
from itertools import islice
from typing import NamedTuple

import Stemmer

from focused.search.query import Query, Term, foreign_stem
from focused.search.text import unspaced_characters

SNIPPET = 240  # characters
LEAD_IN = 50  # of them, before the first match
MAX_READ = 1_000_000  # characters of a text
MAX_MATCHES = 300

Marked = list[tuple[str, bool]]  # pieces of text, and whether each is a match

_ENDING = r"[\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff]*"  # with the vowel signs of Indic scripts


class Match(NamedTuple):
    start: int
    end: int
    term: int


class Highlighter:
    def __init__(self, query: Query) -> None:
        self._stemmer = Stemmer.Stemmer("porter")  # as the index
        self._terms = query.terms
        self._patterns = [re.compile(r"[\W_]*".join(map(self._pattern, term)), re.IGNORECASE) for term in query.terms]

    def matches(self, text: str) -> list[Match]:
        found = (
            Match(match.start(), match.end(), number)
            for number, (term, pattern) in enumerate(zip(self._terms, self._patterns, strict=True))
            for match in islice(pattern.finditer(text, 0, MAX_READ), MAX_MATCHES)
            if self._is_form_of(term, match)
        )
        return sorted(found)

    def counts(self, text: str) -> Counter[int]:
        """How often each term occurs, by its place in the query."""
        return Counter(match.term for match in self.matches(text))

    def mark(self, text: str) -> Marked:
        pieces, at = [], 0
        for start, end, _ in self.matches(text):
            if end > at:
                pieces += [(text[at:start], False), (text[max(start, at) : end], True)]
                at = end
        return [piece for piece in [*pieces, (text[at:], False)] if piece[0]]

    def snippet(self, text: str) -> Marked:
        """The passage that holds most of the query's terms."""
        first = self._best_start(self.matches(text))
        start = max(first - LEAD_IN, 0)
        if sentence := [*re.finditer(r"[.!?।]\s+|[。\n]", text[start:first])]:
            start, opening = start + sentence[-1].end(), ""
        else:
            start, opening = max(text.find(" ", start, first) + 1, start) if start else 0, "…" if start else ""
        end = start + SNIPPET
        if end < len(text) and (space := text.rfind(" ", end - 30, end)) > 0:
            end = space
        return self.mark(opening + " ".join(text[start:end].split()) + ("…" if end < len(text) else ""))

    @staticmethod
    def _best_start(matches: list[Match]) -> int:
        def worth(index: int) -> tuple[int, int]:
            limit = matches[index].start + SNIPPET - LEAD_IN
            near = [match.term for match in matches[index : index + 12] if match.end <= limit]
            return len(set(near)), min(len(near), 2)

        return matches[max(range(len(matches)), key=worth)].start if matches else 0

    def _pattern(self, word: str) -> str:
        if unspaced_characters(word):
            return re.escape(word)
        bare = _bare(word)
        stem = self._stemmer.stemWord(bare) or bare
        root = foreign_stem(word) or (stem[:-1] if len(stem) > 3 and stem[-1] in "eil" else stem)  # as in city, citi
        letters = (f"[{_accented()[letter]}]" if letter in _accented() else re.escape(letter) for letter in _bare(root))
        return "".join(letters) + _ENDING

    def _is_form_of(self, term: Term, match: re.Match[str]) -> bool:
        if unspaced_characters(term[0]):
            return True
        if match.string[max(match.start() - 1, 0) : match.start()].isalnum() and match[0][:1] < "\u0370":
            return False
        if len(term) > 1 or not term[0].isalnum() or foreign_stem(term[0]):
            return True
        return bool(self._stemmer.stemWord(_bare(match[0].lower())) == self._stemmer.stemWord(_bare(term[0])))


def _bare(word: str) -> str:
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word)))


@cache
def _accented() -> dict[str, str]:
    """Each plain letter, with its accented forms."""
    forms: dict[str, str] = defaultdict(str)
    for letter in map(chr, [*range(0xE0, 0x250), *range(0x390, 0x460), *range(0x1E00, 0x1F00)]):
        if letter.islower() and (plain := _bare(letter)) != letter:
            forms[plain] += letter
    return {plain: plain + letters for plain, letters in forms.items()}
