"""The JSON in a page's scripts: schema.org's JSON-LD, and the data from which a framework renders the page."""

import re
from collections.abc import Iterator
from contextlib import suppress
from html import escape, unescape
from json import JSONDecoder
from typing import Any

import orjson

from focused.documents.html.layout import Layout

MAX_VALUES = 200_000  # that are looked at in a page's data

_BODY_KEY = re.compile(
    r"(?i)(?:article|post|page|main|story|raw|rich)?_?(?:body|content|html|text|markdown)_?(?:html)?"
)
_TEXT_KEYS = ("rendered", "html", "text", "value", "content", "body", "children", "blocks", "nodes", "root", "json")
_DESCRIBED = ("Dataset", "Event", "JobPosting", "Product")  # the things whose description is their page's body
_STATE = re.compile(r"\s*(?:window\.|var |self\.)?__[A-Za-z_]+\s*=\s*(?:(?=\{)|JSON\.parse\()")
_MARKUP = re.compile(r"<(?:p|div|br|h[1-6]|ul|section)\b")
_HEADING_TYPE = re.compile(r"h(?:eading[-_]?)?([1-6])")

Thing = dict[str, Any]


def linked_data(layout: Layout) -> list[Thing]:
    """The things that the page describes in JSON-LD: those at the top, in a graph, or named as its main entity."""
    things = []
    for script in layout.noted["script"]:
        if script.attrs.get("type") == "application/ld+json":
            things += _things_in(_loaded(script.text()))
    things += [part for thing in things for part in _things_in(thing.get("@graph"))]
    return things + [part for thing in things for part in _things_in(thing.get("mainEntity"))[:1]]


def _things_in(value: Any) -> list[Thing]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def _loaded(text: str) -> Any:
    with suppress(ValueError):
        return orjson.loads(text)
    with suppress(ValueError, RecursionError):  # sites put raw line ends in strings, and code after the value
        return JSONDecoder(strict=False).raw_decode(text.strip())[0]
    return None


def embedded_body(layout: Layout, things: list[Thing]) -> str:
    """The page's body as markup, if its data holds one. A body that is marked as not free to read is left alone."""
    if any(str(thing.get("isAccessibleForFree")).lower() == "false" for thing in things):
        return ""
    bodies = list(map(_stated_body, things))
    for box in layout.boxes[:10]:  # Inertia.js keeps its data in an attribute of the application's root
        bodies += _bodies_in(_loaded(box.attributes.get("data-page") or "{}"))
    for script in layout.noted["script"]:
        if script.attrs.get("type") == "application/json":
            bodies += _bodies_in(_loaded(script.text()))
        elif state := _STATE.match(text := script.text()):
            data = _loaded(text[state.end() :])
            bodies += _bodies_in(_loaded(data) if isinstance(data, str) else data)
    markups = (_as_markup(body, 0) for body in bodies if body)
    markup = max(filter(_is_prose, markups), key=len, default="")
    return markup.encode(errors="replace").decode()  # JSON may hold half of a surrogate pair


def _stated_body(thing: Thing) -> Any:
    if (kind := thing.get("@type")) == "FAQPage":
        pairs = ((each, answer) for each in _things_in(thing.get("mainEntity")) for answer in _answers_to(each))
        return "".join(f"<h2>{escape(str(each.get('name', '')))}</h2>{answer}" for each, answer in pairs)
    return thing.get("articleBody") or thing.get("text") or (kind in _DESCRIBED and thing.get("description"))


def _answers_to(question: Thing) -> list[str]:
    return [_as_markup(answer.get("text"), 0) for answer in _things_in(question.get("acceptedAnswer"))]


def _bodies_in(data: Any) -> Iterator[Any]:
    """The values under keys such as `content`. Those in a list of several things belong to other pages."""
    if isinstance(data, list):  # Nuxt lists all its values apart from their keys
        marked_up = [each for each in data if isinstance(each, str) and _MARKUP.search(each) and _is_prose(each)]
        yield from marked_up if len(marked_up) == 1 else ()
    stack = [data]
    for _ in range(MAX_VALUES):
        if not stack:
            return
        value = stack.pop()
        if isinstance(value, dict):
            yield from (inner for key, inner in value.items() if _BODY_KEY.fullmatch(key))
            stack += [inner for inner in value.values() if isinstance(inner, dict | list)]
        elif isinstance(value, list) and len(value) == 1:
            stack += value


def _as_markup(value: Any, depth: int) -> str:
    """A string of HTML or plain text, or the tree of a rich-text editor."""
    if isinstance(value, str):
        if _MARKUP.search(value) or _MARKUP.search(value := unescape(value)):
            return value
        return escape(value) if depth > 2 else "".join(f"<p>{escape(line)}</p>" for line in value.splitlines())
    if isinstance(value, list) and depth < 30:
        return "".join(_as_markup(each, depth + 1) for each in value)
    if not isinstance(value, dict) or depth >= 30:
        return ""
    inner = next((markup for key in _TEXT_KEYS if (markup := _as_markup(value.get(key), depth + 1))), "")
    kind = " ".join(str(value.get(key, "")) for key in ("style", "tag", "nodeType", "type", "_type")).lower()
    if heading := _HEADING_TYPE.search(kind):
        return f"<h{heading[1]}>{inner}</h{heading[1]}>"
    return inner if re.search("text|span|link|strong|em", kind) or not inner else f"<div>{inner}</div>"


def _is_prose(markup: str) -> bool:
    return len(markup) > 200 and "<script" not in markup and markup.count("{") * 100 < len(markup)
