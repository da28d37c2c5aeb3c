"""What a running crawl is made of, and what its present run has done. `setup.py` builds the parts."""

from collections import deque
from dataclasses import dataclass, field
from typing import Protocol

from focused.core.config import Config
from focused.core.endings import Ending
from focused.core.frontier import Frontier, Rules
from focused.crawl.background import BackgroundTasks
from focused.crawl.guesses import Guesses
from focused.crawl.intake import Intake
from focused.crawl.navigator import Navigator
from focused.crawl.outage import OutageDetector
from focused.crawl.pacing import Pacer
from focused.crawl.throttle import Throttle
from focused.relevance.topics.topic import Topic
from focused.storage.fetch import Fetch
from focused.storage.job import Job
from focused.storage.writer import Store

HARVEST_WINDOW = 200  # pages


class Driver(Protocol):
    """What the loop needs from whoever makes its requests, which is Scrapy's scheduler."""

    def wake(self, seconds: float = 0.0) -> None:
        """Ask the loop for its next fetch again, now or after this long."""

    async def probe(self, origin: str) -> bool:
        """Whether this origin answers at all."""

    async def deliver(self, fetch: Fetch) -> None:
        """Send a page through the item pipelines, which leave its `line` on it unless they drop it."""


@dataclass(frozen=True)
class Parts:
    job: Job
    topic: Topic
    config: Config
    rules: Rules
    languages: list[str]  # to keep; all if empty
    store: Store
    frontier: Frontier
    intake: Intake
    guesses: Guesses
    navigator: Navigator
    tasks: BackgroundTasks
    pacer: Pacer
    outages: OutageDetector
    throttle: Throttle


@dataclass
class RunState:
    """The counts are this run's alone. Only the loop changes them."""

    in_flight: set[Fetch] = field(default_factory=set)
    delivering: set[Fetch] = field(default_factory=set)  # pages from the archive that are in the pipelines
    recent: deque[bool] = field(default_factory=lambda: deque(maxlen=HARVEST_WINDOW))  # whether each page was kept
    settled: int = 0  # leases
    pages: int = 0
    failures: int = 0  # transient ones
    errors: int = 0  # in the code
    disk_full: bool = False
    ending: Ending | None = None
