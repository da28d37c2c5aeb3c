"""The parts of a page by which it is judged. They bound the cost, however long the page is."""

from typing import NamedTuple

from focused.core.document import Document

TITLE = 300  # characters
LEAD = 1200
PASSAGE = 400
PASSAGES = 6


class Passages(NamedTuple):
    title: str
    lead: str  # the start of the text
    body: str  # passages from all through the rest


def passages(document: Document) -> Passages:
    text = document.text or document.margins
    step = (len(text) - LEAD) // PASSAGES
    if step <= PASSAGE:
        body = text[LEAD : LEAD + PASSAGES * PASSAGE]
    else:
        starts = (LEAD + step * number + (step - PASSAGE) // 2 for number in range(PASSAGES))
        body = " ".join(text[start : start + PASSAGE] for start in starts)
    return Passages(document.title[:TITLE], text[:LEAD], body)
