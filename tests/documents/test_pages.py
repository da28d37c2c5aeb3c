import pytest
from hypothesis import given
from hypothesis import strategies as st

from focused.core.document import Media
from focused.core.reasons import Reason, Refused
from focused.documents.reading import Options, is_quick
from tests.support.reading import PROSE, reading, urls

MENU = "".join(f'<li><a href="/m{n}">Department {n}</a>' for n in range(8))


def test_main_text_keeps_its_structure_and_leaves_the_margins():
    document = reading(
        f"""<title> Reefs &amp; us </title><nav><ul>{MENU}</ul></nav>
        <div class="cookie-banner"><p>{"We use cookies to measure our audience. " * 30}</div>
        <article><h1>Reefs</h1><p>{PROSE}<p>One <b>li</b>ne<br>and the next<script>hidden()</script>
        <h2>Cover</h2><table><tr><th>Sea<th>1990<th>2020<tr><td>Red<td><td><p>31%</table><pre>a\n  b</pre>
        <div class="shareButtons">Share this</div><h2>Related</h2><ul><li><a href="/r">Kelp forests</a></ul></article>
        <div id="comments"><p>{"What a fine article this is. " * 40}</div><footer>12 Harbour Road</footer>"""
    )
    assert document.title == "Reefs & us"
    assert document.text == (
        f"Reefs\n\n{PROSE}\n\nOne line\nand the next\n\nCover\n\nSea | 1990 | 2020\nRed |  | 31%\n\na\n  b"
    )
    assert "12 Harbour Road" in document.margins
    assert [link.url for link in document.links if link.in_main] == ["http://example.org/r"]


@pytest.mark.parametrize(
    "wrapped",
    [
        '<div class="layout-sidebar-left">{}</div>',
        '<form id="aspnetForm">{}</form>',
        '<div class="post tag-social-media comments-open">{}</div>',
        '<section id="cookie-objects">{}</section>',
        '<div class="comment">{}</div>',
        "<noscript>{}</noscript>",
    ],
)
def test_content_is_found_inside_what_looks_like_a_margin(wrapped):
    assert reading("<body>" + wrapped.format(f"<p>{PROSE}") + f"<ul>{MENU}</ul>").text == PROSE


def test_a_note_among_the_paragraphs_is_no_margin():
    note = PROSE.upper()
    inside = reading(f"<h1>Reefs</h1><p>{PROSE}</p><div class=sidebar><p>{note}</div><p>{PROSE} Again.")
    assert inside.text == f"Reefs\n\n{PROSE}\n\n{note}\n\n{PROSE} Again."
    assert reading(f"<div><p>{PROSE}<p>{PROSE} Again.</div><div class=sidebar><p>{note}</div>").margins == note


def test_a_layout_table_of_the_nineties():
    document = reading(
        "<TABLE><TR><TD><FONT size=2><A HREF=a.html>Home</A><BR><A HREF=b.html>Staff</A>"
        f"<TD><H2>Reefs</H2>{PROSE}<P>{PROSE}"
    )
    assert document.text == f"Reefs\n\n{PROSE}\n\n{PROSE}"
    assert urls(document) == ["/dir/a.html", "/dir/b.html"]


def test_a_hub_is_read_for_its_list():
    document = reading(
        '<nav><a href="/">Home</a></nav><h1>Links</h1><dl><dt><a href="/a">Reef Watch</a><dd>Surveys by divers'
        '<dt><a href="/b">Coral atlas</a></dl>'
    )
    assert document.text == "Links\n\nReef Watch\n\nSurveys by divers\n\nCoral atlas"
    link = document.links[1]
    assert (link.anchor, link.context, link.heading, link.in_main) == (
        *("Reef Watch", "Reef Watch Surveys by divers", "Links", True),
    )


def test_context_is_the_text_around_each_link():
    first, second = reading(f'<p>Kelp <a href="a">here</a>. {PROSE} Tuna <a href="b">here</a>.').links
    assert first.context.startswith("Kelp here. Reefs")
    assert second.context.endswith("starve. Tuna here.")
    assert "Kelp" not in second.context


def test_every_kind_of_link():
    document = reading(
        """<meta http-equiv=Refresh content="0; URL='moved'"><a href=" pic\n"><img alt="A reef" src=r.jpg></a>
        <map><area href=area alt=North></map><iframe src=inner title=Map></iframe>
        <a href=paid rel="ugc nofollow">Buy</a>
        <a href=card><h3>Atolls</h3><p>Rings of coral</p></a><a href=twice></a><a href="twice#x">Lagoons</a>
        <a href="#top">Top</a><a href="mailto:a@example.org">Mail</a><a href="http://[bad">Bad</a><a href>None</a>
        <base href="/late/">""",
        headers={"refresh": "5;url=/header"},
    )
    assert urls(document) == ["/header"] + [
        f"/late/{name}" for name in ("moved", "pic", "area", "inner", "paid", "card", "twice")
    ]
    anchors = ["A reef", "North", "Map", "Buy", "Atolls Rings of coral", "Lagoons"]
    assert [link.anchor for link in document.links[2:]] == anchors
    assert [link.anchor for link in document.links if link.nofollow] == ["Buy"]
    assert document.frames == ["http://example.org/late/inner"]


