"""Recognises shells: pages that are next to empty until their scripts run."""

import re

from focused.core.document import Document
from focused.documents.html.layout import Layout

EMPTY = 200  # characters of main text, under which a page with scripts may be a shell

_NEEDS_SCRIPTS = re.compile(r"(?i)javascript|\bloading\b")
_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript")
# The ids of empty elements that scripts fill. The first are telling even on a page with menus.
_APP = re.compile(r"(?:react-|vue-)?(?:app|root)|main|content|__next|__nuxt|___gatsby|svelte", re.IGNORECASE)
_MOUNT = re.compile(rf"{_APP.pattern}|mount|view|page|result|list|container", re.IGNORECASE)
_BODY = re.compile(r"(?i)(?:article|entry|post|story|page)[-_]*(?:body|content)")


def is_placeholder(text: str) -> bool:
    """Whether a shell's text only asks for JavaScript or for patience."""
    return _NEEDS_SCRIPTS.search(text) is not None


def is_shell(document: Document, layout: Layout) -> bool:
    """Scripts, next to no text, and either nothing else or a sign that the scripts will bring it."""
    if len(document.text) >= EMPTY or document.wall:
        return False
    if not any((script.attrs.get("type") or "").lower() in _SCRIPT_TYPES for script in layout.noted["script"]):
        return False
    if len(document.text) < 50 and not document.links and not document.forms:
        return True
    if len(document.links) <= 5 and _NEEDS_SCRIPTS.search(f"{document.text} {document.margins[:2000]}"):
        return True
    mounts = _MOUNT.search if len(document.links) <= 5 else _APP.fullmatch
    return any(
        box.tag in ("main", "article")
        or mounts(box.attributes.get("id") or "")
        or _BODY.search(box.attributes.get("class") or "")
        for box in layout.boxes
        if box.start == box.end and box.node is not None
    )
