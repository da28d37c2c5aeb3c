"""Builds queries that are safe to send to a search service."""

import re
import unicodedata

import regex

from focused.documents.countries.names import country_name

MAX_WORDS = 32
MAX_CHARACTERS = 240  # with a country's name, still under Wikipedia's 300

# A word may hold the marks of "l'eau", "e-mail", "node.js" and "C++", but cannot begin with one.
_WORD = regex.compile(r"[\p{L}\p{N}](?:[\p{L}\p{M}\p{N}\u200c\u200d]|['’.&-](?=[\p{L}\p{N}]))*(?:\+\+|#(?!\w))?")
_OPERATORS = frozenset({"AND", "OR", "NOT"})


def plain(text: str) -> str:
    """Only the text's words, so that no service finds an operator, a filter or a !bang in them."""
    words = _WORD.findall(unicodedata.normalize("NFC", text[: 20 * MAX_CHARACTERS]))[:MAX_WORDS]
    query = " ".join(word.lower() if word in _OPERATORS else word for word in words)
    if len(query) > MAX_CHARACTERS:
        query = query[: MAX_CHARACTERS + 1].rsplit(" ", 1)[0][:MAX_CHARACTERS]
    return query


def with_phrases(text: str) -> str:
    """Like `plain`, but words that stand between a pair of double quotes keep them."""
    parts = re.split(r'["“”„]', text[: 20 * MAX_CHARACTERS])
    quoted = [f'"{plain(part)}"' if n % 2 and n < len(parts) - 1 else plain(part) for n, part in enumerate(parts)]
    query = " ".join(part for part in quoted if part.strip('"'))
    return query if len(query) <= MAX_CHARACTERS and len(query.split()) <= MAX_WORDS else plain(text)


def in_country(query: str, country: str | None, language: str | None) -> str:
    """The query with the country's name in the query's language."""
    if not country:
        return query
    name = plain(country_name(country, language or "en").partition("(")[0])
    return query if f" {name.casefold()} " in f" {query.casefold()} " else f"{query} {name}"
