"""The one record of a fetch. It travels in `request.meta["fetch"]`, and each stage adds what it finds."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, Self

from focused.core.document import Document
from focused.core.entry import Entry
from focused.core.frontier import Lease
from focused.core.reasons import Reason, Refused
from focused.storage.warc import Reply, timestamp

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
    # From the page
    document: Document | None = None
    search_forms: "list[SearchForm]" = field(default_factory=list)
    country: str | None = None
    country_evidence: list[Any] = field(default_factory=list)
    judgement: "Judgement | None" = None
    simhash: int | None = None
    # How it ended: with its line of `pages.jsonl`, with a reason for having none, or back in the queue
    line: dict[str, Any] | None = None
    reason: Reason | None = None
    detail: str = ""
    postponed: bool = False

    def __deepcopy__(self, memo: object) -> Self:
        """A pipeline's copy of an item belongs to the same fetch."""
        return self

    def refuse(self, refused: Refused) -> None:
        self.reason, self.detail, self.line = refused.reason, refused.detail, None

    @property
    def entry(self) -> Entry:
        return self.lease.entry

    @property
    def is_page(self) -> bool:
        """A whole 200 reply, which the budget counts."""
        return self.reply is not None and self.reply.status == 200 and not self.entry.listing

    @property
    def is_edited(self) -> bool:
        """Whether a pipeline has changed the page's title or text."""
        line, document = self.line, self.document
        return bool(line and document and (line["title"], line["text"]) != (document.title, document.text))

    def page_fields(self) -> dict[str, Any]:
        """A judged page's fields, as the pipelines first get them."""
        entry, document = self.entry, self.document
        assert document
        assert self.judgement
        return {
            "url": entry.url,
            "title": document.title,
            "text": document.text,
            "relevance": round(self.judgement.relevance, 4),
            "language": document.language,
            "country": self.country,
            "content_type": document.content_type,
            "fetched_at": timestamp(self.answered_at),
            "depth": entry.depth,
            "parent": entry.parent,
            "anchor": entry.anchor,
            "simhash": None if self.simhash is None else f"{self.simhash:016x}",
            "published": document.published,
            "licence": document.licence,
            "tdm_reserved": document.tdm_reserved,
            "permissions": document.permissions,
            "unreadable": document.unreadable,
            "country_evidence": self.country_evidence,
            "media": [asdict(media) for media in document.media],
            "ocr": document.ocr,
            "author": document.author,
            "description": document.description,
            "modified": document.modified,
            "word_count": document.word_count,
            "is_index": document.is_index,
        }
