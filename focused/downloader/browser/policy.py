"""Which pages FOCUSED_RENDER=auto renders: the shells, and more or fewer of a host's pages as it proves useful.

A host's streak is the number of its last pages that rendering filled, or minus the number of shells that it did not.
"""

from focused.core.document import Document

STREAK = 3  # After this many pages in a row with the same result, a host is treated differently.
THIN = 1000  # On a host where rendering helps, pages with fewer characters than this are rendered too.
RETRY_EVERY = 5  # On a host where it does not help, one shell in this many is still rendered.
GAIN = 50  # Rendering helps if it adds this many characters.


def wants_rendering(document: Document, streak: int) -> bool:
    if document.is_shell:
        return streak > -STREAK or (-streak - STREAK + 1) % RETRY_EVERY == 0
    return streak >= STREAK and len(document.text) < THIN


def next_streak(streak: int, plain: Document, rendered: Document | None) -> int:
    if rendered and _has_more(rendered, plain):
        return min(max(streak, 0) + 1, STREAK)
    return min(streak, 0) - plain.is_shell


def _has_more(rendered: Document, plain: Document) -> bool:
    more_text = len(rendered.text) >= len(plain.text) + GAIN
    return more_text or len(rendered.links) > len(plain.links) or len(rendered.forms) > len(plain.forms)
