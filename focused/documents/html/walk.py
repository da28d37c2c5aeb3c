"""One walk over a page's tree, which lays its text out as segments inside boxes."""

import re
from collections.abc import Callable
from functools import partial

from selectolax.lexbor import LexborHTMLParser, LexborNode

from focused.documents.html.code import code_of
from focused.documents.html.dom import parse
from focused.documents.html.formulas import tex_of
from focused.documents.html.inline import Anchor, Mark, Run, visible
from focused.documents.html.layout import HEADINGS, PREFORMATTED, Box, Image, Layout, Segment
from focused.documents.html.looks import Look, Looks, is_styling
from focused.documents.html.rows import Rows
from focused.documents.html.tables import DEFERRED, TAGS_BY_ROLE, Attributes, defer_rows
from focused.documents.text import squeeze

MAX_IMAGES = 500

_BOXES = HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "dir"),
    *("div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend"),
    *("li", "main", "menu", "nav", "noscript", "ol", "p", "search", "section", "summary", "td", "th", "ul"),
}
_MARKS = {"b": "strong", "strong": "strong", "i": "emphasis", "em": "emphasis"} | dict.fromkeys(
    ("code", "kbd", "samp", "tt"), "code"
)
_UNSEEN = ("datalist", "mjx-math", "noembed", "rp", "rt", "style", "template")
_CONTROLS = ("input", "select", "svg", "textarea")  # they take room, but their text is not the page's
_NOTED = ("base", "link", "meta", "noframes", "source", "title", "track")
_NOTED_AND_READ = ("audio", "object", "time", "video")
_EMBEDDED = ("area", "embed", "frame", "iframe")
_STRIKING = ("del", "s", "strike")
_TABLE_PARTS = ("table", "tbody", "td", "th", "thead", "tr")
_LINKS = "a[href], area[href], iframe[src], embed[src]"
_NOT_MENU = "h1, main, article, pre, table, p ~ p"  # a menu that was never closed holds the page
_PERMALINK = "¶#§🔗\u200b\uf0c1"  # the marks that link a heading to its own address
_TOGGLE = re.compile(r"(?i)accordion|collaps|faq|question")

_Closer = Callable[[], None] | None


def lay_out(markup: str) -> tuple[LexborHTMLParser, Layout]:
    """Parses a page and walks over it."""
    shortened, deferred_rows = defer_rows(markup)
    tree = parse(shortened)
    assert tree.root is not None  # the parser makes one for any input
    walk = _Walk(Looks(tree), deferred_rows)
    walk.box.attributes = tree.root.attributes
    walk.over(tree.root, walk.looks)
    walk.close_box()
    return tree, walk.layout


