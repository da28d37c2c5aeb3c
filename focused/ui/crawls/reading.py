"""Browsing what a crawl holds: its pages with their tables and changes, and its forms with their records."""

from collections.abc import Iterable
from itertools import islice, takewhile
from typing import Any

from flask import abort, request

from focused.core.errors import Mistake
from focused.reports.export import form_id
from focused.storage.activity import last_change, latest_pages
from focused.storage.marks import read_marks
from focused.ui.crawls.tabs import PAGE_SIZE, blueprint, tab
from focused.ui.forms import page_number
from focused.ui.prose import opening
from focused.ui.site import crawl_named

LONGEST_TEXT = 200_000  # characters that the reader shows; the download has all
LARGEST_ID = 2**62


@blueprint.get("/<name>/pages")
def pages(name: str) -> str:
    crawl, only_kept = crawl_named(name), bool(request.args.get("kept"))
    before, after = (_id(side) for side in ("before", "after"))
    with crawl.open() as folder:
        rows = latest_pages(folder, PAGE_SIZE, before, after, only_kept)
        newer = rows and latest_pages(folder, 1, after=rows[0].id, only_kept=only_kept)
        older = rows and latest_pages(folder, 1, before=rows[-1].id, only_kept=only_kept)
    is_first = before is None and after is None
    return tab("pages.html", name, pages=rows, newer=newer and not is_first, older=older, marks=read_marks(crawl.path))


def _id(parameter: str) -> int | None:
    number = request.args.get(parameter, type=int)
    return None if number is None else min(max(number, 0), LARGEST_ID)


@blueprint.get("/<name>/page")
def page(name: str) -> str:
    crawl = crawl_named(name)
    row = crawl.page(request.args.get("url", ""))
    try:
        text, missing = crawl.markdown(row.url), ""
    except Mistake as mistake:
        text, missing = "", str(mistake)
    parts = {"text": opening(text, LONGEST_TEXT), "is_cut": len(text) > LONGEST_TEXT, "missing": missing}
    parts |= {"tables": crawl.tables(row.url), "changes": list(crawl.changes(row.url))[::-1]}
    return tab("page.html", name, page=row, verdict=read_marks(crawl.path).get(row.url), **parts)


@blueprint.get("/<name>/changes")
def changes(name: str) -> str:
    """Comparing versions is slow, so only the changes that are shown are read."""
    crawl, page = crawl_named(name), page_number()
    with crawl.open() as folder:
        newest = last_change(folder) - (page - 1) * PAGE_SIZE
    rows = takewhile(lambda change: change.number <= newest, crawl.changes(after=newest - PAGE_SIZE))
    return tab("changes.html", name, rows=list(rows)[::-1], page=page, more=newest > PAGE_SIZE)


@blueprint.get("/<name>/forms")
def forms(name: str) -> str:
    with crawl_named(name).open() as folder:
        return tab("forms.html", name, form_id=form_id, **one_page(folder.forms()))


@blueprint.get("/<name>/records")
def records(name: str) -> str:
    crawl, wanted = crawl_named(name), request.args.get("form", "")
    with crawl.open() as folder:
        form = next((form for form in folder.forms() if form_id(form) == wanted), None)
    if not form:
        abort(404, "This crawl has no such form.")
    parts = one_page(crawl.records(wanted))
    columns = list(dict.fromkeys(column for record in parts["rows"] for column in record.fields))
    return tab("records.html", name, form=form, columns=columns, **parts)


def one_page(rows: Iterable[Any]) -> dict[str, Any]:
    """The rows of the page that was asked for, as `numbered_pager` needs them."""
    number = page_number()
    shown = list(islice(rows, (number - 1) * PAGE_SIZE, number * PAGE_SIZE + 1))
    if number > 1 and not shown:
        abort(404, "The list has no such page.")
    return {"rows": shown[:PAGE_SIZE], "page": number, "more": len(shown) > PAGE_SIZE}
