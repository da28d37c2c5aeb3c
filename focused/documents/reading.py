"""From a reply's bytes to a Document."""

from collections.abc import Mapping
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

from focused.documents.model import Document, Link
from focused.documents.urls import canonical
from focused.reasons import Reason, Refused


@dataclass(frozen=True)
class Options:
    extractor: str = "builtin"
    max_pages: int = 2000
    timeout: float = 120.0
    media: tuple[str, ...] = ()
    agent: str = "focused"


def is_quick(body: bytes, headers: Mapping[str, str]) -> bool:
    return len(body) < 200_000


def read(url: str, body: bytes, headers: Mapping[str, str], options: Options = Options()) -> Document:  # noqa: B008
    if "html" not in headers.get("content-type", "html"):
        raise Refused(Reason.UNWANTED_TYPE)
    tree = LexborHTMLParser(body, encoding=True)
    title = tree.css_first("title")
    document = Document(url, "text/html", title.text().strip() if title else "")
    robots = " ".join(node.attributes.get("content") or "" for node in tree.css("meta[name=robots]")).lower()
    document.noindex, document.nofollow = "noindex" in robots, "nofollow" in robots
    tree.strip_tags(["script", "style"])
    links = {}
    for node in tree.css("a[href]"):
        if (target := canonical(node.attributes["href"] or "", url)) and target not in links:
            links[target] = Link(target, node.text(), node.parent.text()[:300] if node.parent else "")
    document.links = list(links.values())
    document.text = " ".join(tree.body.text(separator=" ").split()) if tree.body else ""
    return document
