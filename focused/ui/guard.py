"""The checks on every request (Host, login and CSRF token), and the security headers of every response."""

import secrets

from flask import Blueprint, Flask, current_app, g, redirect, request, url_for
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug import Response
from werkzeug.exceptions import Forbidden

from focused.search.accounts import SESSION_SECONDS, digest
from focused.search.log import QueryLog
from focused.ui.errors import error_page
from focused.ui.site import Site, Visitor, site

blueprint = Blueprint("guard", __name__)

BROWSER_SECONDS = 400 * 24 * 3600  # the longest that browsers keep a cookie
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # a result's site is not told the query
    "X-Content-Type-Options": "nosniff",
}


def protect_forms(app: Flask, site: Site) -> None:
    """Flask's session holds nothing but the secret behind the browser's CSRF tokens, so they outlast a login."""
    app.config.update(SECRET_KEY=site.secret, SESSION_COOKIE_NAME=_cookie_name("forms", site))
    app.config.update(SESSION_COOKIE_SAMESITE="Lax", SESSION_COOKIE_SECURE=site.exposure.https)
    app.config.update(WTF_CSRF_FIELD_NAME="token", WTF_CSRF_TIME_LIMIT=None, WTF_CSRF_CHECK_DEFAULT=False)
    CSRFProtect(app)


@blueprint.before_app_request
def admit() -> Response | None:
    exposure = site().exposure
    if not exposure.admits(request.headers.get("Host", "")):
        return Response("This server does not answer under that name; see `scrapy ui --url`.\n", 400)
    if request.endpoint == "static":  # the login page needs its style sheet
        return None
    g.browser, session = cookie("browser") or secrets.token_urlsafe(), cookie("session")
    user = site().accounts.user_of(session) if session else None
    g.visitor = Visitor(
        user,
        QueryLog(site().user_db, user.asker if user else f"browser {digest(g.browser)}"),
        may_crawl=not exposure.public or bool(user and user.owner),
    )
    if exposure.public and not user and request.endpoint != "account.login":
        return redirect(url_for("account.login", next=request.full_path if request.method == "GET" else None))
    if request.method not in ("GET", "HEAD", "OPTIONS"):
        if is_from_elsewhere():
            raise CSRFError
        current_app.extensions["csrf"].protect()
    return None


@blueprint.app_errorhandler(CSRFError)
def refuse_form(error: CSRFError) -> Response:
    message = "This form is out of date, or came from another site. Go back, reload the page and try again."
    return error_page(Forbidden(message))


@blueprint.after_app_request
def finish(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    if "browser" in g:
        response.headers["Cache-Control"] = "no-store"
        _set_cookie(response, "browser", g.browser, BROWSER_SECONDS)
    return response


def is_from_elsewhere() -> bool:
    """Another port of this machine is another site too, though it shares our cookies."""
    return request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none")


def cookie(kind: str) -> str:
    return request.cookies.get(_cookie_name(kind, site()), "")


def set_session(response: Response, token: str) -> Response:
    """An empty token logs out."""
    _set_cookie(response, "session", token, SESSION_SECONDS if token else 0)
    return response


def local_path(target: str | None) -> str:
    """Where a form leads back to, if that is a page of ours."""
    is_ours = target and target.startswith("/") and target[1:2] not in ("/", "\\") and target.isprintable()
    return target if target and is_ours else url_for("search.home")


def _set_cookie(response: Response, kind: str, value: str, seconds: int) -> None:
    """SameSite is Lax, or a link from another site would arrive logged out and without its query log."""
    secure = site().exposure.https
    response.set_cookie(_cookie_name(kind, site()), value, seconds, secure=secure, httponly=True, samesite="Lax")


def _cookie_name(kind: str, site: Site) -> str:
    """Servers on two ports of one machine must not overwrite each other's."""
    return f"focused-{kind}-{digest(site.secret.hex())[:8]}"
