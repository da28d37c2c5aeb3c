import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from subprocess import run
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from focused.core.reasons import Reason, Refused
from focused.documents import kinds
from focused.documents.isolation import isolated
from tests.support import files
from tests.support.needs import ROOT
from tests.support.reading import PROSE, reading, urls

ROWS = [["Term", "Rate", "From"], ["One year", 5.25, date(2024, 3, 5)], ["Two years", 6, date(2024, 4, 1)]]
TABLE = "Term | Rate | From\nOne year | 5.25 | 2024-03-05\nTwo years | 6 | 2024-04-01"
PARAGRAPH = "<w:p><w:r><w:t>{}</w:t></w:r></w:p>"
PNG = b"\x89PNG\r\n\x1a\n" + bytes(50)


def reason_of(*arguments, **options):
    with pytest.raises(Refused) as refusal:
        reading(*arguments, **options)
    return refusal.value.reason


@pytest.mark.parametrize("declared", ["application/pdf", "application/octet-stream", "text/html", ""])
def test_a_pdf_is_known_by_its_bytes(declared):
    body = files.pdf(["Reef atlas", "See http://example.org/more."], title="Annual report", link="/atlas")
    document = reading(body, declared)
    assert (document.content_type, document.title, document.published) == (kinds.PDF, "Annual report", "2024-03-05")
    assert document.text == "Reef atlas\nSee http://example.org/more."
    assert (urls(document), document.links[0].anchor) == (["/atlas", "/more"], "Reef atlas")


def test_a_long_pdf_is_read_to_its_page_limit():
    document = reading(files.pdf(["One"], ["Two"], ["Three"], title="draft3.doc"), max_pages=2)
    assert (document.title, document.text) == ("One", "One\n\nTwo")


