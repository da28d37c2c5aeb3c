"""The headings, lists and tables that the readers of office, data and ZIP files find."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from focused.core.blocks import Heading, ItemList, Paragraph, Table, plain_text, walk
from focused.documents import kinds
from focused.documents.files.structured import read_json
from tests.support import files
from tests.support.reading import reading, urls

SPANNED = [["Product", "Rate", "Rate"], ["Product", "6 months", "1 year"], ["Fixed", "8", "8.5"]]


def tables(document):
    found = (block for block in walk(document.blocks) if isinstance(block, Table))
    return [(table.header_rows, [[cell.text for cell in row] for row in table.rows]) for table in found]


def test_docx_tables_keep_their_spans_and_wrapped_cells():
    def cell(text, properties=""):
        return f"<w:tc><w:tcPr>{properties}</w:tcPr><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:tc>"

    wrapped = "<w:sdt><w:sdtContent>{}</w:sdtContent></w:sdt>".format
    rows = [
        cell("Product", '<w:vMerge w:val="restart"/>') + cell("Rate", '<w:gridSpan w:val="2"/>'),
        cell("", "<w:vMerge/>") + wrapped(cell("6 months")) + cell("1 year"),
        cell("Fixed") + cell(8) + cell(8.5),
    ]
    body = "".join(wrapped(f"<w:tr>{row}</w:tr>") for row in rows)
    assert tables(reading(files.docx(f"<w:tbl>{body}</w:tbl>"))) == [(2, SPANNED)]


def test_docx_text_is_what_its_reader_sees():
    run = "<w:r><w:rPr>{}</w:rPr><w:t>{}</w:t></w:r>".format
    runs = [("", "10"), ('<w:vertAlign w:val="superscript"/>', "6"), ("", " fell by "), ("<w:strike/>", 13), ("", 12)]
    item = '<w:p><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>{}</w:p>'.format
    body = f"<w:p>{''.join(run(*each) for each in runs)}</w:p>{item(run('', 'One'))}{item(run('', 'Two'))}"
    first, second = reading(files.docx(body)).blocks
    assert (first.text, [item[0].text for item in second.items]) == ("10⁶ fell by 12", ["One", "Two"])


def test_the_figures_of_a_docx_equation_do_not_run_together():
    ten, six, one, two = (f"<r><t>{figure}</t></r>" for figure in (10, 6, "+1", 2))
    equation = f"<sSup><e>{ten}</e><sup>{six}</sup></sSup><f><num>{one}</num><den>{two}</den></f>"
    error = '<w:r><w:sym w:char="F0B1"/><w:t>3</w:t></w:r>'
    assert reading(files.docx(f"<w:p><oMath>{equation}</oMath>{error}</w:p>")).text == "10⁶+1/2±3"


def test_a_sheet_is_parted_into_title_tables_and_notes():
    rows = [["Deposit rates"], [], ["Product", "Rate"], [None, "6 months", "1 year"], ["Fixed", 8, 8.5], []]
    rows += [["Branch", "Code"], ["Marsh", 420], [], ["Rates may change."]]
    body = files.xlsx(rows, formats={"B8": "00000"}, merged=["A3:A4", "B3:C3"])
    document = reading(body, headers={"content-disposition": "attachment; filename*=UTF-8''R%C3%A9cif.xlsx"})
    assert tables(document) == [(2, SPANNED), (1, [["Branch", "Code"], ["Marsh", "00420"]])]
    assert [type(block) for block in document.blocks] == [Heading, Paragraph, Table, Table, Paragraph]
    assert document.title == "Récif.xlsx"


@pytest.mark.parametrize("header", ['attachment; filename="../a/RÃ©cif.csv"', "inline;filename=R%C3%A9cif.csv"])
def test_a_download_is_named_by_its_header(header):
    assert reading("a,b\n1,2", "text/csv", headers={"content-disposition": header}).title == "Récif.csv"


def test_slides_come_in_the_presentations_order():
    def shape(role, *texts):
        paragraphs = "".join(f"<a:p><a:r><a:t>{text}</a:t></a:r></a:p>" for text in texts)
        return f"<p:sp><p:nvSpPr><p:nvPr><p:ph {role}/></p:nvPr></p:nvSpPr><p:txBody>{paragraphs}</p:txBody></p:sp>"

    cell = "<a:tc {}><a:txBody><a:p><a:r><a:t>{}</a:t></a:r></a:p></a:txBody></a:tc>".format
    rows = [cell("", "Rate") + cell('hMerge="1"', ""), cell("", "Fixed") + cell("", 8)]
    first = shape("", "One", "Two") + shape('type="title"', "Reefs") + shape('type="sldNum"', "1")
    document = reading(files.pptx(first, f"<a:tbl><a:tr>{rows[0]}</a:tr><a:tr>{rows[1]}</a:tr></a:tbl>"))
    assert (document.content_type, [type(block) for block in document.blocks]) == (
        kinds.PPTX,
        [Heading, ItemList, Table],
    )
    assert document.text == "Reefs\n\nOne\n\nTwo\n\nRate\nFixed | 8"


def test_an_opendocument_text():
    body = """<text:h text:outline-level="2">Reefs</text:h><text:p>See<text:s/><text:a xlink:href="/atlas">the
        <text:span>atlas</text:span></text:a>.<text:note><text:note-citation>1</text:note-citation>
        <text:note-body><text:p>A note.</text:p></text:note-body></text:note></text:p>"""
    document = reading(files.opendocument(kinds.ODT, body), "application/octet-stream")
    assert (document.content_type, document.blocks[0]) == (kinds.ODT, Heading("Reefs", 2))
    assert (document.text, urls(document)) == ("Reefs\n\nSee the atlas.\n\nA note.", ["/atlas"])


def test_an_opendocument_sheet_with_spans_and_repeats():
    cell = "<table:table-cell {}><text:p>{}</text:p></table:table-cell>".format
    covered, rest = "<table:covered-table-cell/>", '<table:table-cell table:number-columns-repeated="16000"/>'
    rows = [
        cell('table:number-rows-spanned="2"', "Product") + cell('table:number-columns-spanned="2"', "Rate") + covered,
        covered + cell("", "6 months") + cell("", "1 year"),
        cell("", "Fixed") + cell('table:number-columns-repeated="2"', 8),
    ]
    body = "".join(f"<table:table-row>{row}{rest}</table:table-row>" for row in rows)
    body += f'<table:table-row table:number-rows-repeated="1000000">{rest}</table:table-row>'
    document = reading(files.opendocument(kinds.ODS, f'<table:table table:name="Rates">{body}</table:table>'))
    assert tables(document) == [(2, [*SPANNED[:2], ["Fixed", "8", "8"]])]


@pytest.mark.parametrize(
    ("body", "declared"),
    [
        ('{"base": "BDT", "rates": [{"code": "USD", "buy": 110.50}, {"code": "EUR", "buy": 120}]}', "text/plain"),
        ('{"code": "USD", "buy": 110.50}\n{"code": "EUR", "buy": 120}\n', "application/x-ndjson"),
        ('[["code", "buy"], ["USD", 110.50], ["EUR", 120]]', "application/json"),
        ('<rates><r code="USD"><buy>110.50</buy></r><r code="EUR"><buy>120</buy></r></rates>', "text/xml"),
    ],
)
def test_a_list_of_records_is_a_table_with_the_files_own_digits(body, declared):
    assert tables(reading(body, declared)) == [(1, [["code", "buy"], ["USD", "110.50"], ["EUR", "120"]])]


def test_xml_reads_no_other_file(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    body = f'<?xml version="1.0"?><!DOCTYPE r [<!ENTITY x SYSTEM "{secret.as_uri()}">]><r><name>Reef &x;</name></r>'
    text = reading(body, "application/xml").text
    assert ("Reef" in text, "hidden" in text) == (True, False)


NAMES = st.sampled_from("abcd")
VALUES = st.recursive(
    st.integers(100, 999), lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3)
)


@given(VALUES)
def test_no_value_of_a_json_file_is_lost(value):
    def numbers(text):
        return sorted("".join(c if c.isdigit() else " " for c in text).split())

    body = json.dumps(value)
    assert numbers(plain_text(read_json("http://a.example/", body.encode(), "").blocks)) == numbers(body)


def test_the_documents_in_a_zip_stand_under_their_names():
    members = {"a/report.pdf": [files.pdf(["Reefs"], link="/atlas")], "bad.docx": "PK", "rates.csv": "a;b\n1;2"}
    members |= {"book.xlsx": [files.xlsx([["Fixed", 8]])], "run.exe": "MZ", "__MACOSX/._rates.csv": "x"}
    document = reading(files.package(members), "application/zip")
    assert (document.content_type, urls(document)) == (kinds.ZIP, ["/atlas"])
    assert document.text.split("\n\n") == [
        *("a/report.pdf", "Reefs", "bad.docx", "[not read: damaged]"),
        *("rates.csv", "a | b\n1 | 2", "book.xlsx", "Rates", "Fixed | 8"),
    ]
