"""The exact text of a block of code, and its language."""

import re

from selectolax.lexbor import LexborNode

from focused.documents.html.looks import Look, Looks

_LINES = frozenset(("div", "li", "p", "tr"))  # highlighters often give each line an element, and no line end
_UNSEEN = frozenset(("button", "script", "style", "svg", "template"))
_NEEDS_WALK = re.compile(rf"<(?:{'|'.join(sorted(_LINES | _UNSEEN))}|br|sup)\b|hidden|none|linen|line-n|lnt")
_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?|sourceCode |src-)([\w+#]+)")
_NO_LANGUAGE = ("default", "none", "text", "plain", "plaintext")


def code_of(pre: LexborNode, looks: Looks) -> tuple[str, list[LexborNode]]:
    """The text less the blank lines at its ends, and the links in it."""
    markup = pre.html or ""
    text = _shown_text(pre, looks) if _NEEDS_WALK.search(markup) else pre.text()
    links = pre.css("a[href]") if "<a " in markup else []
    if not text.strip():
        return "", links
    start = text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1
    end = text.find("\n", len(text.rstrip()))
    return text[start : end if end >= 0 else None], links


def _shown_text(pre: LexborNode, looks: Looks) -> str:
    pieces = ["\n"]
    stack: list[tuple[LexborNode | None, bool]] = [(pre.first_child, False)]
    while stack:
        node, ends_line = stack.pop()
        if ends_line and not pieces[-1].endswith("\n"):
            pieces.append("\n")
        while node is not None:
            tag = node.tag
            if tag == "-text":
                pieces.append(node.text_content or "")
            elif tag == "br":
                pieces.append("\n")
            elif tag not in _UNSEEN and node.is_element_node and looks.of(node, node.attributes) is not Look.HIDDEN:
                if tag == "sup":
                    pieces.append("^")
                elif tag in _LINES and not pieces[-1].endswith("\n"):
                    pieces.append("\n")
                stack.append((node.next, tag in _LINES))
                node = node.first_child
                continue
            node = node.next
    return "".join(pieces)


def language_of_code(pre: LexborNode) -> str:
    """What the classes of the element, its `<code>` or its wrappers name."""
    wrapper = pre.parent
    for node in (pre.css_first("code"), pre, wrapper, wrapper.parent if wrapper else None):
        attributes = node.attributes if node is not None and node.is_element_node else {}
        stated = attributes.get("data-language") or attributes.get("data-lang")
        if named := _LANGUAGE.search(f"lang-{stated}" if stated else attributes.get("class") or ""):
            return "" if named[1] in _NO_LANGUAGE else named[1].lower()
    return ""
