"""Finds a topic's terms anywhere in a word, since URLs run words together."""

import re

from focused.core.words import stems
from focused.relevance.topics.topic import Topic

MAX_PHRASES = 24
ENOUGH_TERMS = 5  # for full coverage
PREFIX = 6  # letters of a stem that must occur
ALTERNATIVES = re.compile(r"(?i)[,;&/]|\b(?:and|or)\b")


class Terms:
    def __init__(self, topic: Topic) -> None:
        keywords = sorted(topic.keywords, key=lambda word: -topic.keywords[word])
        alternatives = [part.strip() for part in ALTERNATIVES.split(topic.description)]
        self.phrases = [phrase for phrase in (*alternatives, *keywords) if phrase][:MAX_PHRASES] or [topic.name]
        self._groups = [{stem[:PREFIX] for stem in stems(phrase, topic.language)} for phrase in self.phrases]
        self.all = sorted(set().union(*self._groups), key=lambda term: (-len(term), term))
        # A short term would occur inside many words by chance.
        patterns = [rf"(?<![a-z]){re.escape(term)}" if len(term) < 5 else re.escape(term) for term in self.all]
        self._pattern = re.compile("|".join(patterns) or "(?!)")

    def find(self, text: str) -> frozenset[str]:
        return frozenset(self._pattern.findall(text.lower()))

    def coverage(self, found: frozenset[str]) -> float:
        """The share of the topic's terms that were found."""
        return min(len(found) / min(max(len(self.all), 1), ENOUGH_TERMS), 1)

    def phrase_coverage(self, found: frozenset[str]) -> float:
        """The same for the best-covered of its alternatives and keywords."""
        return max(len(found & group) / max(len(group), 1) for group in self._groups)
