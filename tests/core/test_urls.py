import pytest
from hypothesis import given
from hypothesis import strategies as st

from focused.core.urls import canonical, is_logout, is_social_action, key_of, media_kind, unwrap


@pytest.mark.parametrize(
    ("written", "url"),
    [
        ("HTTP://User:pw@Example.ORG:80/a/../b#top", "http://example.org/b"),
        ("//bücher.example/é", "http://xn--bcher-kva.example/%C3%A9"),
        ("/a;jsessionid=1F?utm_source=x&id=7&PHPSESSID=2", "http://example.org/a?id=7"),
        ("/%7euser/%2f", "http://example.org/~user/%2F"),
        (
            "/talk?session_id=12&SessionID=spring-2024&sid=7&cfid=3",
            "http://example.org/talk?session_id=12&SessionID=spring-2024&sid=7&cfid=3",
        ),
        (f"/t;sessionid=4?id=1&session_id={'3f' * 16}&CFID=5&CFTOKEN=6", "http://example.org/t;sessionid=4?id=1"),
        *((f"/{route}", f"http://example.org/{route}") for route in ("#/owls", "#!owls", "#!/owls?page=2")),
        *((f"/{fragment}", "http://example.org/") for fragment in ("#/", "#!", "#!/")),
        ("javascript:go()", None),
        ("http://[bad", None),
    ],
)
def test_canonical(written, url):
    assert canonical(written, "http://example.org/") == url


@given(st.text("/\\.:@?&#!%2eE5;= aé\0[", max_size=20))
def test_a_canonical_url_stays_as_it_is(written):
    url = canonical(written, "http://example.org/")
    assert url is None or canonical(url) == url


def test_twins_share_a_key():
    assert key_of("http://example.org/a") == key_of("https://www.example.org/a") != key_of("http://example.org/b")


@pytest.mark.parametrize(
    "copy",
    [
        "https://web.archive.org/web/20080101120000/http://example.org/a?b=1",
        "https://web.archive.org/web/2008id_/http:/example.org:80/a?b=1",
        "https://web.archive.org/web/20080101/example.org/a?b=1",
        "https://archive.today/2013.01.02-030405/http://example.org/a?b=1",
        "https://www.webcitation.org/5abc?url=http%3A%2F%2Fexample.org%2Fa%3Fb%3D1",
        "https://webarchive.nationalarchives.gov.uk/ukgwa/20100101/http://example.org/a?b=1",
        "https://web.archive.org/web/2020/https://archive.is/2013/http://example.org/a?b=1",
    ],
)
def test_archive_copies_are_unwrapped(copy):
    assert unwrap(copy) == "http://example.org/a?b=1"


@pytest.mark.parametrize(
    "url",
    ["https://archive.org/details/reefs", "https://archive.is/AbCdE", "http://example.org/web/2008/http://a.example/"],
)
def test_other_urls_are_not(url):
    assert unwrap(url) == url


def test_logout_links():
    links = (
        *("logout|", "users/sign_out|", "Account/LogOff?next=/|", "logout.php|", "wp-login.php?action=logout|"),
        *(
            "w/index.php?title=Special:UserLogout|",
            "wiki/Special:UserLogout|",
            "?logout=1|",
            "bye|Log out",
            "x|Abmelden",
        ),
    )
    pages = (
        *("how-to-log-out|How to log out", "catalog-outlet|", "blogout|", "search?q=logout|", "wiki/Sign-off|Sign-off"),
        *("docs/auth/signout|Signout", "man3/logout.html|logout", "logout-of-the-nest|", "logouts|"),
    )
    assert [link for link in links + pages if is_logout(*f"http://logout.example/{link}".split("|"))] == list(links)


def test_social_actions():
    actions = (
        *("www.facebook.com/sharer/sharer.php?u=x", "twitter.com/intent/tweet?url=x", "x.com/i/flow/login"),
        *("www.linkedin.com/shareArticle?url=x", "pinterest.com/pin/create/button/", "wa.me/?text=x", "t.me/share/url"),
    )
    pages = ("twitter.com/sharedreefs", "www.reddit.com/r/reefs/", "example.org/share", "netflix.com/login")
    assert [url for url in actions + pages if is_social_action(f"https://{url}")] == list(actions)


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        *(("a.JPG?w=2", "image"), ("a.mp3", "audio"), ("a.webm", "video"), ("a.tar.gz", "other")),
        *(("a.pdf", None), ("view?file=a.jpg", None), ("wiki/File:Reef.jpg", None), ("wiki/Node.js", None), ("", None)),
    ],
)
def test_media_kind(path, kind):
    assert media_kind(f"http://example.zip/{path}") == kind
