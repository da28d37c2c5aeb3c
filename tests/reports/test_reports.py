import pytest
from selectolax.lexbor import LexborHTMLParser

from focused.core.errors import Mistake
from focused.core.urls import key_of
from focused.reports.chart import chart_of, harvest_curve
from focused.reports.compare import read_labels
from tests.support.web import A, B, page


def test_the_report_is_self_contained_and_keeps_text_as_text(web, crawl):
    web.pages = {
        f"{A}/": page("/a", "/b", "/dead", title="Birds &lt;img src=x&gt;"),
        f"{A}/a": page("/b"),
        f"{A}/b": page(),
    }
    crawl()
    written = (crawl.out / "report.html").read_text()
    (crawl.out / "report.html").unlink()
    assert crawl.command("report", "out").status == 0
    assert (crawl.out / "report.html").read_text() == written
    tree = LexborHTMLParser(written)
    headings = {node.text() for node in tree.css("h2")}
    assert headings >= {"Harvest", "Best pages", "Hosts", "Hubs", "Words", "Not fetched or not kept"}
    assert "Birds <img src=x>" in tree.body.text()
    assert not tree.css("img, script, link, iframe")


def test_curves():
    hits = [True, False, False, True]
    assert harvest_curve(hits) == [1, 1 / 2, 1 / 3, 1 / 2]
    assert harvest_curve(hits, 2) == [1, 1 / 2, 0, 1 / 2]
    chart = chart_of({"x": [1, 0.25]})
    assert (chart.curves, chart.ticks) == ({"x": "50.00,0.00 100.00,75.00"}, [(0, 0), (50, 1), (100, 2)])


def test_compare_judges_all_spiders_by_the_same_labels(web, crawl):
    web.pages = {f"{A}/": page("/x|Tax", "/y|Tax", "/a|Birds", "/b|Birds"), f"{A}/a": page(), f"{A}/b": page()}
    web.otherwise = lambda url: page(subject="taxes")
    (crawl.folder / "labels.csv").write_text(f"url;label\n{A}/a;yes\n{A}/b;Yes\n{A}/x;no\n")
    words = ["-atopic=birds", f"-aseeds={A}", "-amax_pages=3", *(f"-s{setting}" for setting in crawl.SETTINGS)]
    table = crawl.command("compare", "bfs", "shark", *words, "--labels", "labels.csv").stdout.splitlines()
    assert [line.split() for line in table[1:3]] == [
        ["bfs", "3", "0", "0.00", "0.00"],
        ["shark", "3", "2", "0.67", "1.00"],
    ]
    assert (crawl.folder / "crawls/birds-compare/compare.html").read_text().count("<polyline") == 2


def test_labels_by_class(tmp_path):
    path = tmp_path / "labels.tsv"
    path.write_text(f"{A}/\tScience.Birds.Owls\n{B}/\tScience.Birdsong\n")
    assert read_labels(str(path), ["science.birds"]) == {key_of(f"{A}/")}
    with pytest.raises(Mistake, match="--label"):
        read_labels(str(path), [])


@pytest.mark.parametrize("rows", ["{a},yes,0\n{b},no,1", "{a},1\n{b},", "{b},n/a\n{a},Yes", "url\n{a}"])
def test_only_the_column_of_verdicts_counts(tmp_path, rows):
    path = tmp_path / "labels.csv"
    path.write_text(rows.format(a=f"{A}/", b=f"{B}/"))
    assert read_labels(str(path), []) == {key_of(f"{A}/")}
