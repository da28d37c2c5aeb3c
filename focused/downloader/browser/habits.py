"""Which pages FOCUSED_RENDER=auto renders: the shells, and more or fewer of a host's pages once its habit shows."""

from focused.core.document import Document

HABIT = 3  # pages in a row that rendering filled, or left as they were
THIN = 1000  # characters of text, under which a page of a host that builds its pages by script is rendered
RETRY_EVERY = 5  # shells of a host on which rendering has brought nothing
GAIN = 50  # characters

# A host's streak is the number of its last pages that rendering filled, or minus the number of shells it did not.


def wants_rendering(document: Document, streak: int) -> bool:
    if document.is_shell:
        return streak > -HABIT or (-streak - HABIT + 1) % RETRY_EVERY == 0
    return streak >= HABIT and len(document.text) < THIN


def next_streak(streak: int, plain: Document, rendered: Document | None) -> int:
    if rendered and _has_more(rendered, plain):
        return min(max(streak, 0) + 1, HABIT)
    return min(streak, 0) - plain.is_shell


def _has_more(rendered: Document, plain: Document) -> bool:
    more_text = len(rendered.text) >= len(plain.text) + GAIN
    return more_text or len(rendered.links) > len(plain.links) or len(rendered.forms) > len(plain.forms)
