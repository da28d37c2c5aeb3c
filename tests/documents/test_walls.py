import pytest

from focused.core.reasons import Reason
from focused.documents.html.walls import is_challenge
from tests.support.reading import PROSE, reading

LOGIN = "<form method=post><input name=user><input type=password name=secret><button>Go</button></form>"
MENU = "<nav>" + "".join(f'<a href="/{n}">Department {n}</a>' for n in range(40)) + "</nav>"
WALLS = {
    Reason.BOT_CHALLENGE: [
        "<title>Just a moment...</title><noscript>Enable JavaScript and cookies to continue</noscript>",
        "<title>example.org</title><p>Please verify you are a human.",
        "<title>Attention Required! | Shield</title><h1>Sorry</h1><p>" + "Your request was blocked for safety. " * 20,
        '<title>example.org</title><script src="https://ct.captcha-delivery.com/c.js"></script>',
        "<h1>Checking your browser before accessing example.org</h1>",
        f"<title>Making sure you're not a bot!</title><script id=anubis_challenge></script><p>{PROSE * 2}",
    ],
    Reason.CONSENT_WALL: [
        "<title>Before you continue</title><p>" + "We use cookies and data to deliver our services. " * 25,
        "<title>News</title><p>Wir verwenden Cookies für Werbung.<form><button>Alle akzeptieren</button></form>",
        "<title>Reefs</title><div id=consent><h2>Privacy</h2><p>"
        + "We and our partners use cookies to personalise adverts. " * 15
        + "<button>Accept all</button></div>",
    ],
    Reason.LOGIN_WALL: [
        f"<title>Sign in - Reef Club</title>{MENU}{LOGIN}",
        f"<title>Reef Club</title>{LOGIN}",
        f"<title>Iniciar sesión</title>{LOGIN}",
        "<title>Reefs</title><h1>Reefs</h1><p>You must be logged in to view this page.",
        "<title>Reefs</title><p>Please log in or register to continue reading.",
    ],
    Reason.SOFT_404: [
        f"<title>Page not found | Reef Club</title>{MENU}<p>Try the search.",
        f"<title>Reef Club</title>{MENU}<h1>Oops! That page can’t be found.</h1>",
        f"<title>Reef Club</title><h1>Reef Club</h1><h2>404</h2>{MENU}",
        "<title>404 Not Found</title>",
        "<p>Sorry, the page you are looking for does not exist.",
        "<title>Página no encontrada</title>",
        "<h1>ページが見つかりません</h1>",
    ],
    Reason.PARKED: [
        "<title>reefs.example is for sale</title><a href=/1>Reef holidays</a>",
        "<title>reefs.example</title><p>This domain may be for sale. Related searches: reefs",
        "<title>Welcome to nginx!</title><p>If you see this page, the server works.",
    ],
}


@pytest.mark.parametrize(("reason", "markup"), [(reason, page) for reason, pages in WALLS.items() for page in pages])
def test_walls_are_named(reason, markup):
    document = reading(markup)
    assert (document.wall, document.is_shell) == (reason, False)


@pytest.mark.parametrize(
    "markup",
    [
        f"<title>Reefs</title><aside>{LOGIN}</aside><p>{PROSE}",
        f"<title>Reefs</title><p>{PROSE}<div class=cookie-notice>We use cookies.<button>Accept</button></div>",
        f"<title>Reefs</title><p>{PROSE}<p>You must be logged in to post a comment.",
        f"<title>Access denied</title><p>{PROSE * 3}",
        f"<title>How to mend a page not found error</title><p>{PROSE * 2}",
        f"<title>Page not found: a history</title><p>{PROSE * 10}",
        "<title>Reefs</title><form><input name=user><input type=password name=secret><input name=q></form>",
        "<title>Room 404</title><p>The reef lab has moved here.",
        "<title>Item 404</title><h1>404</h1><p>" + PROSE,
        "<title>Oat cookies</title><p>We bake our cookies for ten minutes. Allow them to cool.",
        "<title>Reefs not found on charts</title><p>Three were seen in May.",
        "<title>Access denied</title><p>The path to the reef is closed until June, while the turtles nest.",
        "<title>Just a moment</title><p>A wave lifts, hangs over the coral, and is gone before the shutter.",
        "<title>Masks</title><p>A mask of clear silicone, for narrow faces. Dealers: sign in to see prices.",
        "<title>Sea stars</title><p>Cut the dough into stars with a cookie cutter. We use cookie stamps for the arms.",
        f"<title>Members of the club</title><p>Ada Reed and Tom Wrasse dive here on Sundays.<aside>{LOGIN}</aside>",
        f'<title>What is your range?</title><div style="display: none">{LOGIN}</div>',
        "<title>Tides</title><script>window.awsWafCookieDomainList = []</script><p>High water is at noon.",
        "<title>Write to us</title><p>The reef lab answers letters within a week.<div id=px-captcha></div>",
        "<title>Reefs</title><div id=root></div><p>We use cookies.<button>Accept</button><script src=a.js></script>",
        "<title>Reefs</title><img src=1.jpg><img src=2.jpg><img src=3.jpg><p>This site uses cookies.",
    ],
)
def test_ordinary_pages_are_no_walls(markup):
    assert reading(markup).wall is None


@pytest.mark.parametrize(
    ("status", "headers", "body", "expected"),
    [
        (202, {"x-amzn-waf-action": "challenge"}, b"", True),
        (405, {"x-amzn-waf-action": "captcha"}, b"", True),
        (429, {"x-vercel-mitigated": "challenge"}, b"", True),
        (403, {"x-datadome": "protected"}, b"", True),
        (503, {}, b"<script>window._cf_chl_opt = {}</script>", True),
        (200, {"x-datadome": "protected"}, b"<p>Reefs", False),
        (404, {"x-datadome": "protected"}, b"", False),
        (403, {"server": "cloudflare"}, b"", False),
    ],
)
def test_firewalls_are_told_by_status_and_headers(status, headers, body, expected):
    assert is_challenge(status, headers, body) is expected


@pytest.mark.parametrize(
    ("markup", "is_shell"),
    [
        ("<div id=root></div><script src=app.js></script>", True),
        ("<body><noscript>You need to enable JavaScript to run this app.</noscript><script src=a.js></script>", True),
        (f"{MENU}<div id=app></div><script type=module src=app.js></script>", True),
        ("<h1>Reefs</h1><p>Loading…</p><a href=/>Home</a><script>load()</script>", True),
        ("<p>Back soon.", False),
        ("<p>Back soon. <a href=/>Home</a><script src=count.js></script>", False),
        ('<div id=root></div><script type="application/ld+json">{}</script>', False),
        (f"<div id=root><p>{PROSE}</div><script src=app.js></script>", False),
    ],
)
def test_shells(markup, is_shell):
    assert reading(markup).is_shell is is_shell
