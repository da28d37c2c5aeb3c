"""What an element's tag, role, id and classes say of its part in the page."""

import re
from enum import Enum, auto
from functools import lru_cache

from focused.documents.html.layout import HEADINGS, Box


class Hint(Enum):
    CONTENT = auto()  # named as the article's body
    MARGIN = auto()  # a menu, footer, share bar or the like, though a page's wrapper is often named so too
    NOTICE = auto()  # on cookies and consent; it may well be longer than the article
    COMMENTS = auto()  # likewise, but in a forum they are the content


_BY_TAG = dict.fromkeys(("nav", "aside", "footer", "form", "dialog", "search", "noscript", "figcaption"), Hint.MARGIN)
_BY_ROLE = dict.fromkeys(
    ("navigation", "banner", "contentinfo", "complementary", "search", "menu", "menubar", "dialog", "alertdialog"),
    Hint.MARGIN,
)
_COMMENTS = re.compile(r"comment(?!ary)|kommentar(?:e|list)|disqus")
_NOTICE = re.compile(r"cookie|consent|gdpr|cmplz|borlabs|^respond$")
_MARGIN = re.compile(
    r"foot(?!note|ball)|side-?bar|navi|navbar|menu|breadcrumb|masthead|related|recommend|share|sharing|social|newsletter"
    r"|subscri|widget|banner|advert|sponsor|promo|popup|modal|overlay|pagina|pager|teaser(?!-?text)|author|byline|copyright"
    r"|caption|credit|toolbar|login|signup|paywall|outbrain|taboola|read-?more|popular|trending|tagcloud|disclaimer"
    r"|screen-reader|sr-only|visually-?hidden|no-?print|postmeta|metadata|site-header|top-?bar|editsection"
    r"|(?<![a-z])(?:(?:sub|main|top)?nav|ads?|tags?|meta|bio|cta|skip|search|aside|more|next|prev|rating|contact"
    r"|categories|feedback|donate|similar|latest|recent)(?![a-z])"
)
_CONTENT = re.compile(r"(?:article|entry|post|story|blog|news)-*(?:body|content|text)|^(?:post|entry|hentry)$")
# Classes that tell of the page's state or subject, as in has-sidebar, tag-social-media or comments-open.
_DESCRIPTIVE = re.compile(
    r"(?:tag|category|author|format|type|status|elementor)-|(?:.*-)?(?:has|with|no|is|and)-(?!print)"
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|_")


def hint_of(box: Box) -> Hint | None:
    attributes = box.attributes
    if not attributes or box.tag == "body":
        return _BY_TAG.get(box.tag)
    if "hidden" in attributes or _HIDDEN.search(attributes.get("style") or ""):
        return Hint.MARGIN
    if attributes.get("itemprop") == "articleBody":
        return Hint.CONTENT
    identifier = attributes.get("id")
    if identifier and _is_named_by_subject(box, identifier):
        identifier = ""
    named = _hint_in(f"{attributes.get('class') or ''} {identifier or ''}"[:300])
    if named in (Hint.NOTICE, Hint.COMMENTS):
        return named
    return _BY_TAG.get(box.tag) or _BY_ROLE.get(attributes.get("role") or "") or named


def _is_named_by_subject(box: Box, identifier: str) -> bool:
    """Manuals make a section's id of its heading, which may be about cookies or menus."""
    if box.tag in HEADINGS or box.tag == "dt":
        return True
    classes = box.attributes.get("class")
    return classes in ("section", "sect1", "sect2", "sect3") or (
        box.tag == "section" and not classes and identifier != "comments"
    )


@lru_cache(maxsize=20_000)
def _hint_in(names: str) -> Hint | None:
    hints = set(map(_hint_of_name, names.split()))
    return next((hint for hint in (Hint.NOTICE, Hint.COMMENTS, Hint.MARGIN, Hint.CONTENT) if hint in hints), None)


@lru_cache(maxsize=20_000)
def _hint_of_name(name: str) -> Hint | None:
    name = _CAMEL.sub("-", name).lower()
    if _DESCRIPTIVE.match(name) and not name.startswith(("author-b", "author-i", "author-d")):
        return None
    if _NOTICE.search(name):
        return Hint.NOTICE
    if _COMMENTS.search(name):
        return Hint.COMMENTS
    if _MARGIN.search(name):
        return Hint.MARGIN
    return Hint.CONTENT if _CONTENT.search(name) else None