def test_a_frameset_is_read_with_its_words_for_old_browsers():
    document = reading('<frameset><frame src=menu><noframes><p>Reefs: <a href="plain">enter</a></noframes></frameset>')
    assert (document.text, urls(document)) == ("Reefs: enter", ["/dir/plain", "/dir/menu"])
    assert not document.is_shell


def test_feeds_media_and_forms():
    document = reading(
        """<link rel=alternate type=application/rss+xml href=/feed><img src=/dot.gif width=1>
        <figure><img src="data:," data-src=/a.jpg><figcaption>An atoll</figcaption></figure>
        <video title=Dive><source src=/b.mp4></video>
        <a href=/c.mp3>Whale song</a><form action=/s><input name=q></form>"""
    )
    assert document.feeds == ["http://example.org/feed"]
    assert document.media == [
        Media("http://example.org/a.jpg", "image", "An atoll"),
        Media("http://example.org/b.mp4", "video", "Dive"),
        Media("http://example.org/c.mp3", "audio", "Whale song"),
    ]
    assert [form.action for form in document.forms] == ["http://example.org/s"]


def test_trafilatura_gives_the_text_and_we_the_links():
    pytest.importorskip("trafilatura")
    table = "<table><tr><td>Red</td><td>31</td></tr></table>"
    page = f"<html><body><nav><ul>{MENU}</ul></nav><article><p>{PROSE}</p>{table}</article>"
    document = reading(page, extractor="trafilatura")
    assert document.text.startswith(f"{PROSE}\n\nRed | 31")
    assert len(document.links) == 8


def test_only_small_ordinary_html_is_quick():
    assert is_quick(b"<p>Reefs", {"content-type": "text/html"})
    assert not is_quick(b"<p>Reefs", {"content-type": "text/html"}, Options(extractor="trafilatura"))
    assert not is_quick(b"%PDF-1.4", {"content-type": "text/html"})
    assert not is_quick(b"<div>" * 30_000, {"content-type": "text/html"})


def test_deep_nesting_is_read_up_to_a_limit():
    assert reading("<div>" * 3000 + "Reefs").text == "Reefs"
    with pytest.raises(Refused, match="nested") as refusal:
        reading("<div>" * 100_000 + "Reefs")
    assert refusal.value.reason is Reason.TOO_COMPLEX


def test_markup_that_would_hold_the_parser_for_minutes_is_refused():
    with pytest.raises(Refused, match="attributes"):
        reading("<p " + " ".join(f"a{n}" for n in range(20_000)) + ">")
    with pytest.raises(Refused, match="left open"):
        reading("<p>" + "".join(f"<b id={n}>" for n in range(5000)) + "<p>x" * 5000)
    assert (
        reading(f'<svg><path d="{"1 2 " * 20_000}"/></svg><script>a<b{" + c" * 20_000}</script>Reefs').text == "Reefs"
    )


def test_a_huge_page_is_refused():
    with pytest.raises(Refused, match="over 32 MB"):
        reading(b"<p>" + b"reefs " * 6_000_000)


def test_a_page_with_very_many_links():
    document = reading("".join(f'<a href="/{n}">Reef {n}</a> ' for n in range(15_000)))
    assert len(document.links) == 15_000
    assert "Reef 14998 Reef 14999" in document.links[-1].context


TAGS = "a p div table tr td h1 pre br img base meta form noframes frameset frame svg title script time video source"
ATTRIBUTES = [
    "",
    " href",
    " href=x",
    " src=//[",
    " class=nav",
    " name=robots content",
    " rel=license",
    " datetime=0",
    " alt",
]
SOUP = st.one_of(
    st.builds(
        "<{}{}{}>".format, st.sampled_from(["", "", "/"]), st.sampled_from(TAGS.split()), st.sampled_from(ATTRIBUTES)
    ),
    st.sampled_from(["&#0;", "&#xD800;", "\0", "<!--", "-->", PROSE]),
    st.text(max_size=5),
)


@given(st.lists(SOUP, min_size=10, max_size=60), st.binary(max_size=8))
def test_any_soup_gives_valid_text(pieces, stray):
    document = reading(b"<html>" + "".join(pieces).encode() + stray)
    words = [document.title, document.text, document.margins, *(link.anchor + link.context for link in document.links)]
    assert b"\0" not in "".join(words).encode()
    assert len(set(urls(document))) == len(document.links)
