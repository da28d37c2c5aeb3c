"""Tells a page's main text from its margins.

Boxes whose markup names them as margins are set aside. Of the rest, the main box is the one with the most prose and
the least else. Inside it, lists of links are left out, unless they are what the page is for.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, compress

from focused.documents.html.hints import Hint, hint_of
from focused.documents.html.layout import HEADINGS, Block, Box, Layout

LABEL = 50  # characters; a block's first ones count for little, since any label or date has as many
LINKED = 0.65  # a block with a larger share in links is an item of a list of links
LINK_COST = 1.2  # what a character of such a list takes from its box's worth, where one of prose adds 1
MARGIN_COST = 0.3
HUB = 150  # a page with less prose is read for its lists of links
_PARTS_OF_PROSE = frozenset(("p", "li", "ul", "ol", "dl", "dd", "pre", "blockquote", "tr"))  # never the main box


@dataclass(slots=True)
class Division:
    text: str
    margins: str
    in_main: list[bool]  # for each block, whether its links belong to the content
    is_index: bool


class _Totals:
    """Sums a value of each block over any box, at once."""

    def __init__(self, values: Iterable[float]) -> None:
        self.before = [0, *accumulate(values)]
        self.whole = self.before[-1]

    def of(self, box: Box) -> float:
        return self.before[box.end] - self.before[box.start]


def divide(layout: Layout) -> Division:
    blocks = layout.blocks
    listed = [block.linked > LINKED * len(block.text) for block in blocks]
    prose = [0 if is_listed else _prose_in(block) for block, is_listed in zip(blocks, listed, strict=True)]
    hints = [(box, hint) for box in layout.boxes if box.end > box.start and (hint := hint_of(box))]
    hints = _without_insets(blocks, hints, prose)
    marginal = _marginal(layout, hints, prose)
    if sum(prose) - sum(compress(prose, marginal)) < HUB:  # perhaps a discussion, with nothing but comments
        marginal = _marginal(layout, [(box, hint) for box, hint in hints if hint is not Hint.COMMENTS], prose)
    worth = [
        -MARGIN_COST * len(block.text) if is_margin else -LINK_COST * len(block.text) if is_listed else amount
        for block, amount, is_margin, is_listed in zip(blocks, prose, marginal, listed, strict=True)
    ]
    main = _main_box(layout, hints, worth)
    in_main = [not (is_margin or is_listed) for is_margin, is_listed in zip(marginal, listed, strict=True)]
    kept = [False] * len(blocks)
    for place in range(main.start, main.end):
        kept[place] = in_main[place] or (not marginal[place] and _belongs_to_prose(blocks[place]))
        in_main[place] = not marginal[place]
    _add_lead(blocks, main, kept, in_main)
    _drop_bare_headings(blocks, kept)
    if is_index := _is_hub(blocks, prose, kept, marginal):
        kept = in_main = [not is_margin for is_margin in marginal]
    margins = (block for block, keep in zip(blocks, kept, strict=True) if not keep)
    return Division(_joined(compress(blocks, kept)), _joined(margins), in_main, is_index)


def _prose_in(block: Block) -> float:
    text = block.text
    size = len(text) - block.linked
    if size and "\u3000" < text[len(text) // 2] < "\ud7b0":  # a Chinese, Japanese or Korean character says more
        size *= 2
    return size / 5 if size < LABEL else size - LABEL * 4 / 5


def _belongs_to_prose(block: Block) -> bool:
    """Though it is mostly a link: the headline, a table's row, or a sentence."""
    return block.box.tag in ("h1", "tr") or (len(block.text) - block.linked > 10 and block.box.tag == "p")


def _without_insets(blocks: list[Block], hints: list[tuple[Box, Hint]], prose: list[float]) -> list[tuple[Box, Hint]]:
    """Books and manuals set notes among their paragraphs, and call them sidebars or asides."""

    def is_inset(box: Box) -> bool:
        if box.tag != "aside" and box.attributes.get("class") != "sidebar":
            return False
        near = range(max(box.start - 12, 0), min(box.end + 12, len(blocks)))
        neighbours = sum(prose[at] for at in near if blocks[at].box.parent is box.parent and blocks[at].box is not box)
        inside = blocks[box.start : min(box.end, box.start + 50)]
        return neighbours > HUB and sum(prose[box.start : box.start + len(inside)]) > HUB + 3 * sum(
            b.linked for b in inside
        )

    return [(box, hint) for box, hint in hints if not is_inset(box)]


