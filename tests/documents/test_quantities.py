import pytest
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as st

from focused.documents.quantities import decimal_marks, quantity, unit_in


@pytest.mark.parametrize(
    ("text", "number", "unit"),
    [
        *(("7,25 %", 7.25, "%"), ("(1,200)", -1200, ""), ("Tk 12,34,567", 1234567, "Tk"), ("Tk. 500/-", 500, "Tk.")),
        *(("৮.৫০%", 8.5, "%"), ("৳১২,৩৪,৫৬৭", 1234567, "৳"), ("৫ কোটি টাকা", 5, "কোটি টাকা"), ("٣٫٥٪", 3.5, "%")),
        *(
            ("1.234,50 €", 1234.5, "€"),
            ("1\u202f234,5", 1234.5, ""),
            ("CHF 1'234.50", 1234.5, "CHF"),
            ("$.5", 0.5, "$"),
        ),
        *(("−3.5", -3.5, ""), ("-$1,200", -1200, "$"), ("$(1,200.50)", -1200.5, "$"), ("(2.5)%", -2.5, "%")),
        *(("0.125", 0.125, ""), ("8.00% p.a.*", 8, "% p.a."), ("USD 2.5 million", 2.5, "USD million"), ("0", 0, "")),
        *(("6 months", 6, "months"), ("12 km/h", 12, "km/h"), ("+4", 4, ""), ("Rs.1,200", 1200, "Rs."), ("%5", 5, "%")),
    ],
)
def test_certain_values(text, number, unit):
    assert quantity(text)[:2] == (number, unit)


@pytest.mark.parametrize(
    "text",
    [
        *("1,200", "1.234", "1,234 %", "€1.234", "00420", "05.03.2024", "2024-03-05", "5-7", "5% - 7%", "10⁶", "3 May"),
        *("+8801711000000", "1234567890123456", "(2)", "(2024)", "(12", "1,23,4", "A4", "5 Reef Road", "<5", "-", ""),
        *("12:30", "1/2", "1.2.3", "3 4", "v1.5", "1e5", "=1+1"),
    ],
)
def test_what_is_ambiguous_or_no_number_gets_none(text):
    assert quantity(text) is None


def test_other_values_settle_the_decimal_mark():
    assert [decimal_marks(texts) for texts in (["1,234", "7"], ["7,25"], ["1,234,567"])] == [set(), {","}, {"."}]
    assert (quantity("1,234", ",").number, quantity("1,234", ".").number) == (1.234, 1234)


def test_units_in_headings():
    headings = ("Rate (%)", "Amount (in Tk crore)", "Rate, %", "Rate (fixed)", "Rate")
    assert list(map(unit_in, headings)) == ["%", "Tk crore", "%", "", ""]


@given(st.decimals(-(10**9), 10**9, places=3), st.sampled_from(["en", "de", "fr", "de_CH", "en_IN", "sv", "pt_BR"]))
def test_a_number_in_any_convention_is_read_rightly_or_not_at_all(number, locale):
    text = format_decimal(number, locale=locale)
    found = quantity(text)
    assert found.number == float(number) if found else sum(map(text.count, ".,")) == 1
