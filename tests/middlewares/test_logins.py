import gzip
import json
from base64 import b64encode

import pytest

from focused.core.errors import Mistake
from focused.core.logins import read_logins
from tests.support.needs import program
from tests.support.web import A, B, C, html, page, plain, reply

PASSWORD, KEY, SESSION, RENEWED = "correct horse", "key-4f9a7c21", "s3ss10n-0123456789", "r3n3w3d-0123456789"
BASIC = b64encode(f"ada:{PASSWORD}".encode()).decode()
COOKIES = f"""# Netscape HTTP Cookie File
#HttpOnly_.example.org\tTRUE\t/\tFALSE\t0\tsession\t{SESSION}
a.example.org\tFALSE\t/\tFALSE\t1\told\tgone
b.example.net\tFALSE\t/\tFALSE\t0\tother\tof-another-site
"""


def everything_in(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return b"".join(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in files)


def test_credentials_go_to_their_domain_and_nowhere_else(web, crawl):
    (crawl.folder / "cookies.txt").write_text(COOKIES)
    (crawl.folder / "logins.toml").write_text(f"""
        ["{A}"]
        user = "ada"
        password = "${{SECRET}}"
        headers = {{ x-api-key = "{KEY}" }}
        cookies = "cookies.txt"
        [c.example.com]
        headers = {{ x-api-key = "{KEY}" }}
    """)
    neighbours = [
        "http://sub.a.example.org/",
        "http://a.example.org:8080/",
        "http://a.example.org.example.net/",
        f"{C}/",
    ]

    def echo(request):
        told = [PASSWORD, *(request.headers[name] for name in ("Authorization", "X-Api-Key", "Cookie"))]
        body = html(*(f"{B}/?leak={each}" for each in told), body=f"<p>{' '.join(told)}")
        return reply(200, gzip.compress(body.encode()), Content_Encoding="gzip", X_Echo=told[1])

    web.pages = {
        f"{A}/robots.txt": reply(302, Location=f"{B}/robots.txt"),
        f"{A}/": reply(
            200, html("/out", "/echo", "/logout", *neighbours), Set_Cookie=f"session={RENEWED}; Domain=example.org"
        ),
        f"{A}/out": reply(302, Location=f"{B}/landing?key={KEY}"),
        f"{A}/echo": echo,
    }
    web.otherwise = lambda url: page()
    crawl.env["SECRET"] = PASSWORD

    result = crawl("FOCUSED_LOGINS=logins.toml", "LOG_LEVEL=DEBUG", "COOKIES_DEBUG=1")

    sent = {hit.url: hit.headers for hit in web.hits}
    assert (sent[f"{A}/"]["Authorization"], sent[f"{A}/"]["X-Api-Key"]) == (f"Basic {BASIC}", KEY)
    assert (sent[f"{A}/"]["Cookie"], sent[f"{A}/echo"]["Cookie"]) == (f"session={SESSION}", f"session={RENEWED}")
    assert {f"{A}/echo", *neighbours} <= set(result.kept)
    assert any("leak" in url for url in sent)
    elsewhere = json.dumps({url: headers for url, headers in sent.items() if not url.startswith(f"{A}/")})
    written = everything_in(crawl.out) + result.said.encode() + elsewhere.encode()
    secrets = (PASSWORD, "correct%20horse", BASIC.rstrip("="), KEY, SESSION, RENEWED, "of-another-site")
    assert [secret for secret in secrets if secret.encode() in written] == []
    assert result.said.count("c.example.com is not sent over plain HTTP") == 1


def test_a_seeds_password_is_used_and_an_ended_session_is_said_once_and_resumed(web, crawl):
    allowed = [3]

    def guarded(url):
        def answer(request):
            allowed[0] -= 1
            if request.headers["Authorization"] == f"Basic {BASIC}" and allowed[0] >= 0:
                return page(*(f"/{n}" for n in range(14)))
            form = reply(200, "<title>Sign in</title><form><input type=password></form>")
            return (form, reply(401), reply(302, Location=f"/account/login?next={url}"))[allowed[0] % 3]

        return answer

    web.otherwise = guarded
    seeds = "http://ada:correct%20horse@a.example.org/"
    result = crawl(seeds=seeds)
    assert (len(result.kept), result.said.count("seems to have ended")) == (3, 1)
    assert b"horse" not in everything_in(crawl.out) + result.said.encode()
    assert "not accepted" in crawl(seeds=seeds).said
    allowed[0] = 100
    result = crawl(seeds=seeds)
    assert (len(result.kept), "Renew" in result.said) == (15, False)


def logins(tmp_path, text, cookies=""):
    (tmp_path / "cookies").write_text(cookies, newline="")
    (tmp_path / "logins.toml").write_text(text)
    return read_logins(str(tmp_path / "logins.toml"))


@pytest.mark.parametrize(
    "cookies",
    [
        COOKIES,
        "\ufeff" + COOKIES.replace("\t", "    ").replace("\n", "\r\n").partition("\n")[2],
        json.dumps([{"domain": "example.org", "hostOnly": False, "name": "session", "value": SESSION}]),
        json.dumps({"cookies": [{"domain": ".example.org", "expires": -1, "name": "session", "value": SESSION}]}),
    ],
)
def test_cookie_files(tmp_path, cookies):
    [login] = logins(tmp_path, "[a.example.org]\ncookies = 'cookies'", cookies)
    assert login.cookies == [(".example.org", "/", False, 0, "session", SESSION)]


@pytest.mark.parametrize(
    ("text", "cookies", "cause"),
    [
        ("['example.org']\nuser = 'ada'\npassword = hunter2", "", "line 3"),
        ("password = 'hunter2'", "", "must begin with the domain"),
        ("['*.co.uk']\nuser = 'ada'\npassword = 'hunter2'", "", "strangers"),
        ("['example.org']\nuser = 'ada'\npasword = 'hunter2'", "", "did you mean 'password'"),
        ("['example.org']\npassword = 'hunter2'", "", "together"),
        ("['example.org']\nuser = 'ada'\npassword = '${NO_SUCH_NAME}'", "", "NO_SUCH_NAME"),
        ('["example.org"]\nheaders = { Key = "hunter2\\r\\nHost: x" }', "", "one line"),
        ("['example.org']\ncookies = 'cookies'", "session=hunter2", "line 1"),
        ("['example.com']\ncookies = 'cookies'", COOKIES, "no cookie for example.com"),
        ("['example.org']\ncookies = 'cookies'", "example.org FALSE / FALSE 1 session hunter2", "expired"),
    ],
)
def test_mistakes_are_named_without_the_secret(tmp_path, text, cookies, cause):
    with pytest.raises(Mistake, match=cause) as mistake:
        logins(tmp_path, text, cookies)
    assert "hunter2" not in str(mistake.value)


def test_only_a_domains_own_scripts_act_as_the_user(web, crawl):
    program("chromium")
    script = f"<script>fetch('{A}/data?from=' + location.host); fetch('{B}/data?from=' + location.host)</script>"
    web.pages = {f"{A}/": page(f"{B}/", body=script), f"{B}/": page(body=script)}
    web.otherwise = lambda url: plain("")
    crawl("FOCUSED_RENDER=always", seeds="http://ada:correct%20horse@a.example.org/")
    sent = {hit.url: "Authorization" in hit.headers for hit in web.hits if "/data" in hit.url}
    assert (len(sent), [url for url in sent if sent[url]]) == (4, [f"{A}/data?from=a.example.org"])
