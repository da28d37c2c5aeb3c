"""Reads plain text and CSV."""

import re
from collections import Counter

from w3lib.encoding import html_to_unicode

from focused.core.blocks import Paragraph
from focused.core.delimited import split_rows
from focused.core.document import Document
from focused.documents.files.grids import cells_of, first_rows, sheet_blocks
from focused.documents.files.limits import MAX_ROWS, MAX_TEXT
from focused.documents.kinds import CSV, TEXT
from focused.documents.text import clean

# Prose has a space after its commas, and indented text has nothing before its tabs.
_DATA_LINE = re.compile(r"[^\t;,|]+[\t;,|](?! ).*[^\t;,|]")


def read_plain(url: str, body: bytes, content_type: str, is_csv: bool) -> Document:
    text = clean(html_to_unicode(content_type, body[: 4 * MAX_TEXT], url=url)[1][:MAX_TEXT]).strip()
    lines = text.split("\n")
    is_csv = is_csv or url.partition("?")[0].lower().endswith((".csv", ".tsv")) or text[:4].lower() == "sep="
    if not (is_csv or _is_table(lines[:50])):
        return Document(url, TEXT, text=text, blocks=[Paragraph(part) for part in text.split("\n\n") if part.strip()])
    rows = first_rows(cells_of(row.cells) for row in split_rows(lines[: MAX_ROWS + 1], is_table=True))
    return Document(url, CSV, blocks=list(sheet_blocks(rows)))


def _is_table(lines: list[str]) -> bool:
    """Whether text that is not declared to be CSV is so: most of its lines split into the same number of cells."""
    rows = split_rows(lines, is_table=False)
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1 and _DATA_LINE.match(lines[row.line - 1]))
    return len(rows) > 2 and max(widths.values(), default=0) >= 0.8 * len(rows)
