"""Removes what a page says of its own serving: when it was updated or printed, and how often it was visited.

A date or a number anywhere else is content. Where in doubt it stays, as a change too many costs less than one missed.
"""

import re

from focused.core.blocks import CELL
from focused.documents.figures import COUNTER, DATE

_LONGEST_STAMP = 160  # characters
_STAMPED_LINES = 2000  # from each end; the middle of a longer text is a table of data
_FILLER = r"(?:this|the|our|page|site|website|document|was|were|is|are|has|have|been|last|you|total|so|far|number|no)"
# A sentence that begins like this is a stamp.
_STAMP = re.compile(
    rf"\W*(?:{_FILLER}\W+){{0,5}}(?:updated?|modified|edited|revised|reviewed|changed|generated|rendered|cached|built"
    r"|copyright|created|printed|retrieved|accessed|refreshed|as of|today|stand\b"
    r"|current (?:date|time)|(?:server|local) time"
    r"|(?:zuletzt|letzte) \w+|aktualisiert|(?:dernière )?mise? à jour|(?:última )?a[ck]?tuali[zs]a|aggiornat"
    r"|ultim\w (?:aggiornamento|modifica)|laatst \w+|bijgewerkt|обновлен|последнее обновление|最[后後終]更新|更新"
    r"|সর্বশেষ|হালনাগাদ)"
)
# Only these words stand between that beginning and the stamp's date. "Revised deadline: 3 May" is content.
_LEAD_TO_DATE = re.compile(
    r"[^\W\d]*(?:[\W_]|\b(?:[a-z]{1,3}|date|time|last|(?:by|using|with) .*)\b|[^\x00-\x7f])*+(?:\d|$)"
)
_COUNTER = re.compile(rf"{COUNTER.pattern}|[\d,.]+ (?:reads|readers|guests)|(?:reads|readers|seen by|guests)\W+[\d,.]+")
_OTHER_WORD = re.compile(rf"\b(?!{_FILLER}\b)[^\W\d]+")
_SENTENCE_END = re.compile(r"(?<=[.!?] )(?=[A-Z])|(?= [·•] )")
_REQUEST_ID = re.compile(r"\b(?=[0-9a-f-]{16})(?=[0-9-]*+[a-f])[0-9a-f-]{16,64}\b")
_DIGIT, _ALPHANUMERIC = re.compile(r"\d"), re.compile(r"\w")


def without_stamps(text: str) -> str:
    lines = [line for line in text.split("\n") if line]
    for place, line in enumerate(lines):
        if min(place, len(lines) - place) < _STAMPED_LINES and _DIGIT.search(line):
            at_edge = place < 2 or place >= len(lines) - 2
            lines[place] = "".join(_unstamped(sentence, at_edge) for sentence in _SENTENCE_END.split(line))
    return "\n".join(filter(_ALPHANUMERIC.search, lines))


def _unstamped(sentence: str, at_edge: bool) -> str:
    if len(sentence) > _LONGEST_STAMP:
        return sentence
    lower = sentence.lower()
    is_stamp = (found := _STAMP.match(lower)) and _LEAD_TO_DATE.match(DATE.sub("0", lower[found.end() :]))
    if is_stamp or lower.lstrip().startswith(("©", "copyright")):
        return COUNTER.sub("", DATE.sub("", lower))
    if CELL in sentence or len(lower.split()) > 10:
        return sentence
    rest, parts = DATE.subn("", lower) if at_edge else (lower, 0)
    if parts > 1 and not any(map(str.isalnum, rest)):  # a date with its weekday or time, and nothing else
        return ""
    # A counter is a label with a number. In a sentence, such as "The park had 1,200 visitors", it is a fact.
    rest, counters = _COUNTER.subn("", lower)
    words = _OTHER_WORD.findall(rest)
    return rest if counters and (len(words) <= 1 or " ago" in lower or (":" in lower and len(words) <= 3)) else sentence


def without_ids(text: str) -> str:
    """Less the identifiers that error pages give each request."""
    return _REQUEST_ID.sub("", text)
