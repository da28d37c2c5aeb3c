"""The ways out of a page other than plain links, and the address that the page gives itself.

No script is run. An address counts only where it is written out whole, so one that a script computes is left to
rendering.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from focused.core.document import MAX_ANCHOR, MAX_LINKS, Document, Link
from focused.core.urls import canonical, media_kind, route_of
from focused.documents.html.links import Base
from focused.documents.permissions import RSL_TYPE
from focused.documents.statements import refresh_in
from focused.documents.text import squeeze

STUB_TEXT = 300  # A page with fewer characters than this, and few links, may exist only to redirect.
STUB_LINKS = 3
LONGEST_REFRESH = 15  # A page that waits more seconds than this before it leaves is meant to be read.

_LITERAL = r"""\s*(?P<quote>["'`])(?P<url>[^\s<>{}"'`]{1,2000}+)(?P=quote)(?!\s*[+.])"""
_GOES_TO = re.compile(rf"(?<![\w-])location(?:(?:\.href)?\s*=|\.(?:replace|assign)\s*\(){_LITERAL}")
_OPENS = re.compile(rf"(?<![\w.])(?:window\.)?open\s*\({_LITERAL}")
_NAVIGATING_CALL = re.compile(rf"(?i)(?:open|popup|window|go_?to|navigate|jump|redirect)\w{{0,20}}\s*\({_LITERAL}")
_ADDRESS = re.compile(r"(?i)(?:https?://|\.{0,2}/)\S*|[\w/-]+\.(?:[sx]?html?|php|aspx?|jsp|cfm|pdf|docx?|xlsx?)\b\S*")
_CONDITION = re.compile(r"\b(?:if|switch|case|catch)\b|&&|\|\||\s\?\s|click|submit|function\s+\w")
_COMMENT = re.compile(r"(?ms)/\*.*?(?:\*/|\Z)|(?:^|(?<=[;\s]))//[^\n]*")
_RELATIONS = frozenset(("next", "prev", "canonical", "license"))
_EMBEDDED = "object[data], embed[src], iframe[data-src], iframe[data-lazy-src], turbo-frame[src]"
_EMBEDDING_ATTRIBUTES = ("data", "data-src", "data-lazy-src", "src")
_VIEWER = re.compile(r"(?i)[^?]*(?:viewer|/gview|//view\.officeapps\.)[^?]*\?(?:[^#]*&)?(?:file|url|src)=([^&#]+)")
_TARGET_ATTRIBUTES = ("data-href", "data-url", "data-link", "hx-get")
_HANDLERS = (
    '[onclick], a[href^="javascript:" i], [hx-get]:not([hx-confirm], input),'
    " :is([data-href], [data-url], [data-link]):is(tr, td, li, button, article, [role=link])"
)


def add_navigation(document: Document, tree: LexborHTMLParser, base: Base) -> None:
    """Set the document's canonical address, redirect and routes, and add to its links and frames."""
    found: list[Link] = []
    is_stub = len(document.text) < STUB_TEXT and len(document.links) <= STUB_LINKS
    for reference, is_certain in _departures(tree, is_stub):
        if (url := base.resolve(reference)) and url != document.url:
            found.append(Link(url, document.title))
            if is_stub:
                document.frames.append(url)  # Like a frame, the target is as promising as the link that led here.
                document.redirect = url if is_certain and len({link.url for link in found}) == 1 else None
    for node in tree.css(_EMBEDDED):
        url = base.resolve(next(filter(None, map(node.attrs.get, _EMBEDDING_ATTRIBUTES)), ""))
        if url and url != document.url and not media_kind(url):
            found.append(Link(url, _label(node)))
            document.frames.append(url)
    for viewer in [link for link in (*document.links, *found) if "?" in link.url]:
        if url := _shown_by(viewer.url):
            found.append(replace(viewer, url=url))
            document.frames += [url] * (viewer.url in document.frames)
    found += _related(document, tree, base)
    found += (Link(url, _label(node)) for node, written in _written_out(tree) if (url := base.resolve(written)))
    links = {link.url: link for link in document.links}
    for link in found:
        if link.url != document.url and len(links) < MAX_LINKS:
            links.setdefault(link.url, link)
    document.links, document.frames = list(links.values()), list(dict.fromkeys(document.frames))[:100]
    for node in tree.css('a[href*="#/"], a[href*="#!"]')[:MAX_LINKS]:
        if (url := base.resolve(node.attrs.get("href") or "")) and route_of(url):
            document.routes.append(Link(url, _label(node)))


def _departures(tree: LexborHTMLParser, is_stub: bool) -> Iterator[tuple[str, bool]]:
    """The addresses to which the page sends a browser by itself, each with whether it always does so."""
    for node in tree.css('meta[http-equiv="refresh" i]')[:5]:
        if refresh := refresh_in(node.attrs.get("content") or ""):
            only_without_scripts = node.parent is not None and node.parent.tag == "noscript"
            yield refresh[1], refresh[0] <= LONGEST_REFRESH and not only_without_scripts
    # On a page with content, such code is about log-ins, time-outs and mobile editions.
    for node in tree.css("script:not([src]), body[onload]")[:20] if is_stub else ():
        code = _COMMENT.sub("", ((node.text() if node.tag == "script" else node.attrs.get("onload")) or "")[:20_000])
        is_certain = "location" in code and not _CONDITION.search(code)
        for match in islice(_GOES_TO.finditer(code), 20):
            yield match["url"].replace("\\/", "/"), is_certain


def _shown_by(viewer: str) -> str | None:
    """The document in a viewer such as PDF.js, Google's or Microsoft's, which only a script would fetch."""
    if found := _VIEWER.match(viewer[:2000]):
        address = unquote(found[1])
        return canonical(address, viewer) if _ADDRESS.fullmatch(address.replace(" ", "%20")) else None
    return None


def _related(document: Document, tree: LexborHTMLParser, base: Base) -> Iterator[Link]:
    """Yield the next and previous pages of a series. Note the page's RSL terms, and its canonical address."""
    canonicals = set()
    for node in tree.css("link[rel][href]")[:1000]:
        attributes = node.attributes
        relations = _RELATIONS.intersection((attributes["rel"] or "").lower().split())
        if not relations or not (url := base.resolve(attributes["href"] or "")):
            continue
        if "canonical" in relations:
            canonicals.add(url)
        elif "license" not in relations:
            yield Link(url, _label(node) or document.title)
        elif attributes.get("type") == RSL_TYPE:
            document.licence_files.append(url)
    document.canonical = canonicals.pop() if len(canonicals) == 1 else None


def _written_out(tree: LexborHTMLParser) -> Iterator[tuple[LexborNode, str]]:
    """The elements that act as links by script, each with its address."""
    for node in tree.css(_HANDLERS)[:MAX_LINKS]:
        attributes = node.attributes
        href = attributes.get("href") or ""
        code = f"{attributes.get('onclick') or ''};{unquote(href) if href[:11].lower() == 'javascript:' else ''}"[:5000]
        if "confirm(" in code:  # What needs confirming is an action, such as deleting, and no page.
            continue
        addresses = [match["url"] for pattern in (_GOES_TO, _OPENS) for match in pattern.finditer(code)]
        guesses = [attributes.get(name) or "" for name in _TARGET_ATTRIBUTES]
        guesses += (match["url"] for match in _NAVIGATING_CALL.finditer(code))
        for address in (*addresses, *filter(_ADDRESS.fullmatch, guesses)):
            if not address.endswith("="):
                yield node, address.replace("\\/", "/")
    # A jump menu has addresses for values. The values of a menu that a form submits are data, whatever they look like.
    for menu in tree.css("select")[:100]:
        if "onchange" in menu.attrs or "name" not in menu.attrs:
            options = ((option, option.attrs.get("value") or "") for option in menu.css("option[value]"))
            yield from ((option, value) for option, value in options if _ADDRESS.fullmatch(value))


def _label(node: LexborNode) -> str:
    attributes = node.attributes
    text = node.text(separator=" ")[: 10 * MAX_ANCHOR].strip()
    return squeeze(text or attributes.get("title") or attributes.get("value") or attributes.get("alt") or "")[
        :MAX_ANCHOR
    ]
