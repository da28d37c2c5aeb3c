from tests.support.web import A, B, page, reply

BOX = "<form action=/search><input type=hidden name=token value={}><input name=q><button>Search</button></form>"
LOGIN = "<form method=post><input name=user><input name=pin type=password><button>Log in</button></form>"
DATABASE = """<form action=/rings/find method=post><label>Species <input name=species></label>
    <label>Year <select name=year><option value="">Any<option>1999</select></label><button>Search</button></form>"""


def test_each_search_form_of_a_site_on_topic_is_listed_once_and_none_is_submitted(web, crawl):
    web.pages = {
        f"{A}/": page("/a", "/framed", f"{B}/", body=BOX.format(1) + LOGIN),
        f"{A}/a": page(body=BOX.format(2)),
        f"{A}/framed": reply(200, "<frameset><frame src=/rings></frameset>"),
        f"{A}/rings": reply(200, f"<title>Ringing records</title>{DATABASE}"),
        f"{B}/": page(subject="taxes", body=BOX.format(3)),
    }
    box, database = crawl(spider="bfs").lines("forms.jsonl")

    assert sorted(web.asked) == sorted(web.pages)
    assert (box["url"], box["action"], box["method"], box["kind"]) == (f"{A}/", f"{A}/search", "GET", "site_search")
    assert (database["url"], database["method"], database["kind"]) == (f"{A}/rings", "POST", "database")
    assert database["title"] == "Ringing records"
    options = [{"value": "", "label": "Any"}, {"value": "1999", "label": "1999"}]
    assert database["fields"][1] == {"name": "year", "kind": "select", "label": "Year", "value": "", "options": options}
