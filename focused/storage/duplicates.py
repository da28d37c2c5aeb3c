"""Near-duplicates: a simhash finds a candidate among the kept pages, and a closer look confirms it.

Pages made from one template have simhashes that are as near as those of copies. They differ in a title, a name or a
figure, so each kept page leaves a sketch of those in the frontier's notes, where all workers see it.
"""

import re
from array import array
from collections.abc import Callable
from hashlib import blake2b
from itertools import count
from sqlite3 import Connection
from typing import NamedTuple, Self
from zlib import crc32

import msgpack

from focused.core.document import Document
from focused.core.frontier import NEAR_BITS, Frontier
from focused.core.reasons import Reason, Refused
from focused.core.urls import host_of, site_of
from focused.documents.kinds import HTML
from focused.documents.simhash import fingerprint
from focused.documents.stamps import without_ids, without_stamps
from focused.storage.fetch import Fetch

LABEL = 60  # characters; on a line this short, such as a heading or a cell, every word counts as a name
MOST_NAMES = 1024
LONGEST_TEXT = 1_000_000  # characters; the fingerprint covers the rest exactly

_WORD = re.compile(r"[^\W\d_]+")
_FIGURE = re.compile(r"\d+")
_TITLE_PARTS = re.compile(r"\s[-|–—·»:/]+\s|[:()\[\]]")


class Sketch(NamedTuple):
    simhash: int
    title: str
    figures: int  # a hash of them, in order
    names: bytes  # a 16-bit hash of each

    @classmethod
    def of(cls, document: Document, simhash: int) -> Self:
        text, names = without_ids(without_stamps(document.text[:LONGEST_TEXT])), set[str]()
        for line in text.split("\n"):
            words = _WORD.findall(line)
            names.update(words if len(line) <= LABEL else filter(str.istitle, words))
        hashes = sorted({crc32(name.casefold().encode(errors="replace")) & 0xFFFF for name in names})[:MOST_NAMES]
        title = document.title if document.content_type == HTML else ""  # a file's title may be just its name
        return cls(simhash, title, crc32(" ".join(_FIGURE.findall(text)).encode()), array("H", hashes).tobytes())

    def is_near(self, simhash: int) -> bool:
        return (self.simhash ^ simhash).bit_count() <= NEAR_BITS

    def is_same_page(self, other: Self, same_site: bool) -> bool:
        """A copy may add words, and another site its own name to the title. A name in another's place is no copy."""
        names, other_names = set(array("H", self.names)), set(array("H", other.names))
        parts, other_parts = _parts(self.title), _parts(other.title)
        same_title = parts <= other_parts or other_parts <= parts or (not same_site and bool(parts & other_parts))
        same_names = names <= other_names or other_names <= names
        return self.is_near(other.simhash) and self.figures == other.figures and same_title and same_names


def _parts(title: str) -> set[str]:
    return {" ".join(words) for part in _TITLE_PARTS.split(title.casefold()) if (words := re.findall(r"\w+", part))}


class Duplicates:
    def __init__(self, frontier: Frontier, archived: Callable[[str], Document | None] = lambda url: None) -> None:
        """`archived` reads the pages that a release without sketches kept."""
        self.frontier, self.archived = frontier, archived

    def check(self, fetch: Fetch, overruled: bool = False) -> None:
        """Sets the fetch's simhash. Raises `Refused` for a copy of a kept page; any other now counts as kept."""
        document, url = fetch.document, fetch.entry.url
        assert document
        if document.text or not fetch.reply:
            fetch.simhash = fingerprint(document)
        else:  # without text, only the very same file is a duplicate
            fetch.simhash = _hash(fetch.reply.body)
        sketch = Sketch.of(document, fetch.simhash)
        if not overruled and (original := self.original_of(sketch, url)):
            raise Refused(Reason.DUPLICATE, original)
        self.remember(url, sketch)

    def original_of(self, sketch: Sketch, url: str) -> str | None:
        """Where a candidate proves another page, the search goes on under a hash of what tells them apart.

        So a thousand pages from one template cost two look-ups each, and their own copies are still found.
        """
        key = sketch.simhash
        for step in count():
            if not (candidate := self.frontier.original_of(key, url)):
                break
            if self._confirms(candidate, sketch, url):
                return candidate
            key ^= _hash(repr((step, sketch.title, sketch.figures)).encode() + sketch.names)
        return None

    def remember(self, url: str, sketch: Sketch) -> None:
        self.frontier.save(f"sketch/{url}", list(sketch))

    def forget(self, url: str) -> None:
        """The page has left the corpus, so its copies are duplicates no longer."""
        self.frontier.save(f"sketch/{url}", False)

    def still_holds(self, original: str, simhash: int) -> bool:
        """Whether the page that another was once a duplicate of is still kept, and still has that text."""
        saved = self.frontier.load(f"sketch/{original}")
        return saved is None or (bool(saved) and Sketch(*saved).is_near(simhash))

    def _confirms(self, candidate: str, sketch: Sketch, url: str) -> bool:
        if (saved := self.frontier.load(f"sketch/{candidate}")) is None:
            if not (document := self.archived(candidate)) or not document.text:
                return True
            saved = list(Sketch.of(document, fingerprint(document)))
        return bool(saved) and Sketch(*saved).is_same_page(sketch, site_of(host_of(url)) == site_of(host_of(candidate)))


def forget_kept(db: Connection, url: str) -> None:
    """As `Duplicates.forget`, in the folder of a single process."""
    db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (f"sketch/{url}", msgpack.packb(False)))


def _hash(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest())
