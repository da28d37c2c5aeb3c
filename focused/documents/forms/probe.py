"""The surfacing of one form: a query, its result pages one after another, and then the next query."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from focused.core.document import Document, Link
from focused.documents.forms.filling import Blank
from focused.documents.forms.planner import Planner
from focused.documents.forms.results import next_page, records_on

PAGES_PER_QUERY = 20  # on average: a form's result pages are held to this many times its queries
STALE_PAGES = 10  # in a row with no new record, after which a query's further pages are left
MAX_FAILURES = 5  # queries in a row that bring no page
MAX_BARREN = 25  # queries in a row that bring no new record
MAX_RECORDS = 20_000


@dataclass
class Probe:
    blank: Blank
    furniture: list[int]
    planner: Planner = field(default_factory=Planner)
    records: list[int] = field(default_factory=list)  # keys
    url: str = ""  # the page that is waited for
    label: str = ""  # its link's anchor, by which it is known after a redirect
    pages: int = 0
    failures: int = 0
    barren: int = 0
    relevance: float = 1.0  # of its latest records
    # Of the current query
    number: int = 0
    found: int = 0
    new: int = 0
    stale: int = 0

    def read(self, document: Document, links: list[Link], queries: int) -> list[Link]:
        """Take a page of results and return its new records' links. Then `url` is the next page, or empty."""
        seen = set(self.records)
        records = records_on(document, set(self.furniture), {name for name, _ in self.blank.defaults})
        new = {record.key: record for record in records if record.key not in seen}
        self.records += new
        for record in new.values():
            self.planner.read(record.text)
        self.pages, self.number, self.failures = self.pages + 1, self.number + 1, 0
        self.found, self.new = self.found + len(records), self.new + len(new)
        self.stale = 0 if new else self.stale + 1
        onward = next_page(document, links, self.number)
        self.url = onward.url if onward and self.stale < STALE_PAGES and not self._is_full(queries) else ""
        return [record.link for record in new.values() if record.link]

    def ask(self, topic_words: Iterable[str], queries: int) -> bool:
        """End the current query and set `url` to the next. False if the form is done with."""
        if self.planner.asked:
            self.planner.learn(self.found, self.new)
            self.barren = 0 if self.new else self.barren + 1
            self.failures += not self.number
        self.number = self.found = self.new = self.stale = 0
        is_hopeless = self.failures >= MAX_FAILURES or self.barren >= MAX_BARREN
        if is_hopeless or len(self.planner.asked) >= queries or self._is_full(queries):
            return False
        if (values := self.planner.plan(self.blank, topic_words)) is None:
            return False
        self.url, self.label = self.blank.url(values), f"Search: {', '.join(values.values()) or 'everything'}"
        return True

    def state(self) -> dict[str, Any]:
        return vars(self) | {"blank": asdict(self.blank), "planner": vars(self.planner)}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "Probe":
        parts: dict[str, Any] = {"blank": Blank(**state["blank"]), "planner": Planner(**state["planner"])}
        return cls(**state | parts)

    def _is_full(self, queries: int) -> bool:
        return self.pages >= PAGES_PER_QUERY * queries or len(self.records) >= MAX_RECORDS
