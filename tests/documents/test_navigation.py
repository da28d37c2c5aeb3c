import pytest

from tests.support.reading import PROSE, reading, urls


@pytest.mark.parametrize(
    ("markup", "found"),
    [
        ('<link rel="Next" href="?page=2"><link rel=stylesheet href=/a.css>', ["/dir/page?page=2"]),
        ('<object data="/a.pdf"></object><embed src="/b.pdf"><object data=/logo.svg></object>', ["/b.pdf", "/a.pdf"]),
        ("""<tr onclick="document.location.href = 'row?id=1'"><button onclick="location.assign('/b')">""", ["/b"]),
        ("""<table><tr onclick="document.location.href = 'row?id=1'"><td>One</table>""", ["/dir/row?id=1"]),
        ("""<a href="JavaScript:void(window.open('/a','w','width=3'))">A</a>""", ["/a"]),
        ("""<a href="javascript:openPopup('help.html', 'big')">A</a>""", ["/dir/help.html"]),
        ("<table><tr data-href=/a><td>One</table><style data-href=/a.css></style>", ["/a"]),
        (
            "<select onchange=go(this)><option value=''>Choose<option value=/a>A<option value=b.php?id=1>B",
            ["/a", "/dir/b.php?id=1"],
        ),
        (
            "<select name=size onchange=price()><option value=1/2><option value=12.5><option value=Europe/Oslo>",
            [],
        ),
        ("<iframe src=about:blank data-src=/lazy></iframe><turbo-frame src=/part></turbo-frame>", ["/lazy", "/part"]),
        (
            "<iframe src=/js/viewer.html?file=..%2FRate%20card.pdf></iframe>",
            ["/js/viewer.html?file=..%2FRate%20card.pdf", "/Rate%20card.pdf"],
        ),
        (
            "<a href='/gview?embedded=true&url=http://example.org/a.docx'>A</a>",
            ["/gview?embedded=true&url=http://example.org/a.docx", "/a.docx"],
        ),
        ("<button hx-get=/more>More</button><button hx-get=/drop hx-confirm=Sure?>Drop</button>", ["/more"]),
        ("<form><select name=folder><option value=/home>Home</select></form>", []),
        ("""<b onclick="location = '/item?id=' + id">A</b><b onclick="location = `/item/${id}`">B</b>""", []),
        ("""<b onclick="track('/event/click'); xhr.open('GET', '/data'); geolocation = '/x'">A</b>""", []),
        ("""<b onclick="if (confirm('Sure?')) location = '/delete'">A</b>""", []),
        ("<script>if (innerWidth < 600) location = '/mobile'</script>", []),
    ],
)
def test_links_other_than_anchors(markup, found):
    document = reading(f"<p>{PROSE}</p>{markup}")
    assert (sorted(urls(document)), document.redirect) == (sorted(found), None)


@pytest.mark.parametrize(
    ("markup", "found", "redirects"),
    [
        ('<script>// location = "/old"\nwindow.location.href = "http:\\/\\/example.org\\/a";</script>', ["/a"], True),
        ("<script>setTimeout(function () { top.location.replace('/a') }, 500)</script><a href=/a>Go</a>", ["/a"], True),
        ("""<body onload="location = '/a'">""", ["/a"], True),
        ("""<meta http-equiv=refresh content="2;url='/a'">Moved""", ["/a"], True),
        ("<script>if (german) location = '/de'; else location = '/en'</script>", ["/de", "/en"], False),
        ("<div id=app></div><script>token || (location = '/login')</script>", ["/login"], False),
        ('<noscript><meta http-equiv=refresh content="0;url=/plain"></noscript><div id=app></div>', ["/plain"], False),
        ('<meta http-equiv=refresh content="600;url=/later"><p>High water is at noon.', ["/later"], False),
    ],
)
def test_pages_that_send_the_browser_on(markup, found, redirects):
    document = reading(markup)
    assert (urls(document), document.redirect) == (found, f"http://example.org{found[0]}" if redirects else None)


def test_link_headers_and_contradictory_canonical_addresses():
    document = reading(PROSE, headers={"link": '</2>; rel="next", </own>; rel=canonical, </a.css>; rel=preload'})
    assert (urls(document), document.canonical) == (["/2"], "http://example.org/own")
    assert reading("<link rel=canonical href=/a><link rel=canonical href=/b>").canonical is None
