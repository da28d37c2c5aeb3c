import csv
import json
import zipfile
from argparse import ArgumentParser

import pytest
from openpyxl import load_workbook
from pyarrow import parquet
from scrapy.settings import Settings

from focused.commands.export import Command
from focused.reports.export import export as write
from tests.support.folders import append_pages, record
from tests.support.web import Crawls, Web, page, plain, prose, reply

BD, IN = "http://birds.org.bd", "http://birds.org.in"
FORM = '<form action="/find"><input name="q" type="search"><button>Search</button></form>'
NOTES = prose()


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    web = Web()
    web.pages = {
        f"{BD}/": page(
            "/notes.txt", "/long", "/tax", "/dead|=1+1", f"{IN}/", title="=HYPERLINK(1) পাখি birds", body=FORM
        ),
        f"{BD}/notes.txt": plain(NOTES),
        f"{BD}/long": page(text=f"&lt;script&gt; {prose(sentences=600)}"),
        f"{BD}/tax": page(subject="taxes"),
        f"{BD}/dead": reply(404),
        f"{IN}/": page(),
    }
    result = Crawls(web, tmp_path_factory.mktemp("export"))(seeds=BD)
    web.stop()
    return result.out


@pytest.fixture
def export(crawled, tmp_path, monkeypatch):
    def run(*words):
        command, parser = Command(), ArgumentParser()
        command.settings = Settings()
        command.add_options(parser)
        options, args = parser.parse_known_args([*words, str(crawled)])
        command.run(args, options)
        return command.exitcode

    monkeypatch.chdir(tmp_path)
    return run


def rows(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def test_csv_opens_rightly_in_excel(export, tmp_path):
    export()
    assert (tmp_path / "pages.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")
    pages = rows(tmp_path / "pages.csv")
    assert (len(pages), pages[0]["title"]) == (4, "'=HYPERLINK(1) পাখি birds")
    assert 30_000 < max(len(row["text"]) for row in pages) < 32_767
    export("sites", "--separator", ";")
    site = rows(tmp_path / "sites.csv", delimiter=";")[0]
    assert [site[name] for name in ("host", "country", "pages", "fetched", "forms")] == [
        "birds.org.bd",
        "BD",
        "3",
        "4",
        "1",
    ]
    assert (site["id"], "." in site["relevance"]) == (pages[0]["site_id"], False)
    export("dead")
    assert [(row["url"], row["anchor"]) for row in rows(tmp_path / "dead.csv")] == [(f"{BD}/dead", "'=1+1")]
    export("forms")
    assert [row["action"] for row in rows(tmp_path / "forms.csv")] == [f"{BD}/find"]
    export("changes")
    assert rows(tmp_path / "changes.csv") == []


@pytest.mark.parametrize(
    ("words", "urls"),
    [
        (["--country", "India"], [f"{IN}/"]),
        (["--type", "txt,pdf"], [f"{BD}/notes.txt"]),
        (["--type", "text", "--site", "org.bd"], [f"{BD}/notes.txt"]),
        (["--until", "2001-01-01"], []),
        (["--until", "2001"], []),
        (["--since", "2001-01-01", "--country", "in"], [f"{IN}/"]),
        (["--min-relevance", "0", "--country", "bd", "--type", "html"], [f"{BD}/", f"{BD}/long", f"{BD}/tax"]),
    ],
)
def test_filters(export, tmp_path, words, urls):
    export("-o", "x.jsonl", *words)
    records = [json.loads(line) for line in (tmp_path / "x.jsonl").read_text().splitlines()]
    assert [record["url"] for record in records] == urls
    assert all(record["text"] for record in records)


def test_parquet_markdown_and_zip_share_ids(export, tmp_path):
    for words in (["-o", "x.parquet"], ["--format", "md"], ["-o", "x.zip"]):
        assert export(*words) == 0
    ids = parquet.read_table(tmp_path / "x.parquet")["id"].to_pylist()
    assert sorted(path.stem[-18:] for path in (tmp_path / "pages").iterdir()) == sorted(ids)
    assert "\\<script>" in next((tmp_path / "pages").glob("long-*")).read_text()
    with zipfile.ZipFile(tmp_path / "x.zip") as archive:
        [name] = [name for name in archive.namelist() if name.endswith(".txt")]
        assert (name[:19], name[19:-4] in ids, archive.read(name).decode()) == ("birds.org.bd/notes-", True, NOTES)


@pytest.mark.parametrize(
    "words", [["site"], ["-o", "x.xls"], ["--since", "01/02/2026"], ["sites", "-o", "x.zip"], ["--history"]]
)
def test_mistakes(export, capsys, words):
    assert export(*words) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_it_will_not_overwrite_the_crawl(export, crawled):
    assert export("-o", str(crawled / "pages.jsonl")) == 2


def test_chunks_workbooks_and_the_card(export, tmp_path):
    assert [export("chunks", "--size", "300"), export("-o", "x.xlsx"), export("card")] == [0, 0, 0]
    chunks = rows(tmp_path / "chunks.csv")
    assert 200 < max(len(chunk["text"]) for chunk in chunks) <= 300
    header, *pages = load_workbook(tmp_path / "x.xlsx").active.values
    assert {page[0] for page in pages} == {chunk["page_id"] for chunk in chunks}
    assert isinstance(pages[0][header.index("relevance")], float | int)
    assert "birds.org.bd" in (tmp_path / "card.md").read_text("utf-8")


def test_a_users_fields_are_exported_and_long_texts_make_small_row_groups(tmp_path):
    pages = [record(f"{BD}/{n}", text="birds " * 400_000, relevance=1, rings=n, score=n or 0.5) for n in range(4)]
    write(append_pages(tmp_path / "out", pages), "pages", tmp_path / "x.parquet", "parquet")
    file = parquet.ParquetFile(tmp_path / "x.parquet")
    assert file.read(["rings", "score"]).to_pydict() == {"rings": [0, 1, 2, 3], "score": [0.5, 1, 2, 3]}
    assert file.num_row_groups == 2
