"""Which forms may be submitted, and the URL that a browser would ask for."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlencode

from focused.core.document import Field, Form
from focused.core.urls import canonical, host_of, site_of
from focused.documents.forms.features import BUTTONS, TYPED
from focused.documents.forms.finder import criteria_of, queries_a_database
from focused.documents.forms.vocabulary import mentions, words_of

MAX_LISTS = 6  # whose options are tried
MAX_CHOICES = 200  # of each

_PERSONAL = frozenset({"password", "file", "email"})


@dataclass
class QueryTemplate:
    """What is needed to submit a search form with any values."""

    action: str
    encoding: str
    defaults: list[list[str]]  # names and values, in the form's order
    boxes: list[str]  # names of the text fields, the likeliest to take any word first
    choices: dict[str, list[str]]  # by field

    def url(self, values: Mapping[str, str]) -> str:
        names = {name for name, _ in self.defaults}
        pairs = [(name, values.get(name, value)) for name, value in self.defaults]
        pairs += [pair for pair in values.items() if pair[0] not in names]
        query = urlencode(pairs, encoding=self.encoding, errors="xmlcharrefreplace")
        return canonical(f"{self.action}?{query}") or self.action


def template_of(form: Form, page_url: str, encoding: str) -> QueryTemplate | None:
    """None if this search form must not be submitted, or has nothing to fill in."""
    if form.method != "GET" or not form.action or any(map(_is_personal, form.fields)):
        return None
    # A plain box that leads to another site is a web search engine's.
    if site_of(host_of(form.action)) != site_of(host_of(page_url)) and not queries_a_database(form):
        return None
    criteria = [field for field in criteria_of(form) if field.name]
    boxes = sorted((field for field in criteria if field.kind in TYPED), key=_is_for_one_attribute)
    lists = [field for field in criteria if len(field.options) > 1][:MAX_LISTS]
    if not boxes and not lists:
        return None
    return QueryTemplate(
        action=form.action.partition("?")[0],
        encoding="utf-8" if encoding.startswith(("utf-", "utf_")) else encoding,
        defaults=_defaults(form),
        boxes=[field.name for field in boxes],
        choices={field.name: [value for value, _ in field.options if value][:MAX_CHOICES] for field in lists},
    )


def _is_personal(field: Field) -> bool:
    if field.kind in TYPED:
        text = f"{field.name} {field.label}"
        return mentions(text, "mail") or not {"password", "passwd", "pwd"}.isdisjoint(words_of(text))
    return field.kind in _PERSONAL


def _is_for_one_attribute(field: Field) -> bool:
    return not (field.kind == "search" or field.name == "q" or mentions(f"{field.name} {field.label}", "search"))


def _defaults(form: Form) -> list[list[str]]:
    """What a browser sends when the boxes are cleared and Enter is pressed, which clicks the first button."""
    button = next((field for field in form.fields if field.kind == "submit"), None)
    return [
        [field.name, "" if field.kind in TYPED else field.value]
        for field in form.fields
        if field.name
        and (field is button or (field.kind not in BUTTONS and field.kind != "reset"))
        and (field.value or field.kind not in ("checkbox", "radio"))
    ]
