import pytest

from tests.support.reading import reading, urls

RUSSIAN = "Коралловые рифы растут в тёплых морях, и в них живёт четверть всех морских видов."
JAPANESE = "サンゴ礁は暖かい海で育ち、海の生き物の四分の一がそこに住んでいます。"


@pytest.mark.parametrize(
    ("text", "codec", "header", "head"),
    [
        (RUSSIAN, "utf-8-sig", "windows-1251", ""),
        (RUSSIAN, "utf-16", "utf-8", ""),
        (RUSSIAN, "koi8-r", '"KOI8-R"', "<meta charset=utf-8>"),
        (RUSSIAN, "cp1251", "nonsense", '<meta http-equiv=Content-Type content="text/html; charset=windows-1251">'),
        (RUSSIAN, "cp866", "", f"<!-- <meta charset=utf-8> --><style>{' ' * 5000}</style><meta charset=ibm866>"),
        (RUSSIAN, "utf-8", "", "<meta charset=utf-16>"),
        (RUSSIAN, "cp1251", "", ""),
        (JAPANESE, "shift_jis", "", ""),
        (JAPANESE, "euc_jp", "", ""),
        (JAPANESE, "iso2022_jp", "iso-2022-jp", ""),
        ("①サンゴ", "cp932", "shift_jis", ""),
        ("珊瑚礁 镕", "gbk", "gb2312", ""),
        ("“Café” costs 3 €", "cp1252", "iso-8859-1", ""),
        ("Größe", "cp1252", "", ""),
    ],
)
def test_text_is_decoded(text, codec, header, head):
    assert reading(f"{head}<p>{text}".encode(codec), f"text/html; charset={header}").text == text


def test_a_stray_byte_does_not_spoil_utf8():
    assert reading(RUSSIAN.encode() + b"\xff", "text/html; charset=utf-8").text == f"{RUSSIAN}\ufffd"


def test_queries_are_sent_in_the_encoding_of_the_page():
    document = reading('<a href="/я?q=я">x</a>'.encode("cp1251"), "text/html; charset=windows-1251")
    assert (urls(document), document.encoding) == (["/%D1%8F?q=%FF"], "cp1251")
