import pytest

from focused.documents.forms.results import results_on
from focused.documents.paging import next_page
from tests.support.dry_run import parse

SITE = "http://a.example"


def results(path, *links):
    items = "".join('<li><a href="{}">{}</a>'.format(*link.split("|")) for link in links)
    return parse(SITE + path, f"<main><ul>{items}</ul></main>")


@pytest.mark.parametrize(
    ("path", "links"),
    [
        ("/s?q=a", ["?q=a&page=2|2", "?q=a&page=3|3", "?q=a&sort=year|By year"]),
        ("/s?q=a", ["?q=a&cursor=xyz|Weiter »", "?q=b|Did you mean b?"]),
        ("/s?q=a", ["?q=a&start=10|Show the following ten", "?q=a&start=90|Last"]),
        ("/?s=a", ["/page/2/?s=a|2", "/page/9/?s=a|9"]),
        ("/s?q=a&offset=20", ["?q=a&offset=30|Onward", "?q=a&offset=10|Back"]),
    ],
)
def test_paging_is_told_from_records(path, links):
    document = results(path, "/item?id=7&q=a|Heron", *reversed(links))
    assert next_page(document.url, document.links, 1).anchor == links[0].split("|")[1]
    assert [record.text for record in results_on(document, (), {"q", "s"})] == ["Heron"]


def test_a_record_is_the_same_whatever_query_its_link_carries():
    keys = [results_on(results(f"/s?q={word}", f"/s?q={word}&id=7|Heron"), (), {"q"})[0].key for word in "ab"]
    assert keys[0] == keys[1]


def test_rows_of_a_table_are_records_too():
    rows = "".join(f"<tr><td>Heron {number}<td>Marsh" for number in range(5))
    found = results_on(parse(f"{SITE}/s?q=a", f"<table>{rows}</table><a href=/a.csv>Download</a>"), (), {"q"})
    assert [result.text for result in found[:5]] == [f"Heron {number} | Marsh" for number in range(5)]
