"""Choose and set up the relevance model that the settings ask for."""

from collections.abc import Mapping, Sequence
from typing import Any

from focused.documents.model import Document
from focused.relevance.base import Relevance
from focused.relevance.lexical import Lexical
from focused.relevance.topic import Topic


def build_relevance(
    topic: Topic,
    settings: Mapping[str, Any],
    language: str | None = None,
    examples: Sequence[Document] = (),
    counterexamples: Sequence[Document] = (),
) -> Relevance:
    return Lexical(topic, settings, language or topic.language)
