"""The search forms of a page: which they are, what they search, and which of them are one and the same."""

import re
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import parse_qs

from cachetools import LRUCache

from focused.core.document import Document, Field, Form
from focused.core.urls import host_of, key_of, site_of
from focused.documents.forms.classifier import THRESHOLD, FormClassifier
from focused.documents.forms.features import BUTTONS, TYPED, inputs_of
from focused.documents.forms.vocabulary import mentions
from focused.documents.html.forms import MAX_TEXT, MAX_VALUE

MIN_RELEVANCE = 0.15  # of a form that is listed and may be queried
CACHE_SIZE = 10_000  # forms

_VIEW_STATES = ("__VIEWSTATE", "javax.faces.ViewState", "jakarta.faces.ViewState")
_NAMES_A_DATABASE = re.compile(r"(?i)db|dbname|database|base|table|collection|catalog(ue)?|dataset")
_INDEX_PAGE = re.compile(r"(?i)(^|/)((index|default)\.\w+)?$")
_NUMBER = re.compile(r"[0-9a-f]{8,}|\d+")


@dataclass(slots=True)
class SearchForm:
    form: Form
    url: str  # of its page
    title: str
    confidence: float
    key: int  # the same on every page of its site
    whole: Form | None = None  # the form that wraps the page, of which this one may be only a part
    relevance: float = 1.0  # set once its page has been judged

    @property
    def is_on_topic(self) -> bool:
        """The bar is low, since a database's page seldom reads like its topic."""
        return self.relevance >= MIN_RELEVANCE

    def record(self) -> dict[str, Any]:
        """Its line of forms.jsonl."""
        return {
            "url": self.url,
            "action": self.form.action,
            "method": self.form.method,
            "fields": [_field_record(field) for field in self.form.fields if field.name not in _VIEW_STATES],
            "confidence": round(self.confidence, 3),
            "kind": "database" if queries_a_database(self.form) else "site_search",
            "title": self.title,
            "relevance": round(self.relevance, 3),
            "queries": 0,
            "records": 0,
            "coverage": None,  # until it has been surfaced
        }


class FormFinder:
    def __init__(self, classifier: FormClassifier) -> None:
        self.classifier = classifier
        self.confidences: LRUCache[int, float] = LRUCache(CACHE_SIZE)  # most forms repeat on every page of their site
        self.keys: LRUCache[tuple[str, str], int] = LRUCache(CACHE_SIZE)

    def find(self, document: Document) -> list[SearchForm]:
        found: dict[int, SearchForm] = {}
        for whole, form in ((each, part) for each in document.forms for part in _parts(each)):
            if (confidence := self._confidence(form)) >= THRESHOLD and criteria_of(form):
                key = self._key(form, document.url)
                title = document.title or host_of(document.url)
                found.setdefault(key, SearchForm(form, document.url, title, confidence, key, whole))
        return list(found.values())

    def _confidence(self, form: Form) -> float:
        signature = hash((form.action, form.method, form.text, form.markup, *(field.label for field in form.fields)))
        signature = hash((signature, *((field.name, field.kind) for field in form.fields)))
        if (confidence := self.confidences.get(signature)) is None:
            confidence = self.confidences[signature] = self.classifier.confidence(form)
        return confidence

    def _key(self, form: Form, url: str) -> int:
        """A form is identified by its site, its fields and its action, unless that is whatever page shows it."""
        fields = {f"{_NUMBER.sub('', field.name)} {field.kind}" for field in inputs_of(form)}
        fields |= {f.value for f in form.fields if f.kind == "hidden" and _NAMES_A_DATABASE.fullmatch(f.name)}
        shape = f"{site_of(host_of(url))} {form.method} {sorted(fields)}"
        target = _place(form.action or url)
        # An action equal to the page's URL may be fixed, or may mean "this page". The first sighting decides.
        if (key := self.keys.get((shape, target))) is None:
            host, _, path = target.partition("/")
            asked = parse_qs(url.partition("?")[2], keep_blank_values=True)
            shows_results = any(field.name in asked for field in inputs_of(form))
            is_fixed = host != host_of(url) or (path and (shows_results or target != _place(url)))
            key = self.keys[shape, target] = key_of(f"form://{shape} {target if is_fixed else ''}")
        return key


def criteria_of(form: Form) -> list[Field]:
    """The fields that choose records, and do not just sort them or set how many are shown."""
    return [f for f in inputs_of(form) if f.kind in TYPED or not mentions(f"{f.name} {f.label}", "display")]


def queries_a_database(form: Form) -> bool:
    """False for a site's plain search box: one line of text, perhaps with a switch for where to search."""
    criteria = criteria_of(form)
    boxes = [field for field in criteria if not field.options]
    if len(boxes) != 1 or len(criteria) > 2 or any(field.kind == "select" for field in criteria):
        return True
    words = f"{boxes[0].name} {boxes[0].label} {form.text[:200]} {form.action.split('/', 3)[-1]}"
    return mentions(words, "database")


def _parts(form: Form) -> list[Form]:
    """A form that wraps a whole page, as ASP.NET's do, is cut into the forms that a reader sees on it."""
    if form.method != "POST" or not (len(form.text) >= MAX_TEXT or any(f.name in _VIEW_STATES for f in form.fields)):
        return [form]
    groups: list[list[Field]] = []
    for field in (field for field in form.fields if field.kind not in ("hidden", "reset")):
        last = groups[-1][-1] if groups else None
        if last is None or _panel(field) != _panel(last) or (last.kind in BUTTONS and field.kind not in BUTTONS):
            groups.append([])
        groups[-1].append(field)
    if len(groups) == 1:
        return [form]
    # A part has little text of its own to be judged by, so it must speak of searching.
    parts = [replace(form, fields=group, text="", markup=" ".join(f.name for f in group)) for group in groups]
    return [part for part in parts if mentions(" ".join(f"{f.name} {f.label}" for f in part.fields), "search")]


def _panel(field: Field) -> list[str]:
    """`ctl00$Header$Query` stands in the panel `ctl00$Header`."""
    return field.name.split("$")[:-1][:2]


def _place(url: str) -> str:
    """A URL's host and path, less its numbers and the name of an index page."""
    return f"{host_of(url)}/{_NUMBER.sub('0', _INDEX_PAGE.sub('', url.partition('?')[0].split('/', 3)[3]))}"


def _field_record(field: Field) -> dict[str, Any]:
    options = [{"value": value, "label": label} for value, label in field.options]
    value = field.value[:MAX_VALUE]
    return {"name": field.name, "kind": field.kind, "label": field.label, "value": value, "options": options}
