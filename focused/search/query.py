"""What the user typed, as words and phrases. No text is a syntax error, and none is read as FTS5's own syntax."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import regex

from focused.core.errors import Mistake
from focused.core.stopwords import STOP_WORDS
from focused.core.words import stems
from focused.storage.index.text import UNSPACED, fold, tidy, unspaced_characters

MAX_CHARACTERS = 2000
MAX_TERMS = 32  # words and phrases; later ones are left out
SHORTEST_STEM = 3

_PART = re.compile(r"""(?<!\S)(-?)["“„«]([^"“”»]*)["“”»]|(?<!\S)(-?)(\S+)""")
_WORD = regex.compile(
    rf"(?V1)(?:[\p{{L}}&&[{UNSPACED}]]\p{{M}}*)+|\b[cfCF](?:\+\+|#)"
    rf"|[\p{{L}}\p{{N}}--[{UNSPACED}]][\p{{L}}\p{{N}}\p{{M}}\u00ad\u200c\u200d--[{UNSPACED}]]*"
)
_STOP_WORDS = frozenset([*STOP_WORDS["en"].split(), "s", "t"])

Term = tuple[str, ...]  # words that must stand together


@dataclass(frozen=True)
class Query:
    text: str
    terms: tuple[Term, ...]
    excluded: tuple[Term, ...] = ()
    quoted: tuple[Term, ...] = ()  # those of the terms that stood in quotes
    positive_text: str = ""  # without the exclusions, for search providers

    @classmethod
    def parse(cls, text: str) -> Self:
        """Words, "phrases" and -exclusions."""
        if len(text) > MAX_CHARACTERS:
            raise Mistake(f"the query is longer than the limit of {MAX_CHARACTERS:,} characters")
        text = tidy(text)
        wanted: list[Term] = []
        common: list[Term] = []
        excluded: list[Term] = []
        quoted: list[Term] = []
        positive: list[str] = []
        for part in _PART.finditer(unicodedata.normalize("NFKC", text)):
            if not (words := tuple(_WORD.findall(part[2] or part[4] or ""))):
                continue
            if part[1] or (part[3] and part[4][0].isalpha()):
                excluded.append(words)
                continue
            positive.append(part[0])
            if part[2]:
                wanted.append(words)
                quoted.append(words)
            else:
                for word in words:
                    is_common = word.lower() in _STOP_WORDS and not (len(word) > 1 and word.isupper())  # WHO, US
                    (common if is_common else wanted).extend((piece,) for piece in _pieces(word))
        return cls(text, _distinct(wanted or common), _distinct(excluded), _distinct(quoted), " ".join(positive))

    def expression(self, any_term: bool = False) -> str:
        """The query in the syntax of FTS5's MATCH."""
        wanted = (" OR " if any_term else " AND ").join(map(term_expression, self.terms))
        return f"({wanted}) NOT ({' OR '.join(map(term_expression, self.excluded))})" if self.excluded else wanted


def term_expression(term: Term) -> str:
    if len(term) == 1 and (stem := foreign_stem(term[0])):
        return f'"{fold(stem)}"*'
    return '"{}"'.format(fold(" ".join(term)).replace('"', " "))


def foreign_stem(word: str) -> str | None:
    """The index stems English only. In other alphabets, a word finds all that begin with its stem."""
    if word[0] < "\u0370" or "\u1e00" <= word[0] < "\u1f00" or unspaced_characters(word):
        return None
    stem = next(stems(word), "")
    return stem if len(stem) >= SHORTEST_STEM and fold(word).startswith(fold(stem)) else None


def _pieces(word: str) -> Iterator[str]:
    """Scripts without spaces are searched by character bigrams."""
    characters = unspaced_characters(word)
    if len(characters) > 2:
        yield from map(str.__add__, characters, characters[1:])
    else:
        yield word


def _distinct(terms: list[Term]) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(tuple(word.lower() for word in term) for term in terms))[:MAX_TERMS]
