import pytest

from focused.core.errors import Mistake
from focused.core.verdicts import read_verdicts


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "marks.txt").write_text(text, "utf-8-sig")
        return read_verdicts(str(tmp_path / "marks.txt"))

    return read


@pytest.mark.parametrize(
    "text",
    [
        "http://a.org/ yes\nhttp://b.org/ no  # an advert\nhttp://c.org/",
        "+ a.org\n- b.org",
        "a.org on topic\nb.org off-topic",
        "url,verdict\na.org,Right\nb.org,WRONG\nc.org,",
        "My marks\ndepth;url;mark;parent\n0;a.org;1;\n1;b.org;0;http://a.org/",
        "TRUE\thttp://a.org/\t0.93\nFALSE\thttp://b.org/\t0.51",
    ],
)
def test_marks_as_people_write_them(read, text):
    assert read(text) == {"http://a.org/": True, "http://b.org/": False}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.org,yes\nb.org,maybe\nc.org,no", "line 2: 'maybe' is no verdict"),
        ("a.org,1,0\nb.org,0,1", "several columns"),
        ("a.org\nb.org", "no row with a URL and a verdict"),
    ],
)
def test_unclear_marks_are_refused(read, text, message):
    with pytest.raises(Mistake, match=message):
        read(text)
