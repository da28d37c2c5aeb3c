"""Reading a list or spreadsheet that says, for each URL, whether its page is on topic."""

import re
from collections.abc import Sequence

from focused.core.errors import Mistake
from focused.core.seedlists import urls_in
from focused.core.terminal import printable
from focused.core.userfiles import Row, read_rows

_YES = "right yes y true 1 1.0 + on good relevant positive keep wahr vrai verdadero"
_NO = "wrong no n false 0 0.0 -1 - off bad irrelevant negative drop falsch faux falso"
_VERDICTS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_HEADINGS = ("mark", "verdict", "label", "on topic", "on_topic", "relevant")


def read_verdicts(path: str, classes: Sequence[str] | None = None) -> dict[str, bool]:
    """A row with no verdict is not yet judged.

    A file of labels, for which `classes` is given, may also be a bare list of the URLs on topic. If `classes` names
    any, its rows hold classes such as `Science.Birds` in place of verdicts.
    """
    rows = read_rows(path, "marks file" if classes is None else "labels file")
    for row in rows:
        if len(row.cells) == 1:
            row.cells = row.cells[0].replace(" topic", "").split()
    judged = [(urls[0], row) for row in rows if (urls := [url for cell in row.cells for url in urls_in(cell)])]
    if classes:
        wanted = tuple(f"{name.casefold()}." for name in classes)
        return {url: True for url, row in judged if any(f"{cell.casefold()}.".startswith(wanted) for cell in row.cells)}
    if classes is not None and all(sum(map(bool, row.cells)) == 1 for _, row in judged):
        return {url: True for url, _ in judged}
    headings = [row for row in rows if judged and row.line < judged[0][1].line]
    if (column := _verdict_column(path, [row for _, row in judged], headings)) is None:
        advice = "" if classes is None else "; for classes, name the wanted ones with --label"
        raise Mistake(f"{path} has no row with a URL and a verdict, such as yes or no{advice}")
    verdicts = {}
    for url, row in judged:
        if (cell := "".join(row.cells[column : column + 1])).lower() not in ("", "n/a", "?"):
            if (verdict := _verdict(cell)) is None:
                raise Mistake(f"{path}, line {row.line}: {printable(cell, 40)!r} is no verdict; write yes or no")
            verdicts[url] = verdict
    return verdicts


def _verdict(cell: str) -> bool | None:
    return _VERDICTS.get(re.sub(r"[ _-]?topic$", "", cell.lower()))


def _verdict_column(path: str, rows: list[Row], headings: list[Row]) -> int | None:
    """An exported sheet has other columns of 0 and 1, such as the depth, so a heading counts first and words next."""
    columns: dict[int, list[str]] = {}
    for row in rows:
        for at, cell in enumerate(row.cells):
            if cell:
                columns.setdefault(at, []).append(cell)
    likely = [
        at for at, cells in columns.items() if 2 * sum(_verdict(cell) is not None for cell in cells) >= len(cells)
    ]
    named = [at for row in headings for at, cell in enumerate(row.cells) if cell.lower() in _HEADINGS and at in columns]
    for candidates in (named, [at for at in likely if not "".join(columns[at]).isdigit()], likely):
        if len(candidates) == 1:
            return candidates[0]
    if likely:
        raise Mistake(f"several columns of {path} could hold the verdicts; give the right one the heading `mark`")
    return None
