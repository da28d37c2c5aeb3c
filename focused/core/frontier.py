"""The contract of a frontier: the links that wait, the links that were seen, host politeness and the budget."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple, Protocol

from focused.core.entry import Entry
from focused.core.reasons import Reason

NEAR_BITS = 3  # simhashes this close are near-duplicates


@dataclass(frozen=True)
class Rules:
    """What decides which link may go next. A cap or share of 0 is none."""

    max_pages: int
    max_kept: int = 0
    delay: float = 0.0
    per_host: int = 1  # leases at once, for a host and for an address
    host_cap: int = 0
    site_cap: int = 0
    site_share: float = 0.0
    patience: float = 0.5


@dataclass(frozen=True, slots=True)
class Lease:
    """The right to fetch one link. It holds a page of the budget and a slot of its host until it is settled."""

    token: int
    entry: Entry
    taken_at: float
    crawl_delay: float = 0.0  # the host's, as known when the lease was taken
    address: str | None = None  # likewise


class Lull(NamedTuple):
    """Why no link may be fetched now."""

    retry_in: float  # seconds until a host has cooled; infinite if only a settled lease or a new link can help
    dry: bool = False  # no link waits at an open host, parked ones aside unless they were asked for


class Fate(Enum):
    DONE = auto()  # never fetched again
    AGAIN = auto()  # back in the queue
    LATER = auto()  # set aside for `Outcome.later` seconds, or until a resume
    MOVED = auto()  # `Outcome.entry` takes its place in the queue, unless that URL is already known


@dataclass(slots=True)
class Outcome:
    """What came of a lease, for its link and for its host."""

    fate: Fate
    entry: Entry  # the link as it is to be stored
    later: float = float("inf")
    asked: bool = True  # False if no request reached the host, which then need not cool
    page: bool = False  # spends a page of the budget
    free: bool = False  # a fetch that brought no page
    kept: bool = False
    relevance: float | None = None
    wait: float = 0.0  # seconds from now before the host is asked again
    closed: Reason | None = None  # the crawl does not wait for this host
    crawl_delay: float | None = None  # None leaves it as it is
    address: str | None = None


class Known(NamedTuple):
    """What the frontier knows of some URLs, each as it was spelt in the question."""

    waiting: dict[str, Entry]
    settled: dict[str, float | None]  # leased, fetched or set aside; with the page's relevance if it has one


class Tally(NamedTuple):
    pages: int = 0
    kept: int = 0
    free: int = 0
    waiting: int = 0
    leased: int = 0
    pruned: int = 0


class Frontier(Protocol):
    """Twins of a URL are one link. Nothing is sure to outlive the process until `commit`."""

    def known(self, urls: Sequence[str]) -> Known:
        """A twin of a link that was set aside is unknown: its own spelling may work."""

    def offer(self, entries: Iterable[Entry], raise_only: bool = False) -> None:
        """Queue new links, and replace the score and evidence of those that wait, or only raise their score.

        A waiting link takes the new parent, anchor and depth if that path is shorter, or as short and better.
        """

    def requeue(self, entries: Iterable[Entry]) -> None:
        """Queue links even if they have been fetched."""

    def rescore(self, scores: Mapping[str, float]) -> None:
        """Set the scores of those of these URLs that wait."""

    def best(self, limit: int, host: str | None = None) -> list[Entry]:
        """The best waiting links at open hosts, or at one host."""

    def lease(self, parked: bool = False, floor: float = 0.0) -> Lease | Lull:
        """The link to fetch now, as `policy.choose` decides it. With a `floor`, none that scores less."""

    def settle(self, lease: Lease, outcome: Outcome) -> None: ...

    def revive(self, everything: bool = False) -> None:
        """Queue the links and open the hosts whose time has come.

        With `everything`, do not wait for that time, except where the host itself asked for it.
        """

    def prune(self, keep: int) -> None:
        """Forget all but the best waiting links. A large frontier does a part in each call, so that none is slow."""

    def count_kept(self, change: int) -> None:
        """For pages that join or leave the corpus after their lease was settled."""

    def tally(self) -> Tally: ...

    def closed_hosts(self, limit: int) -> dict[str, Reason]:
        """Closed hosts that have links waiting."""

    def original_of(self, simhash: int, url: str) -> str | None:
        """The URL of another page whose simhash is within NEAR_BITS. If there is none, this one is remembered."""

    def load(self, name: str) -> Any:
        """Plain data that was saved under this name, or None."""

    def save(self, name: str, value: Any) -> None: ...

    def prepare(self) -> None:
        """Called before the crawl's folder is committed."""

    def commit(self) -> None:
        """Called once the pages settled so far are safe in the crawl's folder."""

    def close(self) -> None: ...


def simhash_blocks(simhash: int) -> list[int]:
    """Its four 16-bit blocks, numbered. Hashes within three bits of each other share at least one (Manku et al.)."""
    return [number << 16 | (simhash >> 16 * number) & 0xFFFF for number in range(NEAR_BITS + 1)]
