"""Scores search results against the topic before they are fetched."""

from collections.abc import Sequence

from focused.core.document import Link
from focused.core.words import url_words
from focused.relevance.base import Relevance

TITLE_WEIGHT = 0.5  # of title and URL; the rest is the snippet's, which holds the query's words even off topic


def matches(results: Sequence[Link], relevance: Relevance) -> list[float]:
    """A score from 0 to 1 for each result."""
    titles = relevance.similarities([f"{result.anchor} {url_words(result.url)}" for result in results])
    snippets = relevance.similarities([result.context for result in results])
    return [
        TITLE_WEIGHT * title + (1 - TITLE_WEIGHT) * snippet if result.context else title
        for result, title, snippet in zip(results, titles, snippets, strict=True)
    ]
