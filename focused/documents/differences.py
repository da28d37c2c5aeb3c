"""Says what differs between two versions of a document: its title, its tables' values and its sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from focused.core.blocks import ItemList, Quote, Table, plain_text, walk
from focused.core.document import Document
from focused.documents.figures import split_figures
from focused.documents.quantities import quantity
from focused.documents.stamps import without_stamps
from focused.documents.tables import DataTable, data_tables, numbered

MAX_LINES = 200  # further differences are only counted
MAX_LENGTH = 300  # characters of a value or a sentence
EMPTY = "(empty)"

_SENTENCE_END = re.compile(r"(?<=[.!?।؟])(?<!\b[A-Z]\.)(?<!\b(?:Tk|Rs|No|Mr|Dr|St)\.)\s+(?![a-z])|(?<=[。！？])")
_NUMBER = re.compile(r"(\d+(?:[.,:]\d+)*(?: ?%)?)")
_REACH = 50  # places, by which a table may have moved among the others
_LABEL = 60  # characters


def differences(old: Document, new: Document) -> list[str]:
    """A line for each, such as "Fixed deposit, 6 months: 8.00 → 8.75"."""
    old_tables, new_tables = data_tables(old), data_tables(new)
    pairs = list(_paired(old_tables, new_tables))
    lines = [f"Title: {old.title} → {new.title}"] if old.title != new.title else []
    for before, after in pairs:
        caption = (after or before or DataTable("", [], [], [])).caption
        prefix = f"{_cut(caption)}: " if caption and len(pairs) > 1 else ""
        lines += (f"{prefix}{line}" for line in _table_differences(before, after))
    lines += _text_differences(_sentences(old, old_tables), _sentences(new, new_tables))
    return lines if len(lines) <= MAX_LINES else [*lines[:MAX_LINES], f"… and {len(lines) - MAX_LINES:,} more"]


def _paired(old: list[DataTable], new: list[DataTable]) -> Iterator[tuple[DataTable | None, DataTable | None]]:
    """Each new table with its old version. The closest pairs go first, as many share their headings."""
    near = ((a, b) for b in range(len(new)) for a in range(max(b - _REACH, 0), min(b + _REACH, len(old))))
    left, partners = dict(enumerate(old)), dict[int, DataTable]()
    for unlikeness, _, a, b in sorted((-_likeness(old[a], new[b]), abs(a - b), a, b) for a, b in near):
        if unlikeness <= -1 and a in left and b not in partners:
            partners[b] = left.pop(a)
    yield from ((partners.get(at), table) for at, table in enumerate(new))
    yield from ((table, None) for table in left.values())


def _likeness(a: DataTable, b: DataTable) -> float:
    def shared(first: list[str], second: list[str]) -> float:
        return len(set(first) & set(second)) / len(set(first) | set(second))

    headings = shared(a.row_headings, b.row_headings) + shared(a.columns, b.columns)
    return headings + 0.9 * (a.caption == b.caption) + 0.5 * (a.rows == b.rows)


def _table_differences(old: DataTable | None, new: DataTable | None) -> Iterator[str]:
    before = dict(zip(old.row_keys, old.rows, strict=True)) if old else {}
    if old and new:
        places = _paired_columns(old, new)
        yield from (f"Removed column: {name}" for at, name in enumerate(old.columns) if at not in places)
        renamed = ((old.columns[at], name) for at, name in zip(places, new.columns, strict=True) if at is not None)
        yield from (f"Column: {was} → {now}" for was, now in renamed if _undated(was) != _undated(now))
    for key, row in zip(new.row_keys, new.rows, strict=True) if new else ():
        if (earlier := before.pop(key, None)) is None:
            yield f"Added row: {_row(row)}"
            continue
        assert new
        for column in range(new.heading_columns.stop, len(row)):
            was = "" if (at := places[column]) is None else earlier[at]
            if was != row[column]:
                yield f"{_label(new, key[0], column)}: {_cut(was) or EMPTY} → {_cut(row[column]) or EMPTY}"
    yield from (f"Removed row: {_row(row)}" for row in before.values())


def _paired_columns(old: DataTable, new: DataTable) -> list[int | None]:
    """For each new column, the old one of the same name or else, if that was only renamed, in the same place."""
    old_names, new_names = numbered(old.columns), numbered(new.columns)
    by_name = {name: at for at, name in enumerate(old_names)}
    gone = {at for name, at in by_name.items() if name not in new_names}
    return [by_name.get(name, at if at in gone else None) for at, name in enumerate(new_names)]


def _label(table: DataTable, row_heading: str, column: int) -> str:
    """The only column of values needs no name, unless that is a term or a year."""
    name = table.columns[column]
    is_implied = len(table.columns) - table.heading_columns.stop == 1 and not _NUMBER.search(name)
    return _cut(", ".join(filter(None, (row_heading, "" if is_implied and row_heading else name))))


def _sentences(document: Document, tables: list[DataTable]) -> list[str]:
    """All text but that of the data tables' cells."""
    cells = {text for table in tables for row in table.rows for text in row}
    texts = []
    for block in walk(document.blocks):
        is_data = isinstance(block, Table) and any(cell.text in cells for cell in block.rows[-1] if cell.text)
        if isinstance(block, Table) and is_data:
            texts.append(block.caption)
        elif not isinstance(block, Quote | ItemList):
            texts.append(plain_text([block]))
    # A line that ends without a stop before a small letter was only wrapped, as the lines of a PDF are.
    lines: list[str] = []
    for line in (line for text in texts for line in re.sub(r"\n(?=[a-z])", " ", text).split("\n")):
        if lines and len(lines[-1]) < _LABEL and not _NUMBER.search(lines[-1]) and quantity(line, "."):
            lines[-1] = f"{lines[-1].rstrip(':')}: {line}"  # a value on a line of its own, under its name
        else:
            lines.append(line)
    return [sentence for line in lines for sentence in map(str.strip, _SENTENCE_END.split(line)) if sentence]


def _text_differences(old: list[str], new: list[str]) -> Iterator[str]:
    """A sentence in which only figures differ is given once, with both values. Stamps and counters do not count."""
    removed: dict[str, list[str]] = defaultdict(list)
    for sentence in (Counter(old) - Counter(new)).elements():
        removed[_NUMBER.sub("0", _undated(sentence))].append(sentence)
    for sentence in (Counter(new) - Counter(old)).elements():
        if not (alike := removed.get(_NUMBER.sub("0", _undated(sentence)))):
            yield f"Added: {_cut(sentence)}"
        elif without_stamps(was := alike.pop(0)) != without_stamps(sentence):
            yield _with_both_values(was, sentence)
    yield from (f"Removed: {_cut(sentence)}" for sentences in removed.values() for sentence in sentences)


def _with_both_values(old: str, new: str) -> str:
    before, after = _NUMBER.split(old), _NUMBER.split(new)
    if before[::2] != after[::2] or len(new) > 2 * MAX_LENGTH:
        return f"{_cut(old)} → {_cut(new)}"
    return "".join(now if was == now else f"{was} → {now}" for was, now in zip(before, after, strict=True))


def _undated(text: str) -> str:
    return " ".join(split_figures(text)[0].split())


def _row(texts: list[str]) -> str:
    return _cut(" | ".join(texts).rstrip(" |"))


def _cut(text: str) -> str:
    return text if len(text) <= MAX_LENGTH else f"{text[: MAX_LENGTH - 1]}…"