class _Walk:
    """It keeps its own stack, since pages nest deeper than Python recurses.

    Each `open_` method returns what to call after the element's children, or None to skip them.
    """

    def __init__(self, looks: Looks, deferred_rows: dict[str, list[str]]) -> None:
        self.deferred_rows = deferred_rows
        self.box = Box("html", {}, None, 0)
        self.layout = Layout(boxes=[self.box])
        self.segments = self.layout.segments
        self.run = Run()
        self.rows = Rows(self.layout)
        self.looks = looks
        self.open_links: list[str] = []
        self.runs_on = False
        self.is_apart = False  # the next text may be set apart from the last, though no space stands between them

    def over(self, root: LexborNode, looks: Looks) -> None:
        outer_looks, self.looks = self.looks, looks
        stack: list[tuple[LexborNode | None, _Closer]] = [(root.first_child, None)]
        while stack:
            node, close = stack.pop()
            if close and close is not _nothing:
                close()
            follows_element = True
            while node is not None:
                tag = node.tag or ""
                if tag == "-text":
                    text, pieces = node.text_content or "", self.run.pieces
                    if self.is_apart or "\xad" in text or "\ufeff" in text:
                        self.add_text(text)
                    elif pieces or not text.isspace():
                        pieces.append(text)
                    follows_element = False
                elif tag != "-comment":
                    attributes = node.attributes
                    if (role := attributes.get("role")) and tag in ("div", "span"):
                        tag = TAGS_BY_ROLE.get(role, tag)
                    opener = _OPENERS.get(tag)
                    if attributes and (
                        role or is_styling(attributes.get("class")) or "style" in attributes or "hidden" in attributes
                    ):
                        opener = _STYLED.get(looks.of(node, attributes), opener)
                    close = opener(self, node, tag, attributes) if opener else _nothing
                    if follows_element and not opener and self.run.pieces and ("class" in attributes or "-" in tag):
                        self.is_apart = True
                    if close:
                        stack.append((node.next, close))
                        node, follows_element = node.first_child, False
                        continue
                    follows_element = True
                node = node.next
        self.looks = outer_looks

    def add_text(self, text: str) -> None:
        if self.is_apart and self.run.pieces:
            self.run.set_apart(text)
        self.is_apart = False
        if self.run.pieces or not text.isspace():
            self.run.pieces.append(visible(text))

    # Boxes

    def open_box(self, node: LexborNode, tag: str, attributes: Attributes) -> _Closer:
        if self.run.pieces or self.run.anchors:
            self.end_segment()
        self.runs_on = self.is_apart = False
        self.box = Box(tag, attributes, self.box, len(self.segments), 0, node)
        self.layout.boxes.append(self.box)
        if (tag == "nav" or attributes.get("role") == "navigation") and node.css_first(_NOT_MENU) is None:
            self.add_menu(node)
            return None
        return self.close_box

    def add_menu(self, node: LexborNode) -> None:
        """Makes one segment of a menu's links. Menus are most of a page's elements, and this is much quicker."""
        run = self.run
        run.anchors = [Anchor(link.attributes, _text_of_link(link)) for link in node.css(_LINKS)]
        if run.anchors:
            text = "\n".join([anchor.text for anchor in run.anchors if anchor.text])
            run.linked = len(text)
            self.segments.append(Segment(text, self.box, run, is_menu=True))
            self.run = Run()
        self.close_box()

    def close_box(self) -> None:
        if self.run.pieces or self.run.anchors:
            self.end_segment()
        self.runs_on = self.is_apart = False
        box = self.box
        box.end = len(self.segments)
        self.box = box.parent or box

    def end_segment(self) -> bool:
        """Returns whether there was one to end."""
        run = self.run
        text = "".join(run.pieces)
        if not run.anchors and (not text or text.isspace()):
            run.pieces.clear()
            run.marks.clear()
            return False
        text = squeeze(text)
        if self.open_links:  # a link that wraps blocks, as a teaser card does
            run.linked = len(text)
            run.marks.insert(0, [0, len(run.pieces), "link", self.open_links[-1]])
        self.segments.append(Segment(text, self.box, run, self.runs_on))
        self.run = Run()
        return True

    def open_break(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        self.runs_on = self.end_segment()  # a second <br> starts a new paragraph

    def open_code(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        self.open_box(node, tag, attributes)
        text, links = code_of(node, self.looks)
        self.run.anchors += [Anchor(link.attributes, link.text()) for link in links]
        if text or links:
            self.run.add_marked(text, "code")
            self.segments.append(Segment(text, self.box, self.run))
            self.run = Run()
        self.close_box()

    def open_button(self, node: LexborNode, tag: str, attributes: Attributes) -> _Closer:
        """A button is text when it is a heading's, a word of a sentence, or the question of an accordion."""
        if self.box.tag in HEADINGS or self.box.tag in ("dt", "summary", "th"):
            return _nothing
        if self.box.tag == "p" and self.run.last_character() == " " and node.next is not None:
            return _nothing
        if "aria-expanded" in attributes or "aria-controls" in attributes or attributes.get("role") == "tab":
            return self.open_box(node, tag, attributes)
        if _TOGGLE.search(f"{attributes.get('class')} {self.box.attributes.get('class')}"):
            return self.open_box(node, tag, attributes)
        self.open_control(node, tag, attributes)
        return None

    # Inline elements

    def open_link(self, node: LexborNode, tag: str, attributes: Attributes) -> _Closer:
        if "href" not in attributes:
            return _nothing
        run, target = self.run, attributes["href"] or ""
        if self.box.tag in HEADINGS and target.startswith("#"):  # it leads to the heading itself, or to the contents
            return None if node.text().strip() in _PERMALINK or "headerlink" in str(attributes) else _nothing
        if target.startswith("#") and _opens_panel(attributes):
            return self.open_box(node, "button", attributes)
        if (before := node.prev) is not None and before.tag == "a":  # style sheets set such links apart
            run.pieces.append(" ")
        anchor, child = Anchor(attributes, ""), node.first_child
        run.anchors.append(anchor)
        if child is None or child.next is not None or child.tag != "-text":
            self.open_links.append(target)
            has_lead = len(run.anchors) > 1 or bool("".join(run.pieces[-3:]).strip())
            mark = [len(run.pieces), len(run.pieces), "link", target]
            run.marks.append(mark)
            return partial(self.close_link, node, anchor, run, mark, len(self.segments) + has_lead)
        anchor.text = text = visible(child.text_content or "")  # most links are just text
        if text not in _PERMALINK:
            if self.is_apart:
                self.is_apart = False
                run.set_apart(text)
            run.add_marked(text, "link", target)
            run.linked += len(text.strip())
        return None

    def close_link(self, node: LexborNode, anchor: Anchor, run: Run, mark: Mark, first_segment: int) -> None:
        target = self.open_links.pop()
        if run is self.run:
            mark[1] = len(run.pieces)
            anchor.text = squeeze("".join(run.pieces[mark[0] :]))
            run.linked += len(anchor.text)
        else:
            if rest := squeeze("".join(self.run.pieces)):
                self.run.linked += len(rest)
                self.run.marks.insert(0, [0, len(self.run.pieces), "link", target])
            anchor.text = " ".join([*(each.text for each in self.segments[first_segment : first_segment + 8]), rest])
        if not anchor.text or anchor.text.isspace():
            anchor.text = _text_of_link(node)

    def open_mark(self, node: LexborNode, tag: str, attributes: Attributes) -> _Closer:
        run = self.run
        mark = [len(run.pieces), len(run.pieces), _MARKS[tag], ""]
        run.marks.append(mark)

        def close() -> None:
            mark[1] = len(run.pieces)

        return close

    def open_shifted(self, node: LexborNode, tag: str, attributes: Attributes) -> _Closer:
        run, first = self.run, len(self.run.pieces)

        def close() -> None:
            if run is self.run:
                run.shift(first, tag == "sup")
                if run.last_character().isdecimal() and (node.next is None or node.next.text()[:1].isdigit()):
                    self.is_apart = True

        self.is_apart = False
        return close

    def open_struck(self, node: LexborNode, tag: str, attributes: Attributes) -> _Closer:
        self.is_apart = True
        if tag in _TABLE_PARTS or not self.run.strike(node):  # a table keeps its shape
            opener = _OPENERS.get(tag) if tag not in _STRIKING else None
            return opener(self, node, tag, attributes) if opener else _nothing
        self.add_links_of(node)
        return None

    def open_formula(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        stands_alone = tag == "div" or attributes.get("display") == "block" or "display" in str(attributes.get("type"))
        if stands_alone:
            self.open_box(node, "math", attributes)
        if tex := tex_of(node):
            self.run.set_apart(tex)
            self.run.add_marked(tex, "formula")
            self.is_apart = True
        if stands_alone:
            self.close_box()

    def open_hidden(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        if tag in _NOTED:
            self.layout.noted[tag].append(node)
        elif node.first_child is not None or tag in _EMBEDDED or tag == "a":
            self.add_links_of(node)

    def add_links_of(self, node: LexborNode) -> None:
        """Text that is not shown still has links to follow, such as those of a closed menu."""
        self.run.anchors += [Anchor(link.attributes, _text_of_link(link), is_hidden=True) for link in node.css(_LINKS)]

    # Elements without text

    def open_unseen(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        pass

    def open_control(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        if tag != "svg" and attributes.get("type") != "hidden":
            self.layout.controls.append(len(self.segments))
        self.is_apart = True

    def open_embedded(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        self.run.anchors.append(Anchor(attributes, ""))

    def open_image(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        self.is_apart = True
        if len(self.layout.images) < MAX_IMAGES:
            self.layout.images.append(Image(node, self.box, len(self.segments)))

    def open_noted(self, node: LexborNode, tag: str, attributes: Attributes) -> _Closer:
        self.layout.noted[tag].append(node)
        if tag == "time":
            self.layout.times.append(len(self.segments))
        return _nothing if tag in _NOTED_AND_READ else None

    def open_script(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        if (attributes.get("type") or "").startswith("math/tex"):
            self.open_formula(node, tag, attributes)
        else:
            self.layout.noted[tag].append(node)

    # Tables

    def open_table(self, node: LexborNode, tag: str, attributes: Attributes) -> _Closer:
        self.open_box(node, tag, attributes)
        self.rows.open_table(self.box)
        return self.close_table

    def close_table(self) -> None:
        self.rows.close_table()
        self.close_box()

    def open_row_group(self, node: LexborNode, tag: str, attributes: Attributes) -> _Closer:
        self.rows.open_group(tag)
        return _nothing

    def open_row(self, node: LexborNode, tag: str, attributes: Attributes) -> _Closer:
        self.open_box(node, tag, attributes)
        row = self.box
        if DEFERRED in row.attributes:
            self.close_box()
            for part in self.deferred_rows.pop(row.attributes[DEFERRED] or "", ()):
                tree = parse(f"<table>{part}")
                for group in tree.css("table > tbody, table > tfoot"):
                    self.over(group, Looks(tree))
        elif self.rows.add_plain_row(row, node):
            self.close_box()
        else:
            return partial(self.close_row, len(self.layout.boxes))
        return None

    def close_row(self, first_box: int) -> None:
        self.end_segment()
        self.rows.join_cells(self.box, first_box)
        self.close_box()


def _opens_panel(link: Attributes) -> bool:
    """Such a link is the question of an accordion, as a button would be."""
    names = f"{link.get('class')} {link.get('data-toggle')} {link.get('data-bs-toggle')}"
    return _TOGGLE.search(names) is not None


def _text_of_link(link: LexborNode) -> str:
    """Its words, also those for screen readers, or else its picture's."""
    if (text := " ".join(link.text(separator=" ").split())) or link.first_child is None:
        return text
    image = link.css_first("img[alt]")
    return squeeze(image.attributes["alt"] or "") if image else ""


def _nothing() -> None:
    pass


_Opener = Callable[[_Walk, LexborNode, str, Attributes], _Closer]
_OPENERS: dict[str, _Opener] = {
    tag: opener
    for tags, opener in (
        (_BOXES, _Walk.open_box),
        (PREFORMATTED, _Walk.open_code),
        (_MARKS, _Walk.open_mark),
        (_UNSEEN, _Walk.open_unseen),
        (_CONTROLS, _Walk.open_control),
        (_EMBEDDED, _Walk.open_embedded),
        (_NOTED + _NOTED_AND_READ, _Walk.open_noted),
        (("a",), _Walk.open_link),
        (("br",), _Walk.open_break),
        (("button",), _Walk.open_button),
        (_STRIKING, _Walk.open_struck),
        (("img",), _Walk.open_image),
        (("math",), _Walk.open_formula),
        (("script",), _Walk.open_script),
        (("sub", "sup"), _Walk.open_shifted),
        (("table",), _Walk.open_table),
        (("tbody", "tfoot", "thead"), _Walk.open_row_group),
        (("tr",), _Walk.open_row),
    )
    for tag in tags
}
_STYLED: dict[Look | None, _Opener] = {
    Look.HIDDEN: _Walk.open_hidden,
    Look.STRUCK: _Walk.open_struck,
    Look.FORMULA: _Walk.open_formula,
    Look.RAISED: lambda walk, node, _, attributes: walk.open_shifted(node, "sup", attributes),
    Look.LOWERED: lambda walk, node, _, attributes: walk.open_shifted(node, "sub", attributes),
}
