"""Scores a live search's links and pages, which are in no index."""

import math

from focused.core.document import Link
from focused.core.words import url_words
from focused.search.highlight import Highlighter
from focused.search.query import Query

HIGH = 0.5  # the score from which a link is in the high queue
K1 = 6  # term-frequency saturation, as in BM25
B = 0.75  # length normalisation, as in BM25
USUAL_LENGTH = 5000  # characters
LEAD = 300  # characters
TITLE_WEIGHT, URL_WEIGHT, LEAD_WEIGHT = 8.0, 3.0, 2.0


class LiveScorer:
    def __init__(self, query: Query) -> None:
        self.highlighter, self._terms = Highlighter(query), max(len(query.terms), 1)
        self._excluded = Highlighter(Query(query.text, query.excluded))
        self._quoted = [Highlighter(Query(query.text, (phrase,))) for phrase in query.quoted]

    def queued(self, links: list[Link]) -> list[tuple[str, float]]:
        """The high queue, then the low one. Links that match equally keep the provider's order."""
        return sorted(((link.url, self._of_link(link)) for link in links), key=lambda pair: -pair[1])

    def admits(self, *texts: str) -> bool:
        """Whether the texts hold every quoted phrase and nothing that is excluded. Providers promise neither."""
        has_phrases = all(any(map(phrase.matches, texts)) for phrase in self._quoted)
        return has_phrases and not any(map(self._excluded.matches, texts))

    def of_page(self, url: str, title: str, text: str) -> float:
        """BM25F without IDF, scaled to run from 0 to 1."""
        parts = ((title, TITLE_WEIGHT), (url_words(url), URL_WEIGHT), (text[:LEAD], LEAD_WEIGHT))
        weighted = [(self.highlighter.counts(part), weight) for part, weight in parts]
        weighted.append((self.highlighter.counts(text), 1 / (1 - B + B * len(text) / USUAL_LENGTH)))
        counts = (sum(weight * found[term] for found, weight in weighted) for term in range(self._terms))
        return math.fsum(count / (count + K1) for count in counts) / self._terms

    def _of_link(self, link: Link) -> float:
        """High if its URL, title and description hold every term between them."""
        named = self.highlighter.counts(f"{link.url} {url_words(link.url)} {link.anchor}")
        share = len(named | self.highlighter.counts(link.context)) / self._terms
        return HIGH + (1 - HIGH) * len(named) / self._terms if share == 1 else HIGH * share
