"""A page as a plain tree of what its reader sees, in which each table cell knows its column's heading."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from selectolax.lexbor import LexborHTMLParser, LexborNode

from focused.documents.text import clean, subscript, superscript

MAX_DEPTH = 120  # deeper elements are read as plain text
INLINE = frozenset(
    "a abbr b bdi cite code data em font i ins kbd label mark nobr q small span strong time tt u var".split()  # noqa: SIM905
)
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

_UNSEEN = frozenset(
    "head script style noscript template svg select textarea button input del s strike iframe".split()  # noqa: SIM905
)
_HIDDEN = re.compile(r"(?i)display:\s*none|visibility:\s*hidden")
_OFF_SCREEN = re.compile(r"sr-only|visually-?hidden|screen-?reader")
_MARGIN = re.compile(r"(?i)\b(?:nav|navbar|navigation|menu|footer|sidebar|breadcrumbs?|pager|pagination|facets?)\b")
_STATE = re.compile(r"(?i)\d+|[-_]*(?:alt(?:ernat(?:e|ing))?|odd|even|first|last|active|selected|featured)\b")
_MAX_SPAN = 100


@dataclass(eq=False)
class Element:
    tag: str
    attributes: dict[str, str]
    children: list["Element | str"] = field(default_factory=list)
    column: str = ""  # a table cell's heading, or its number

    @cached_property
    def spaced_text(self) -> str:
        """Its text, with a space around each block."""
        inner = "".join(child if isinstance(child, str) else child.spaced_text for child in self.children)
        return inner if self.tag in INLINE else f" {inner} "

    @cached_property
    def text(self) -> str:
        return " ".join(self.spaced_text.split())

    @cached_property
    def elements(self) -> list["Element"]:
        return [child for child in self.children if isinstance(child, Element)]

    @cached_property
    def shape(self) -> str:
        """What it shares with the same element of other records. Rows and items differ too much in their classes."""
        if self.tag == "tr":
            return "tr" if len(self.elements) > 1 else "tr.wide"
        classes = _STATE.sub("", self.attributes.get("class", "")).split() if self.tag != "li" else []
        return f"{self.tag}.{classes[0]}" if classes else self.tag

    @property
    def is_margin(self) -> bool:
        names = " ".join(self.attributes.get(name, "") for name in ("class", "id", "role"))
        is_named = self.tag not in ("html", "body", "main", "form") and _MARGIN.search(names) and len(self.text) < 3000
        return self.tag in ("nav", "footer", "aside") or bool(is_named)

    def descendants(self) -> Iterator["Element"]:
        stack = self.elements[::-1]
        while stack:
            yield (element := stack.pop())
            stack += element.elements[::-1]


def parse(html: str) -> Element:
    root = LexborHTMLParser(html).root
    assert root is not None  # the parser makes one for any input
    return _element(root, 0)


def _element(node: LexborNode, depth: int) -> Element:
    element = Element(node.tag or "", {name: value or "" for name, value in node.attributes.items()})
    for child in node.iter(include_text=True):
        if child.is_text_node or (depth >= MAX_DEPTH and child.is_element_node):
            element.children.append(clean(child.text()))
        elif not child.is_element_node or child.tag in _UNSEEN or _is_hidden(child):
            continue
        elif child.tag in ("sup", "sub") and (text := child.text().strip()):
            last = element.children[-1] if element.children else ""
            before = (last if isinstance(last, str) else last.text)[-1:]
            element.children.append((superscript if child.tag == "sup" else subscript)(clean(text) or " ", before))
        else:
            element.children.append(_element(child, depth + 1))
    if element.tag == "table":
        _name_columns(element)
    return element


def _is_hidden(node: LexborNode) -> bool:
    attributes = node.attributes
    is_for_screen_readers = _OFF_SCREEN.search(attributes.get("class") or "")
    return bool(is_for_screen_readers) or "hidden" in attributes or bool(_HIDDEN.search(attributes.get("style") or ""))


def _name_columns(table: Element) -> None:
    """Gives each cell its column's heading, repeats it in the rows that it spans, and takes the header rows away."""
    sections = [child for child in table.elements if child.tag in ("thead", "tbody")]
    rows = [(section, row) for section in sections for row in section.elements if row.tag == "tr"]
    headings: dict[int, list[str]] = {}
    spanning: dict[int, tuple[Element, int]] = {}  # by column, a cell and the last row that it covers
    is_header = True
    for number, (section, row) in enumerate(rows):
        placed = {at: cell for at, (cell, last) in spanning.items() if last >= number}
        at = 0
        for cell in row.elements:
            while at in placed:
                at += 1
            for _ in range(_span(cell, "colspan")):
                placed[at], spanning[at] = cell, (cell, number + _span(cell, "rowspan") - 1)
                at += 1
        if is_header and len(rows) > number + 1 and (section.tag == "thead" or _is_header_row(row, rows[-1][1])):
            for at, cell in placed.items() if len(row.elements) > 1 or number else ():
                headings.setdefault(at, []).append(cell.text)
            row.children = []
        else:
            is_header = is_header and len(row.elements) < 2  # a title or a pager may stand above the header
            for at, cell in sorted(placed.items(), reverse=True) if len(set(placed.values())) > 1 else ():
                cell.column = " ".join(dict.fromkeys(filter(None, headings.get(at, ())))) or str(at + 1)
            row.children = list(dict.fromkeys(cell for _, cell in sorted(placed.items())))
        for cached in ("elements", "text", "spaced_text"):
            vars(row).pop(cached, None)


def _is_header_row(row: Element, last: Element) -> bool:
    """All its cells are marked as headings, or are in bold where those of the last row are not."""

    def is_bold(cell: Element) -> bool:
        return cell.tag == "th" or any(e.tag in ("b", "strong") and e.text == cell.text for e in cell.descendants())

    cells = [cell for cell in row.elements if cell.text]
    is_named = "head" in row.attributes.get("class", "").lower()
    return len(cells) > 1 and (is_named or all(map(is_bold, cells))) and not all(map(is_bold, last.elements))


def _span(cell: Element, name: str) -> int:
    value = cell.attributes.get(name, "").strip()
    return min(max(int(value[:4]), 1), _MAX_SPAN) if value.isdecimal() else 1
