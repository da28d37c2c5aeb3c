"""The job in docs/country.md: a country's rate sheets go into a workbook, and a recrawl says which rate changed."""

import csv
import json
from types import SimpleNamespace

import pytest
from lxml import etree
from openpyxl import load_workbook
from pyarrow import parquet

from tests.support import files
from tests.support.web import C, Crawls, Web, in_turn, page, reply

BANK = "http://fictional-bank.com.bd"
ABOUT = (
    "The bank offers savings accounts, fixed deposits and loans. Its interest rates follow the monetary policy of the"
    " central bank, and its finance reports give the capital, credit and investment of the banking business."
)
CHANGE = "Fixed deposit, 6 months: 8.00 → 8.75"
FORMULA = '=HYPERLINK("http://example.org/","x")'


def table(*rows, caption=""):
    head, *body = (row.split("|") for row in rows)
    cells = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in body)
    return f"<table><caption>{caption}</caption><tr>{''.join(f'<th>{cell}' for cell in head)}{cells}</table>"


def banking(name, *links, body="", more=""):
    return page(*links, title=f"{name}: bank finance", text=f"{name}. {ABOUT} {more}", body=body)


def rates(six_months, more=""):
    rows = (f"Fixed deposit|{six_months}|9.25", "Savings|৪.৫০|4.75", f"{FORMULA}|+1+1|@SUM(A1)")
    return banking("Rates", body=table("Product|6 months|1 year", *rows, caption="Deposit rates (%)"), more=more)


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    web, posted = Web(), []

    def hook(status):
        return lambda request: (
            posted.append(request.rfile.read(int(request.headers["Content-Length"]))) or reply(status)
        )

    branches = "Branch|Deposits (Tk)|Code"
    sheet = files.xlsx(
        [["Bank finance: loan interest rates", "Rate"], ["Bank loan", 0.125], ["Credit", 1.234]], formats={"B2": "0.0%"}
    )
    layout = (
        f"<table><tr><td><h2>Banking</h2><p>{ABOUT}</p><p>Our credit is sound.</p><td><p>Loans and savings.</p></table>"
    )
    web.pages = {
        f"{BANK}/": banking(
            "Home", "/rates|Interest rates", "/branches|Bank branches", "/loans.xlsx|Loans", body=layout
        ),
        f"{BANK}/rates": rates("8.00"),
        f"{BANK}/branches": banking(
            "Branches", "?page=2|Next", body=table(branches, "Dhaka|12,34,567|00420", "Sylhet|(1,200)|00421")
        ),
        f"{BANK}/branches?page=2": banking(
            "More branches", body=table(branches, "Khulna|7,500.50|00422", "Bogura|n/a|00423")
        ),
        f"{BANK}/loans.xlsx": reply(200, sheet, Content_Type="application/octet-stream"),
        f"{C}/secret-token": in_turn(hook(500), hook(200)),
    }
    crawls = Crawls(web, tmp_path_factory.mktemp("country"))
    out = crawls("FOCUSED_TAXONOMY=bundled", "FOCUSED_KEEP=xlsx", topic="finance", country="bd", seeds=BANK).out

    def recrawl():
        settings = ("FOCUSED_RECRAWL_ALL=1", f"FOCUSED_WEBHOOK={C}/secret-token")
        return crawls(*settings, spider="recrawl", topic=None, seeds=None, max_pages=None)

    def export(*words):
        assert crawls.command("export", words[0], out, "-o", *words[1:]).status == 0
        return crawls.folder / words[1]

    book = load_workbook(export("tables", "rates.xlsx"))
    web.pages[f"{BANK}/rates"] = rates("8.75", more="Ask &lt;!channel&gt; today.")
    recrawls = [recrawl()]
    status, report = crawls.command("status", out).said, (out / "report.html").read_text("utf-8")
    recrawls += [recrawl(), recrawl()]
    yield SimpleNamespace(
        book=book, export=export, recrawls=recrawls, posted=posted, out=out, status=status, report=report
    )
    web.stop()


def sheet(book, word):
    [found] = [each for each in book.worksheets[2:] if word in each.title]
    return found


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_rates_can_be_summed(job):
    header, *rows = sheet(job.book, "Deposit rates").values
    assert header == ("Product", "6 months", "1 year", "url")
    assert sum(value for row in rows[:2] for value in row[1:3]) == 8 + 9.25 + 4.5 + 4.75
    assert [row[1] for row in sheet(job.book, "Rates").values] == ["Rate", 12.5, 1.234]


def test_the_pages_of_a_list_make_one_table_and_layout_tables_none(job):
    rows = [row[:3] for row in sheet(job.book, "Branches").values][1:]
    assert rows == [
        ("Dhaka", 1234567, "00420"),
        ("Sylhet", -1200, "00421"),
        ("Khulna", 7500.5, "00422"),
        ("Bogura", "n/a", "00423"),
    ]
    assert len(job.book.sheetnames) == 2 + 3


def test_no_text_runs_as_a_formula(job):
    cells = [cell for each in job.book for row in each.rows for cell in row]
    assert {cell.data_type for cell in cells if cell.value in (FORMULA, "+1+1", "@SUM(A1)")} == {"s"}
    assert not any(cell.data_type == "f" for cell in cells)
    texts = [
        text for row in csv_rows(job.export("tables", "cells.csv")) for name, text in row.items() if name != "number"
    ]
    assert (f"'{FORMULA}" in texts, [text for text in texts if text.startswith(tuple("=+-@"))]) == (True, [])


def test_the_long_table_has_headings_numbers_and_units(job):
    cells = parquet.read_table(job.export("tables", "cells.parquet")).to_pylist()
    names = ("row_heading", "column_heading", "number", "unit", "row")
    by_text = {cell["text"]: tuple(cell[name] for name in names) for cell in cells}
    assert by_text["৪.৫০"] == ("Savings", "6 months", 4.5, "%", 2)
    assert by_text["7,500.50"] == ("Khulna", "Deposits (Tk)", 7500.5, "Tk", 3)
    assert by_text["00420"][2] is None


def test_history_gives_a_cells_values_under_one_id(job):
    cells = csv_rows(job.export("tables", "history.csv", "--history"))
    found = [cell for cell in cells if (cell["row_heading"], cell["column_heading"]) == ("Fixed deposit", "6 months")]
    assert [(cell["text"], cell["recrawl"]) for cell in found] == [("8.00", "0"), ("8.75", "1")]
    assert found[0]["id"] == found[1]["id"]


def test_a_change_names_the_rate_and_both_values(job):
    [change] = csv_rows(job.export("changes", "changes.csv"))
    assert change["detail"].split("\n") == [CHANGE, "Added: Ask <!channel> today."]
    assert (CHANGE in job.status, CHANGE in job.report) == (True, True)
    [entry] = etree.parse(job.out / "changes.atom").iterfind("{*}entry")
    assert entry.find("{*}link").get("href") == f"{BANK}/rates"
    assert f"<li>{CHANGE}</li><li>Added: Ask &lt;!channel&gt; today.</li>" in entry.findtext("{*}content")


def test_a_webhook_that_fails_gets_the_changes_after_the_next_recrawl_and_only_then(job):
    first, second = map(json.loads, job.posted)
    assert first["changes"] == second["changes"]
    assert (second["changes"][0]["lines"][0], CHANGE in second["text"], "<!" in second["text"]) == (CHANGE, True, False)
    assert "did not take the changes (HTTP 500)" in job.recrawls[0].said
    assert not any("secret-token" in each.said for each in job.recrawls)
    assert not any(b"secret-token" in path.read_bytes() for path in job.out.iterdir() if path.is_file())
