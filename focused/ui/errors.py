"""The page that reports an error."""

from flask import render_template
from werkzeug import Response
from werkzeug.exceptions import HTTPException, NotFound

from focused.core.errors import Mistake, describe
from focused.operations.workspace import UnknownCrawl


def error_page(error: Exception) -> Response:
    if isinstance(error, UnknownCrawl):
        error = NotFound("There is no crawl of that name.")
    if isinstance(error, HTTPException):
        status, title, message = error.code or 500, error.name, error.description or ""
        headers = [(name, value) for name, value in error.get_headers() if name != "Content-Type"]
    else:
        status, title = (400, "That cannot be done") if isinstance(error, Mistake) else (503, "That did not work")
        message, headers = describe(error), []
    page = render_template("error.html", title=title, message=message)
    return Response(page, status, headers, "text/html")
