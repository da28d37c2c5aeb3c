"""A topic's words in other languages, with which it keeps pages that its model cannot read."""

import math
import re
from collections.abc import Mapping, Sequence
from statistics import median

from focused.core.config import Config
from focused.core.document import Document
from focused.core.words import stems
from focused.documents.language import detect
from focused.relevance.base import Judgement, Relevance
from focused.relevance.scoring.wrapper import Wrapper
from focused.relevance.topics.topic import Topic

MAX_CHARACTERS = 20_000  # read of a page
EVEN_SHARE = 0.04  # a page of which this share is the topic's terms has relevance 0.5
ENOUGH_TERMS = 3  # different ones, for "banco" alone may be a bench

_NOT_LATIN = re.compile("[\u0370-\u1dff\u3040-\ud7ff]+")


def with_translations(relevance: Relevance, topic: Topic, config: Config) -> Relevance:
    return Translated(relevance, topic, config) if topic.translations else relevance


class Glossary:
    """One language's terms, as sequences of stems."""

    def __init__(self, words: Mapping[str, float], language: str) -> None:
        self._language = language
        self._enough = min(ENOUGH_TERMS, math.ceil(len(words) / 3))
        self._phrases: dict[str, dict[tuple[str, ...], float]] = {}  # by their first stem
        usual = median(words.values())
        for word, weight in words.items():
            if phrase := tuple(stems(word, language)):
                self._phrases.setdefault(phrase[0], {})[phrase] = weight / usual

    def relevance(self, document: Document) -> float:
        share, different = self._match(f"{document.title}\n{(document.text or document.margins)[:MAX_CHARACTERS]}")
        return share / (share + EVEN_SHARE) * min(different / self._enough, 1.0) ** 2

    def similarity(self, text: str) -> float:
        return math.tanh(1.5 * math.sqrt(self._match(text)[0]))

    def _match(self, text: str) -> tuple[float, int]:
        """The share of the text that is terms, and how many different ones it has."""
        words = tuple(stems(text, self._language))
        found = [
            (phrase, weight * len(phrase))
            for at, word in enumerate(words)
            for phrase, weight in self._phrases.get(word, {}).items()
            if words[at : at + len(phrase)] == phrase
        ]
        return sum(weight for _, weight in found) / max(len(words), 1), len(dict(found))


class Translated(Wrapper):
    """A page in one of the topic's other languages gets the better of two scores, and its terms raise a link."""

    def __init__(self, inner: Relevance, topic: Topic, config: Config) -> None:
        super().__init__(inner, config)
        self._translations = topic.translations
        self._glossaries: dict[str, Glossary] = {}
        self._latest: Glossary | None = None  # of the page whose links come next

    def relevance(self, document: Document, first: Judgement) -> float:
        self._latest = self._glossary(document.language)
        return max(first.relevance, self._latest.relevance(document) if self._latest else 0.0)

    def similarities(self, texts: Sequence[str]) -> list[float]:
        found = self.inner.similarities(texts)
        for index, text in enumerate(texts):
            # An anchor is too short to tell its language by, unless its script does.
            letters = "" if self._latest or text.isascii() else " ".join(_NOT_LATIN.findall(text))
            if glossary := self._latest or (letters and self._glossary(detect(letters))):
                found[index] += (1 - found[index]) * glossary.similarity(text)
        return found

    def _glossary(self, language: str | None) -> Glossary | None:
        if not language or not self._translations.get(language):
            return None
        if language not in self._glossaries:
            self._glossaries[language] = Glossary(self._translations[language], language)
        return self._glossaries[language]
