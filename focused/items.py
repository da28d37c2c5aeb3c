"""A kept page: a line of `pages.jsonl`, and an item for pipelines and feeds."""

from collections.abc import Iterator, KeysView
from dataclasses import InitVar, dataclass, field
from typing import Any, Self

from itemadapter import ItemAdapter
from itemadapter.adapter import DataclassAdapter

from focused.storage.fetch import Fetch


@dataclass
class PageItem:
    """Fields of your own go into `extra`, directly or through `ItemAdapter`, and are written beside the others."""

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
    permissions: dict[str, bool] = field(default_factory=dict, kw_only=True)
    ocr: bool = field(default=False, kw_only=True)
    author: str | None = field(default=None, kw_only=True)
    description: str | None = field(default=None, kw_only=True)
    modified: str | None = field(default=None, kw_only=True)
    word_count: int = field(default=0, kw_only=True)
    is_index: bool = field(default=False, kw_only=True)
    # These are no fields, so no feed holds them. `dataclasses.replace` carries them over.
    source: InitVar[Fetch | None] = None
    extra: InitVar[dict[str, Any] | None] = None

    def __post_init__(self, source: Fetch | None, extra: dict[str, Any] | None) -> None:
        self.fetch = source
        vars(self).update(source=source, extra=dict(extra or {}))

    @classmethod
    def of(cls, fetch: Fetch) -> Self:
        return cls(**fetch.page_fields(), source=fetch)


class PageAdapter(DataclassAdapter):
    """Shows a page's `extra` as further fields."""

    @classmethod
    def is_item(cls, item: Any) -> bool:
        return isinstance(item, PageItem)

    @classmethod
    def is_item_class(cls, item_class: type) -> bool:
        return issubclass(item_class, PageItem)

    def field_names(self) -> KeysView[str]:
        return dict.fromkeys(self).keys()

    def get_field_meta(self, name: str) -> Any:
        return super().get_field_meta(name) if name in super().field_names() else {}

    def __getitem__(self, name: str) -> Any:
        return super().__getitem__(name) if name in super().field_names() else self.item.extra[name]

    def __setitem__(self, name: str, value: Any) -> None:
        if name in super().field_names():
            super().__setitem__(name, value)
        else:
            self.item.extra[name] = value

    def __iter__(self) -> Iterator[str]:
        return iter([*super().__iter__(), *self.item.extra])


ItemAdapter.ADAPTER_CLASSES = type(ItemAdapter.ADAPTER_CLASSES)([PageAdapter, *ItemAdapter.ADAPTER_CLASSES])  # type: ignore[call-arg]
