"""PDFs that Chromium prints, and a few that are written by hand in the manner of other programs."""

import pytest

from focused.core.blocks import Heading, Table
from tests.support import files
from tests.support.needs import program
from tests.support.pages import chromium
from tests.support.reading import PROSE, reading

LONG = "Fixed deposit for senior citizens, renewed by itself at the end of each term unless the bank is told"
ROWS = [["Product", "Term", "Rate"], [LONG, "6 months", "8.00"], ["Savings", "", "4.50"], ["Loan", "1 year", "12.25"]]
MANY = [["Branch", "Rate"], *([f"Branch {n}", f"{n}.5"] for n in range(60))]
RIGHT_TO_LEFT = [
    "تهاجر الطيور في الخريف نحو الجنوب",
    "السلام لا 7.25% (سنة 2024) في New York",
    "שלום עולם 123, מה נשמע?",
]
LINES = "table {border-collapse: collapse} td, th {border: 1px solid; padding: 3px}"


def table(rows, style=""):
    head, *body = ("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    return f"<style>{style}</style><p>{PROSE}</p><table><thead>{head}<tbody>{''.join(body)}</table><p>{PROSE}</p>"


PAGES = {
    "no lines": table(ROWS),
    "all lines": table(ROWS, LINES),
    "lines under rows": table(ROWS, "td {border-bottom: 1px solid; padding: 6px; vertical-align: top}"),
    "many": table(MANY, LINES),
    "spans": f"<style>{LINES}</style><table><tr><td rowspan=2>Product<td colspan=2>Rate<tr><td>Old<td>New"
    "<tr><td><a href=http://example.org/>Fixed</a><br>deposit<td>8<td>9</table>",
    "mirrored": "<body dir=rtl>" + table([["المدة", "السعر"], ["سنة", "8.5"], ["شهر", "4.5"]], LINES),
    "right to left": "".join(f"<p dir=rtl>{line}</p>" for line in RIGHT_TO_LEFT),
    "prose": f"<h1>Reefs</h1><p>They hold 10<sup>6</sup> fish.</p><ol><li>One<li>Two<li>Three</ol>"
    f"<div style='columns: 2; text-align: justify'>{PROSE * 6}</div>",
    "amended": "<p>The rate is <s>13</s>12%, and <u>not</u> <del>as it was</del> fixed.</p><p><s>Repealed.</s></p>",
    "circular": "<p>The bank has raised the rate on savings.</p><p>ব্যাংকের সুদের হার</p>",
}


@pytest.fixture(scope="module")
def printed():
    with chromium() as browser:
        page = browser.new_page()
        return {name: page.set_content(f"<!doctype html>{html}") or page.pdf() for name, html in PAGES.items()}


def tables(body):
    found = (block for block in reading(body).blocks if isinstance(block, Table))
    return [[[cell.text for cell in row] for row in each.rows] for each in found]


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        *((name, ROWS) for name in ("no lines", "all lines", "lines under rows")),
        ("many", MANY),
        ("spans", [["Product", "Rate", "Rate"], ["Product", "Old", "New"], ["Fixed deposit", "8", "9"]]),
        ("mirrored", [["المدة", "السعر"], ["سنة", "8.5"], ["شهر", "4.5"]]),
    ],
)
def test_tables_keep_their_rows_and_columns(printed, name, rows):
    assert tables(printed[name]) == [rows]


def test_a_table_that_is_painted_line_by_line_on_a_turned_page():
    rows = [["Term", "Rate"], ["One year", "5.25"], ["Two years", "6.00"]]
    cells = (
        f"BT /F 10 Tf 0 1 -1 0 {100 + 14 * down} {40 + 90 * across} Tm ({text}) Tj ET"
        for down, row in enumerate(rows)
        for across, text in enumerate(row)
    )
    assert tables(files.pdf(" ".join(cells)).replace(b"/MediaBox[0 0 595 842]", b"/Rotate 90/X[0 0 59 8]")) == [rows]


def test_lists_and_columns_of_prose_are_no_tables(printed):
    document = reading(printed["prose"])
    assert (document.blocks[0], tables(printed["prose"])) == (Heading("Reefs", 1, "page=1"), [])
    assert " ".join(document.text.split()) == f"Reefs They hold 10⁶ fish. 1. One 2. Two 3. Three {PROSE * 6}"


def test_right_to_left_text_is_in_reading_order(printed):
    assert reading(printed["right to left"]).text.split("\n") == RIGHT_TO_LEFT


def test_a_scan_is_recognised_in_the_crawls_languages_and_marked(printed):
    program("tesseract")
    body = files.scan(printed["circular"])
    document = reading(body, languages=("bn",))
    assert (document.ocr, document.unreadable) == (True, None)
    assert document.text.startswith("The bank has raised the rate on savings.")
    assert document.text.endswith("সুদের হার")
    assert (reading(body, ocr_pages=0).unreadable, reading(printed["circular"]).ocr) == ("scanned", False)


def test_struck_out_words_are_left_out_and_underlined_ones_stay(printed):
    assert reading(printed["amended"]).text == "The rate is 12%, and not fixed."
