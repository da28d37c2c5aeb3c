import pytest

from focused.core.document import Document
from focused.core.errors import Failure, Mistake
from focused.relevance.topics.examples import load_examples
from tests.support.web import html, prose


def fetch(urls):
    return [Document(url, "text/html", title=url) for url in urls if "gone" not in url]


def titles(*sources):
    return [document.title for document in load_examples([str(source) for source in sources], fetch)]


def test_a_folder_as_a_browser_fills_it(tmp_path, caplog):
    for name in ("a.html", "a_files/advert.html", "more/b.htm", "course_files/c", ".git/d.html", "._a.html", "e.css"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(html(title=name))
    (tmp_path / "notes.txt").write_text(f"Héron\n{prose()}", "utf-16")
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 torn")
    assert titles(tmp_path) == ["a.html", "course_files/c", "more/b.htm", "Héron"]
    assert ["broken.pdf" in message for message in caplog.messages] == [True]


def test_a_text_file_is_a_list_of_urls_or_an_example(tmp_path):
    (tmp_path / "list.txt").write_text("My pages\nhttp://a.org/\nhttp://gone.org/\n")
    (tmp_path / "essay.txt").write_text(f"Herons\n{prose()}\n{prose()}\nSource: http://b.org/\n")
    assert titles(tmp_path / "list.txt", tmp_path / "essay.txt", "c.org") == [
        "Herons",
        "http://c.org/",
        "http://a.org/",
    ]


def test_a_folder_may_hold_lists_too(tmp_path):
    (tmp_path / "urls.txt").write_text("http://a.org/\n")
    assert titles(tmp_path) == ["http://a.org/"]


def test_no_usable_example_is_an_error(tmp_path):
    with pytest.raises(Mistake, match="neither a file"):
        titles("gone.html")
    with pytest.raises(Mistake, match="no example"):
        titles(tmp_path)
    with pytest.raises(Failure, match="no example"):
        titles("http://gone.org/")
