import pytest
from hypothesis import given
from hypothesis import strategies as st

from focused.core.errors import Mistake
from focused.core.userfiles import decode, read_rows, read_text

WESTERN = "Café Müller’s señor\nzweite Zeile\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac_roman"]
)
def test_western_text_in_any_encoding(encoding, line_end):
    assert decode(WESTERN.replace("\n", line_end).encode(encoding)) == WESTERN


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", 'description = "процентные ставки и кредиты в банках"'),
        ("cp932", 'description = "銀行の金利とローンについてのページ"'),
        ("gb18030", 'description = "关于银行利率和贷款的网页，以及中央银行的政策"'),
        ("cp949", 'description = "은행 금리와 대출에 관한 페이지"'),
        ("cp1250", 'description = "kredyty mieszkaniowe, pożyczki i oszczędności w złotych"'),
        ("cp1254", 'description = "İslami bankacılık, yatırım ve döviz işlemleri"'),
        ("cp1252", 'description = "informação e ações, educação"'),
        ("cp1252", 'description = "Größe"'),
        ("cp1252", 'description = "prêt à intérêt, crème, £5, año"'),
    ],
)
def test_legacy_encodings(encoding, text):
    assert decode(text.encode(encoding)) == text


def test_a_stray_byte_spoils_only_itself():
    assert decode("ব্যাংক ঋণ".encode() + b" \xe9") == "ব্যাংক ঋণ \ufffd"


def test_what_pasting_brings_is_removed_but_joiners_stay():
    assert decode("a\u200b.org\xa0cafe\u0301 می\u200cشود".encode()) == "a.org café می\u200cشود"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"PK\x03\x04", "workbook"), (b"{\\rtf1 a.org}", "RTF"), (b"\x89PNG\r\n\x1a\n\0 and more", "not text")],
)
def test_files_that_are_not_text_are_named(tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(Mistake, match=cause):
        read_text(tmp_path / "file", "list")


def test_the_size_limit(tmp_path):
    (tmp_path / "file").write_bytes(b"a" * 2**20)
    assert len(read_text(tmp_path / "file", "list", 2**20)) == 2**20
    (tmp_path / "file").write_bytes(b"a" * (2**20 + 1))
    with pytest.raises(Mistake, match="limit of 1 MB"):
        read_text(tmp_path / "file", "list", 2**20)


def test_rows_know_their_lines(tmp_path):
    (tmp_path / "a.csv").write_text('# note\na;b\n\n"two\nlines";c\n;\nd;e\n')
    rows = [(row.line, row.cells) for row in read_rows(tmp_path / "a.csv", "list")]
    assert rows == [(2, ["a", "b"]), (4, ["two\nlines", "c"]), (7, ["d", "e"])]


@given(st.binary(max_size=60))
def test_any_bytes_decode_to_unix_lines(data):
    assert "\r" not in decode(data)
