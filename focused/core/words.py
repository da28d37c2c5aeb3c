"""Tokenises and stems text, in every script."""

import string
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain
from typing import TypeVar
from urllib.parse import unquote

import regex
import Stemmer

from focused.core.stopwords import STOP_WORDS

T = TypeVar("T")

MAX_WORD_LENGTH = 40  # anything longer is a hash or encoded data
_CACHE_SIZE = 150_000  # chunks, for each language

_BREAKS = string.punctuation.translate({ord("+"): None, ord("#"): None})  # those two belong to C++ and C#
_FOLDED = bytes.maketrans(
    (string.ascii_uppercase + _BREAKS).encode(), (string.ascii_lowercase + " " * len(_BREAKS)).encode()
)
_UNSPACED = r"\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
# A letter takes its marks with it, or Indic words would break at each vowel sign.
_RUN = regex.compile(
    rf"(?V1)\b[cf](?:\+\+|#)|((?:[\p{{L}}&&[{_UNSPACED}]]\p{{M}}*)+)|(?:[\p{{L}}\p{{N}}--[{_UNSPACED}]]\p{{M}}*)+"
)
_CHARACTER = regex.compile(r"\P{M}\p{M}*")
_KANA = regex.compile(r"([\p{Katakana}ー]+|\p{Hiragana}+)")  # a Japanese word mostly ends where the script changes
_HAN = regex.compile(r"\p{Han}")
_GRAMMAR = regex.compile(r"\p{Hiragana}{1,2}")  # mostly Japanese particles and endings
_INVISIBLE = regex.compile("[\u00ad\u200c\u200d\u2060\u0640\u064b-\u0652\u05b0-\u05bc]")  # and optional vowel points
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{M}+")
_BENGALI_ENDING = regex.compile("(?<=...)(গুলোর|গুলির|গুলো|গুলি|দের|টির|য়ের|ের|রা|টি|টা|কে|তে|ে|(?<=[াি-ো])র)$")
_URL_BREAK = regex.compile(r"[\W_\d]+|(?<=\p{Ll}{2})(?=\p{Lu})")
_URL_NOISE = frozenset({"", "www", "htm", "html", "shtml", "php", "asp", "aspx", "jsp", "cgi", "index"})

# The languages that have a stemmer or stop words, by script. The first stands in for a language that is not known.
_LANGUAGES = {
    "LATIN": "en ca cs da de eo es et eu fi fr ga hu id it lt nl no pl pt ro sr st sv tr",
    "CYRILLIC": "ru sr",
    "ARABIC": "ar fa",
    "DEVANAGARI": "hi ne",
    "GREEK": "el",
    "ARMENIAN": "hy",
    "TAMIL": "ta",
    "BENGALI": "bn",
}


def tokens(text: str) -> list[str]:
    """The words in order and in lower case. Scripts without spaces give overlapping pairs of characters."""
    found: list[str] = []
    for run in _RUN.finditer(text.lower() if text.isascii() else _normalised(text)):
        if run[1]:
            found += chain.from_iterable(map(_ngrams, _KANA.split(run[1])))
        elif len(run[0]) <= MAX_WORD_LENGTH:
            found.append(run[0])
    return found


def _ngrams(part: str) -> list[str]:
    """Pairs of characters, or threes in katakana, which spells by sound and so says less with each."""
    characters, size = _CHARACTER.findall(part), 3 if "\u30a1" <= part[:1] <= "\u30ff" else 2
    return ["".join(characters[at : at + size]) for at in range(max(len(characters) - size + 1, bool(part)))]


def terms(text: str, language: str | None = None) -> Counter[str]:
    """How often each stem occurs, leaving out stop words. Texts that are compared need the same `language`."""
    return Counter(stems(text, language))


def stems(text: str, language: str | None = None) -> Iterator[str]:
    """The terms in order."""
    return _chunks(language).read(text)


def url_words(url: str) -> str:
    """The words of a URL's last two path segments and its query, or of its host if those have none."""
    _, _, host, path = url.split("/", 3)
    for part in ("/".join(path.rstrip("/").rsplit("/", 2)[-2:]), host.rpartition(".")[0]):
        if words := " ".join(word for word in _URL_BREAK.split(unquote(part)) if word.lower() not in _URL_NOISE):
            return words
    return ""


@lru_cache(maxsize=10_000)
def link_words(anchor: str, url: str) -> str:
    """A link's anchor, with the words of its URL unless that only repeats the anchor."""
    name = [word for word in _URL_BREAK.split(unquote(url.rstrip("/").rpartition("/")[2])) if word not in _URL_NOISE]
    lower = anchor.lower()
    return anchor if name and all(word.lower() in lower for word in name) else f"{anchor} {url_words(url)}".strip()


def _normalised(text: str) -> str:
    return _INVISIBLE.sub("", unicodedata.normalize("NFKC", text).replace("İ", "i").lower())


class Chunks(dict[bytes, tuple[T, ...]]):
    """A cache of the terms in each stretch of text between spaces and ASCII punctuation, as `convert` gives them."""

    def __init__(self, language: str | None, convert: Callable[[str], T]) -> None:
        code = (language or "en").lower().replace("_", "-").partition("-")[0]
        self.language, self._convert = {"nb": "no", "nn": "no"}.get(code, code), convert

    def read(self, text: str) -> Iterator[T]:
        return chain.from_iterable(map(self.__getitem__, text.encode(errors="replace").translate(_FOLDED).split()))

    def __missing__(self, chunk: bytes) -> tuple[T, ...]:
        text = chunk.decode()
        words = [text] if chunk.isalnum() and len(text) <= MAX_WORD_LENGTH else tokens(text)
        found = tuple([self._convert(term) for word in words for term in self._terms(word)])
        if len(self) >= _CACHE_SIZE:
            self.clear()
        if len(text) <= MAX_WORD_LENGTH:
            self[chunk] = found
        return found

    def _terms(self, word: str) -> tuple[str, ...]:
        script = "LATIN" if word.isascii() else unicodedata.name(word[0], "").partition(" ")[0]
        language = _language_of(script, self.language)
        if language is None:
            if word.isdigit() or _GRAMMAR.fullmatch(word):
                return ()
            return tuple(dict.fromkeys([word, *_HAN.findall(word)]))  # one Han character is often a word
        if len(word) < 2 or word.isdigit() or word in _stop_words(language):
            return ()
        stem = _BENGALI_ENDING.sub("", word) if language == "bn" else _stem(word, language)
        return (stem if stem.isascii() else _without_accents(stem),)


@lru_cache(maxsize=8)
def _chunks(language: str | None) -> Chunks[str]:
    return Chunks(language, str)


@lru_cache(maxsize=256)
def _language_of(script: str, wanted: str) -> str | None:
    known = _LANGUAGES.get(script, "").split()
    return wanted if wanted in known else next(iter(known), None)


@lru_cache(maxsize=64)
def _stop_words(language: str) -> frozenset[str]:
    return frozenset(tokens(STOP_WORDS.get(language, "")))


_stemmers = threading.local()  # a stemmer must not be shared between threads


def _stem(word: str, language: str) -> str:
    if not hasattr(_stemmers, language):
        setattr(_stemmers, language, Stemmer.Stemmer(language, 0))
    stem: str = getattr(_stemmers, language).stemWord(word)
    return stem


def _without_accents(word: str) -> str:
    """URLs and hasty typists leave accents out."""
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))
