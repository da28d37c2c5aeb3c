"""What the pages that point to a link have said about it. It is kept with the link, in the frontier."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from focused.core.document import Document, Link
from focused.core.entry import Evidence
from focused.core.urls import host_of
from focused.relevance.base import Vectors
from focused.strategies.adaptive.slots import SLOTS, slot_of
from focused.strategies.matching import Match, Matcher

KEY = "notes/2"  # in a link's evidence, with the version of the record
RELEASED_KEY = "notes/1"
TRAIL_DECAY = 0.5
SECTIONS = 2  # the latest lists in which a link stood


class Sightings(NamedTuple):
    """Sums over the pages that point to a link and then, from `best_anchor` on, maxima. A column for many links."""

    pages: Any = 1
    reward: Any = 0.5  # of those pages
    readings: Any = 1  # the pages on which its words were read: the first, and those that had it in their main text
    read_reward: Any = 0.5
    votes: Any = 0.05  # their reward, shared among each page's links
    anchor: Any = 0  # similarity to the topic
    heading: Any = 0
    neighbours: Any = 0  # of the links before and after it
    hub: Any = 0  # of all the page's links
    best_anchor: Any = 0
    context: Any = 0  # only the first that says anything is read, as contexts are long
    best_heading: Any = 0
    best_reward: Any = 0.5
    context_cosine: Any = 0
    context_coverage: Any = 0
    heading_cosine: Any = 0
    heading_coverage: Any = 0
    trail: Any = 0.5  # the best reward on the way here, fading with each step
    main: Any = 1  # whether it stood in a page's main text
    frame: Any = 0
    foreign: Any = 0  # whether another host links to it
    foreign_reward: Any = 0
    below: Any = 0  # the reward of a page in whose folder it lies
    above: Any = 0  # or whose folder lies in its own
    child: Any = 0  # or whose URL its own continues
    prominence: Any = 0.1  # one over the root of the number of a page's links
    early: Any = 0.5  # 1 for a page's first link, and 0 for its last


Records = NDArray[np.void]
RECORD = np.dtype(
    [("sightings", "<f4", len(Sightings._fields)), ("sections", "<u2", SECTIONS)]
)  # the slots of its lists
SUMMED = Sightings._fields.index("best_anchor")
_BEST_REWARD = Sightings._fields.index("best_reward")
_UNSEEN = np.array((Sightings(), 0), RECORD).tobytes()


def has_record(evidence: Evidence) -> bool:
    return KEY in evidence or RELEASED_KEY in evidence


def unpack(evidence: Sequence[Evidence]) -> Records:
    """A link with no evidence counts as seen on one middling page."""
    records = (
        each.get(KEY) or (_upgraded(each[RELEASED_KEY]) if RELEASED_KEY in each else _UNSEEN) for each in evidence
    )
    return np.frombuffer(b"".join(records), RECORD).copy()


def pack(records: Records) -> list[Evidence]:
    content, size = records.tobytes(), RECORD.itemsize
    return [{KEY: content[start : start + size]} for start in range(0, len(content), size)]


def sightings_of(records: Records) -> Sightings:
    return Sightings(*records["sightings"].T)


def count(records: Records, rows: Sequence[int], reward: float) -> None:
    """Note that a page has these links in a menu, which says the same on every page and is not read again."""
    sightings = records["sightings"]
    sightings[rows, :2] += (1, reward)
    sightings[rows, _BEST_REWARD] = np.maximum(sightings[rows, _BEST_REWARD], reward)


def add(records: Records, new: Records) -> None:
    """Add what one more page says, as `observe` gives it."""
    old, seen = records["sightings"], new["sightings"]
    old[:, :SUMMED] += seen[:, :SUMMED]
    old[:, SUMMED:] = np.maximum(old[:, SUMMED:], seen[:, SUMMED:])
    records["sections"][:, 1:] = records["sections"][:, :-1]
    records["sections"][:, 0] = new["sections"][:, 0]


def positions_of(document: Document) -> dict[str, int]:
    return {link.url: position for position, link in enumerate(document.links)}


def observe(
    document: Document,
    positions: dict[str, int],
    reward: float,
    trail: float,
    links: Sequence[Link],
    anchors: Vectors,
    known: Records,
    matcher: Matcher,
) -> Records:
    """What one page adds to what is known of these links of its own. `anchors` has the similarities of their words."""
    url, listed = document.url, document.links
    # A context that is only the anchor says nothing new.
    around = [
        (link.context if is_wanted and len(link.context) > len(link.anchor) + 8 else "", link.heading)
        for link, is_wanted in zip(links, (sightings_of(known).context == 0).tolist(), strict=True)
    ]
    texts = {text: row for row, text in enumerate(dict.fromkeys(chain.from_iterable(around)))}
    matches = matcher.match(list(texts))[0][[(texts[context], texts[heading]) for context, heading in around],]
    contexts, headings = Match(*matches[:, 0].T), Match(*matches[:, 1].T)
    hub = anchors.sum() / (len(links) + 3)
    beside = np.concatenate([[hub], anchors, [hub]])
    host, folder, stem = host_of(url), url[: url.rindex("/") + 1], url.removesuffix(".html")
    foreign = np.array([host_of(link.url) != host for link in links])
    places = [positions.get(link.url, 0) for link in links]
    seen = Sightings(
        reward=reward,
        read_reward=reward,
        votes=reward / (len(listed) + 5) ** 0.5,
        anchor=anchors,
        heading=headings.similarity,
        neighbours=(beside[:-2] + beside[2:]) / 2,
        hub=hub,
        best_anchor=anchors,
        context=contexts.similarity,
        best_heading=headings.similarity,
        best_reward=reward,
        context_cosine=contexts.cosine,
        context_coverage=contexts.coverage,
        heading_cosine=headings.cosine,
        heading_coverage=headings.coverage,
        trail=max(reward, TRAIL_DECAY * trail),
        main=[link.in_main and not link.nofollow for link in links],
        frame=[link.url in document.frames for link in links] if document.frames else 0,
        foreign=foreign,
        foreign_reward=reward * foreign,
        below=[reward * link.url.startswith(folder) for link in links],
        above=[folder[:-1].rpartition("/")[0].startswith(link.url.rpartition("/")[0]) for link in links],
        child=[reward * link.url.startswith(stem) for link in links],
        prominence=(len(listed) + 2) ** -0.5,
        early=1 - (np.array(places) + 1) / (len(listed) + 2),
    )
    records = np.zeros(len(links), RECORD)
    for column, values in zip(records["sightings"].T, seen, strict=True):
        column[:] = values
    records["sections"][:, 0] = [slot_of(f"{url} {link.heading} {link.in_main}") for link in links]
    return records


def _upgraded(released: bytes) -> bytes:
    """A released record has twelve numbers and then the hashes of four lists."""
    pages, reward, votes, anchor, context, heading, neighbours, hub, below, main, frame, trail = np.frombuffer(
        released, "<f4", 12
    )
    sums = (pages, reward, pages, reward, votes, anchor, heading, neighbours, hub)
    means = np.array([anchor, context, heading, reward]) / pages
    sightings = Sightings(*sums, *means)._replace(trail=trail, main=main, frame=frame > 0, below=below / pages)
    return np.array((sightings, np.frombuffer(released, "<u4", SECTIONS, 48) % SLOTS), RECORD).tobytes()
