"""Text from pages and users, made safe to print."""

import re

# Control characters could drive the terminal, and direction marks could reorder what it shows.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, width: int | None = None) -> str:
    """One line of plain text, cut to `width` characters."""
    text = _UNSAFE.sub(" ", text)
    return text if width is None or len(text) <= width else f"{text[: width - 1]}…"
