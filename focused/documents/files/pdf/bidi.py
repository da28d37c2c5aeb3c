"""Puts a line with right-to-left text into reading order. A PDF only says where each glyph stands."""

import re
import unicodedata

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

# Each character gets a letter for its class in Unicode's bidirectional algorithm, and runs are found among those.
_CLASSES = {"L": "l", "R": "r", "AL": "r", "NSM": "r", "EN": "d", "AN": "d", "CS": "s", "ES": "s", "ET": "t"}
_NUMBER = "d+(?:sd+)*t?"
_LEFT_TO_RIGHT_RUN = re.compile(f"l(?:[^r]*[ld])?|{_NUMBER}")
_RIGHT_TO_LEFT_RUN = re.compile("r(?:[^l]*r)?")
_MIRRORED = str.maketrans("()[]", ")(][")


def reading_order(glyphs: list[str]) -> list[str]:
    """The glyphs of a line, given from left to right, in the order in which they are read."""
    classes = "".join(_CLASSES.get(unicodedata.bidirectional(glyph[0]), " ") for glyph in glyphs)
    order = list(range(len(glyphs)))
    runs = [(0, len(glyphs))] if classes.count("r") >= classes.count("l") else _spans(_RIGHT_TO_LEFT_RUN, classes)
    for start, end in runs:
        for first, last in _spans(_LEFT_TO_RIGHT_RUN, classes[start:end]):  # reversed twice, they stay as they are
            order[start + first : start + last] = reversed(order[start + first : start + last])
        order[start:end] = reversed(order[start:end])
    glyphs = [_plain_form(glyphs[place]) for place in order]
    # Some programs store a bracket's shape and others its meaning. The right ones open before they close.
    brackets = [glyph for glyph in glyphs if glyph in "()[]"]
    is_mirrored = brackets and brackets[0] in ")]" and brackets[-1] in "(["
    return [glyph.translate(_MIRRORED) for glyph in glyphs] if is_mirrored else glyphs


def is_right_to_left(text: str) -> bool:
    return 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def _spans(pattern: re.Pattern[str], classes: str) -> list[tuple[int, int]]:
    return [match.span() for match in pattern.finditer(classes)]


def _plain_form(glyph: str) -> str:
    """Arabic letters may be stored in their joined forms, which no search would find."""
    return unicodedata.normalize("NFKC", glyph) if RIGHT_TO_LEFT.match(glyph) else glyph
