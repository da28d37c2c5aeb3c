"""How promising is this link? The contract of a crawl strategy.

A strategy does no I/O. It is told what happened and answers with moves, which the crawl loop carries out.
Its methods are called from one thread at a time.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from focused.core.config import Config
from focused.core.document import Document, Link
from focused.core.entry import Entry, Evidence
from focused.core.reasons import Reason
from focused.relevance.base import Judgement, Relevance
from focused.relevance.topics.topic import Topic

if TYPE_CHECKING:
    from focused.documents.forms.finder import SearchForm


@dataclass(frozen=True)
class Context:
    topic: Topic
    relevance: Relevance
    settings: Config  # every FOCUSED_* setting, by its full name
    budget: int  # max_pages
    can_search: bool  # whether `Search` and `Backlinks` reach a provider


@dataclass(slots=True)
class Page:
    """A fetched page, and what the frontier knows of its links."""

    entry: Entry  # the link that led here; its evidence is empty for a seed, or if another strategy offered it
    document: Document
    judgement: Judgement
    links: list[Link]  # those that may be fetched and have not been
    waiting: Mapping[str, Entry]  # by URL, those of `links` that already wait
    fetched: Mapping[str, float]  # by URL, the relevance of the linked pages that have been fetched
    search_forms: "list[SearchForm]" = field(default_factory=list)


class Offer(NamedTuple):
    """Queue a link. If it waits already, its score and evidence are replaced; with no evidence it can only rise."""

    url: str
    score: float
    evidence: Evidence | None = None
    anchor: str = ""


class Rescore(NamedTuple):
    """Set the scores of those of these URLs that still wait."""

    scores: Mapping[str, float]


class Review(NamedTuple):
    """Show the best waiting links, of one host if it is named, to `Strategy.review`."""

    limit: int
    host: str | None = None


class Search(NamedTuple):
    """Ask the search providers. The results, even if there are none, come to `Strategy.discover`."""

    query: str
    limit: int = 10


class Backlinks(NamedTuple):
    """Find pages that point at this URL's site. They come to `Strategy.discover`."""

    url: str
    limit: int = 10


class Listed(NamedTuple):
    """The source of links that come from a sitemap or feed."""

    url: str


class Surfaced(NamedTuple):
    """Note pages that a query of a search form brought, each with the relevance that it takes from that form."""

    form: int
    query: str
    relevances: Mapping[str, float]  # by URL
    is_record: bool  # otherwise they are pages of results


class Stop(NamedTuple):
    """End the crawl."""

    why: str


Move = Offer | Rescore | Review | Search | Backlinks | Surfaced | Stop
Source = Search | Backlinks | Listed


class Strategy:
    """Subclasses write `visit`; the other methods have defaults."""

    version = 1  # of its state: a state of another version is not restored

    def __init__(self, context: Context) -> None:
        self.context = context

    def visit(self, page: Page) -> Iterable[Move]:
        """Score the links of a fetched page."""
        raise NotImplementedError

    def discover(self, links: Sequence[Link], source: Source) -> Iterable[Move]:
        """Score links that stand on no fetched page. A search result's title is its anchor, its snippet its context."""
        texts = [f"{link.anchor} {link.context}".strip() or link.url.split("/", 3)[3] for link in links]
        for link, similarity in zip(links, self.context.relevance.similarities(texts), strict=True):
            yield Offer(link.url, similarity, anchor=link.anchor)

    def miss(self, entry: Entry, reason: Reason) -> Iterable[Move]:
        """A link gave no page to learn from: it was dead, refused or a wall."""
        return ()

    def review(self, entries: Sequence[Entry]) -> Iterable[Move]:
        """Answer a `Review`, usually with a `Rescore`."""
        return ()

    def correct(self, relevances: Mapping[str, float]) -> Iterable[Move]:
        """The user's verdicts have changed the relevance of fetched pages, which is given by URL."""
        return ()

    def idle(self) -> Iterable[Move]:
        """Nothing is in flight, and no link waits but parked ones. Moves may keep the crawl going."""
        return ()

    def state(self) -> dict[str, Any]:
        """What a resume needs, as plain data. It is saved about once a second, so keep it small."""
        return {}

    def restore(self, state: dict[str, Any]) -> None:
        """Take up what `state` returned."""
