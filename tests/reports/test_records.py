import csv
import json
import random
from statistics import fmean
from urllib.parse import parse_qs

import pytest
from openpyxl import load_workbook

from focused.reports.records import coverage
from tests.benchmarks.records import LAYOUTS, score
from tests.support.collection import Collection
from tests.support.web import A, B, Crawls, Web, page, reply

SIZE = 45
SITES = {layout: f"http://{layout}-museum.org" for layout in LAYOUTS}
UNNAMED = "http://unnamed-museum.org"


@pytest.fixture(scope="module")
def surfaced(tmp_path_factory):
    """One crawl of a museum in each layout, and of one whose POST form the user has not named."""
    web, museums = Web(), {site: Collection(layout, SIZE) for layout, site in SITES.items()}
    museums[UNNAMED] = Collection("aspnet", SIZE)
    web.posted = []

    def answer(request):
        return museums["/".join(request.path.split("/")[:3])].answer(request, web.posted)

    web.otherwise = lambda url: answer
    crawls = Crawls(web, tmp_path_factory.mktemp("records"))
    settings = ("FOCUSED_SURFACE_QUERIES=4", "FOCUSED_SURFACE_POST=aspnet-museum.org")
    result = crawls(*settings, topic="coral reefs", seeds=",".join(museums))
    lines = crawls.command("export", "records", result.out, "-o", "-", "--format", "jsonl").stdout.splitlines()
    yield web, crawls, result, list(map(json.loads, lines))
    web.stop()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_record_stands_once_with_its_fields_form_and_query(surfaced, layout):
    _, _, result, records = surfaced
    own = [record for record in records if record["source"].startswith(SITES[layout])]
    assert (len(own), *score(Collection(layout, SIZE), own)) == (SIZE, 1, 1)
    [form] = [form for form in result.lines("forms.jsonl") if form["url"].startswith(SITES[layout])]
    assert {(record["query"], record["relevance"]) for record in own} == {("", form["relevance"])}
    assert len({record["form_id"] for record in own}) == 1
    assert (form["queries"], form["records"]) == (4, SIZE)


def test_records_are_kept_though_they_do_not_read_like_the_topic(surfaced):
    _, _, result, _ = surfaced
    assert sum("/specimen/" in url for url in result.kept) == SIZE
    assert sum(url.startswith(f"{SITES['table']}/find") for url in result.kept) == 3


def test_a_staff_directory_is_neither_listed_nor_queried(surfaced):
    web, _, result, _ = surfaced
    assert f"{SITES['table']}/people" in web.asked
    assert not any("/people/find" in url for url in web.asked)
    assert {form["title"] for form in result.lines("forms.jsonl")} == {"Collection | Museum"}


def test_only_a_named_hosts_search_and_pager_are_posted(surfaced):
    web, *_ = surfaced
    assert {url for url, _ in web.posted} == {f"{SITES['aspnet']}/collection"}
    bodies = [parse_qs(body, keep_blank_values=True) for _, body in web.posted]
    assert {body["__EVENTARGUMENT"][0] for body in bodies} == {"", "Page$2", "Page$3"}
    assert not any("Login" in name for body in bodies for name in body)


def test_in_a_workbook_each_field_is_a_column_and_numbers_are_numbers(surfaced):
    _, crawls, result, _ = surfaced
    crawls.command("export", "records", result.out, "-o", "records.xlsx", "--site", "table-museum.org")
    header, first, *rest = load_workbook(crawls.folder / "records.xlsx").active.values
    record, expected = dict(zip(header, first, strict=True)), Collection("table", SIZE).records[0]
    assert (len(rest), record["Genus"], record["Year"]) == (SIZE - 1, expected["Genus"], int(expected["Year"]))
    assert f"{record['Depth']} m" == expected["Depth"]


def test_a_paged_list_is_split_and_no_link_can_cause_a_post(web, crawl):
    def listing(first, *links):
        item = "<h3>Heron {0}</h3><p>Ring: R{0}</p><p>=Marsh {0}</p>".format
        return page(*links, body=f"<div>{''.join(map(item, range(first, first + 3)))}</div>")

    methods = []
    form = f'<form method=post action="{A}/search"><input name=species><input name=year><button>Search</button></form>'
    web.pages = {
        f"{A}/": listing(0, "/?page=2|Next", "/search?__wb_method=POST&q=1", f"{B}/"),
        f"{A}/?page=2": listing(2),
        f"{B}/": page(body=form),
    }
    web.otherwise = lambda url: lambda request: methods.append(request.command) or reply(404)
    result = crawl("FOCUSED_SURFACE_QUERIES=2", "FOCUSED_SURFACE_POST=a.example.org", spider="bfs")
    crawl.command("export", "records", result.out)
    with (crawl.folder / "records.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["title"], row["Ring"], row["text"]) for row in csv.DictReader(file)]
    assert rows == [(f"Heron {n}", f"R{n}", f"'=Marsh {n}") for n in range(5)]
    assert methods == ["GET"]


@pytest.mark.parametrize("queries", [10, 40, 200])
def test_coverage_is_right_on_average_where_queries_draw_at_random(queries):
    draw = random.Random(0)
    trials = [[draw.sample(range(1000), 40) for _ in range(queries)] for _ in range(20)]
    reached = fmean(len(set().union(*results)) / 1000 for results in trials)
    assert fmean(map(coverage, trials)) == pytest.approx(reached, abs=0.05)
