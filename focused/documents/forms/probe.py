"""The surfacing of one form: a query, its result pages one after another, and then the next query."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from focused.core.document import Document, Link
from focused.documents.forms.filling import QueryTemplate, Submission
from focused.documents.forms.planner import QueryPlanner
from focused.documents.forms.results import Result, results_on
from focused.documents.paging import next_page

PAGES_PER_QUERY = 20  # on average: a form's result pages are held to this many times its queries
STALE_PAGES = 10  # in a row with no new record, after which a query's further pages are left
MAX_FAILURES = 5  # queries in a row that bring no page
MAX_UNPRODUCTIVE = 25  # queries in a row that bring no new record
MAX_RECORDS = 20_000

_RELEASED_NAMES = {"blank": "template", "furniture": "boilerplate", "barren": "unproductive"}  # in stored states


@dataclass
class Probe:
    template: QueryTemplate
    boilerplate: list[int]
    planner: QueryPlanner = field(default_factory=QueryPlanner)
    records: list[int] = field(default_factory=list)  # keys
    url: str = ""  # the page that is waited for
    label: str = ""  # the anchor of that page's link, which identifies it after a redirect
    pages: int = 0
    failures: int = 0
    unproductive: int = 0
    relevance: float = 1.0  # the form's
    form: int = 0  # its key
    is_database: bool = False  # otherwise it is a plain search box
    values: dict[str, str] = field(default_factory=dict)  # of the current query
    submission: Submission | None = None  # what is posted for `url`, if anything is
    # The current query's pages, records, new records, and last pages in a row with no new record
    number: int = 0
    found: int = 0
    new: int = 0
    stale: int = 0

    @property
    def query(self) -> str:
        return ", ".join(self.values.values())

    def read(self, document: Document, links: list[Link], queries: int) -> list[Result]:
        """Take a page of results and return its new records. Then `url` is the next page, or empty."""
        seen = set(self.records)
        records = results_on(document, set(self.boilerplate), {name for name, _ in self.template.defaults})
        new = {record.key: record for record in records if record.key not in seen}
        self.records += new
        for record in new.values():
            self.planner.read(record.text)
        self.pages, self.number, self.failures = self.pages + 1, self.number + 1, 0
        self.found, self.new = self.found + len(records), self.new + len(new)
        self.stale = 0 if new else self.stale + 1
        self.template.renew_tokens(document.forms)
        self.url, self.submission = "", None
        if self.stale < STALE_PAGES and not self._is_full(queries):
            if following := next_page(document.url, links, self.number):
                self.url = following.url
            elif submission := self.template.next_page(document.forms, self.values, self.number):
                self.url, self.submission = self.template.url(self.values, self.number + 1), submission
        return list(new.values())

    def ask(self, topic_words: Iterable[str], queries: int) -> bool:
        """End the current query and set `url` to the next. Returns False when the form is finished."""
        if self.planner.asked:
            self.planner.learn(self.found, self.new)
            self.unproductive = 0 if self.new else self.unproductive + 1
            self.failures += not self.number
        self.number = self.found = self.new = self.stale = 0
        has_given_up = self.failures >= MAX_FAILURES or self.unproductive >= MAX_UNPRODUCTIVE
        if has_given_up or len(self.planner.asked) >= queries or self._is_full(queries):
            return False
        if (values := self.planner.plan(self.template, topic_words)) is None:
            return False
        self.values, self.url, self.submission = values, self.template.url(values), self.template.submission(values)
        self.label = f"Search: {self.query or 'everything'}"
        return True

    def state(self) -> dict[str, Any]:
        return vars(self) | {"template": asdict(self.template), "planner": vars(self.planner)}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "Probe":
        state = {_RELEASED_NAMES.get(name, name): value for name, value in state.items()}
        state |= {"template": QueryTemplate(**state["template"]), "planner": QueryPlanner(**state["planner"])}
        state["submission"] = state.get("submission") and Submission(*state["submission"])
        return cls(**state)

    def _is_full(self, queries: int) -> bool:
        return self.pages >= PAGES_PER_QUERY * queries or len(self.records) >= MAX_RECORDS
