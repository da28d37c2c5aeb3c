import pytest

from focused.documents.forms.classifier import load_classifier
from focused.documents.forms.finder import FormFinder
from tests.support.dry_run import parse

BOX = '<input name="q"><button>Search</button>'
LISTS = "<select name=region><option>Any<option>North<option>South</select>"


@pytest.fixture
def find():
    finder = FormFinder(load_classifier())
    return lambda html, url="http://a.example.org/page": finder.find(parse(url, html))


def form(*labels, button, method="get"):
    """With names that say nothing, so that only its words and structure tell."""
    fields = "".join(f"<label>{label} <input name=f{number}></label>" for number, label in enumerate(labels))
    return f'<form action="/x" method={method}>{fields}<button>{button}</button></form>'


@pytest.mark.parametrize("method", ["get", "post"])
@pytest.mark.parametrize("button", ["Search", "Suchen", "Buscar", "検索", "搜索", "অনুসন্ধান", "بحث", "Tìm kiếm", "खोजें"])
def test_search_forms_in_any_language(find, button, method):
    assert len(find(form("", button=button, method=method))) == 1


@pytest.mark.parametrize(
    "html",
    [
        "<form method=post><input name=u><input name=p type=password><button>Log in</button></form>",
        "<form action=/news><input name=email placeholder='Your e-mail'><button>Subscribe</button></form>",
        "<form method=post>Name <input name=a> Message <textarea name=b></textarea><button>Send</button></form>",
        "<form action=/cart/add method=post><input name=qty value=1><button>Add to cart</button></form>",
        "<form><select name=sort><option>Newest<option>Price</select><button>Go</button></form>",
        "<form action=/search><button>Search</button></form>",
        form("メールアドレス", button="購読する"),
        form("ইমেইল", button="পাঠান", method="post"),
    ],
)
def test_other_forms(find, html):
    assert find(html) == []


@pytest.mark.parametrize(
    ("fields", "kind"),
    [
        (BOX, "site_search"),
        (f"<input type=radio name=s value=1>This site <input type=radio name=s value=2>Web {BOX}", "site_search"),
        (LISTS + BOX, "database"),
        (f"Author <input name=author> {BOX}", "database"),
        ('<input name=q placeholder="Search the catalogue">', "database"),
    ],
)
def test_a_database_is_told_from_a_search_box(find, fields, kind):
    assert find(f'<form action="/search">{fields}</form>')[0].record()["kind"] == kind


def test_a_form_around_a_whole_page_is_listed_by_its_search_fields(find):
    login = "<input name=ctl00$Login$User><input name=ctl00$Login$Pass type=password><input type=submit value='Log in'>"
    search = "Title <input name=ctl00$Main$txtTitle><input type=submit name=ctl00$Main$btnGo value=Search>"
    wrapper = "<form method=post action=./page.aspx><input type=hidden name=__VIEWSTATE value=abc>{}</form>"
    (found,) = find(wrapper.format(login + search))
    assert [field["name"] for field in found.record()["fields"]] == ["ctl00$Main$txtTitle", "ctl00$Main$btnGo"]
    assert find(wrapper.format(login)) == []


@pytest.mark.parametrize("action", ["", "{path}", "/", "/search", "/results.php", "/search;jsessionid={token}"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_form_has_one_key_on_all_pages_of_its_site(find, action, order):
    keys = set()
    for token, path in enumerate(["/", "/news/today", "/search", "/results.php"][::order]):
        hidden = f"<input type=hidden name=token value=t{token}><input type=hidden name=back value={path}>"
        html = f'<form action="{action.format(path=path, token=token)}">{hidden}{BOX}</form>'
        keys.add(find(html, f"http://a.example.org{path}")[0].key)
    assert len(keys) == 1


def test_different_forms_have_different_keys(find):
    variants = [("/plants/find", ""), ("/animals/find", ""), ("/plants/find", LISTS)]
    variants += [("/cgi", f"<input type=hidden name=db value={name}>") for name in ("maps", "books")]
    pages = [f"<form action={action}>{more}{BOX}</form>" for action, more in variants]
    found = [find(html, f"http://{host}/")[0] for html in pages for host in ("a.example.org", "b.example.net")]
    assert len({each.key for each in found}) == len(found)
