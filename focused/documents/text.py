"""Helpers for the plain text that every reader writes."""

import re

from focused.core.document import CONTEXT, MAX_LINKS, Link
from focused.core.urls import canonical

_UNPRINTABLE = re.compile("[\0-\10\16-\37\177\xad\ud800-\udfff\ufeff\ufffe\uffff]")
_URL = re.compile(r"""https?://[^\s<>"|，。、）]{1,2000}""")
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_LOWERED = str.maketrans("0123456789+-−–", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋")
_WHOLE_NUMBERS = re.compile(r"[-+−–0-9, ]+")
_SUFFIX = re.compile(r"(?i)st|nd|rd|th|e|er|re|ère|ème|nde?|[oa]|tm|sm|\W+|[\[(].*")  # 1st, 2ème, a note such as [3]


def squeeze(text: str) -> str:
    """The text on one line, with single spaces."""
    if len(text) < 40 or "\n" in text or "  " in text or "\t" in text or "\xa0" in text:
        return " ".join(text.split())
    return text.strip()  # most prose needs no more, and this is ten times as quick


def clean(text: str) -> str:
    """Valid Unicode, with no control characters and one kind of line end."""
    return _UNPRINTABLE.sub("", text.replace("\r\n", "\n").replace("\r", "\n").replace("\f", "\n\n"))


def superscript(text: str, before: str) -> str:
    """Raised text, written so that it cannot join the number before it. `before` is the character that it follows."""
    if _WHOLE_NUMBERS.fullmatch(text):
        return text.translate(_RAISED)
    if not before.strip() or _SUFFIX.fullmatch(text) or len(text) > 20:
        return f" {text}" if before.isdigit() and text[0].isdigit() else text
    return f"^{text}" if text.replace(".", "").isalnum() else f"^({text})"


def subscript(text: str, before: str) -> str:
    """Likewise for lowered text. CO2 and H2O are left as people type and search for them."""
    if before.isalpha() or not text[0].isdigit():
        return text
    return text.translate(_LOWERED) if _WHOLE_NUMBERS.fullmatch(text) else f"_{text}"


def around(text: str, start: int, end: int) -> str:
    """A stretch of text with its context, cut between words where there are any."""
    left, right = max(start - CONTEXT, 0), end + CONTEXT
    if left:
        left = text.find(" ", left, start) + 1 or left
    if right < len(text) and (space := text.rfind(" ", end, right)) > 0:
        right = space
    return squeeze(text[left:right])


def links_in(text: str) -> list[Link]:
    """The URLs that are written out in a text."""
    links: dict[str, Link] = {}
    for match in _URL.finditer(text):
        written = match[0].rstrip(".,;:!?']")
        if written.count(")") > written.count("("):
            written = written[: written.rindex(")")]
        if (url := canonical(written)) and url not in links:
            links[url] = Link(url, context=around(text, *match.span()))
            if len(links) == MAX_LINKS:
                break
    return list(links.values())
