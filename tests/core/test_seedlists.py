import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from focused.core.errors import Mistake
from focused.core.seedlists import read_seeds
from focused.core.urls import canonical

A, B, MAP = "https://a.org/x", "http://b.com.bd/", "https://maps.org/@23.7,90.4,12z"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("typed", "seeds"),
    [
        (f"{A},{B}", [A, B]),
        (f" {A} , b.com.bd, ", [A, B]),
        (f"{A} {B}\n{A}#top", [A, B]),
        (f"{A};{B}", [A, B]),
        (f"{B},a.org/,{A},.", [B, "http://a.org/", f"{A},."]),
        (f"{MAP},{A},b.com.bd", [MAP, A, B]),
        (f'["{A}", "{B}"]', [A, B]),
        ([MAP, "B.COM.BD"], [MAP, B]),
        ("https://w.org/wiki/Washington,_D.C.", ["https://w.org/wiki/Washington,_D.C."]),
        ("https://w.org/wiki/Amazon,_Inc.,http://b.com.bd", ["https://w.org/wiki/Amazon,_Inc.", B]),
        ("https://w.org/?ids=1,2,3", ["https://w.org/?ids=1,2,3"]),
        (
            "localhost:8000,127.0.0.1:81/a,[::1]:82",
            ["http://localhost:8000/", "http://127.0.0.1:81/a", "http://[::1]:82/"],
        ),
        ("wiki:8080,a.org:443,shop.test", ["http://wiki:8080/", "https://a.org/", "http://shop.test/"]),
        ("münchen.de,a.org/list.txt", ["http://xn--mnchen-3ya.de/", "http://a.org/list.txt"]),
    ],
)
def test_typed_seeds(typed, seeds):
    assert read_seeds(typed) == seeds


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        *(
            (name, f"file {name} does not exist")
            for name in ("seeds.txt", "seeds", "data/s.csv", "seeds.md", "my seeds.txt")
        ),
        (f"{B},seeds.txt", "seeds.txt does not exist"),
        ("ftp://a.org/", "not an http or https URL"),
        ("htp://a.org/", "not an http or https URL"),
        ("http://", "not an http or https URL"),
        ("file:///etc/hosts", "not an http or https URL"),
        (" , ", "seeds is empty"),
        (".", "is a folder"),
    ],
)
def test_typed_mistakes(typed, cause):
    with pytest.raises(Mistake, match=cause):
        read_seeds(typed)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.txt", f"# mine\n{A}  # good, see http://no.org/\n\n// old\n{MAP}\t#2\nb.com.bd\n{A}\n"),
        ("my seeds, new.txt", f"Banks to crawl\nURL\n{A}\n{MAP}\nb.com.bd"),
        ("s.txt", f"{A}, {MAP}, b.com.bd"),
        ("s.txt", f"{A},{MAP},b.com.bd"),
        ("s.txt", f"1. {A}\n2) The map: {MAP}\n• b.com.bd\n"),
        ("s.txt", f"{A} The first\n{MAP} a map\nb.com.bd like no.org but local\n"),
        ("s.md", f"# Links\n- [A]({A})\n- <{MAP}>\n* `b.com.bd`\n"),
        ("s.json", f'[\n  "{A}",\n  "{MAP}",\n  "b.com.bd"\n]'),
        ("s.csv", f"url\n{A}\n{MAP}\nb.com.bd\n"),
        ("s.csv", f'Banks,,\n,,\nname,site,mail\nBranch #2,{A},a@a.org\n"Map, The","{MAP}",\nNo.org,b.com.bd,\n'),
        ("s.csv", f"sep=;\nsource;seed\nhttp://no.org/;{A}\nhttp://no.org/;{MAP}\nhttp://no.org/;b.com.bd\n"),
        ("s.csv", f'{A},1\n"{MAP}",2\nb.com.bd,3\n'),
        ("s.csv", f'name,url\n"Stray,{A}\nMap,"{MAP}"\nB,b.com.bd\n'),
        ("s.txt", f"1\t{A}\treport.pdf\n2\t{MAP}\t1.5\n3\tb.com.bd\t\n"),
        ("s.txt", f"| name | url |\n|---|---|\n| A | {A} |\n| M | {MAP} |\n| B | b.com.bd |\n"),
    ],
)
def test_files_as_people_save_them(folder, caplog, name, text):
    (folder / name).write_text(text, "utf-16", newline="\r\n")
    assert read_seeds(name) == [A, MAP, B]
    assert not caplog.messages


def test_urls_that_all_hold_commas_are_not_columns(folder):
    (folder / "s.txt").write_text(f"{MAP}\n{A}?sites=a.org,b.org\n")
    assert read_seeds("s.txt") == [MAP, f"{A}?sites=a.org,b.org"]


def test_files_and_urls_mix(folder):
    (folder / "s.txt").write_text(MAP)
    (folder / "b.com.bd").mkdir()  # as left by a crawl of that site
    assert read_seeds(f"{A},s.txt,b.com.bd") == [A, MAP, B]


def test_bad_lines_are_named_and_a_flood_is_counted(folder, caplog):
    (folder / "s.txt").write_text(f"htp://a.org\n{A}\nnot a url\n{B}\n" + "junk\n" * 20)
    assert read_seeds("s.txt") == [A, B]
    assert [message.partition(":")[0] for message in caplog.messages[:2]] == ["s.txt, line 1", "s.txt, line 3"]
    assert caplog.messages[-1] == "s.txt: 12 more lines were skipped"


def test_a_file_without_seeds(folder):
    (folder / "s.csv").write_text("name,url\n")
    with pytest.raises(Mistake, match="holds no URL"):
        read_seeds("s.csv")


@given(st.lists(st.sampled_from([A, "b.com", "http://", *' ,;"\t\n#[]:/.@\\\0é'])).map("".join))
def test_any_text_gives_canonical_urls_or_a_mistake(folder, text):
    (folder / "s.csv").write_text(text, "utf-8")
    for value in (text, "s.csv"):
        with contextlib.suppress(Mistake):
            assert all(canonical(url) == url for url in read_seeds(value))
