"""Markup that is costly to parse. An HTML5 parser's work grows with the square of nesting and of a tag's attributes."""

import re
from collections import Counter

from focused.reasons import Reason, Refused

MAX_NESTING = 10_000
ORDINARY_SIZE = 2_000_000
ORDINARY_TAGS = 25_000

_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]{0,30})")
_NEED_NO_END = frozenset(
    "a area base br col dd dt embed frame hr img input li link meta option p param source td th tr track wbr"  # noqa: SIM905
    " circle line path polygon rect stop use".split()
)
_FORMATTING = re.compile(rb"(?i)<(?:[bisu]|big|code|em|font|nobr|small|strike|strong|tt)\s[^<]{0,100}?>")
_LONG_TAG = re.compile(rb"<[a-zA-Z](?=[^<>]{10000})(?:[^<>\s]*+\s++){2000}")


def is_ordinary(body: bytes) -> bool:
    """Whether parsing it is sure enough to be cheap that it needs no process of its own."""
    if len(body) > ORDINARY_SIZE or (tags := body.count(b"<")) > ORDINARY_TAGS:
        return False
    # Each distinct formatting tag that is left open is copied into every later paragraph.
    if tags > 1000 and len(set(_FORMATTING.findall(body))) * tags > 1_000_000:
        return False
    return len(body) < 50_000 or not _LONG_TAG.search(body)


def check_nesting(markup: str) -> None:
    if len(markup) < 3 * ORDINARY_TAGS or markup.count("<") <= ORDINARY_TAGS:
        return
    depth = 0
    unclosed: Counter[str] = Counter()
    for match in _TAG.finditer(markup):
        name = match[2].lower()
        if name in _NEED_NO_END or (match[1] and not unclosed[name]):
            continue
        step = -1 if match[1] else 1
        unclosed[name] += step
        depth += step
        if depth > MAX_NESTING:
            raise Refused(Reason.TOO_COMPLEX, f"markup nested over {MAX_NESTING:,} deep")
