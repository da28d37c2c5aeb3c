"""What the tabs of a crawl share: the blueprint, its access rule, and the frame around a tab."""

from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from focused.operations.curator import StillWorking
from focused.ui.site import crawl_named, site, visitor

blueprint = Blueprint("crawls", __name__, url_prefix="/crawls")

POLL = 1000  # milliseconds
PAGE_SIZE = 30
OWNERS_PAGES = ("crawls.questions", "crawls.clusters", "crawls.topic")
BEFORE_BEGINNING = ("crawls.watch", "crawls.stop", "crawls.delete")

Page = Response | str | tuple[str, int]


@blueprint.before_request
def only_the_owner_changes() -> None:
    if (request.method == "POST" or request.endpoint in OWNERS_PAGES) and not visitor().may_crawl:
        abort(403, "On this server only the owner starts, steers and reviews crawls.")


@blueprint.before_request
def only_crawls_that_have_begun() -> Response | None:
    """The overview tells how any other crawl stands."""
    if not (name := (request.view_args or {}).get("name")) or request.endpoint in BEFORE_BEGINNING:
        return None
    return None if crawl_named(name).overview() else to("watch", name)


@blueprint.errorhandler(StillWorking)
def still_working(error: StillWorking) -> Page:
    if request.method == "POST":
        return redirect(request.path, 303)
    return tab("working.html", (request.view_args or {})["name"], doing=str(error), poll=POLL // 4)


def tab(template: str, name: str, **parts: Any) -> str:
    """The page follows the crawl while that runs. A `poll` among the parts sets how often."""
    launch, crawl = site().runner.running(name), crawl_named(name).overview() or abort(404)
    parts["poll"] = parts.get("poll") or POLL * bool(launch or crawl.running)
    return render_template(f"crawls/{template}", crawl=crawl, launch=launch, **parts)


def to(endpoint: str, name: str, **parameters: Any) -> Response:
    return redirect(url_for(f"crawls.{endpoint}", name=name, **parameters), 303)
