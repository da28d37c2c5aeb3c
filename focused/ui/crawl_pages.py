"""The dashboard: start, stop and watch crawls; browse their pages and forms; ask why; mark pages."""

import contextlib
import sqlite3
from itertools import islice
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from focused.core.errors import Mistake
from focused.core.seedlists import url_of
from focused.core.values import number
from focused.relevance.classifier.model import FILE_NAME
from focused.relevance.topics.taxonomy import Taxonomy
from focused.reports.chart import chart_of, harvest_curve
from focused.reports.why import explain
from focused.storage.activity import Overview, latest_pages, read_activity, read_overview
from focused.storage.marks import add_mark, read_marks
from focused.storage.reader import CrawlFolder
from focused.ui.guard import local_path
from focused.ui.runner import SPIDERS
from focused.ui.site import folder_named, site, visitor

blueprint = Blueprint("crawls", __name__, url_prefix="/crawls")

POLL = 1000  # milliseconds
NEW_PAGES, PAGE_SIZE = 10, 30


@blueprint.before_request
def only_the_owner_changes() -> None:
    if request.method == "POST" and not visitor().may_crawl:
        abort(403, "On this server only the owner starts, stops and steers crawls.")


def overviews() -> list[Overview]:
    return [overview for folder in site().folders().values() if (overview := _overview(folder))]


@blueprint.route("", methods=["GET", "POST"])
def index() -> Response | tuple[str, int]:
    error = ""
    if request.method == "POST":
        try:
            return redirect(url_for("crawls.watch", name=site().runner.start(request.form)), 303)
        except Mistake as mistake:
            error = str(mistake)
    crawls, topics = overviews(), Taxonomy.load(site().config.taxonomy).names()
    poll = 2 * POLL * any(crawl.running for crawl in crawls)
    page = render_template("crawls.html", crawls=crawls, topics=topics, spiders=SPIDERS, error=error, poll=poll)
    return page, 400 if error else 200


@blueprint.get("/<name>")
def watch(name: str) -> str:
    path, child, trainer = folder_named(name), site().runner.children.get(name), site().trainer
    alive, training = bool(child and child.alive), trainer.is_busy(path)  # first, so that no last change is missed
    error = child and not child.stopped and child.error()
    state = {"name": name, "child": child if alive else None, "error": str(error or "")}
    if not (crawl := _overview(path)):
        return render_template("starting.html", **state, poll=POLL // 2 * alive)
    with CrawlFolder(path) as folder:
        activity, pages = read_activity(folder), latest_pages(folder, NEW_PAGES)
        figures = {"activity": activity, "reasons": folder.reasons().most_common(8)}
    figures["curve"] = chart_of({"": harvest_curve(activity.kept)}).curves[""]
    report, obstacle = trainer.outcome(path)
    classifier = {"training": training, "report": report, "obstacle": obstacle, "trained": (path / FILE_NAME).exists()}
    poll = POLL * (alive or crawl.running or training)
    parts = {"crawl": crawl, "pages": pages, "marks": read_marks(path), "poll": poll}
    return render_template("watch.html", **parts, **state, **figures, **classifier)


@blueprint.get("/<name>/pages")
def pages(name: str) -> str:
    path, page = folder_named(name), _page_number()
    with CrawlFolder(path) as folder:
        rows = latest_pages(folder, PAGE_SIZE + 1, (page - 1) * PAGE_SIZE, only_kept=bool(request.args.get("kept")))
    return _tab("pages.html", path, pages=rows[:PAGE_SIZE], more=rows[PAGE_SIZE:], page=page, marks=read_marks(path))


@blueprint.get("/<name>/forms")
def forms(name: str) -> str:
    path, page = folder_named(name), _page_number()
    with CrawlFolder(path) as folder:
        rows = list(islice(folder.forms(), (page - 1) * PAGE_SIZE, page * PAGE_SIZE + 1))
    return _tab("forms.html", path, forms=rows[:PAGE_SIZE], more=rows[PAGE_SIZE:], page=page)


@blueprint.get("/<name>/why")
def why(name: str) -> str:
    path, typed = folder_named(name), request.args.get("url", "").strip()
    if not (url := url_of(typed)):
        return _tab("why.html", path, error="that is no web address" if typed else "")
    with CrawlFolder(path) as folder:
        return _tab("why.html", path, explanation=explain(folder, url))


@blueprint.post("/<name>/stop")
def stop(name: str) -> Response:
    site().runner.stop(folder_named(name).name)
    return redirect(url_for("crawls.watch", name=name), 303)


@blueprint.post("/<name>/resume")
def resume(name: str) -> Response:
    site().runner.resume(folder_named(name), request.form)
    return redirect(url_for("crawls.watch", name=name), 303)


@blueprint.post("/<name>/marks")
def mark(name: str) -> Response:
    path, url = folder_named(name), url_of(request.form.get("url", ""))
    with CrawlFolder(path) as folder:
        if not url or not folder.last_fetch(url):
            raise Mistake("this crawl has not fetched that page")
    add_mark(path, url, request.form.get("on_topic") == "1")
    site().trainer.request(path)
    if request.headers.get("Prefer") == "return=minimal":  # the page's script shows the mark
        return Response(status=204)
    return redirect(local_path(request.form.get("next")), 303)


def _overview(path: Path) -> Overview | None:
    with contextlib.suppress(Mistake, sqlite3.Error), CrawlFolder(path) as folder:
        return read_overview(folder)
    return None


def _tab(template: str, path: Path, **parts: Any) -> str:
    crawl = _overview(path) or abort(404, "This crawl has not begun.")
    return render_template(template, crawl=crawl, **parts)


def _page_number() -> int:
    return int(number("page", request.args.get("page", 1), int, 1, 10**9))
