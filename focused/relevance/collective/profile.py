"""What it takes to judge a page again without parsing it: a few kilobytes, which suit any topic and any encoder."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import msgpack
from isal import isal_zlib

from focused.core.document import Document
from focused.core.urls import key_of
from focused.core.words import url_words
from focused.relevance.scoring.passages import Passages, passages

FORMAT = 1
MAX_LINKS, MAX_ANCHOR = 1000, 80  # links of a page, and characters of each anchor
ANCHORS = 6  # different ones that count for a page


@dataclass(slots=True)
class Profile:
    url: str
    page: Passages
    language: str | None = None
    main_links: int = 0
    link_density: float = 0.0  # the share of the main text that is anchors
    is_index: bool = False
    online: float = 0.5  # its relevance when it was judged alone, from its whole text
    targets: bytes = b""  # the keys that it links to
    anchors: tuple[str, ...] = ()  # of those links
    incoming: str = ""  # the anchors that point at it, which are gathered later and not stored

    @classmethod
    def of(cls, document: Document, anchor: str, online: float) -> Self:
        """A file with no readable text is described by the link that led to it."""
        page = passages(document)
        if document.unreadable:
            page = Passages(page.title, f"{anchor}\n\n{url_words(document.url)}", "")
        main = [len(link.anchor) for link in document.links if link.in_main]
        links = [link for link in document.links[:MAX_LINKS] if link.anchor]
        return cls(
            *(document.url, page, document.language, len(main), min(sum(main) / (len(document.text) + 1), 1.0)),
            *(document.is_index, online, array("q", [key_of(link.url) for link in links]).tobytes()),
            anchors=tuple(link.anchor[:MAX_ANCHOR] for link in links),
        )

    def pack(self) -> bytes:
        facts = (self.language, self.main_links, self.link_density, self.is_index, self.online)
        fields = (FORMAT, self.url, self.page, *facts, self.targets, self.anchors)
        return isal_zlib.compress(msgpack.packb(fields, unicode_errors="replace"), 1)

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        _, url, page, *rest = msgpack.unpackb(isal_zlib.decompress(data), use_list=False)
        return cls(url, Passages(*page), *rest)


def incoming_anchors(profiles: Iterable[Profile], keys: set[int]) -> dict[int, str]:
    """For each of these keys, the first few different anchors that point at it."""
    found: dict[int, list[str]] = defaultdict(list)
    for profile in profiles:
        own = key_of(profile.url)
        for key, anchor in zip(array("q", profile.targets), profile.anchors, strict=True):
            if key in keys and key != own and len(anchors := found[key]) < ANCHORS and anchor not in anchors:
                anchors.append(anchor)
    return {key: " ".join(anchors) for key, anchors in found.items()}
