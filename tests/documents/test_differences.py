import pytest

from focused.core.blocks import Cell, Paragraph, Table
from focused.core.document import Document
from focused.documents.differences import MAX_LINES, differences

RATES = ["Product|Term|Rate", "Fixed deposit|6 months|8.00", "Fixed deposit|1 year|9.00", "Savings||4.00"]
BY_TERM = ["Product|6 months|1 year", "Fixed deposit|8.00|9.00", "Savings|4.00|4.50"]


def version(*parts):
    """A list of lines is a table, whose first line is its header or, if it has one cell, its caption."""

    def table(lines):
        caption = "" if "|" in lines[0] else lines[0]
        return Table([list(map(Cell, line.split("|"))) for line in lines[bool(caption) :]], 1, caption)

    blocks = [table(part) if isinstance(part, list) else Paragraph(part) for part in parts]
    return Document("http://a.example/", "text/html", blocks=blocks)


def edited(lines, old, new):
    return [line.replace(old, new) for line in lines]


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ([RATES], [edited(RATES, "8.00", "8.75")], ["Fixed deposit, 6 months: 8.00 → 8.75"]),
        ([BY_TERM], [edited(BY_TERM, "8.00", "8.75")], ["Fixed deposit, 6 months: 8.00 → 8.75"]),
        ([RATES], [[RATES[0], "Loan|1 year|12", *RATES[:0:-1]]], ["Added row: Loan | 1 year | 12"]),
        ([RATES], [RATES[:-1]], ["Removed row: Savings |  | 4.00"]),
        (
            [BY_TERM],
            [["Product|3 months|6 months|1 year", "Fixed deposit|7.00|8.00|9.00", "Savings||4.00|4.50"]],
            ["Fixed deposit, 3 months: (empty) → 7.00"],
        ),
        (
            [["Sl.|Bank|Rate on 1 May 2025", "1|Alder|5", "2|Birch|6"]],
            [["Sl.|Bank|Rate on 8 May 2025", "1|Birch|6.5", "2|Alder|5"]],
            ["Birch, Rate on 8 May 2025: 6 → 6.5"],
        ),
        (
            [["Deposits", *BY_TERM], ["Loans", *BY_TERM]],
            [["Loans", *edited(BY_TERM, "4.50", "5")], ["Deposits", *BY_TERM]],
            ["Loans: Savings, 1 year: 4.50 → 5"],
        ),
        (
            ["We are open. The fee is Tk. 500 a year. Cheques are free."],
            ["We are open. The fee is Tk. 750 a year. Cards are new."],
            ["The fee is Tk. 500 → 750 a year.", "Added: Cards are new.", "Removed: Cheques are free."],
        ),
        (
            [["Deposits", "Term|Rate", "Short|1", "Long|2"]],
            [["Bonds", "Term|Rate", "Short|5", "Long|6"], ["Deposits", "Term|Rate", "Short|1", "Long|3"]],
            ["Bonds: Added row: Short | 5", "Bonds: Added row: Long | 6", "Deposits: Long: 2 → 3", "Added: Bonds"],
        ),
        (["Bids close on 3 May 2025."], ["Bids close on 10 May 2025."], ["Bids close on 3 → 10 May 2025."]),
        (["Revised deadline: 3 May"], ["Revised deadline: 30 May"], ["Revised deadline: 3 → 30 May"]),
        (
            ["Today the bank opens at 9:00."],
            ["Today the bank opens at 8:00."],
            ["Today the bank opens at 9:00 → 8:00."],
        ),
        (["Savings rate", "3.5%"], ["Savings rate", "3.75%"], ["Savings rate: 3.5% → 3.75%"]),
        (["Last edited by Ann on 3 May 2025"], ["Last edited by Ann on 4 June 2025"], []),
        (["Generated in 0.03 seconds with 12 queries"], ["Generated in 0.04 seconds with 9 queries"], []),
        (["Updated on 3 May 2025", "Visitors: 1200", RATES], ["Updated on 10 June 2025", "Visitors: 1350", RATES], []),
    ],
)
def test_what_changed(old, new, lines):
    assert differences(version(*old), version(*new)) == lines


def test_a_flood_of_changes_is_counted():
    old, new = (["Item|Price", *(f"Item {n}|{price}" for n in range(MAX_LINES + 7))] for price in (1, 2))
    assert differences(version(old), version(new))[-2:] == [f"Item {MAX_LINES - 1}: 1 → 2", "… and 7 more"]
