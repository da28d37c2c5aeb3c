"""Finding a query's words in a text: for snippets, and for ranking pages that are in no index."""

import re
import unicodedata
from collections import Counter, defaultdict
from functools import cache
from itertools import islice
from typing import NamedTuple

import regex
import Stemmer

from focused.search.query import Query, Term, foreign_stem
from focused.storage.index.text import unspaced_characters

SNIPPET = 240  # characters
LEAD_IN = 100  # characters that may precede the first match, so that the snippet starts with a sentence
MAX_READ = 1_000_000  # characters of a text
MAX_MATCHES = 100  # of a term; more would change neither a snippet nor a rank

Marked = list[tuple[str, bool]]  # pieces of text, and whether each is a match

_LETTER = re.compile(r"[^\W_\u0e00-\u0fff\u2e80-\ud7ff]")  # of a script that has spaces between its words
_ENDING = re.compile(rf"(?:{_LETTER.pattern}|[\u0300-\u036f\u064b-\u0652\u0900-\u0963\u0966-\u0dff])*")  # and its marks
_POINTS = r"[\u05b0-\u05bc\u0640\u064b-\u0652]*"  # optional in Hebrew and Arabic
_GAP = r"\S{0,12}?[\W_]+"  # between the roots of a phrase's words


class TermMatch(NamedTuple):
    start: int
    end: int
    term: int


class Highlighter:
    def __init__(self, query: Query) -> None:
        self._stemmer = Stemmer.Stemmer("porter")  # the stemmer that the index uses
        self._terms = query.terms
        self._patterns = [regex.compile(self._pattern(term), regex.IGNORECASE) for term in query.terms]

    def matches(self, text: str) -> list[TermMatch]:
        found = []
        for number, pattern in enumerate(self._patterns):
            term = self._terms[number]
            has_endings = not unspaced_characters(term[-1])
            for root in islice(pattern.finditer(text, 0, MAX_READ), MAX_MATCHES):
                ending = _ENDING.match(text, root.end()) if has_endings else None
                start, end = root.start(), (ending or root).end()
                if self._is_form_of(term, text[max(start - 1, 0) : start], text[start:end]):
                    found.append(TermMatch(start, end, number))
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
        start, opening = max(first - LEAD_IN, 0), ""
        if sentences := [*re.finditer(r"[.!?।]\s+|[。\n]", text[start:first])]:
            start += sentences[-1].end()
        elif start:
            start += LEAD_IN // 2
            start, opening = max(text.find(" ", start, first) + 1, start), "…"
        end = start + SNIPPET
        if end < len(text) and (space := text.rfind(" ", end - 30, end)) > 0:
            end = space
        passage = re.sub(r"(?<=\w)\n+(?=\S)", " · ", text[start:end])  # after a heading or an item of a list
        return self.mark(opening + " ".join(passage.split()) + ("…" if end < len(text) else ""))

    @staticmethod
    def _best_start(matches: list[TermMatch]) -> int:
        def worth(index: int) -> tuple[int, int]:
            limit = matches[index].start + SNIPPET - LEAD_IN
            near = [match.term for match in matches[index : index + 12] if match.end <= limit]
            return len(set(near)), min(len(near), 2)

        return matches[max(range(len(matches)), key=worth)].start if matches else 0

    def _pattern(self, term: Term) -> str:
        gap = r"\W*" if any(map(unspaced_characters, term)) else _GAP
        return gap.join(map(self._root_pattern, term))

    def _root_pattern(self, word: str) -> str:
        if unspaced_characters(word):
            return re.escape(word)
        stem = self._stemmer.stemWord(_bare(word)) or word
        root = foreign_stem(word) or (stem[:-1] if len(stem) > 3 and stem[-1] in "eil" else stem)  # as in city, citi
        letters = re.findall("ss|.", _bare(root))
        return (_POINTS * ("\u0590" <= word[0] < "\u0700")).join(map(_spellings, letters))

    def _is_form_of(self, term: Term, before: str, found: str) -> bool:
        if found[:1] < "\u0370" and _LETTER.match(before):
            return False
        if len(term) > 1 or not term[0].isalnum() or term[0] >= "\u0370":
            return True
        return bool(self._stemmer.stemWord(_bare(found.lower())) == self._stemmer.stemWord(_bare(term[0])))


def _bare(word: str) -> str:
    if word.isascii():
        return word
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word.casefold())))


def _spellings(letters: str) -> str:
    if letters == "ss":
        return f"(?:{_spellings('s') * 2}|ß)"
    return f"[{_accented()[letters]}]" if letters in _accented() else re.escape(letters)


@cache
def _accented() -> dict[str, str]:
    """Each plain letter, with its accented forms."""
    forms: dict[str, str] = defaultdict(str)
    for letter in map(chr, [*range(0xE0, 0x250), *range(0x390, 0x460), *range(0x1E00, 0x1F00)]):
        if letter.islower() and len(plain := _bare(letter)) == 1 and plain != letter:
            forms[plain] += letter
    return {plain: plain + letters for plain, letters in forms.items()}
