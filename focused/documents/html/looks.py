"""How an element is shown where its tag does not say: by its attributes and well-known classes, with no style sheet."""

import re
from enum import Enum, auto
from functools import cached_property, lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from focused.documents.html.tables import Attributes

_HIDING_CLASSES = frozenset(("hidden", "hide", "d-none", "is-hidden", "sortkey"))
# Text for screen readers, line numbers, tooltips, the headers that a phone repeats in each cell, and the second
# rendering of a formula.
_NEVER_TEXT = frozenset((
    "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "a-offscreen", "mw-editsection",
    "linenos", "lineno", "line-number", "line-numbers-rows", "lnt", "react-syntax-highlighter-line-number",
    "tooltiptext", "tooltip-text", "tooltip-content", "tablesaw-cell-label", "ui-table-cell-label",
    "katex-html", "MathJax_Preview", "MathJax", "MathJax_Display", "mwe-math-fallback-image-inline",
))  # fmt: skip
_HIDING_STYLE = re.compile(r"(?i)(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)")
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)|visible-(?:md|lg)")
# A page is read as on a wide screen, or the copy of a text that is meant for phones would double it.
_HIDDEN_WHEN_WIDE = re.compile(r"d-(?:sm|md|lg)-none|(?:sm|md|lg):hidden|visible-xs(?:-\w+)?|show-for-small-only")
_SHIFTING_STYLE = re.compile(r"(?i)vertical-align\s*:\s*(super|sub)\b")
_OPENED_BY_SCRIPT = ("x-collapse", "x-show")  # the attributes of Alpine.js
_PANEL = re.compile(r"(?i)(?<![a-z])tabs?(?![a-z])|panel?\b|accordion|collaps|faq|answer|toggle|expand|more|spoiler")
_STREAMED_ID = re.compile(r"S:\w+$|af\w*\d$")  # how React and Marko name the sections that they send late
_WHOLE_TEXT = 6  # paragraphs; so many are hidden only until the reader asks for more


class Look(Enum):
    """How an element is shown, where its tag does not say."""

    HIDDEN = auto()
    STRUCK = auto()
    FORMULA = auto()
    RAISED = auto()
    LOWERED = auto()


_SHIFTED = {"sup": Look.RAISED, "superscript": Look.RAISED, "subscript": Look.LOWERED}  # by class
_STYLING = _NEVER_TEXT | _HIDING_CLASSES | {"math", *_SHIFTED}


@lru_cache(maxsize=20_000)
def is_styling(classes: str | None) -> bool:
    """Whether these classes may give an element a look. Most do not, and the walk asks about every element."""
    return any(name in _STYLING or _HIDDEN_WHEN_WIDE.fullmatch(name) for name in (classes or "").split())


class Looks:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree

    def of(self, node: LexborNode, attributes: Attributes) -> Look | None:
        classes, style = attributes.get("class") or "", attributes.get("style") or ""
        names = classes.split() if is_styling(classes) else []
        if not _NEVER_TEXT.isdisjoint(names) or attributes.get("role") == "tooltip":
            return Look.HIDDEN
        if any(map(_HIDDEN_WHEN_WIDE.fullmatch, names)) and not _SHOWN_WHEN_WIDE.search(classes):
            return None if _is_whole_text(node) else Look.HIDDEN
        is_hidden_by_class = not _HIDING_CLASSES.isdisjoint(names) and not _SHOWN_WHEN_WIDE.search(classes)
        if is_hidden_by_class or "hidden" in attributes or (style and _HIDING_STYLE.search(style)):
            return None if self._can_be_shown(node, attributes) else Look.HIDDEN
        if "line-through" in style:
            return Look.STRUCK
        if "math" in names and (node.tag == "img" or node.text().lstrip().startswith("\\")):
            return Look.FORMULA
        return _shift(names, style) if node.tag == "span" else None

    def _can_be_shown(self, node: LexborNode, attributes: Attributes) -> bool:
        """A closed tab or accordion opens at a click, and a page that is hidden whole shows once it has loaded."""
        tag, name = node.tag, attributes.get("id")
        if node.first_child is None or tag == "slot":
            return False
        if tag in ("body", "main", "article", "dd") or attributes.get("hidden") == "until-found":
            return True
        if attributes.get("role") in ("tabpanel", "region") or (tag == "div" and _STREAMED_ID.match(name or "")):
            return True
        around = node.parent.attributes.get("class") if node.parent is not None and tag != "span" else ""
        if _PANEL.search(f"{attributes.get('class')} {name} {around}") or (name and name in self._controlled_ids):
            return True
        if any(key in attributes for key in _OPENED_BY_SCRIPT) and node.css_first("p") is not None:
            return True
        return _is_whole_text(node)

    @cached_property
    def _controlled_ids(self) -> set[str]:
        """The ids of the elements that a tab or button opens."""
        ids: set[str] = set()
        for node in self._tree.css("[aria-controls], [data-target], [data-bs-target], [data-tab], a[href^='#']"):
            attributes = node.attributes
            for key in ("aria-controls", "data-target", "data-bs-target", "data-tab", "href"):
                ids.update((attributes.get(key) or "").replace("#", " ").split())
        return ids


def _is_whole_text(node: LexborNode) -> bool:
    return node.css_first("h1, main, article, math") is not None or len(node.css("p")) >= _WHOLE_TEXT


def _shift(classes: list[str], style: str) -> Look | None:
    if style and (found := _SHIFTING_STYLE.search(style)):
        return Look.RAISED if found[1].lower() == "super" else Look.LOWERED
    return next(filter(None, map(_SHIFTED.get, classes)), None)
