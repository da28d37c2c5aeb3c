"""Tells a page's main text from its margins.

A trained classifier judges each segment. The rules here keep the result whole: a table or list stays or goes as one,
a text keeps its headings, its middle and its end, and a page of links keeps its links.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, compress, pairwise

from focused.documents.html.classifier import bundled_classifier
from focused.documents.html.layout import HEADINGS, PREFORMATTED, Box, Layout, Segment

THRESHOLD = 0.5
GAP = 10  # segments; a longer stretch that the classifier leaves out of a text is left out
GAP_THRESHOLD = 0.1
RESCUE = 600  # characters; with less main text, prose elsewhere on the page gets a second chance
TINY = 100  # with less, a page is read for its links
LITTLE = 900  # and with less than this, it is if they are twice as long

_PARTS_OF_TEXT = frozenset(("p", "tr", "dt", "dd", "blockquote", "figcaption", "details", "summary", "button"))
_LANDMARKS = frozenset((
    "nav", "aside", "footer", "dialog", "search", "navigation", "banner", "contentinfo", "complementary", "menu",
))  # fmt: skip
_LANDMARK_NAME = re.compile(
    r"(?i)nav(?!-(?:tabs|pills))|menu|footer|side-?bar|breadcrumb|cookie|consent|share|related|comment|newsletter|subscri"
)
_NOTICE_NAME = re.compile(r"(?i)footer|cookie-?(?:banner|notice|bar|law)|consent|modal")
_NAMES = frozenset(("class", "id", "role"))
_LINKED = 0.65  # a segment with a larger share in links is an item of a list of links
_SENTENCE = 60  # characters
_HEADLINE_REACH = 25  # segments between a headline and its text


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
    _rescue_prose(layout, kept)
    content = _outside(layout, kept, _LANDMARK_NAME)
    own = sum([len(each.text) - each.run.linked for each in compress(segments, kept)])
    linked = sum([each.run.linked for each in compress(segments, content)])
    if own < TINY or (own < LITTLE and linked > 2 * own):
        return Division(content, content, _is_index(segments, content))
    _add_headings_and_code(segments, kept, content)
    in_main = _main_region(layout, kept, content)
    return Division(kept, in_main, _is_index(segments, in_main))


def _has_markup(layout: Layout) -> bool:
    """Without class names or landmarks, as on the oldest pages, the classifier has little to go by."""
    return any(box.tag in _LANDMARKS or not _NAMES.isdisjoint(box.attributes) for box in layout.boxes[2:])


def _classified(layout: Layout, summary: str) -> list[bool]:
    probabilities = bundled_classifier().predict_proba(layout, summary)
    _pool(layout, probabilities)
    kept = [probability > THRESHOLD for probability in probabilities]
    if True in kept:
        content = _outside(layout, kept, _LANDMARK_NAME)
        _fill_gaps(layout.segments, probabilities, kept, content)
        _add_ending(layout, kept, content)
    return kept


def _fill_gaps(segments: list[Segment], probabilities: list[float], kept: list[bool], content: list[bool]) -> None:
    """In the middle of a text, paragraphs, tables and captions stay, and other lines go only on strong evidence."""
    for before, after in pairwise(compress(range(len(kept)), kept[:])):
        if (gap := segments[before + 1 : after]) and sum([not each.rows for each in gap]) < GAP:
            # Books call a note among their paragraphs a sidebar. A real one has links.
            is_note = not any(each.run.anchors for each in gap) and max(len(each.text) for each in gap) > 2 * _SENTENCE
            for place in range(before + 1, after):
                is_likely = segments[place].box.tag in _PARTS_OF_TEXT or probabilities[place] > GAP_THRESHOLD
                kept[place] = is_likely and (content[place] or is_note) and not _is_link(segments[place])


def _add_ending(layout: Layout, kept: list[bool], content: list[bool]) -> None:
    """Keeps the last paragraphs and tables of the element that holds the text.

    Past a menu or a bare link, it keeps only those that are styled like the text before, as a thread's last posts are.
    """
    start, holder = len(kept) - kept[::-1].index(True), _holder(layout, kept)
    rest = layout.segments[start : holder.end]
    if holder.tag in ("body", "html") or not rest or sum([not each.rows for each in rest]) > 2 * GAP:
        return
    styles, runs_on = set(map(_style_of, compress(layout.segments, kept))) - {None}, True
    for place, segment in enumerate(rest, start):
        if not content[place] or _is_link(segment):
            runs_on = False
        elif runs_on or _style_of(segment) in styles:
            kept[place] = segment.box.tag in _PARTS_OF_TEXT or segment.text[-1:] == "."


def _style_of(segment: Segment) -> str | None:
    return segment.box.parent.attributes.get("class") if segment.box.parent else None


def _is_link(segment: Segment) -> bool:
    """Mostly a link, and neither a row of a table nor a line of a paragraph."""
    box = segment.box
    is_part = segment.rows or (box.tag == "p" and box.end - box.start > 1)
    return not is_part and segment.run.linked * 2 > len(segment.text)


def _holder(layout: Layout, kept: list[bool]) -> Box:
    """The smallest box that holds all the main text, and more than one segment."""
    box, end = layout.segments[kept.index(True)].box, len(kept) - kept[::-1].index(True)
    while box.parent and (box.end < end or box.end - box.start < 2):
        box = box.parent
    return box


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
    for names in (_LANDMARK_NAME, _NOTICE_NAME) if own < RESCUE / 2 else (_LANDMARK_NAME,):
        outside = _outside(layout, [False] * len(kept), names)
        prose = [place for place, size in enumerate(sizes) if size > _SENTENCE and outside[place] and not kept[place]]
        if sum(sizes[place] for place in prose) > 2 * own:
            for place in prose:
                kept[place] = True
            return


def _pool(layout: Layout, probabilities: list[float]) -> None:
    """Gives a table's rows, a list's items or a paragraph's lines their mean probability, weighted by length."""
    segments, done = layout.segments, 0
    for box in layout.boxes:
        if box.tag in ("table", "ul", "ol", "p") and box.start >= done and box.end - box.start > 1:
            parts = segments[box.start : box.end]
            if all(each.box.tag in ("tr", "li", "caption") or each.box is box for each in parts):
                sizes = [len(each.text) + 1 for each in parts]
                total = sum([size * p for size, p in zip(sizes, probabilities[box.start : box.end], strict=True)])
                probabilities[box.start : box.end], done = [total / sum(sizes)] * len(parts), box.end


