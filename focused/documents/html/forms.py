"""A page's forms, with the fields that a browser would give each of them."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from focused.core.document import Field, Form
from focused.core.urls import canonical

MAX_FORMS = 200  # of a page
MAX_FIELDS = 500  # of a form
MAX_OPTIONS = 1000  # of a field
MAX_VALUE = 2000  # characters
MAX_STATE = 1_000_000  # characters of a POST form's hidden field, such as ASP.NET's view state
MAX_LABEL = 100
MAX_TEXT = 2000

_CONTROLS = frozenset({"input", "select", "textarea", "button"})
_UNSEEN = frozenset({"option", "optgroup", "select", "script", "style", "textarea", "noscript"})
_TABLE_PARTS = frozenset({"table", "thead", "tbody", "tfoot", "tr"})
_INPUT_KINDS = frozenset(
    {"hidden", "search", "tel", "url", "email", "password", "date", "month", "week", "time", "datetime-local"}
    | {"number", "range", "color", "checkbox", "radio", "file", "submit", "image", "reset", "button"}
)
_CHOICES = ("checkbox", "radio")
_BUTTONS = ("submit", "image", "reset", "button")
_DESCRIBING = ("id", "name", "class", "role", "placeholder", "aria-label", "title", "alt")
_POSTBACK = re.compile(r"""(?:__doPostBack|WebForm_PostBackOptions)\(["']([^"']+)["'], ?["']([^"']*)["']""")

_Attributes = dict[str, str | None]


def read_forms(tree: LexborHTMLParser, base_url: str) -> list[Form]:
    """The forms in document order. The action of one that is not sent by http(s) is empty."""
    nodes = tree.css("form")[:MAX_FORMS]
    if not nodes:
        return []
    labels = {label.attributes.get("for"): label for label in tree.css("label[for]")}
    associated: dict[str | None, list[LexborNode]] = {}
    for control in tree.css("input[form], select[form], textarea[form], button[form]"):
        associated.setdefault(control.attributes["form"], []).append(control)
    forms = []
    for node in nodes:
        reader = _FormReader(node.attributes, labels)
        reader.read(node.traverse(include_text=True))
        if not reader.is_complete():
            reader.read(_fields_after(node))
        for control in associated.pop(node.id, ()) if node.id else ():
            reader.add(control, control.attributes)
        forms.append(reader.form(base_url))
    return forms


def _fields_after(form: LexborNode) -> Iterator[LexborNode]:
    """What follows a form in its table, up to the next form.

    A parser closes a form that opens between rows, or in one cell, at once; a browser still gives it the later fields.
    """
    node: LexborNode | None = form
    for _ in range(5):  # the form, a wrapper, a cell, a row and the table's body
        if node is None or node.tag == "table" or node.parent is None or not _is_in_table(node):
            return
        sibling = node.next
        while sibling is not None:
            for inner in sibling.traverse(include_text=True) if sibling.is_element_node else (sibling,):
                if inner.tag == "form":
                    return
                yield inner
            sibling = sibling.next
        node = node.parent


def _is_in_table(node: LexborNode) -> bool:
    parent = node.parent
    for _ in range(3):
        if parent is None:
            return False
        if parent.tag in _TABLE_PARTS:
            return True
        parent = parent.parent
    return False


class _FormReader:
    """Gathers one form from its nodes, in document order."""

    def __init__(self, attributes: _Attributes, labels: dict[str | None, LexborNode]) -> None:
        self.attributes, self.labels = attributes, labels
        self.method = "POST" if (attributes.get("method") or "").strip().lower() == "post" else "GET"
        self.fields: list[Field] = []
        self.postbacks: list[tuple[str, str, str]] = []
        self.groups: dict[tuple[str, str], Field] = {}  # boxes and radio buttons that share a name are one field
        self.texts: list[str] = []
        self.markup = _described(attributes)
        self.before = ""  # the text since the last field, which labels the next
        self.unlabelled: Field | None = None  # a box or radio button, which the text after it labels

    def is_complete(self) -> bool:
        return any(field.kind in _BUTTONS for field in self.fields)

    def read(self, nodes: Iterator[LexborNode]) -> None:
        for node in nodes:
            tag = node.tag
            if tag == "-text":
                self._take_text(node)
            elif tag in _CONTROLS:
                if "form" not in (attributes := node.attributes):
                    self.add(node, attributes)
            elif tag == "img":
                self.markup += _described(node.attributes)
            elif tag == "a" and self.method == "POST" and len(self.postbacks) < MAX_OPTIONS:
                self._take_postback(node)

    def _take_postback(self, link: LexborNode) -> None:
        if call := _POSTBACK.search(unquote(link.attributes.get("href") or "")):
            self.postbacks.append((_short(link.text()), call[1], call[2]))

    def _take_text(self, node: LexborNode) -> None:
        text = (node.text_content or "").strip()
        if not text or (parent := node.parent) is None or parent.tag in _UNSEEN:
            return
        self.texts.append(text[:MAX_TEXT])
        if self.unlabelled:
            self.unlabelled.options[-1] = (self.unlabelled.options[-1][0], _short(text))
            self.unlabelled = None
        elif parent.tag != "button" and (len(text) > 1 or text.isalpha()):
            self.before = text

    def add(self, node: LexborNode, attributes: _Attributes) -> None:
        if len(self.fields) >= MAX_FIELDS:
            return
        kind = _kind(node, attributes)
        longest = MAX_STATE if kind == "hidden" and self.method == "POST" else MAX_VALUE
        field = Field(attributes.get("name") or "", kind, value=(attributes.get("value") or "")[:longest])
        if kind == "hidden":
            self.fields.append(field)
            return
        self.markup += _described(attributes)
        field.label, self.unlabelled = _short(self._label(node, attributes, kind)), None
        if kind in _CHOICES:
            self._add_choice(field, checked="checked" in attributes)
        else:
            self.fields.append(field)
            if kind == "select":
                _read_options(node, field)
            if kind not in _BUTTONS:
                field.label = field.label or _short(self.before)
        self.before = ""

    def _label(self, node: LexborNode, attributes: _Attributes, kind: str) -> str:
        if kind in _BUTTONS:
            names = ("alt", "aria-label", "title") if kind == "image" else ("value", "aria-label", "title")
            text = node.text().strip()
        else:
            names = ("aria-label", "placeholder", "title")
            label = self.labels.get(attributes["id"]) if attributes.get("id") else None
            text = label.text(deep=label.css_first("select") is None).strip() if label else ""
        return text or next((value for name in names if (value := attributes.get(name))), "")

    def _add_choice(self, choice: Field, checked: bool) -> None:
        group = self.groups.get((choice.name, choice.kind)) if choice.name else None
        if group is None:
            group = self.groups[choice.name, choice.kind] = Field(choice.name, choice.kind, _short(self.before))
            self.fields.append(group)
        if len(group.options) < MAX_OPTIONS:
            group.options.append((choice.value or "on", choice.label))
            self.unlabelled = None if choice.label else group
        if checked:
            group.value = choice.value or "on"

    def form(self, base_url: str) -> Form:
        return Form(
            action=canonical((self.attributes.get("action") or "").strip() or base_url, base_url) or "",
            method=self.method,
            fields=self.fields,
            text=" ".join(" ".join(self.texts).split())[:MAX_TEXT],
            markup=" ".join(self.markup)[:MAX_TEXT],
            postbacks=self.postbacks,
        )


def _kind(node: LexborNode, attributes: _Attributes) -> str:
    declared = (attributes.get("type") or "").strip().lower()
    if node.tag == "input":
        return declared if declared in _INPUT_KINDS else "text"
    if node.tag == "button":
        return declared if declared in ("reset", "button") else "submit"
    return node.tag or ""


def _read_options(select: LexborNode, field: Field) -> None:
    """A list's value is its selected option or, unless it takes several, its first."""
    selected = None
    for option in islice(select.css("option"), MAX_OPTIONS):
        attributes, label = option.attributes, _short(option.text())
        value = (attributes["value"] or "")[:MAX_VALUE] if "value" in attributes else label
        if "disabled" not in attributes:
            field.options.append((value, label))
        if "selected" in attributes:
            selected = value
    first = field.options[0][0] if field.options and "multiple" not in select.attributes else ""
    field.value = first if selected is None else selected


def _described(attributes: _Attributes) -> list[str]:
    return [value[:MAX_LABEL] for name in _DESCRIBING if (value := attributes.get(name))]


def _short(text: str) -> str:
    return " ".join(text[: 4 * MAX_LABEL].split())[:MAX_LABEL].rstrip(":：* ")
