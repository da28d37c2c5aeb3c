"""The search box, its results and suggestions, and the query log."""

from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug import Response

from focused.core.errors import Failure
from focused.core.values import number
from focused.reports.filters import FilterError, Filters
from focused.search.engine import SearchResponse
from focused.search.highlight import Highlighter
from focused.search.library import MAX_RESULTS, SearchRequest
from focused.search.professions import profession_of
from focused.search.query import Query
from focused.search.results import FILTER_NAMES
from focused.storage.marks import read_marks
from focused.ui.forms import page_number, require_confirmation
from focused.ui.guard import is_from_elsewhere
from focused.ui.site import crawl_named, site, visitor

blueprint = Blueprint("search", __name__)

INDEXING_TIME = 1.0  # seconds for which a request indexes; the page then shows what there is, and asks again
LIVE_POLL = 150  # milliseconds
HISTORY_PAGE = 50
PARAMETERS = ("q", "crawl", "web", "live", "personal", "any", *FILTER_NAMES)


@blueprint.get("/")
def home() -> str:
    return render_template("home.html", crawls=site().workspace.overviews())


@blueprint.get("/search")
def results() -> Response | str:
    """`web` is 1 for the web, 0 for the crawls only, and `auto` once a miss in the crawls has led to the web."""
    question, args = _question(), request.args
    if not question.query.text:
        return redirect(url_for("search.home"))
    terms, web = question.query.terms, args.get("web", "")
    if terms and web not in ("", "0"):
        return _from_web(question)
    known = site().workspace.folders()
    folders = [crawl_named(args["crawl"]).path] if args.get("crawl") else list(known.values())
    log = None if is_from_elsewhere() else visitor().log
    reply = site().engine.from_crawls(question, folders, log, bool(args.get("refresh")), INDEXING_TIME)
    if reply.unanswered and terms and not question.any_term:
        if site().engine.can_search_web and not web and not args.get("crawl"):
            return redirect(search_url(web="auto"))
        if len(terms) > 1:
            return redirect(search_url(any=1))
    marks = {name: read_marks(known[name]) for name in {hit.crawl for hit in reply.answer.hits} if name in known}
    failed = site().live_searches.find(args.get("live", ""), question, visitor().log)
    return _page(
        question, reply, marks=marks, web_error=failed and failed.search.error, poll=100 * (not reply.complete)
    )


def _from_web(question: SearchRequest) -> Response | str:
    """From the search under way, else from the log, else from a new search."""
    engine, searches, log, args = site().engine, site().live_searches, visitor().log, request.args
    if not args.get("refresh"):
        if run := searches.find(args.get("live", ""), question, log):
            running, error = run.thread.is_alive(), run.search.error
            if error and not running and args["web"] == "auto":
                return redirect(search_url(web=0))
            reply = engine.from_hits(question, run.search.hits())
            return _page(question, reply, live=run.search, running=running, web_error=error, poll=LIVE_POLL * running)
        if logged := engine.from_web_log(question, log):
            return _page(question, logged)
    if not engine.can_search_web:
        raise Failure("the web cannot be searched, as this server has no search provider (FOCUSED_SEARCH is none)")
    # Neither another site nor a tab left open on an erased search can make this machine fetch pages.
    if is_from_elsewhere() or args.get("live"):
        return _page(question, engine.from_hits(question, []), unconfirmed=True)
    return redirect(search_url(live=searches.start(question, log)))


def _question() -> SearchRequest:
    args, user = request.args, visitor().user
    # A switch that is off sends nothing, so the form sends a 0 ahead of it.
    personal = user and user.profession and args.getlist("personal")[-1:] != ["0"]
    return SearchRequest(
        Query.parse(args.get("q", "")),
        profession_of(user.profession) if user and personal else None,
        _filters()[0],
        any_term=bool(args.get("any")),
        page=page_number(MAX_RESULTS // SearchRequest.size),
    )


def _filters() -> tuple[Filters, dict[str, str]]:
    """The filters that could be read, and the error of each that could not."""
    given, errors = {name: request.args.get(name) for name in FILTER_NAMES}, dict[str, str]()
    while True:
        try:
            return Filters.parse(given, site().config.source_groups), errors
        except FilterError as error:
            given[error.field], errors[error.field] = None, str(error)


def _page(question: SearchRequest, reply: SearchResponse, **more: Any) -> Response | str:
    last_page = question.last_page(reply.answer.total)
    if question.page > last_page and not more.get("poll"):
        return redirect(search_url(page=last_page))
    mark = Highlighter(question.query).mark
    parts = {
        "question": question,
        "reply": reply,
        "last_page": last_page,
        "mark": mark,
        "crawls": site().workspace.folders(),
    }
    return render_template("results.html", filter_names=FILTER_NAMES, errors=_filters()[1], **parts, **more)


@blueprint.app_template_global()
def search_url(**changes: object) -> str:
    """This search with some parameters changed, from its first page. None leaves one out."""
    given = {name: values[-1] for name in PARAMETERS if (values := request.args.getlist(name))}
    parameters: dict[str, Any] = {name: value for name, value in (given | changes).items() if value not in (None, "")}
    return url_for("search.results", **parameters)


@blueprint.get("/suggestions")
def suggestions() -> str:
    return render_template("suggestions.html", entries=visitor().log.suggestions(request.args.get("q", "")))


@blueprint.get("/history")
def history() -> Response | str:
    page = page_number()
    entries = visitor().log.entries(limit=HISTORY_PAGE + 1, skip=(page - 1) * HISTORY_PAGE)
    if page > 1 and not entries:
        return redirect(url_for("search.history"))
    return render_template("history.html", entries=entries[:HISTORY_PAGE], page=page, more=entries[HISTORY_PAGE:])


@blueprint.post("/history/erase")
def erase() -> Response:
    log = visitor().log
    if "id" not in request.form:
        require_confirmation("Erase all your searches?", "Erase all", url_for("search.history"))
        site().live_searches.forget(log.asker)
        log.erase()
    elif entry := log.entry(chosen := number("id", request.form["id"], int, 1, 2**62)):
        if entry.web:
            site().live_searches.forget(log.asker, entry.text)
        log.erase(chosen)
    return redirect(url_for("search.history"), 303)


@blueprint.post("/history/switch")
def switch() -> Response:
    visitor().log.switch(request.form.get("on") == "1")
    return redirect(url_for("search.history"), 303)
