"""Which forms may be submitted, and the request that a browser would make."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlencode

from focused.core.document import Field, Form
from focused.core.urls import canonical, host_of, hostname_of, is_under, site_of
from focused.documents.forms.features import BUTTONS, TYPED
from focused.documents.forms.finder import SearchForm, criteria_of, queries_a_database
from focused.documents.forms.vocabulary import mentions, words_of
from focused.documents.paging import is_next

MAX_LISTS = 6  # whose options are tried
MAX_CHOICES = 200  # of each
POST_MARK = "__wb_method=POST"  # in a URL that stands for a POST request, as in the indexes of web archives

_PERSONAL = frozenset({"password", "file", "email"})
_TOKEN = re.compile(r"(?i)token|csrf|nonce")

Pairs = list[list[str]]  # names and values, in the form's order


class Submission(NamedTuple):
    """A POST request."""

    action: str
    body: str


@dataclass
class QueryTemplate:
    """What is needed to submit a search form with any values."""

    action: str
    encoding: str
    defaults: Pairs
    boxes: list[str]  # names of the text fields, the likeliest to take any word first
    choices: dict[str, list[str]]  # by field
    # A POST form's hidden fields and its button stand apart from `defaults`, as its further pages need others.
    hidden: Pairs | None = None

    def is_allowed(self, post_hosts: Sequence[str]) -> bool:
        return self.hidden is None or _is_named(self.action, post_hosts)

    def url(self, values: Mapping[str, str], page: int = 1) -> str:
        """That of a POST form is never requested. It names the query in the frontier and in the archive."""
        if self.hidden is None:
            return canonical(f"{self.action}?{self._encoded(self._filled(values))}") or self.action
        query = self._encoded([*values.items(), *[("__page", str(page))] * (page > 1)])
        return canonical(f"{self.action}{'&' if '?' in self.action else '?'}{POST_MARK}&{query}") or self.action

    def submission(self, values: Mapping[str, str]) -> Submission | None:
        """None for a GET form."""
        return (
            None if self.hidden is None else Submission(self.action, self._encoded(self.hidden + self._filled(values)))
        )

    def next_page(self, forms: Iterable[Form], values: Mapping[str, str], page: int) -> Submission | None:
        """What a click on "Next" would post, from a page of results with these forms."""
        for form in forms if self.hidden is not None else ():
            if (
                form.method == "POST"
                and _path(form.action) == _path(self.action)
                and (click := _next_click(form, page)) is not None
            ):
                pairs = {pair[0]: pair[1] for pair in self._filled(values)} | _hidden_values(form) | click
                return Submission(form.action, self._encoded(pairs.items()))
        return None

    def renew_tokens(self, forms: Iterable[Form]) -> None:
        """A token against forged requests may be good only once, so the latest is used."""
        latest = {name: value for form in forms for name, value in _hidden_values(form).items() if _TOKEN.search(name)}
        self.hidden = self.hidden and [[name, latest.get(name, value)] for name, value in self.hidden]

    def _filled(self, values: Mapping[str, str]) -> Pairs:
        names = {name for name, _ in self.defaults}
        pairs = [[name, values.get(name, value)] for name, value in self.defaults]
        return pairs + [[name, value] for name, value in values.items() if name not in names]

    def _encoded(self, pairs: Iterable[Sequence[str]]) -> str:
        return urlencode([(name, value) for name, value in pairs], encoding=self.encoding, errors="xmlcharrefreplace")


def template_of(found: SearchForm, encoding: str, post_hosts: Sequence[str] = ()) -> QueryTemplate | None:
    """None if this search form must not be submitted, or has nothing to fill in."""
    form = found.form
    if not form.action or any(map(_is_personal, form.fields)):
        return None
    # Both must be named, so that another site's page cannot have a request of its own making posted.
    if form.method == "POST" and not all(_is_named(url, post_hosts) for url in (form.action, found.url)):
        return None
    # A plain box that leads to another site is a web search engine's.
    if site_of(host_of(form.action)) != site_of(host_of(found.url)) and not queries_a_database(form):
        return None
    criteria = [field for field in criteria_of(form) if field.name]
    boxes = sorted((field for field in criteria if field.kind in TYPED), key=_is_for_one_attribute)
    lists = [field for field in criteria if len(field.options) > 1][:MAX_LISTS]
    if not boxes and not lists:
        return None
    template = QueryTemplate(
        action=form.action if form.method == "POST" else _path(form.action),
        encoding="utf-8" if encoding.startswith(("utf-", "utf_")) else encoding,
        defaults=_defaults(form),
        boxes=[field.name for field in boxes],
        choices={field.name: [value for value, _ in field.options if value][:MAX_CHOICES] for field in lists},
    )
    if form.method == "POST":
        hidden = _hidden_values(found.whole or form) | _search_click(form, found.whole or form)
        template.hidden = [[name, value] for name, value in hidden.items()]
        template.defaults = [pair for pair in template.defaults if pair[0] not in hidden]
    return template


def _is_named(url: str, hosts: Sequence[str]) -> bool:
    """A host may be given with its port, or as a URL."""
    named = [host_of(found) for host in hosts if (found := canonical(host if "://" in host else f"http://{host}"))]
    return any(host == host_of(url) or is_under(hostname_of(url), host) for host in named)


def _path(url: str) -> str:
    return url.partition("?")[0]


def _hidden_values(form: Form) -> dict[str, str]:
    return {field.name: field.value for field in form.fields if field.kind == "hidden" and field.name}


def _search_click(form: Form, whole: Form) -> dict[str, str]:
    """What the form's first button adds to the request, or else a link that says "search" and posts the page back."""
    if button := next((field for field in form.fields if field.kind in ("submit", "image")), None):
        return _click(button)
    links = (_postback(target, argument) for text, target, argument in whole.postbacks if mentions(text, "search"))
    return next(links, {})


