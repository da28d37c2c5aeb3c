"""Tells a page's main text from its margins.

A trained classifier judges each segment. Its verdicts are smoothed, and a page that is left with little text falls
back on its comments or its links.
"""

from dataclasses import dataclass
from itertools import compress

from focused.documents.html.classifier import bundled_classifier
from focused.documents.html.landmarks import LANDMARK_NAME, LANDMARKS, NOTICE_NAME, outside_landmarks
from focused.documents.html.layout import HEADINGS, Layout, Segment
from focused.documents.html.smoothing import (
    SENTENCE,
    add_ending,
    add_headings_and_code,
    add_opening,
    fill_gaps,
    holder_of,
    pool,
)

THRESHOLD = 0.5
RESCUE = 600  # characters; with less main text, prose elsewhere on the page gets a second chance
TINY = 100  # with less, a page is read for its links
LITTLE = 900  # and with less than this, it is if they are twice as long

_NAMES = frozenset(("class", "id", "role"))
_LINKED = 0.65  # a segment with a larger share in links is an item of a list of links


@dataclass(slots=True)
class Division:
    kept: list[bool]  # for each segment, whether it is main text
    in_main: list[bool]  # and whether its links belong to the content
    is_index: bool


def divide(layout: Layout, summary: str) -> Division:
    segments = layout.segments
    if not segments:
        return Division([], [], is_index=False)
    kept = _classified(layout, summary) if _has_markup(layout) else _between_prose(segments)
    content = outside_landmarks(layout, kept, LANDMARK_NAME)
    own = sum([len(each.text) - each.run.linked for each in compress(segments, kept)])
    linked = sum([each.run.linked for each in compress(segments, content)])
    if own < TINY or (own < LITTLE and linked > 2 * own):
        return Division(content, content, _is_index(segments, content))
    add_headings_and_code(segments, kept, content)
    in_main = _main_region(layout, kept, content)
    return Division(kept, in_main, _is_index(segments, in_main))


def _has_markup(layout: Layout) -> bool:
    """Without class names or landmarks, as on the oldest pages, the classifier has little to go by."""
    return any(box.tag in LANDMARKS or not _NAMES.isdisjoint(box.attributes) for box in layout.boxes[2:])


def _classified(layout: Layout, summary: str) -> list[bool]:
    probabilities = bundled_classifier().predict_proba(layout, summary)
    pool(layout, probabilities)
    kept = [probability > THRESHOLD for probability in probabilities]
    _rescue_prose(layout, kept)
    if True in kept:
        content = outside_landmarks(layout, kept, LANDMARK_NAME)
        fill_gaps(layout.segments, probabilities, kept, content)
        add_opening(layout.segments, kept)
        add_ending(layout, kept, content)
    return kept


def _between_prose(segments: list[Segment]) -> list[bool]:
    """Everything but the lists of links at the page's start and end."""
    is_text = [each.run.linked < _LINKED * len(each.text) for each in segments]
    is_body = [is_so and each.box.tag not in HEADINGS for is_so, each in zip(is_text, segments, strict=True)]
    if True not in is_body:
        return is_text
    first, end = is_text.index(True), len(segments) - is_body[::-1].index(True)
    return [first <= place < end for place in range(len(segments))]


def _rescue_prose(layout: Layout, kept: list[bool]) -> None:
    """If little is kept, far more prose elsewhere is what the page is for: as a last resort, even in its comments."""
    sizes = [len(each.text) - each.run.linked for each in layout.segments]
    if (own := sum(compress(sizes, kept))) > RESCUE:
        return
    for names in (LANDMARK_NAME, NOTICE_NAME) if own < RESCUE / 2 else (LANDMARK_NAME,):
        outside = outside_landmarks(layout, [False] * len(kept), names)
        prose = [place for place, size in enumerate(sizes) if size > SENTENCE and outside[place] and not kept[place]]
        if sum(sizes[place] for place in prose) > 2 * own:
            for place in prose:
                kept[place] = True
            return


def _main_region(layout: Layout, kept: list[bool], content: list[bool]) -> list[bool]:
    """From the first of the main text to the end of the smallest box that holds all of it, less the landmarks."""
    first, end = kept.index(True), holder_of(layout, kept).end
    return [False] * first + content[first:end] + [False] * (len(kept) - end)


def _is_index(segments: list[Segment], in_main: list[bool]) -> bool:
    """Most of the content is the text of links, or is teasers under headings that are links."""
    content = list(compress(segments, in_main))
    links = [each for each in content if each.run.linked * 2 > len(each.text)]
    size = sum([len(each.text) for each in content])
    if sum([len(each.run.anchors) for each in links]) < 2:
        return False
    teasers = sum([each.box.tag in HEADINGS for each in links])
    return sum([each.run.linked for each in content]) * 2 > size or (teasers >= 5 and size < 500 * teasers)
