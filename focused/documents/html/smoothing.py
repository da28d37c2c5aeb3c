"""Rules that keep a text whole where the classifier's verdicts on single segments would leave holes in it."""

from itertools import compress, pairwise

from focused.documents.html.layout import HEADINGS, PREFORMATTED, Box, Layout, Segment

GAP = 10  # segments; a longer stretch that the classifier leaves out of a text is left out
GAP_THRESHOLD = 0.1  # the probability that a line inside a text needs
SENTENCE = 60  # characters
_HEADLINE_REACH = 25  # segments between a headline and its text
_PARTS_OF_TEXT = frozenset(("p", "tr", "dt", "dd", "blockquote", "figcaption", "details", "summary", "button"))


def pool(layout: Layout, probabilities: list[float]) -> None:
    """Gives a table's rows, a list's items or a paragraph's lines their mean probability, weighted by length."""
    segments, done = layout.segments, 0
    for box in layout.boxes:
        if box.tag in ("table", "ul", "ol", "p") and box.start >= done and box.end - box.start > 1:
            parts = segments[box.start : box.end]
            if all(each.box.tag in ("tr", "li", "caption") or each.box is box for each in parts):
                sizes = [len(each.text) + 1 for each in parts]
                total = sum([size * p for size, p in zip(sizes, probabilities[box.start : box.end], strict=True)])
                probabilities[box.start : box.end], done = [total / sum(sizes)] * len(parts), box.end


def fill_gaps(segments: list[Segment], probabilities: list[float], kept: list[bool], content: list[bool]) -> None:
    """In the middle of a text, paragraphs, tables and captions stay, and other lines go only on strong evidence."""
    for before, after in pairwise(compress(range(len(kept)), kept[:])):
        if (gap := segments[before + 1 : after]) and sum([not each.rows for each in gap]) < GAP:
            # Books call a note among their paragraphs a sidebar. A real one has links.
            is_note = not any(each.run.anchors for each in gap) and max(len(each.text) for each in gap) > 2 * SENTENCE
            for place in range(before + 1, after):
                is_likely = segments[place].box.tag in _PARTS_OF_TEXT or probabilities[place] > GAP_THRESHOLD
                kept[place] = is_likely and (content[place] or is_note) and not _is_link(segments[place])


def add_opening(segments: list[Segment], kept: list[bool]) -> None:
    """Keeps the sentences that stand right before the text in the same element, however short they are."""
    first = kept.index(True)
    for place in reversed(range(first)):
        segment = segments[place]
        if segment.box.parent is not segments[first].box.parent or segment.box.tag != "p" or _is_link(segment):
            return
        kept[place] = segment.text.endswith((".", "!", "?", ":", "。"))


def add_ending(layout: Layout, kept: list[bool], content: list[bool]) -> None:
    """Keeps the last paragraphs and tables of the element that holds the text.

    Past a menu or a bare link, it keeps only those that are styled like the text before, as a thread's last posts are.
    """
    start, holder = len(kept) - kept[::-1].index(True), holder_of(layout, kept)
    rest = layout.segments[start : holder.end]
    if holder.tag in ("body", "html") or not rest or sum([not each.rows for each in rest]) > 2 * GAP:
        return
    styles, runs_on = set(map(_style_of, compress(layout.segments, kept))) - {None}, True
    for place, segment in enumerate(rest, start):
        if not content[place] or _is_link(segment):
            targets = [anchor.attributes.get("href") or "" for anchor in segment.run.anchors]
            runs_on = runs_on and bool(targets) and all(target.startswith("#") for target in targets)  # a row of tabs
        elif runs_on or _style_of(segment) in styles:
            kept[place] = segment.box.tag in _PARTS_OF_TEXT or segment.text[-1:] == "."


def add_headings_and_code(segments: list[Segment], kept: list[bool], content: list[bool]) -> None:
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


def holder_of(layout: Layout, kept: list[bool]) -> Box:
    """The smallest box that holds all the main text, and more than one segment."""
    box, end = layout.segments[kept.index(True)].box, len(kept) - kept[::-1].index(True)
    while box.parent and (box.end < end or box.end - box.start < 2):
        box = box.parent
    return box


def _style_of(segment: Segment) -> str | None:
    return segment.box.parent.attributes.get("class") if segment.box.parent else None


def _is_link(segment: Segment) -> bool:
    """Mostly a link, and neither a row of a table nor a line of a paragraph."""
    box = segment.box
    is_part = segment.rows or (box.tag == "p" and box.end - box.start > 1)
    return not is_part and segment.run.linked * 2 > len(segment.text)
