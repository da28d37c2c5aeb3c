"""Text from pages and users, made safe to print."""

import contextlib
import re
import sys
from pathlib import Path

from focused.core.urls import without_passwords

CLEAR_LINE = "\r\x1b[K"

# Control characters could drive the terminal, and direction marks could reorder what it shows.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, width: int | None = None) -> str:
    """One line of plain text, cut to `width` characters, with no password in its URLs."""
    text = _UNSAFE.sub(" ", without_passwords(text))
    return text if width is None or len(text) <= width else f"{text[: width - 1]}…"


def say(text: str, log_file: str | None = None) -> None:
    """Tell the user, whatever the log level. Under scrapyd, the log file is all that they will see."""
    lines = "".join(f"{printable(line)}\n" for line in text.split("\n"))
    sys.stderr.write(lines)
    if log_file:
        with contextlib.suppress(OSError), Path(log_file).open("a", encoding="utf-8") as file:
            file.write(lines)
