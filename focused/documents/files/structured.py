"""Reads JSON and XML data. A list of records becomes a table, and any other value a line with its name."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from w3lib.encoding import html_to_unicode

from focused.core.blocks import Block, Paragraph, Table
from focused.core.document import Document
from focused.documents.files.grids import cells_of, first_rows, table_of
from focused.documents.files.limits import MAX_COLUMNS, MAX_TEXT, first_blocks
from focused.documents.files.package import Element, name_of, parse_xml
from focused.documents.kinds import JSON, XML
from focused.documents.text import clean, squeeze


def read_json(url: str, body: bytes, content_type: str) -> Document:
    """One value, or one after another, as in JSON Lines. Numbers keep the digits that the file gives them."""
    text = html_to_unicode(content_type, body)[1].strip()
    decoder, values, end = json.JSONDecoder(parse_float=str, parse_int=str, strict=False), [], 0
    while end < min(len(text), 4 * MAX_TEXT):
        if text[end].isspace():
            end += 1
        else:
            value, end = decoder.raw_decode(text, end)
            values.append(value)
    return Document(url, JSON, blocks=first_blocks(_blocks(values[0] if len(values) == 1 else values, "")))


def read_xml(url: str, body: bytes) -> Document:
    return Document(url, XML, blocks=first_blocks(_blocks(_plain_data(parse_xml(body.lstrip())), "")))


def _plain_data(element: Element) -> Any:
    """An element as JSON would hold it. One that mixes text and children, as prose does, is just its text."""
    if len(element) and ((element.text or "").strip() or any((child.tail or "").strip() for child in element)):
        return "".join(element.itertext())
    members: dict[str, list[Any]] = defaultdict(list)
    for name, value in element.items():
        if "XMLSchema-instance" not in name:
            members[name.rpartition("}")[2]].append(value)
    for child in element.iterchildren("{*}*"):
        members[name_of(child)].append(_plain_data(child))
    if text := (element.text or "").strip():
        members[""].append(text)
    return {name: values[0] if len(values) == 1 else values for name, values in members.items()}


def _blocks(value: Any, name: str) -> Iterator[Block]:
    if _holds_table(value) and isinstance(value, dict):
        for key, member in value.items():
            yield from _blocks(member, _joined(name, key))
    elif _holds_table(value) and any(isinstance(item, dict) and _holds_table(item) for item in value):
        for item in value:
            yield from _blocks(item, name)
    elif _holds_table(value):
        yield _table(value, name)
    else:
        for key, text in _fields(value, name):
            if line := squeeze(clean(f"{key}: {text}" if key else text)):
                yield Paragraph(line)


def _holds_table(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_table, value.values()))
    return isinstance(value, list) and any(isinstance(item, dict | list) and _is_record(item) for item in value)


def _is_record(item: dict[str, Any] | list[Any]) -> bool:
    return len(item) > 1 or any(
        isinstance(each, dict | list) for each in (item.values() if isinstance(item, dict) else item)
    )


def _table(items: list[Any], name: str) -> Table:
    caption = squeeze(clean(name))
    if all(isinstance(item, list) for item in items):
        return table_of(first_rows(cells_of(map(_text, item)) for item in items), caption=caption)
    records = [dict(_fields(item, "")) for item in items]
    columns = list(dict.fromkeys(key for record in records for key in record))[:MAX_COLUMNS]
    rows = (cells_of(record.get(key, "") for key in columns) for record in records)
    return Table([cells_of(key or name.rpartition(".")[2] for key in columns), *first_rows(rows)], 1, caption)


def _fields(value: Any, name: str) -> Iterator[tuple[str, str]]:
    """The values inside nested objects, under names such as `address.city`."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _fields(member, _joined(name, key))
    elif text := _text(value):
        yield name, text


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        return "; ".join(filter(None, map(_text, value.values() if isinstance(value, dict) else value)))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def _joined(name: str, key: str) -> str:
    return f"{name}.{key}" if name and key else name or key
