"""Formulas as TeX, whichever way the page writes them."""

import re

from selectolax.lexbor import LexborNode

from focused.documents.text import squeeze

_MAX_DEPTH = 40
_DELIMITED = re.compile(r"(?s)\\\((.*)\\\)|\\\[(.*)\\\]")
_LAYOUTS = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    **dict.fromkeys(("msup", "mover"), "{}^{{{}}}"),
    **dict.fromkeys(("msub", "munder"), "{}_{{{}}}"),
    **dict.fromkeys(("msubsup", "munderover"), "{}_{{{}}}^{{{}}}"),
}
_SEPARATORS = {"mtable": r" \\ ", "mtr": " & ", "mfenced": ", "}


def tex_of(node: LexborNode) -> str:
    """The source of a MathML element, or of an element that holds TeX for a script to render."""
    if node.tag != "math":
        source = (node.attrs.get("alt") or node.text()).strip()
        return squeeze(match[1] or match[2] or "" if (match := _DELIMITED.fullmatch(source)) else source)
    annotation = node.css_first("annotation[encoding*=tex i]")
    source = squeeze(annotation.text() if annotation else node.attrs.get("alttext") or _from_mathml(node, 0))
    return source[15:-1].strip() if source.startswith("{\\displaystyle ") and source.endswith("}") else source


def _from_mathml(node: LexborNode, depth: int) -> str:
    tag = node.tag or ""
    if tag.startswith("annotation") or tag == "mphantom":
        return ""
    children = [child for child in node.iter() if child.is_element_node]
    if not children or depth > _MAX_DEPTH:
        return node.text(separator=" ").strip()
    parts = [_from_mathml(child, depth + 1) for child in children]
    if tag in _LAYOUTS:
        return _LAYOUTS[tag].format(*parts, "", "")
    inner = _SEPARATORS.get(tag, " ").join(parts)
    return rf"\sqrt{{{inner}}}" if tag == "msqrt" else f"({inner})" if tag == "mfenced" else inner