def _outside(layout: Layout, kept: list[bool], names: re.Pattern[str]) -> list[bool]:
    """For each segment, whether it stands outside the menus, footers and sidebars that hold no main text."""
    before, outside, done = [0, *accumulate(kept)], [True] * len(kept), 0
    proven: set[str | None] = set()  # the classes of boxes that hold main text, such as a thread's earlier comments
    for box in layout.boxes[2:]:
        if box.start < done or box.end == box.start:
            continue
        classes = (attributes := box.attributes).get("class")
        if before[box.start] < before[box.end]:
            proven.add(classes or "")
        elif box.tag in _LANDMARKS or (
            attributes
            and classes not in proven
            and _is_named(attributes.get("role"), classes, attributes.get("id"), names)
        ):
            outside[box.start : box.end], done = [False] * (box.end - box.start), box.end
    return outside


@lru_cache(maxsize=20_000)
def _is_named(role: str | None, classes: str | None, name: str | None, names: re.Pattern[str]) -> bool:
    return role in _LANDMARKS or names.search(f"{classes} {name}") is not None


def _add_headings_and_code(segments: list[Segment], kept: list[bool], content: list[bool]) -> None:
    """Keeps the headline, the headings over main text, and the code that stands in it."""
    first = kept.index(True)
    for place in range(first + 1, len(segments)):
        if segments[place].box.tag in PREFORMATTED and content[place] and True in kept[max(place - 3, 0) : place]:
            kept[place] = True
    is_over_text = False
    for place in reversed(range(first, len(segments))):
        if (segment := segments[place]).text:
            is_heading = segment.box.tag in HEADINGS or segment.box.tag in ("summary", "dt", "button")
            is_over_text = kept[place] = kept[place] or (is_over_text and is_heading and content[place])
    for place in range(first, max(first - _HEADLINE_REACH, -1), -1):
        if segments[place].box.tag == "h1" and segments[place].text:
            kept[place] = content[place]
            break


def _main_region(layout: Layout, kept: list[bool], content: list[bool]) -> list[bool]:
    """From the first of the main text to the end of the smallest box that holds all of it, less the landmarks."""
    first, end = kept.index(True), _holder(layout, kept).end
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