@pytest.mark.parametrize(
    ("body", "why"),
    [
        (files.pdf([], scanned=True), "scanned"),
        (files.pdf(["Scanned by X"], scanned=True), "scanned"),
        (files.pdf(["Secret"], locked=True), "encrypted"),
        (b"\xd0\xcf\x11\xe0" + bytes(500) + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        (PNG, "media"),
    ],
    ids=range(5),
)
def test_sound_files_without_text(body, why):
    document = reading(body, url="http://example.org/annual%20report", media=("image",))
    assert (document.unreadable, document.text, document.title) == (why, "", "annual report")


def test_docx():
    cells = "".join(f"<w:tc>{PARAGRAPH.format(cell)}</w:tc>" for cell in ("Red Sea", "31"))
    body = (
        '<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Re</w:t></w:r><w:r><w:t>efs</w:t></w:r></w:p>'
        '<w:p><w:r><w:t>See</w:t><w:tab/></w:r><w:hyperlink r:id="r1"><w:r><w:t>the atlas</w:t></w:r></w:hyperlink>'
        f"<w:del><w:r><w:delText>gone</w:delText></w:r></w:del></w:p><w:tbl><w:tr>{cells}</w:tr></w:tbl>"
    )
    document = reading(files.docx(body, "http://example.org/atlas"), "application/zip")
    assert (document.content_type, document.text) == (kinds.DOCX, "Reefs\n\nSee the atlas\n\nRed Sea | 31")
    assert [(link.anchor, link.context, link.heading) for link in document.links] == [
        ("the atlas", "See the atlas", "Reefs")
    ]


@pytest.mark.parametrize(("make", "kind"), [(files.xlsx, kinds.XLSX), (files.xls, kinds.XLS)])
def test_workbooks(make, kind):
    document = reading(make(ROWS), "application/octet-stream")
    assert (document.content_type, document.text) == (kind, f"Rates\n\n{TABLE}")


def test_a_workbook_shows_percentages_and_gives_its_links():
    document = reading(files.xlsx([["Loan", 0.0725]], link="http://example.org/loans", formats={"B1": "0.00%"}))
    assert (document.text, urls(document)) == ("Rates\n\nLoan | 7.25%", ["/loans"])


@pytest.mark.parametrize("declared", ["text/csv", "text/plain", "application/vnd.ms-excel", "application/octet-stream"])
@pytest.mark.parametrize(
    ("separator", "end", "codec"), [(",", "\n", "utf-8"), (";", "\r\n", "utf-8-sig"), ("\t", "\r", "utf-16")]
)
def test_csv_as_people_save_it(declared, separator, end, codec):
    document = reading(end.join(separator.join(map(str, row)) for row in ROWS).encode(codec), declared)
    assert (document.content_type, document.text) == (kinds.CSV, TABLE)


def test_plain_text():
    text = f"Reefs, in short\n\n{PROSE}\n\nMore, for divers (http://example.org/a_(b)).\nOr write, to <me>."
    document = reading(text + "\0", "text/plain")
    assert (document.content_type, document.title, document.text) == (kinds.TEXT, "Reefs, in short", text)
    assert (urls(document), document.language) == (["/a_(b)"], "en")


def test_an_error_page_sent_as_a_pdf_is_a_page():
    assert reading("<!DOCTYPE html><title>Not found</title>", "application/pdf").wall is Reason.SOFT_404


@pytest.mark.parametrize(
    ("body", "declared"),
    [
        (PNG, "text/html"),
        (files.package({"a.exe": "a"}), ""),
        (b"<rss><channel/></rss>", "text/xml"),
        (bytes(range(256)), "text/html"),
        (b"{}", "application/javascript"),
    ],
    ids=range(5),
)
def test_other_kinds_are_unwanted(body, declared):
    assert reason_of(body, declared) is Reason.UNWANTED_TYPE


def test_headers_that_stop_a_download():
    assert all(kinds.unwanted(kind, ("audio",)) for kind in ("Image/PNG", "video/mp4", "text/css; charset=utf-8"))
    wanted = ("", "audio/mpeg", "application/octet-stream", "application/zip", "application/x-gzip", "text/xml")
    assert not any(kinds.unwanted(kind, ("audio",)) for kind in wanted)


SOUND = [files.pdf(["Reefs"], link="/a"), files.docx(PARAGRAPH.format("Reefs")), files.xlsx(ROWS), files.xls(ROWS)]


@pytest.mark.parametrize(
    ("body", "declared"), list(zip(SOUND, (kinds.PDF, kinds.DOCX, kinds.XLSX, kinds.XLS), strict=True)), ids=range(4)
)
def test_a_file_that_is_cut_off_is_broken(body, declared):
    assert reason_of(body[: len(body) // 4], declared) is Reason.BROKEN_FILE


@given(st.sampled_from(SOUND), st.lists(st.tuples(st.integers(0, 6000), st.integers(0, 255)), min_size=1, max_size=8))
def test_a_damaged_file_gives_text_or_a_reason(sound, changes):
    body = bytearray(sound)
    for place, value in changes:
        body[place % len(body)] = value
    try:
        outcome = reading(bytes(body), "", timeout=20).text.encode()
    except Refused as refusal:
        outcome = refusal.reason
    assert (
        b"\0" not in outcome
        if isinstance(outcome, bytes)
        else outcome in ("broken_file", "unwanted_type", "too_complex")
    )


def test_a_file_that_inflates_enormously():
    assert reason_of(files.package({"word/document.xml": [bytes(10**7)] * 51})) is Reason.TOO_COMPLEX


@pytest.mark.parametrize(
    ("work", "timeout", "reason"),
    [
        ((time.sleep, 60), 0.3, Reason.TOO_COMPLEX),
        ((os._exit, 1), 60, Reason.BROKEN_FILE),
        ((bytearray, 2**40), 60, Reason.TOO_COMPLEX),
    ],
)
def test_a_reader_that_hangs_or_dies_costs_one_file(work, timeout, reason):
    with pytest.raises(Refused) as refusal:
        isolated(*work, timeout=timeout)
    assert refusal.value.reason is reason
    assert reading(SOUND[0]).text == "Reefs"


def test_threads_get_their_own_files():
    names = [f"Report {n}" for n in range(20)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda name: reading(files.pdf([name])).text, names)) == names


def test_the_child_imports_from_a_zipped_egg(tmp_path):
    with ZipFile(egg := tmp_path / "focused.egg", "w") as archive:
        for source in (ROOT / "focused").rglob("*.py"):
            archive.write(source, source.relative_to(ROOT))
    program = (
        f"import sys; sys.path.insert(0, {str(egg)!r}); from focused.documents import isolation; import inspect;"
        "print(isolation.isolated(inspect.getfile, isolation.serve, timeout=60))"
    )
    assert str(egg) in run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True).stdout
