"""All that the pages which point to a link have said about it. It is kept with the link, in the frontier."""

import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from focused.core.document import Link
from focused.core.entry import Evidence
from focused.relevance.base import Relevance, Vectors
from focused.strategies.base import Page

SECTIONS = 4  # the latest parts of pages in which a link stood
TRAIL_DECAY = 0.5
MENU_WEIGHT = 0.3  # of a page's word for a link outside its main text
KEY = "notes/1"  # in a link's evidence, with the version of the record


class Sightings(NamedTuple):
    """Sums over the pages that point to a link and then, from `main` on, the best of them. A column for many links."""

    pages: Any = 1
    worth: Any = 0.5
    votes: Any = 0.05  # worth, shared among each page's links
    anchor: Any = 0  # similarity to the topic
    context: Any = 0
    heading: Any = 0
    neighbours: Any = 0  # of the links before and after it
    hub: Any = 0  # of all the page's links
    below: Any = 0  # worth of the pages in whose folder it lies
    main: Any = 1  # whether it stood in a page's main text
    frame: Any = 0  # the trail to a page that shows it in a frame
    trail: Any = 0.5  # the best worth on the way here, fading with each step


Records = NDArray[np.void]
_SUMMED = Sightings._fields.index("main")
_RECORD = np.dtype([("notes", "<f4", len(Sightings._fields)), ("sections", "<u4", SECTIONS)])
_UNSEEN = np.array((Sightings(), 0), _RECORD).tobytes()


def unpack(evidence: Sequence[Evidence]) -> Records:
    """A link with no evidence counts as seen on one middling page."""
    return np.frombuffer(b"".join(each.get(KEY, _UNSEEN) for each in evidence), _RECORD).copy()


def pack(records: Records) -> list[Evidence]:
    content, size = records.tobytes(), _RECORD.itemsize
    return [{KEY: content[start : start + size]} for start in range(0, len(content), size)]


def sightings_of(records: Records) -> Sightings:
    return Sightings(*records["notes"].T)


def observe(page: Page, worth: float, links: Sequence[Link], anchors: Vectors, relevance: Relevance) -> Records:
    """The earlier evidence on these links, with what this page adds. `anchors` has their anchors' similarities."""
    seen = np.empty((len(links), len(Sightings._fields)), np.float32)
    for column, note in enumerate(_sighting(page, worth, links, anchors, relevance)):
        seen[:, column] = note
    earlier = [page.waiting[link.url].evidence if link.url in page.waiting else {} for link in links]
    records = unpack(earlier)
    notes, sections = records["notes"], records["sections"]
    notes[[KEY not in each for each in earlier]] = 0
    notes[:, :_SUMMED] += seen[:, :_SUMMED]
    notes[:, _SUMMED:] = np.maximum(notes[:, _SUMMED:], seen[:, _SUMMED:])
    sections[:, 1:] = sections[:, :-1]
    sections[:, 0] = [name_of(f"{page.document.url} {link.heading} {link.in_main}") for link in links]
    return records


def name_of(text: str) -> int:
    return zlib.crc32(text.encode(errors="ignore"))


def _sighting(page: Page, worth: float, links: Sequence[Link], anchors: Vectors, relevance: Relevance) -> Sightings:
    document = page.document
    around = list(dict.fromkeys(text for link in links for text in (link.context, link.heading)))
    similarity = dict(zip(around, relevance.similarities(around), strict=True))
    trail = max(worth, TRAIL_DECAY * sightings_of(unpack([page.entry.evidence])).trail[0])
    main = np.array([link.in_main and not link.nofollow for link in links])
    backing = worth * np.where(main, 1, MENU_WEIGHT)
    hub = anchors.sum() / (len(links) + 3)
    beside = np.concatenate([[hub], anchors, [hub]])
    folder = document.url[: document.url.rindex("/") + 1]
    return Sightings(
        worth=backing,
        votes=backing / (len(document.links) + 5) ** 0.5,
        anchor=anchors,
        context=[similarity[link.context] for link in links],
        heading=[similarity[link.heading] for link in links],
        neighbours=(beside[:-2] + beside[2:]) / 2,
        hub=hub,
        below=[worth * link.url.startswith(folder) for link in links],
        main=main,
        frame=[trail * (link.url in document.frames) for link in links],
        trail=trail,
    )
