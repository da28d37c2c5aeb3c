"""Reads plain text and CSV."""

import csv
from collections import Counter
from io import StringIO
from itertools import islice

from focused.core.document import Document
from focused.documents.encoding import decode
from focused.documents.files.limits import MAX_TEXT, within_limit
from focused.documents.kinds import CSV, TEXT
from focused.documents.text import clean, row_of


def read_plain(url: str, body: bytes, content_type: str, is_csv: bool) -> Document:
    """Text that is not declared to be CSV is taken for it if its lines split evenly."""
    text = clean(decode(body[: 4 * MAX_TEXT], content_type)[0][:MAX_TEXT]).strip()
    is_csv = is_csv or url.partition("?")[0].lower().endswith((".csv", ".tsv"))
    if text[:4].lower() == "sep=" and text[5:6] == "\n":  # Excel's note of the separator
        text, is_csv = text[6:], True
    try:
        if separator := _separator(text[:50_000], is_csv):
            rows = csv.reader(StringIO(text), delimiter=separator)
            return Document(url, CSV, text="\n".join(within_limit(filter(None, map(row_of, rows)))))
    except csv.Error:  # a stray quote has swallowed the rest
        pass
    return Document(url, CSV if is_csv else TEXT, text=text)


def _separator(sample: str, is_csv: bool) -> str | None:
    """The one that splits the most lines into the same number of cells. On a tie, commas may be decimal ones."""
    evenness = {}
    for separator in "\t;,|":
        rows = list(islice(filter(None, csv.reader(StringIO(sample), delimiter=separator)), 50))
        widths = Counter(len(row) for row in rows if len(row) > 1 and (is_csv or _is_data(row)))
        if widths and (is_csv or len(rows) > 2):
            evenness[separator] = max(widths.values()) / len(rows)
    best = max(evenness, key=evenness.__getitem__, default=None)
    return best if best and (is_csv or evenness[best] >= 0.8) else None


def _is_data(row: list[str]) -> bool:
    """Prose has a space after its commas, and indented text nothing before its tabs."""
    return bool(row[0]) and not row[1].startswith(" ") and any(row[1:])
