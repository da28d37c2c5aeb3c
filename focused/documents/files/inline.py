"""Puts a paragraph together from the runs of text in which office files store it."""

import re
from collections.abc import Iterator

from focused.core.blocks import Paragraph, Span
from focused.core.document import MAX_ANCHOR, Link
from focused.core.urls import canonical
from focused.documents.text import around, clean, superscript


class LinkedText:
    """Text with single spaces, and the stretches of it that are links."""

    def __init__(self) -> None:
        self._text = ""
        self._spans: list[Span] = []

    @property
    def text(self) -> str:
        return self._text.rstrip()

    def add(self, text: str, target: str | None = None, is_raised: bool = False) -> None:
        text = re.sub(r"\s+", " ", clean(superscript(text, self._text[-1:]) if is_raised else text))
        start = len(self._text)
        self._text += text if self._text[-1:].strip() else text.lstrip()
        if target:
            if self._spans and (self._spans[-1].end, self._spans[-1].value) == (start, target):
                start = self._spans.pop().start
            self._spans.append(Span(start, len(self._text), "link", target))

    def paragraph(self) -> Paragraph | None:
        text = self.text
        spans = [span._replace(end=end) for span in self._spans if span.start < (end := min(span.end, len(text)))]
        return Paragraph(text, spans) if text else None

    def links(self, base: str, heading: str = "") -> Iterator[Link]:
        for start, end, _, target in self._spans:
            if url := canonical(target, base):
                yield Link(url, self._text[start:end].strip()[:MAX_ANCHOR], around(self._text, start, end), heading)
