"""How an element is shown where its tag does not say: by its attributes and well-known classes, with no style sheet."""

import re
from enum import Enum, auto
from functools import cached_property, lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from focused.documents.html.tables import Attributes

_HIDING_CLASSES = frozenset(("hidden", "hide", "d-none", "is-hidden", "sortkey"))
# Text for screen readers, line numbers, and the second rendering of a formula.
_NEVER_TEXT = frozenset((
    "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "a-offscreen", "mw-editsection",
    "linenos", "lineno", "line-number", "line-numbers-rows", "lnt", "react-syntax-highlighter-line-number",
    "katex-html", "MathJax_Preview", "MathJax", "MathJax_Display", "mwe-math-fallback-image-inline",
))  # fmt: skip
_HIDING_STYLE = re.compile(r"(?i)(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)")
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
_PANEL = re.compile(r"(?i)(?<![a-z])tabs?(?![a-z])|panel?\b|accordion|collaps|faq|answer|toggle|expand|more|spoiler")
_STREAMED_ID = re.compile(r"S:\w+$|af\w*\d$")  # how React and Marko name the sections that they send late
_WHOLE_TEXT = 6  # paragraphs; so many are hidden only until the reader asks for more


class Look(Enum):
    """How an element is shown, where its tag does not say."""

    HIDDEN = auto()
    STRUCK = auto()
    FORMULA = auto()


@lru_cache(maxsize=20_000)
def is_styling(classes: str | None) -> bool:
    """Whether these classes may give an element a look. Most do not, and the walk asks about every element."""
    return any(name in _NEVER_TEXT or name in _HIDING_CLASSES or name == "math" for name in (classes or "").split())


class Looks:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree

    def of(self, node: LexborNode, attributes: Attributes) -> Look | None:
        classes, style = attributes.get("class") or "", attributes.get("style") or ""
        names = classes.split() if is_styling(classes) else []
        if not _NEVER_TEXT.isdisjoint(names):
            return Look.HIDDEN
        is_hidden_by_class = not _HIDING_CLASSES.isdisjoint(names) and not _SHOWN_WHEN_WIDE.search(classes)
        if is_hidden_by_class or "hidden" in attributes or (style and _HIDING_STYLE.search(style)):
            return None if self._can_be_shown(node, attributes) else Look.HIDDEN
        if "line-through" in style:
            return Look.STRUCK
        if "math" in names and (node.tag == "img" or node.text().lstrip().startswith("\\")):
            return Look.FORMULA
        return None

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
        return node.css_first("h1, main, article, math") is not None or len(node.css("p")) >= _WHOLE_TEXT

    @cached_property
    def _controlled_ids(self) -> set[str]:
        """The ids of the elements that a tab or button opens."""
        ids: set[str] = set()
        for node in self._tree.css("[aria-controls], [data-target], [data-bs-target], [data-tab], a[href^='#']"):
            attributes = node.attributes
            for key in ("aria-controls", "data-target", "data-bs-target", "data-tab", "href"):
                ids.update((attributes.get(key) or "").replace("#", " ").split())
        return ids