def _marginal(layout: Layout, hints: list[tuple[Box, Hint]], prose: list[float]) -> list[bool]:
    """A box that is named as a margin but holds most of the prose is a wrapper, as in `<div class="left-sidebar">`."""
    marginal = [False] * len(prose)
    if not hints:
        return marginal
    starts = {box.start for box in layout.boxes if box.tag in ("h1", "main") and box.end > box.start}
    starts |= {box.start for box, hint in hints if hint is Hint.CONTENT}
    landmarks = _Totals([place in starts for place in range(len(prose))])
    for kind in (Hint.COMMENTS, Hint.NOTICE, Hint.MARGIN):
        if not (boxes := [box for box, hint in hints if hint is kind]):
            continue
        left = _Totals([0 if gone else amount for amount, gone in zip(prose, marginal, strict=True)])
        for box in boxes:
            if landmarks.of(box):
                is_wrapper = left.of(box) > 0.3 * left.whole
            elif kind is not Hint.MARGIN or box.tag in ("nav", "footer", "aside"):
                is_wrapper = not starts and left.of(box) > max(0.95 * left.whole, 3 * HUB)
            else:
                is_wrapper = left.of(box) > max(0.5 * left.whole, 0 if box.tag == "form" else HUB)
            if not is_wrapper:
                marginal[box.start : box.end] = [True] * (box.end - box.start)
    return marginal


def _main_box(layout: Layout, hints: list[tuple[Box, Hint]], worth: list[float]) -> Box:
    """The worthiest box, unless one that is named as the content has most of its prose."""
    net, gross = _Totals(worth), _Totals([max(amount, 0) for amount in worth])
    holders = [box for box in layout.boxes if box.tag not in _PARTS_OF_PROSE and box.tag not in HEADINGS]
    best = max(holders, key=net.of)
    named = [box for box, hint in hints if hint is Hint.CONTENT]
    named += [box for box in holders if box.tag in ("article", "main") or box.attributes.get("role") == "main"]
    named = [box for box in named if gross.of(box) > 0.7 * gross.of(best)]
    return max(named, key=lambda box: (net.of(box), box.start - box.end), default=best)


def _add_lead(blocks: list[Block], main: Box, kept: list[bool], in_main: list[bool]) -> None:
    """The headline and summary often stand just above the box of the article's body."""
    for top in reversed(range(max(main.start - 25, 0), min(main.start + 1, len(blocks)))):
        if blocks[top].box.tag == "h1":
            for place in range(top, main.start):
                kept[place] = in_main[place] and (place == top or len(blocks[place].text) > 2 * LABEL)
            return


def _drop_bare_headings(blocks: list[Block], kept: list[bool]) -> None:
    """Those that stand over what was left out, such as "Related articles"."""
    next_is_kept = False
    first = kept.index(True) if True in kept else 0  # the headline, whatever its tag
    for place in reversed(range(first + 1, len(blocks))):
        if blocks[place].text:
            if kept[place] and not next_is_kept and blocks[place].box.tag in HEADINGS:
                ahead = compress(blocks[place + 1 : place + 4], kept[place + 1 : place + 4])
                under = next((block for block in ahead if block.text), None)
                kept[place] = blocks[place].box.tag == "h1" or (under is not None and under.box.tag not in HEADINGS)
            next_is_kept = kept[place]


def _is_hub(blocks: list[Block], prose: list[float], kept: list[bool], marginal: list[bool]) -> bool:
    """Next to no prose, or only an introduction to far more links."""
    amount = sum(compress(prose, kept))
    if amount > 6 * HUB:
        return False
    linked = sum(block.linked for block, is_margin in zip(blocks, marginal, strict=True) if not is_margin)
    return amount < HUB or linked > 2 * amount


def _joined(blocks: Iterable[Block]) -> str:
    pieces: list[str] = []
    for block in blocks:
        if block.text:
            pieces += ("\n" if block.runs_on else "\n\n", block.text)
    return "".join(pieces[1:]).replace("\xad", "").replace("\ufeff", "")
