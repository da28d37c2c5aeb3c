"""All that the pages which point to a link have said about it. It is kept with the link, in the frontier."""

import struct
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from focused.documents.model import Link
from focused.frontier.entry import Evidence
from focused.relevance.base import Relevance, Vectors
from focused.strategies.base import Page

SECTIONS = 4  # the latest parts of pages in which a link stood
TRAIL_DECAY = 0.5
MENU_WEIGHT = 0.3  # of a page's word for a link outside its main text


class Notes(NamedTuple):
    """Sums over the pages that point to the link, and then the best of them."""

    pages: float
    relevance: float
    votes: float  # relevance, shared among each page's links
    anchor: float  # similarity to the topic
    context: float
    heading: float
    neighbours: float  # of the links before and after it
    hub: float  # of all the page's links
    below: float  # pages in whose folder it lies
    main: float  # 1 if it stood in a page's main text
    frame: float  # the relevance of the trail to a page that shows it in a frame
    trail: float  # the best relevance on the way here, fading with each step


SUMMED = Notes._fields.index("main")
_LAYOUT = np.dtype([("notes", "<f4", len(Notes._fields)), ("sections", "<u4", SECTIONS)])
_UNSEEN = struct.pack(
    f"<{len(Notes._fields)}f{SECTIONS}I", *Notes(1, 0.5, 0.05, 0, 0, 0, 0, 0, 0, 1, 0, 0.5), *[0] * SECTIONS
)
Records = np.ndarray  # of _LAYOUT


def unpack(evidence: Sequence[Evidence]) -> Records:
    """A link with no evidence, from a seed list or a sitemap, counts as seen on one middling page."""
    return np.frombuffer(b"".join(each.get("notes", _UNSEEN) for each in evidence), _LAYOUT).copy()


def pack(records: Records) -> list[Evidence]:
    content, size = records.tobytes(), _LAYOUT.itemsize
    return [{"notes": content[start : start + size]} for start in range(0, len(content), size)]


def observe(page: Page, worth: float, links: Sequence[Link], anchors: Vectors, relevance: Relevance) -> Records:
    """The earlier evidence on these links, with what this page adds. `anchors` has their anchors' similarities."""
    document = page.document
    around = list(dict.fromkeys(text for link in links for text in (link.context, link.heading)))
    similarity = dict(zip(around, relevance.similarities(around), strict=True))
    trail = max(worth, TRAIL_DECAY * Notes(*unpack([page.entry.evidence])["notes"][0]).trail)
    main = np.array([link.in_main and not link.nofollow for link in links])
    backing = worth * np.where(main, 1, MENU_WEIGHT)
    hub = anchors.sum() / (len(links) + 3)
    beside = np.concatenate([[hub], anchors, [hub]])
    seen = np.empty((len(Notes._fields), len(links)), np.float32)
    seen[0], seen[1], seen[2], seen[3] = 1, backing, backing / (len(document.links) + 5) ** 0.5, anchors
    seen[4], seen[5] = [similarity[link.context] for link in links], [similarity[link.heading] for link in links]
    seen[6], seen[7], seen[9], seen[11] = (beside[:-2] + beside[2:]) / 2, hub, main, trail
    folder = document.url[: document.url.rindex("/") + 1]
    seen[8] = [worth * link.url.startswith(folder) for link in links]
    seen[10] = [trail * (link.url in document.frames) for link in links]

    earlier = [page.waiting[link.url].evidence if link.url in page.waiting else {} for link in links]
    records = unpack(earlier)
    notes, sections = records["notes"], records["sections"]
    notes[["notes" not in each for each in earlier]] = 0
    notes[:, :SUMMED] += seen.T[:, :SUMMED]
    notes[:, SUMMED:] = np.maximum(notes[:, SUMMED:], seen.T[:, SUMMED:])
    sections[:, 1:] = sections[:, :-1].copy()
    sections[:, 0] = [name_of(f"{document.url} {link.heading} {link.in_main}") for link in links]
    return records


def name_of(text: str) -> int:
    return zlib.crc32(text.encode(errors="ignore"))
