"""The Flask application: its pages, what their templates may call, and its error pages."""

import sqlite3
from urllib.parse import quote, unquote, urlencode

from flask import Flask, g, request
from werkzeug.exceptions import HTTPException

from focused.core.errors import Failure, Mistake
from focused.core.terminal import printable
from focused.core.urls import without_passwords
from focused.documents.countries.names import country_name
from focused.reports.chart import pie
from focused.reports.filters import OTHER
from focused.search.printing import age, counted
from focused.search.professions import profession_names
from focused.storage.warc import timestamp
from focused.ui import account_pages, crawls, guard, search_pages
from focused.ui.errors import error_page
from focused.ui.prose import prose
from focused.ui.site import Site

MAX_REQUEST = 1 << 20  # bytes


def create_app(site: Site) -> Flask:
    app = Flask(__package__ or __name__)
    app.config.update(MAX_CONTENT_LENGTH=MAX_REQUEST, MAX_FORM_MEMORY_SIZE=MAX_REQUEST)
    app.extensions["focused"] = site
    guard.protect_forms(app, site)
    for module in (guard, search_pages, account_pages, crawls):
        app.register_blueprint(module.blueprint)
    app.context_processor(lambda: {"site": site, "me": g.get("visitor")})
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(pie=pie, professions=profession_names, this_page=this_page, OTHER=OTHER)
    app.jinja_env.filters.update(age=age, counted=counted, country=country_name, href=href, address=address)
    app.jinja_env.filters.update(number="{:,}".format, percent="{:.0%}".format, sentence=sentence, prose=prose, day=day)
    app.jinja_env.filters.update(without_passwords=without_passwords)
    for kind in (HTTPException, Mistake, Failure, OSError, sqlite3.Error):
        app.register_error_handler(kind, error_page)
    return app


def this_page(**changes: object) -> str:
    """The address of the page being shown, with some parameters changed. None leaves one out."""
    given = {name: value for name, value in (request.args.to_dict() | changes).items() if value is not None}
    return f"{quote(request.path)}?{urlencode(given)}".removesuffix("?")


def href(url: str) -> str:
    """What a crawled page gave can become a link only if it leads to the web."""
    return url if url.startswith(("http://", "https://")) else "#"


def address(url: str) -> str:
    """A URL for reading."""
    host, _, path = (url.partition("://")[2] or url).partition("/")
    return printable(f"{host}/{unquote(path)}".removesuffix("/"), 200)


def day(moment: float | str) -> str:
    """From seconds since 1970, or from ISO 8601."""
    return (moment if isinstance(moment, str) else timestamp(moment))[:10]


def sentence(text: str) -> str:
    text = text[:1].upper() + text[1:]
    return text if text.endswith((".", "?", "!")) else f"{text}."