def _next_click(form: Form, page: int) -> dict[str, str] | None:
    """Only what plainly pages is ever clicked, since another button may order or delete something."""
    for text, target, argument in form.postbacks:
        if argument in (f"Page${page + 1}", "Page$Next") or (
            not argument and is_next(text, page) and _is_pager(target)
        ):
            return _postback(target, argument)
    buttons = (field for field in form.fields if field.kind in ("submit", "image") and is_next(field.label, page))
    return next(map(_click, buttons), None)


def _is_pager(target: str) -> bool:
    return bool(re.search("(?i)pag|next", target))


def _click(button: Field) -> dict[str, str]:
    names = [f"{button.name}.x", f"{button.name}.y"] if button.kind == "image" else [button.name]
    return dict.fromkeys(names if button.name else (), "1" if button.kind == "image" else button.value)


def _postback(target: str, argument: str) -> dict[str, str]:
    return {"__EVENTTARGET": target, "__EVENTARGUMENT": argument}


def _is_personal(field: Field) -> bool:
    if field.kind in TYPED:
        text = f"{field.name} {field.label}"
        return mentions(text, "mail") or not {"password", "passwd", "pwd"}.isdisjoint(words_of(text))
    return field.kind in _PERSONAL


def _is_for_one_attribute(field: Field) -> bool:
    return not (field.kind == "search" or field.name == "q" or mentions(f"{field.name} {field.label}", "search"))


def _defaults(form: Form) -> Pairs:
    """What a browser sends when the boxes are cleared and Enter is pressed, which clicks the first button."""
    button = next((field for field in form.fields if field.kind == "submit"), None)
    return [
        [field.name, "" if field.kind in TYPED else field.value]
        for field in form.fields
        if field.name
        and (field is button or (field.kind not in BUTTONS and field.kind != "reset"))
        and (field.value or field.kind not in ("checkbox", "radio"))
    ]
