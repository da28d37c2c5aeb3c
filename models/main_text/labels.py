"""Turns a page's labelled text into a label for each of its segments."""

import re
from collections import Counter, defaultdict

import numpy as np

SHINGLE = 4  # words
NEAR = 40  # words


def words_of(text):
    return re.findall(r"\w+", text.lower())


def align(segments, text):
    """The share of each segment's words that stand in the labelled text. No word of that text is used twice.

    Long segments that occur once on the page claim their words first. The others follow by their distance from those,
    so that a heading wins over the same words in a menu.
    """
    wanted, found = words_of(text), [words_of(segment.text) for segment in segments]
    lines = {tuple(words_of(line)) for line in text.splitlines()}
    places = defaultdict(list)
    for size in range(1, SHINGLE + 1):
        for place in range(len(wanted) - size + 1):
            places[tuple(wanted[place : place + size])].append(place)
    is_free, shares, matched_at = [True] * len(wanted), np.zeros(len(found)), {}

    def claim(number, near=None):
        words = found[number]
        size, matches = min(SHINGLE, len(words)), {}
        for start in range(len(words) - size + 1):
            options = [at for at in places.get(tuple(words[start : start + size]), ()) if all(is_free[at : at + size])]
            if options:
                expected = matches[start - 1] + 1 if start - 1 in matches else near or 0
                at = min(options, key=lambda option: abs(option - expected))
                matches.update({start + step: at + step for step in range(size)})
        if len(matches) < 0.35 * len(words):
            return
        first = min(matches.values())
        if len(words) <= SHINGLE and tuple(words) not in lines and abs(first - (near or 0)) > NEAR:
            return
        for at in matches.values():
            is_free[at] = False
        shares[number], matched_at[number] = len(matches) / len(words), (first, max(matches.values()))

    repeats = Counter(map(tuple, found))
    sure = {number for number, words in enumerate(found) if len(words) > 7 and repeats[tuple(words)] == 1}
    for number in sorted(sure, key=lambda number: -len(found[number])):
        claim(number)
    known = np.array(sorted(matched_at) or [0])
    nearest = {number: known[abs(known - number).argmin()] for number in range(len(found))}
    for number in sorted(nearest, key=lambda number: abs(nearest[number] - number)):
        if found[number] and number not in sure:
            claim(number, matched_at.get(nearest[number], (0, 0))[int(number > nearest[number])])
    return shares


def whole_manual(layout, shares):
    """The labels of long manuals often stop early or skip parts. All the text of the box that holds them is content."""
    segments = layout.segments
    before = np.cumsum([0, *(share * len(each.text) for share, each in zip(shares, segments, strict=True))])
    holders = [box for box in layout.boxes if before[box.end] - before[box.start] >= 0.95 * before[-1]]
    if holders[-1].tag not in ("html", "body"):
        for number in range(max(holders[-1].start, int(np.argmax(shares > 0.5))), holders[-1].end):
            segment = segments[number]
            if shares[number] < 0.5 and (segment.rows or segment.run.linked * 2 < len(segment.text)):
                shares[number] = float(not _is_in_landmark(segment.box, holders[-1]))
    return shares


def _is_in_landmark(box, holder):
    while box is not holder and box.tag not in ("nav", "footer", "aside", "form", "button") and box.parent:
        box = box.parent
    return box is not holder


def from_snippets(segments, inside, outside):
    """1 or 0 for the segments that hold a labelled snippet, and NaN for the rest."""
    shares = np.full(len(segments), np.nan)
    for snippets, label in ((inside, 1), (outside, 0)):
        for snippet in snippets:
            holders = [number for number, each in enumerate(segments) if " ".join(snippet.split()) in each.text]
            if label == 0 or len(holders) == 1:
                shares[holders] = label
    return shares
