import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from focused.core.reasons import Reason, Refused
from focused.documents.listings import read_listing
from tests.support.needs import shared

URL = "http://example.org/sitemap.xml"
SITEMAP = (
    "<urlset><!-- <url><loc>/no</loc></url> --><url><loc> /a?x=1&copy=2&amp;y=é </loc>"
    "<image:image><image:loc>/a.jpg</image:loc></image:image></url><url><loc>/b</loc></url></urlset>"
)


def test_the_public_set():
    folder = shared("sets", "sitemaps")
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        listing = read_listing(URL, (folder / name).read_bytes())
        assert {"kind": listing.kind, "count": len(listing.links), "first": listing.links[0].url} == expected, name
        assert listing.is_index == (expected["kind"] == "sitemapindex")


@pytest.mark.parametrize(
    "body",
    [
        SITEMAP.encode(),
        SITEMAP.encode("utf-16"),
        f'\n<?xml version="1.0" encoding="ISO-8859-1"?>{SITEMAP}'.encode("latin-1"),
        gzip.compress(gzip.compress(SITEMAP.encode())),
        SITEMAP.replace("</urlset>", "<url><loc>/cut-o").encode(),
        "# pages\rhttp://example.org/a?x=1&copy=2&y=é\r http://example.org/b \r".encode(),
    ],
    ids=range(6),
)
def test_a_sitemap_however_it_is_saved(body):
    links = read_listing(URL, body).links
    assert [link.url for link in links] == ["http://example.org/a?x=1&copy=2&y=%C3%A9", "http://example.org/b"]


@pytest.mark.parametrize(
    "feed",
    [
        "<rss><channel><link>/</link><item><title>Reefs &amp; us</title><link>/a</link>"
        "<description><![CDATA[<p>On <b>coral</b></p>]]></description></item></channel></rss>",
        '<feed><entry><title>Reefs &amp; us</title><link rel="edit" href="/e"/><link href="/a"/>'
        "<summary>On &lt;b&gt;coral&lt;/b&gt;</summary></entry></feed>",
    ],
)
def test_feeds_describe_their_links(feed):
    [link] = read_listing(URL, feed.encode()).links
    assert (link.url, link.anchor, link.context) == ("http://example.org/a", "Reefs & us", "On coral")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"<html><body>Not found", Reason.UNWANTED_TYPE),
        (b"", Reason.UNWANTED_TYPE),
        (b"\x1f\x8b" + bytes(range(99)), Reason.BROKEN_FILE),
        (gzip.compress(bytes(61_000_000), 1), Reason.TOO_COMPLEX),
    ],
    ids=range(4),
)
def test_what_is_no_listing(body, reason):
    with pytest.raises(Refused) as refusal:
        read_listing(URL, body)
    assert refusal.value.reason is reason


PIECES = [
    "<url>",
    "</url>",
    "<loc>",
    "</loc>",
    "<![CDATA[",
    "]]>",
    "<!--",
    "&#xD800;",
    "&#0;",
    "http://",
    "/a",
    "<title>",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=5, max_size=40))
def test_any_sitemap_gives_sound_links(pieces):
    for link in read_listing(URL, f"<urlset>{''.join(pieces)}".encode()).links:
        assert link.url.startswith("http://")
        assert b"\0" not in (link.url + link.anchor).encode()
