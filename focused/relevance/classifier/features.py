"""What the page classifier sees of a page. Saved classifiers depend on it: a change needs a new FORMAT."""

import math
import re
from collections import Counter

from focused.core.document import Document
from focused.core.words import terms, url_words

FORMAT = 1
MEANING_WEIGHT = 0.7  # of the encoder's vector, beside the groups below

_TEXT, _MARGINS, _OPENING, _LEAD = 20_000, 2000, 150, 700  # characters read
_FIGURE = re.compile(r"[a-z]{0,20}\d(?:[\w:./-]{0,20}\w)?")

Features = dict[str, float]


def page_features(document: Document, language: str | None) -> Features:
    text = f"{document.title} {document.text[:_TEXT]} {document.margins[:_MARGINS]}"
    address = url_words(document.url) if document.url.startswith("http") else ""  # a file's path says nothing
    return (
        _group("text", terms(text, language), 1.0)
        | heading_features(f"{document.title} {document.text[:_OPENING]}", language)
        | _group("url", terms(address, language), 0.3)
    )


def heading_features(text: str, language: str | None) -> Features:
    """Of a title or an anchor: its words, and the shapes of its figures, such as `a000` for a code."""
    shapes = Counter(re.sub(r"\d", "0", re.sub("[a-z]+", "a", figure)) for figure in _FIGURE.findall(text.lower()))
    return _group("title", terms(text, language), 0.5) | _group("shape", shapes, 0.3)


def lead(document: Document) -> str:
    """What the encoder reads."""
    return f"{document.title}. {document.text[:_LEAD]}"


def _group(name: str, counts: Counter[str], weight: float) -> Features:
    values = {f"{name}:{term}": 1 + math.log(count) for term, count in counts.items()}
    length = math.hypot(*values.values())
    return {feature: weight * value / length for feature, value in values.items()}
