"""Walls that no single reply gives away: one short notice that a site shows at many addresses, in any language."""

import re
from collections.abc import Iterable
from hashlib import blake2b

from cachetools import LRUCache

from focused.core.document import Document
from focused.core.urls import host_of
from focused.documents.stamps import without_ids, without_stamps

LONGEST_NOTICE = 1000  # characters
SURE_NOTICE = 300  # a longer text may be a real page with many addresses, so one copy of it stays
MANY_PATHS = 5
MOST_KNOWN = 1000

_TIME_OR_REFERENCE = re.compile(r"\d\d?:\d\d(?::\d\d)?|\b(?=[A-Za-z]*\d)[0-9A-Za-z]{6,}\b")


def notice_of(document: Document, loosely: bool = False) -> str:
    """A hash of the host and the text, which some notices give with the time and the path that was asked for.

    `loosely` passes over every clock time and reference number, though those may be all that tells real pages apart.
    """
    path = "/" + document.url.split("/", 3)[3]
    text = without_ids(without_stamps(document.text.replace(path, "") if len(path) > 1 else document.text))
    if loosely and len(text) <= SURE_NOTICE:
        text = _TIME_OR_REFERENCE.sub("", text)
    return blake2b(f"{host_of(document.url)} {text}".encode(errors="replace"), digest_size=8).hexdigest()


class Placeholders:
    def __init__(self, known: Iterable[str] = ()) -> None:
        self.known = dict.fromkeys(known)
        self._paths: LRUCache[tuple[str, str], dict[str, str]] = LRUCache(2000)
        self.too_early: dict[str, bool] = {}  # pages that came before their notice was known, and whether that is sure

    def observe(self, document: Document) -> bool:
        """Whether the page is such a notice. Pages with titles of their own are not, nor are empty ones."""
        if not 0 < len(document.text) <= LONGEST_NOTICE or document.is_shell:
            return False
        if (notice := notice_of(document)) not in self.known:
            paths = self._paths.setdefault((notice, document.title), {})
            paths[document.url.partition("?")[0]] = document.url
            if len(paths) >= MANY_PATHS and len(self.known) < MOST_KNOWN:
                self.known[notice] = None
                self.too_early |= dict.fromkeys(paths.values(), len(document.text) <= SURE_NOTICE)
        return notice in self.known
