import pytest

from focused.documents.reservations import reserved_by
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
    answers = [reserved_by(rules, f"http://example.org{path}") for path in ("/open/a.pdf", "/open/a.pdf?x", "/else")]
    assert answers == [False, True, None]
    assert reserved_by(b"<html>Not found", "http://example.org/") is None
