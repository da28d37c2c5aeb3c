"""Makes a page's elements, in which each cell of a table knows its column's heading."""

from selectolax.lexbor import LexborNode

from focused.documents.html import dom
from focused.documents.html.looks import Look, Looks
from focused.documents.html.tables import TAGS_BY_ROLE
from focused.documents.records.elements import HEADINGS, Element
from focused.documents.text import clean, subscript, superscript

MAX_DEPTH = 120  # deeper elements are read as plain text

_UNSEEN = frozenset(
    "head script style noscript template svg select textarea button input del s strike iframe".split()  # noqa: SIM905
)
_SHIFTED = {"sup": Look.RAISED, "sub": Look.LOWERED}
_SORT_MARKS = " ▲▼△▽▴▾↑↓↕⇅"
_MAX_SPAN = 100
_MAX_HEADING = 40  # characters, of a column that no markup declares


def parse(html: str) -> Element:
    tree = dom.parse(html)
    assert tree.root is not None  # the parser makes one for any input
    return _element(tree.root, Looks(tree), 0)


def _element(node: LexborNode, looks: Looks, depth: int) -> Element:
    element = Element(node.tag or "", {name: value or "" for name, value in node.attributes.items()})
    if element.tag in ("div", "span"):
        element.tag = TAGS_BY_ROLE.get(element.attributes.get("role", ""), element.tag)
    for child in node.iter(include_text=True):
        if child.is_text_node or (depth >= MAX_DEPTH and child.is_element_node):
            first, *others = child.text().split("\n") if element.tag == "pre" else [child.text()]
            element.children += [clean(first), *(part for line in others for part in (Element("br", {}), clean(line)))]
        elif child.is_element_node:
            element.children += _shown(child, element, looks, depth + 1)
    if element.tag == "table":
        _name_columns(element)
    elif element.tag in ("div", "ul", "section"):
        _name_columns_of_grid(element)
    return element


def _shown(node: LexborNode, parent: Element, looks: Looks, depth: int) -> list[Element | str]:
    tag, attributes = node.tag or "", node.attributes
    if (look := looks.of(node, attributes) or _SHIFTED.get(tag)) in (Look.HIDDEN, Look.STRUCK):
        return []
    if look in (Look.RAISED, Look.LOWERED) and (text := node.text().strip()):
        last = parent.children[-1] if parent.children else ""
        before = (last if isinstance(last, str) else last.text)[-1:]
        return [(superscript if look is Look.RAISED else subscript)(clean(text) or " ", before)]
    if tag == "input" and "readonly" in attributes and attributes.get("type") in (None, "text"):
        return [Element("span", {}, [clean(attributes.get("value") or "")])]
    is_heading = tag == "button" and parent.tag == "th"  # it sorts the column
    return [_element(node, looks, depth)] if is_heading or tag not in _UNSEEN else []


def _name_columns_of_grid(grid: Element) -> None:
    """For a table that only style sheets make: a header of short names, over rows of as many cells."""
    header, *rows = [child for child in grid.children if isinstance(child, Element)] or [grid]
    if not rows or "head" not in header.attributes.get("class", "").lower():
        return
    rows = rows[0].elements if len(rows) == 1 else rows
    names = [cell.text.strip(_SORT_MARKS) for cell in header.elements]
    rows = [row for row in rows if len(row.elements) == len(names) and row.shape == rows[0].shape]
    is_title = any(each.tag in HEADINGS for each in header.descendants())
    if min(len(names), len(rows)) > 1 and max(map(len, names)) <= _MAX_HEADING and not is_title:
        grid.children.remove(header)
        for row in rows:
            for cell, name in zip(row.elements, names, strict=True):
                cell.column = name


def _name_columns(table: Element) -> None:
    """Gives each cell its column's heading, repeats it in the rows that it spans, and takes the header rows away."""
    sections = [table, *(child for child in table.elements if child.tag in ("thead", "tbody"))]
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
                headings.setdefault(at, []).append(cell.text.strip(_SORT_MARKS))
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
