"""The one record of a fetch. It travels in `request.meta["fetch"]`, and each stage adds what it finds."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from focused.core.document import Document
from focused.core.entry import Entry
from focused.core.frontier import Lease
from focused.core.reasons import Reason
from focused.storage.warc import Reply

if TYPE_CHECKING:
    from focused.documents.forms.finder import SearchForm
    from focused.relevance.base import Judgement


class Postponed(Exception):
    """The lease was spent on learning how the host wants to be treated. Its link goes back to the queue."""


@dataclass(slots=True, eq=False)
class Fetch:
    lease: Lease
    began_at: float = 0.0
    # From the host
    asked: bool = False  # a request went out, if only for robots.txt
    answered_at: float = 0.0
    address: str | None = None  # None behind a proxy
    reply: Reply | None = None
    headers: dict[str, str] = field(default_factory=dict)
    crawl_delay: float | None = None
    retry_after: float = 0.0
    host_failed: bool = False  # it was robots.txt that failed, so every link of the host would
    sitemaps: list[str] = field(default_factory=list)
    tdm_reserved: bool | None = None  # as the site states it
    # From the page
    document: Document | None = None
    search_forms: "list[SearchForm]" = field(default_factory=list)
    country: str | None = None
    country_evidence: list[Any] = field(default_factory=list)
    judgement: "Judgement | None" = None
    simhash: int | None = None
    # Why it is not kept. A middleware that sets this lets the page's links be followed; one that raises does not.
    reason: Reason | None = None
    detail: str = ""

    @property
    def entry(self) -> Entry:
        return self.lease.entry

    @property
    def is_page(self) -> bool:
        """A whole 200 reply, which the budget counts."""
        return self.reply is not None and self.reply.status == 200 and not self.entry.listing
