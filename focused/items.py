"""A kept page: a line of `pages.jsonl`, and an item for pipelines and feeds."""

from dataclasses import InitVar, asdict, dataclass
from typing import Any, Self

from focused.storage.fetch import Fetch
from focused.storage.warc import timestamp


@dataclass
class PageItem:
    url: str
    title: str
    text: str
    relevance: float
    language: str | None
    country: str | None
    content_type: str
    fetched_at: str
    depth: int
    parent: str | None
    anchor: str
    simhash: str | None  # 16 hexadecimal digits: as a number, many readers would round it
    published: str | None
    licence: str | None
    tdm_reserved: bool | None
    unreadable: str | None
    country_evidence: list[Any]
    media: list[dict[str, str]]
    source: InitVar[Fetch | None] = None

    def __post_init__(self, source: Fetch | None) -> None:
        self.fetch = source  # for the pipelines; not a field, so no feed holds it

    @classmethod
    def of(cls, fetch: Fetch) -> Self:
        entry, document = fetch.entry, fetch.document
        assert document
        assert fetch.judgement
        return cls(
            url=entry.url,
            title=document.title,
            text=document.text,
            relevance=round(fetch.judgement.relevance, 4),
            language=document.language,
            country=fetch.country,
            content_type=document.content_type,
            fetched_at=timestamp(fetch.answered_at),
            depth=entry.depth,
            parent=entry.parent,
            anchor=entry.anchor,
            simhash=None if fetch.simhash is None else f"{fetch.simhash:016x}",
            published=document.published,
            licence=document.licence,
            tdm_reserved=fetch.tdm_reserved if document.tdm_reserved is None else document.tdm_reserved,
            unreadable=document.unreadable,
            country_evidence=fetch.country_evidence,
            media=[asdict(media) for media in document.media],
            source=fetch,
        )
