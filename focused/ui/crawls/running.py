"""Starting, watching, stopping, resuming, refreshing and deleting crawls."""

import time
from collections.abc import Mapping
from typing import Any

from flask import abort, redirect, render_template, request, url_for
from werkzeug import Response

from focused.core.errors import Failure, Mistake
from focused.operations.fields import SCOPE_SETTINGS, SPIDERS, FieldErrors
from focused.operations.runner import CrawlExists, Launch
from focused.relevance.classifier.model import FILE_NAME
from focused.relevance.topics.taxonomy import Taxonomy
from focused.reports.chart import chart_of, harvest_curve
from focused.reports.status import read_status
from focused.storage.activity import latest_pages, read_activity
from focused.storage.guesses import costly_guesses
from focused.storage.marks import read_marks
from focused.ui.crawls.tabs import POLL, Page, blueprint, tab, to
from focused.ui.forms import require_confirmation
from focused.ui.site import crawl_named, site

NEW_PAGES = 10
IDLE_PER_BUSY = 5  # a large crawl's overview is refreshed less often, so that watching takes a sixth of a core at most


@blueprint.route("", methods=["GET", "POST"])
def index() -> Page:
    if request.method != "POST":
        return _list({})
    try:
        return to("watch", site().runner.start(request.form))
    except FieldErrors as mistakes:
        return _list(request.form, errors=mistakes.errors), 400
    except CrawlExists as exists:
        return _list(request.form, existing=exists.name)
    except Mistake as mistake:
        return _list(request.form, error=str(mistake)), 400


def _list(form: Mapping[str, str], errors: Mapping[str, str] | None = None, **parts: Any) -> str:
    crawls = site().workspace.overviews()
    launches, running = site().workspace.not_begun(crawls), site().runner.running
    busy = any(crawl.running or running(crawl.name) for crawl in crawls) or any(map(running, launches))
    parts |= {"form": form, "errors": errors or {}, "crawls": crawls, "launches": launches, "spiders": SPIDERS}
    topics = Taxonomy.load(site().config.taxonomy).names()
    return render_template("crawls/list.html", topics=topics, poll=2 * POLL * busy, **parts)


@blueprint.get("/<name>")
def watch(name: str) -> Page:
    began, crawl, launch = time.thread_time(), crawl_named(name), site().runner.launches.get(name)
    # These are read first, so that the last poll misses no change.
    alive, training = bool(launch and launch.alive), site().trainer.is_busy(crawl.path)
    if not (overview := crawl.overview()):
        if launch and launch.typed:
            return _starting(name, launch, alive)
        with crawl.open():  # a damaged folder raises an error that names the cause
            abort(404, "This crawl has not begun.")
    with crawl.open() as folder:
        activity, pages = read_activity(folder), latest_pages(folder, NEW_PAGES)
        costs = costly_guesses(folder.db)
    status, left_out = read_status(crawl.path), crawl.left_out()
    report, obstacle = site().trainer.outcome(crawl.path)
    pause = max(POLL, int(1000 * IDLE_PER_BUSY * (time.thread_time() - began)))
    return tab(
        "watch.html",
        name,
        status=status,
        activity=activity,
        left_out=left_out,
        costly_guesses=costs,
        curve=chart_of({"harvest": harvest_curve(activity.kept)}).curves["harvest"],
        pages=pages,
        marks=read_marks(crawl.path),
        error=str((launch and launch.error) or ""),
        classifier={"training": training, "report": report, "obstacle": obstacle, **_classifier(name)},
        poll=pause if alive or overview.running or training else 0,
    )


def _classifier(name: str) -> dict[str, bool]:
    crawl = crawl_named(name)
    own, used = crawl.path.resolve() / FILE_NAME, crawl.job_and_settings()[1].get("FOCUSED_CLASSIFIER")
    return {"trained": own.exists(), "used": bool(used), "is_own": not used or used == str(own)}


def _starting(name: str, launch: Launch, alive: bool) -> Page:
    """A start that has failed leads back to the form, with all that was typed."""
    if alive:
        return render_template("crawls/starting.html", name=name, launch=launch, poll=POLL // 2)
    if not launch.error:
        return redirect(url_for("crawls.index"))
    if launch.failures:
        errors = {"seeds": "no page could be fetched:\n" + "\n".join(launch.failures)}
    elif isinstance(launch.error, Failure) and not launch.typed.get("seeds", "").strip():
        errors = {"topic": "the search found no page to start from. Try other words, or give start pages"}
    else:
        return _list(launch.typed, error=str(launch.error), failed=name)
    return _list(launch.typed, errors, said=str(launch.error), failed=name)


@blueprint.post("/<name>/stop")
def stop(name: str) -> Response:
    site().runner.stop(crawl_named(name).path.name)
    return to("watch", name)


@blueprint.post("/<name>/resume")
def resume(name: str) -> Page:
    # A switch that is off sends nothing, so the form sends an empty value ahead of it.
    typed = {field: values[-1] for field, values in request.form.lists()}
    try:
        site().runner.resume(crawl_named(name), typed)
    except FieldErrors as mistakes:
        return settings(name, typed, mistakes.errors), 400
    return to("watch", name)


@blueprint.post("/<name>/refresh")
def refresh(name: str) -> Response:
    site().runner.refresh(crawl_named(name), everything=bool(request.form.get("everything")))
    return to("watch", name)


@blueprint.get("/<name>/settings")
def settings(name: str, typed: Mapping[str, str] | None = None, errors: Mapping[str, str] | None = None) -> str:
    job, stored = crawl_named(name).job_and_settings()
    scope = {"domains": job["domains"], "country": job["countries"], "language": job["languages"]}
    scope |= {field: stored.get(setting) or [] for field, setting in SCOPE_SETTINGS.items()}
    form = {
        field: ("\n" if field in ("allow", "deny", "keep", "overrule") else ", ").join(values)
        for field, values in scope.items()
    }
    parts = {"job": job, "stored": stored, "can_delete": site().workspace.can_delete(name)}
    return tab("settings.html", name, form=form | dict(typed or {}), errors=errors or {}, **parts)


@blueprint.post("/<name>/delete")
def delete(name: str) -> Response:
    if crawl_named(name).path.exists():
        detail = "Its pages, archive and marks are deleted from the disk. This cannot be undone."
        require_confirmation(f"Delete {name}?", "Delete the crawl", url_for("crawls.settings", name=name), detail)
    site().workspace.delete(name)
    return redirect(url_for("crawls.index"), 303)
