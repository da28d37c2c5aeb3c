"""Markup that is costly to parse. An HTML5 parser's work grows with the square of nesting and of a tag's attributes."""

import re
from collections import Counter

from focused.core.reasons import Reason, Refused

MAX_NESTING = 10_000
MAX_ATTRIBUTES = 5000
MAX_COPIES = 20_000_000  # the parser copies each distinct formatting tag that is left open into every later paragraph
ORDINARY_SIZE = 2_000_000
ORDINARY_TAGS = 12_000

_NEED_NO_END = (
    "td|tr|th|a|area|base|br|col|dd|dt|embed|frame|hr|img|input|li|link|meta|option|p|param|source|track|wbr"
    "|circle|line|path|polygon|rect|stop|use"
)
_TAG = re.compile(rf"(?ai)<(/?)(?!(?:{_NEED_NO_END})[\s/>])([a-z][^\s/<>]{{0,30}})")
_FORMATTING = ("b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u")
_FORMATTING_TAG = re.compile(rb"(?i)<(?:%s)\s[^<]{0,100}?>" % "|".join(_FORMATTING).encode())
_LONG_TAG = re.compile(rb"<[a-zA-Z][^<>]{10000,}+")
_SCRIPT = re.compile(rb"(?is)<script.*?(?:</script|\Z)")
_QUOTED = re.compile(rb""""[^"]*"?|'[^']*'?""")


def is_ordinary(body: bytes) -> bool:
    """Whether parsing it is sure enough to be cheap that it needs no process of its own."""
    if len(body) > ORDINARY_SIZE or (tags := body.count(b"<")) > ORDINARY_TAGS:
        return False
    if tags > 1000 and _kinds_of_formatting(body) * tags > MAX_COPIES // 20:
        return False
    return len(body) < 30_000 or all(_attributes_in(tag) <= MAX_ATTRIBUTES for tag in _LONG_TAG.findall(body))


def check_markup(body: bytes) -> None:
    """Refuses at once what the parser would take minutes or gigabytes for."""
    if any(_attributes_in(tag) > MAX_ATTRIBUTES for tag in _LONG_TAG.findall(_SCRIPT.sub(b"", body))):
        raise Refused(Reason.TOO_COMPLEX, f"a tag with over {MAX_ATTRIBUTES:,} attributes")
    depth = 0
    unclosed: Counter[str] = Counter()
    for match in _TAG.finditer(body.decode("latin-1")):
        name = match[2].lower()
        if match[1] and not unclosed[name]:
            continue
        step = -1 if match[1] else 1
        unclosed[name] += step
        depth += step
        if depth > MAX_NESTING:
            raise Refused(Reason.TOO_COMPLEX, f"markup nested over {MAX_NESTING:,} deep")
    left_open = sum(unclosed[name] for name in _FORMATTING)
    if left_open and min(left_open, _kinds_of_formatting(body)) * body.count(b"<") > MAX_COPIES:
        raise Refused(Reason.TOO_COMPLEX, "too many formatting tags left open")


def _kinds_of_formatting(body: bytes) -> int:
    return len(set(_FORMATTING_TAG.findall(body)))


def _attributes_in(tag: bytes) -> int:
    return len(_QUOTED.sub(b" ", tag).replace(b"/", b" ").split())
