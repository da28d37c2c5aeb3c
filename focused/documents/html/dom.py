"""Parses a page and puts streamed sections, shadow trees and tables' footers where a browser would show them."""

import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

MAX_SHADOW_DEPTH = 8  # shadow trees inside shadow trees

_STREAMED = re.compile(r"""\$R([CS])\(\s*["']([^"']+)["']\s*,\s*["']([^"']+)["']""")


def parse(markup: str) -> LexborHTMLParser:
    tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)
    if any("</noscript>" in frame.text() for frame in tree.tags("iframe")):
        # An <iframe/> that is never closed has swallowed the page. Browsers do not see it, since it is in a <noscript>.
        tree = LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS, scripting=True)
        tree.strip_tags(["noscript"])
    if tree.tags("template"):
        _place_streamed_sections(tree, markup)
        _attach_shadow_trees(tree)
    for foot in tree.tags("tfoot"):  # HTML 4 had it before the body
        if foot.parent is not None and foot.next is not None and (last := foot.parent.last_child) is not None:
            last.insert_after(foot, move=True)
    return tree


def _place_streamed_sections(tree: LexborHTMLParser, markup: str) -> None:
    """React sends slow sections last, hidden, with a call that swaps each one for its placeholder."""
    if not (calls := _STREAMED.findall(markup)):
        return
    by_id = {node.id: node for node in tree.css("template[id], [hidden][id], [hidden] > [id]")}
    for kind, first, second in calls:
        slot_id, section_id = (first, second) if kind == "C" else (second, first)
        slot, section = by_id.pop(slot_id, None), by_id.pop(section_id, None)
        if slot is None or section is None or slot.tag != "template" or _is_inside(slot, section):
            continue
        _move_children(section, slot)
        if kind == "C":
            _remove_placeholder(slot)


def _is_inside(node: LexborNode | None, outer: LexborNode) -> bool:
    while node is not None and node.mem_id != outer.mem_id:
        node = node.parent
    return node is not None


def _move_children(source: LexborNode, place: LexborNode) -> None:
    for child in list(source.iter(include_text=True)):
        place.insert_before(child, move=True)


def _remove_placeholder(slot: LexborNode) -> None:
    """It runs up to the comment that closes the slot, and may hold other such pairs of comments."""
    depth = 1
    while depth and (node := slot.next) is not None:
        comment = node.comment_content or ""
        depth += comment.startswith("$") - (comment == "/$")
        node.decompose(recursive=False)


def _attach_shadow_trees(tree: LexborHTMLParser) -> None:
    """Puts each declarative shadow tree in its host, with the host's own children in their slots."""
    for _ in range(MAX_SHADOW_DEPTH):
        firsts: dict[int, tuple[LexborNode, LexborNode]] = {}
        for template in tree.css("template:is([shadowrootmode], [shadowroot])"):
            if (host := template.parent) is not None and host.mem_id not in firsts:
                firsts[host.mem_id] = (host, template)
            else:  # a host has only one
                template.decompose(recursive=False)
        if not firsts:
            return
        for host, template in firsts.values():
            inner = (template.html or "").partition(">")[2].removesuffix("</template>")
            template.insert_before(LexborHTMLParser(f"<body><div>{inner}").tags("div")[0])
            shadow, light = template.prev, list(host.iter(include_text=True))
            assert shadow is not None
            slots = {slot.attrs.get("name") or "": slot for slot in reversed(shadow.css("slot"))}
            for node in light:
                name = (node.attrs.get("slot") or "") if node.is_element_node else ""
                if node.mem_id not in (shadow.mem_id, template.mem_id) and (slot := slots.get(name)) is not None:
                    slot.insert_before(node, move=True)
                    slot.attrs["hidden"] = ""  # its own content is only a default
            template.decompose(recursive=False)
