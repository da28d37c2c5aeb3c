"""Splits text into rows of cells at commas, semicolons, tabs or bars, whichever it uses."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

_SAMPLE = 500  # lines
_NO_SEPARATOR = "\0"  # no text holds a null, so it splits nothing


@dataclass(slots=True)
class Row:
    line: int
    cells: list[str]


def split_rows(lines: list[str], is_table: bool) -> list[Row]:
    """The rows that are not empty. Text not known to be a table has one cell a row, unless it splits evenly."""
    declared = re.fullmatch(r'(?i)"?sep=(.)"?\s*', lines[0])  # Excel's hint
    lines = ["", *lines[1:]] if declared else lines
    separator = declared[1] if declared else _sniff(lines, is_table)
    rows, start = [], 1
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            rows.append(Row(start, [cell.strip() for cell in cells]))
            start = reader.line_num + 1
    except csv.Error:  # a stray quote must not swallow the lines after it
        rows = [Row(at, [cell.strip() for cell in _cells(line, separator)]) for at, line in enumerate(lines, 1)]
    return [row for row in rows if any(row.cells)]


def _sniff(lines: list[str], is_table: bool) -> str:
    """The separator that most lines have equally often. On a tie commas lose, as they may be decimal ones.

    The standard library's sniffer gives up at a title row, and splits URLs at their commas.
    """
    sample = [line for line in lines[:_SAMPLE] if line.strip()]
    best, most = _NO_SEPARATOR, 0
    for separator in "\t;,|":
        split = [cells for line in sample if len(cells := _cells(line, separator)) > 1]
        regular = max(Counter(map(len, split)).values(), default=0)
        is_usual = len(split) > len(sample) / 2
        has_columns = separator == "\t" or not all(map(_is_one_url, split))
        fits = (is_usual or has_columns) if is_table else (is_usual and has_columns and len(split) > 1)
        if fits and regular > most:
            best, most = separator, regular
    return best


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True), [])
    except csv.Error:
        return line.split(separator)


def _is_one_url(cells: list[str]) -> bool:
    return bool(re.fullmatch(r"https?://[^/\s]+/\S+", cells[0].strip())) and not any(
        re.search(r"\s|^$|://", cell.rstrip()) for cell in cells[1:]
    )
