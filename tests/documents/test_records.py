import pytest
from hypothesis import given
from hypothesis import strategies as st

from focused.documents.records.parsing import parse
from focused.documents.records.wrapper import DetailWrapper, ListWrapper

URL = "http://a.example/find?q=x"
BIRDS = [("Heron", "Marsh"), ("Crake", "Fen"), ("Owl", "Wood"), ("Gull", "Marsh")]
TAGS = [
    f"<{tag}>" for tag in ("table", "tr", "th", "td rowspan=2", "dl", "dt", "dd", "b", "a href=x", "h3", "li", "sup")
]
MENU = "<nav><ul>" + "".join(f'<li><a href="/{n}">Section number {n}</a>' for n in range(12)) + "</ul></nav>"


def split(before, item, after=""):
    body = "".join(item.format(*bird, n=n) for n, bird in enumerate(BIRDS))
    page = parse(f"{MENU}<h1>Results</h1><p>4 found</p>{before}{body}{after}<p><a href='?page=2'>Next</a></p>")
    return ListWrapper.learn([page]).split(page, URL)


@pytest.mark.parametrize(
    "layout",
    [
        ("<table><tr><td><b>Bird</b><td><b>Site</b>", "<tr><td>{}<td>{}", "</table>"),
        ("<table><thead><tr><td>Bird<td>Site<tbody>", "<tr><th>{}<td><mark>{}</mark>", "</table>"),
        ("", "<table><tr><th>Bird<td>{}<tr><th>Site<td>{}</table>"),
        ("", "<table><tr><td>Bird<td>{}<tr><td>Site<td>{}</table><hr>"),
        ("", "<dl><dt>Bird<dd>{}<dt>Site:<dd>{}</dl>"),
        ("<ul>", "<li>Bird: {}, Site: {}", "</ul>"),
        ("<ol>", "<li><strong>Bird</strong>: {}<br><strong>Site</strong>: {}", "</ol>"),
        ("<ul>", "<li><span class=bird>{}</span> – <span class=site>{}</span>", "</ul>"),
        ("", "<div class='hit n{n}'><div><span class=label>Bird</span> {}</div><div><b>Site</b> <i>{}</i></div></div>"),
        ("", "<article><p itemprop=bird>{}</p><p class='text-muted result__site'><del>Old</del>{}</p></article>"),
        (
            "<div role=table><div role=row><div role=columnheader>Bird</div><div role=columnheader>Site</div></div>",
            "<div role=row><span role=cell>{}</span><span role=cell>{}</span></div>",
            "</div>",
        ),
        (
            "<div><div class='row header'><div>Bird</div><div>Site</div></div>",
            "<div class=row><div>{}</div><div>{}</div></div>",
            "</div>",
        ),
        (
            "<table><tr><th>Bird ▲<th><button>Site</button>",
            "<tr><td><b class=d-md-none>Bird</b>{}<td><span class=sortkey>00{n}</span>{}",
            "</table>",
        ),
        ("<table><tr><th>Bird<th>Ring", "<tr><td>{}<td><tr><td colspan=2>Site: {}", "</table>"),
        ("", "<pre>Bird: {}\nSite: {}</pre><hr>"),
        ("", "<table><tr><th>Bird<td>{}<th>Site<td><input readonly value={}><tr><th>Ring<td></table>"),
    ],
)
def test_fields_are_named_in_any_layout(layout):
    found = [{name.lower(): value for name, value in record.fields.items()} for record in split(*layout)]
    assert found == [{"bird": bird, "site": site} for bird, site in BIRDS]


def test_a_record_leads_to_its_own_page_and_not_to_one_that_others_share():
    item = "<div><a href=/birds>Birds</a><h2>{}</h2><p>Site: {}</p><a href=/item/{n}>Details</a></div>"
    assert split("", item)[1] == ({"title": "Crake", "Site": "Fen"}, "http://a.example/item/1")


def test_a_cell_that_spans_rows_belongs_to_each_record():
    page = parse("<table><tr><th>Site<th>Bird<tr><td rowspan=2>Marsh<td>Heron<tr><td>Gull<tr><td>Fen<td>Crake</table>")
    assert ListWrapper.learn([page]).split(page, URL)[1].fields == {"Site": "Marsh", "Bird": "Gull"}


def test_pages_with_no_results_give_no_records():
    assert ListWrapper.learn([parse(f"{MENU}<p>Nothing has {word}.</p><p>Try again.</p>") for word in "ab"]) is None


def test_a_label_with_no_value_does_not_take_the_next_line():
    item = "<div><h3>Bird {n}</h3><p><b>Ring:</b> {ring}</p><p>Marsh {n}</p><p>Site: Fen {n}; Note:</p></div>"
    page = parse("".join(item.format(n=n, ring=n or "") for n in range(5)))
    first, second, *_ = (record.fields for record in ListWrapper.learn([page]).split(page, URL))
    assert first == {"title": "Bird 0", "text": "Marsh 0", "Site": "Fen 0"}
    assert second["Ring"] == "1"


def test_values_that_nothing_names_are_numbered():
    found = split("<ul>", "<li><p>{}</p><p><span>{}</span> · <span>Ringed in May 199{n}</span></p>", "</ul>")
    assert found[1].fields == {"text": "Crake", "text 2": "Fen", "text 3": "Ringed in May 1991"}


def test_a_term_may_have_several_values():
    assert split("", "<dl><dt>Bird<dd>{}<dt>Site<dd>{}<dd>Coast</dl>")[0].fields["Site"] == "Marsh; Coast"


@given(st.lists(st.sampled_from([*TAGS, *(tag.replace("<", "</") for tag in TAGS), "Site:", "Fen", "12", ", "])))
def test_any_markup_gives_records_with_named_values_or_none(parts):
    page = parse("".join(parts) * 3)
    records = wrapper.split(page, URL) if (wrapper := ListWrapper.learn([page])) else []
    found = [*(record.fields for record in records), DetailWrapper.learn([page]).fields(page)]
    assert all(name and value for fields in found for name, value in fields.items())
