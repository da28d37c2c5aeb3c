import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from focused.core.document import Document, Field
from focused.documents.forms.classifier import load_classifier
from focused.documents.forms.finder import FormFinder
from focused.documents.html.forms import MAX_FIELDS, MAX_FORMS, MAX_OPTIONS, read_forms

URL = "http://a.example/dir/page?x=1"
FINDER = FormFinder(load_classifier())


def forms(html):
    return read_forms(LexborHTMLParser(html), URL)


def names(html):
    return [[field.name for field in form.fields] for form in forms(html)]


@pytest.mark.parametrize(
    ("attributes", "action", "method"),
    [
        ("", URL, "GET"),
        ('action=" find " method=PoSt', "http://a.example/dir/find", "POST"),
        ('action="javascript:go()" method=put', "", "GET"),
        ('action="mailto:a@a.example"', "", "GET"),
    ],
)
def test_action_and_method(attributes, action, method):
    (form,) = forms(f"<form {attributes}></form>")
    assert (form.action, form.method) == (action, method)


@pytest.mark.parametrize(
    "html",
    [
        "<form><label for=a>Author:</label> or so <input name=a id=a></form>",
        "<label for=a>Author</label><form><input name=a id=a></form>",
        "<form><label>Author <input name=a></label></form>",
        "<form><table><tr><td>Author</td><td>*</td><td><input name=a></table></form>",
        "<form>Books <input name=a placeholder=Author></form>",
        "<form>Author<script>var a</script><input name=a type=nonsense></form>",
    ],
)
def test_labels(html):
    assert forms(html)[0].fields == [Field("a", "text", "Author")]


def test_lists_and_choices_have_the_values_that_a_browser_would_send():
    (form,) = forms(
        """<form>Era <select name=era><option disabled>Pick<option>Old<optgroup><option value=n selected>New</select>
        <select name=first><option value="">Any<option>B</select><select name=many multiple><option>A</select>
        Kind <input type=radio name=kind value=m> Maps <input type=radio name=kind value=b checked> Books
        <input type=checkbox name=free> Free only <button name=go value=1>Find</button></form>"""
    )
    assert form.fields == [
        Field("era", "select", "Era", "n", [("Old", "Old"), ("n", "New")]),
        Field("first", "select", "", "", [("", "Any"), ("B", "B")]),
        Field("many", "select", "", "", [("A", "A")]),
        Field("kind", "radio", "Kind", "b", [("m", "Maps"), ("b", "Books")]),
        Field("free", "checkbox", "", "", [("on", "Free only")]),
        Field("go", "submit", "Find", "1"),
    ]
    assert form.text == "Era Kind Maps Books Free only Find"


@pytest.mark.parametrize(
    "html",
    [
        "<table><form><tr><td><input name=a></td></tr><tr><td><input name=b></td></tr></form></table><input name=c>",
        "<table><tr><form><td><input name=a></td><td><input name=b></td></form></tr></table><input name=c>",
        "<table><tr><td><form><input name=a></td><td><input name=b></form></td></tr></table><input name=c>",
        "<input name=c><form id=f><input name=a><input name=d form=other></form><input name=b form=f>",
    ],
)
def test_fields_outside_the_form_element(html):
    assert names(html) == [["a", "b"]]


def test_two_forms_in_one_table_keep_their_own_fields():
    assert names("<table><form><tr><td><input name=a></tr></form><form><tr><td><input name=b></tr></form>") == [
        ["a"],
        ["b"],
    ]


def test_limits():
    assert len(forms("<form></form>" * 300)) == MAX_FORMS
    (form,) = forms(f"<form><select>{'<option>a' * 2000}</select>{'<input>' * 600}")
    assert (len(form.fields), len(form.fields[0].options)) == (MAX_FIELDS, MAX_OPTIONS)


PIECES = """<form>|</form>|<form id=f method=post action>|<form action='http://['>|<table>|<tr>|<td>|</td>|</table>
|<select name>|<option value>|<input name=q id>|<input form=f type>|<input type=radio name=r>|<label for>|<button>
|Search|<svg>|<template>|<input type=hidden name=__VIEWSTATE>|<textarea>|<!-- -->"""


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=30).map("".join))
def test_any_soup_gives_forms_that_can_be_listed(html):
    found = forms(html)
    assert len(found) <= html.count("<form")
    assert all(isinstance(text, str) for form in found for f in form.fields for text in (f.name, f.label, f.value))
    for form in FINDER.find(Document(URL, "text/html", forms=found)):
        assert 0.5 <= form.record()["confidence"] <= 1
