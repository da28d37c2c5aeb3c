import pytest

from focused.documents.permissions import from_rsl, from_tdmrep
from tests.support.reading import PROSE, reading

BY = "https://creativecommons.org/licenses/by/4.0/"


@pytest.mark.parametrize(
    ("markup", "header", "noindex", "nofollow"),
    [
        ('<meta name="ROBOTS" content="NoIndex, follow">', "", True, False),
        ("<meta name=robots content=index><meta name=focused content=none>", "", True, True),
        ("<meta name=otherbot content=noindex>", "", False, False),
        ('<meta name=robots content="max-image-preview: none">', "", False, False),
        ("", "otherbot: noindex, nofollow", False, False),
        ("", "otherbot: noindex\nnofollow", False, True),
        ("", "otherbot: nofollow, Focused: noindex", True, False),
        ("", "unavailable_after: Friday, 25 Jun 2100 15:00:00 PST, noindex", True, False),
    ],
)
def test_robots_rules(markup, header, noindex, nofollow):
    document = reading(markup, headers={"x-robots-tag": header})
    assert (document.noindex, document.nofollow) == (noindex, nofollow)


@pytest.mark.parametrize(
    ("markup", "published"),
    [
        ('<meta property="article:published_time" content="2024-03-05T23:00:00-05:00">', "2024-03-05"),
        ('<script type="application/ld+json">{"datePublished": "2024-03-05"}</script>', "2024-03-05"),
        ('<meta name=citation_date content="2024/3/5">', "2024-03-05"),
        ('<meta name=DC.date content="05.03.2024">', "2024-03-05"),
        ('<meta name=date content="Tue, 05 Mar 2024 10:00:00 GMT">', "2024-03-05"),
        ('<meta name=date content="March 5, 2024">', "2024-03-05"),
        ('<time datetime=2020-01-01></time><time class=published datetime="2024-03-05">', "2024-03-05"),
        ("<time datetime=2020-01-01></time><time datetime=2021-01-01>", None),
        ('<meta name=date content="2024-02-31">', None),
        ('<meta name=date content="0001-01-01">', None),
    ],
)
def test_publication_date(markup, published):
    assert reading(markup).published == published


@pytest.mark.parametrize(
    ("markup", "headers", "licence"),
    [
        (f'<link rel=license href="{BY}">', {}, BY),
        (f'<a rel="license noopener" href="{BY}">Terms</a>', {}, BY),
        (f'<script type="application/ld+json">{{"license": {{"url": "{BY}"}}}}</script>', {}, BY),
        ('<meta name="DC.rights" content="Public domain">', {}, "Public domain"),
        (f'<p>{PROSE}<footer><a href="{BY}">CC BY</a></footer>', {}, BY),
        (f'<p>{PROSE} Photograph: <a href="{BY}">CC BY</a>', {}, None),
        ("", {"link": f'</a.css>; rel=preload, <{BY}>; rel="license"'}, BY),
    ],
)
def test_licence(markup, headers, licence):
    assert reading(markup, headers=headers).licence == licence


@pytest.mark.parametrize(
    ("markup", "headers", "reserved"),
    [
        ("", {}, None),
        ("<meta name=tdm-reservation content=0>", {}, False),
        ("<meta name=tdm-reservation content=1>", {"tdm-reservation": "0"}, True),
        ("<meta name=robots content=noai>", {}, True),
        ("", {"tdm-reservation": "1"}, True),
        ("", {"content-usage": "train-ai=n"}, True),
    ],
)
def test_mining_opt_out(markup, headers, reserved):
    assert reading(markup, headers=headers).tdm_reserved is reserved


def test_a_site_wide_opt_out():
    rules = b'[{"location": "/open/*.pdf$", "tdm-reservation": 0}, {"location": "/open", "tdm-reservation": 1}, 7]'
    answers = [from_tdmrep(rules, f"http://example.org{path}") for path in ("/open/a.pdf", "/open/a.pdf?x", "/else")]
    assert answers == [{"tdm": True}, {"tdm": False}, {}]
    assert from_tdmrep(b"<html>Not found", "http://example.org/") == {}


def test_every_signal_in_headers_is_recorded_and_a_refusal_wins():
    headers = {"content-signal": "search=yes, ai-train=yes, ai-input=no", "content-usage": "train-ai=y\ntrain-ai=n"}
    assert reading("", headers=headers).permissions == {"search": True, "ai-train": False, "ai-input": False}


def test_rsl_terms():
    terms = b"""<rsl xmlns="https://rslstandard.org/rsl">
        <content url="/"><license><prohibits type="usage">ai-all</prohibits></license></content>
        <content url="/open/"><license><permits type="usage">all</permits><prohibits type="usage">ai-index</prohibits>
            <permits type="user">education</permits><payment type="attribution"/></license></content>
        <content url="https://example.org/paid/*">
            <license><permits type="usage">search</permits></license>
            <license><permits type="usage">ai-train</permits><payment type="purchase"/></license></content>
        <content url="https://example.net/"><license><permits type="usage">all</permits></license></content></rsl>"""
    refused = {"ai-train": False, "ai-input": False, "ai-index": False}
    assert [from_rsl(terms, f"http://example.org{path}") for path in ("/x", "/open/x", "/paid/x")] == [
        refused,
        {"search": True, "ai-train": True, "ai-input": True, "ai-index": False},
        {"search": True, **refused},
    ]
    assert from_rsl(b"", "http://example.org/") == from_rsl(b"<p>Terms", "http://example.org/") == {}
