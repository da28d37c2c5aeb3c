import pytest

from focused.documents.forms.filling import template_of
from focused.documents.forms.finder import SearchForm
from tests.support.dry_run import parse

URL = "http://a.example.org/"


def template(fields, attributes='action="/find?old=1"', encoding="utf-8", post_hosts=()):
    form = parse(URL, f"<form {attributes}>{fields}</form>").forms[0]
    return template_of(SearchForm(form, URL, "", 1.0, 0), encoding, post_hosts)


def test_the_url_is_a_browsers():
    fields = """<input type=hidden name=db value=maps><input name=q value="Search...">
        <select name=era><option value="">Any<option value=1>Old</select><input type=checkbox name=free>
        <input type=submit name=go value=Go><input type=submit name=clear value=Clear>"""
    assert template(fields).url({"q": "a&b é"}) == f"{URL}find?db=maps&q=a%26b+%C3%A9&era=&go=Go"
    assert template(fields).url({"era": "1", "free": "on"}) == f"{URL}find?db=maps&q=&era=1&go=Go&free=on"


def test_words_are_sent_in_the_pages_encoding():
    assert template("<input name=q>", encoding="cp1252").url({"q": "é"}) == f"{URL}find?q=%E9"


@pytest.mark.parametrize(
    "field",
    [
        "<input type=password name=a>",
        "<input type=file name=a>",
        "<input type=email name=a>",
        "<input name=user_email>",
        "<label>Correo <input name=a></label>",
        "<input name=pwd>",
    ],
)
def test_a_form_with_a_personal_field_is_never_submitted(field):
    assert template(f"<input name=q>{field}") is None


@pytest.mark.parametrize("attributes", ["method=post", "action=javascript:go()", "action=http://engine.example.net/"])
def test_nor_is_one_that_is_posted_or_leads_elsewhere(attributes):
    assert template("<input name=q>", attributes) is None
