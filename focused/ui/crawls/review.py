"""Correcting a corpus: marks, the review's questions, the audit, the clusters, and a change of topic or threshold."""

from contextlib import suppress
from functools import partial

from flask import redirect, request
from werkzeug import Response

from focused.core.errors import Mistake
from focused.operations.curator import StillWorking
from focused.operations.fields import FieldErrors, read_fields
from focused.storage.marks import read_marks
from focused.ui.crawls.tabs import POLL, Page, blueprint, tab, to
from focused.ui.guard import local_path
from focused.ui.prose import opening
from focused.ui.site import crawl_named, site

ROUND = {"review": 20, "audit": 40}  # answers after which the page offers a pause
SHOWN_TEXT = 6000  # characters of the page in question
VERDICTS = {"1": True, "0": False}


@blueprint.post("/<name>/marks")
def mark(name: str) -> Response:
    """An empty `on_topic` takes the mark back."""
    crawl, verdict = crawl_named(name), VERDICTS.get(request.form.get("on_topic", ""))
    with suppress(StillWorking):
        site().workspace.curator(name).mark(request.form.get("url", ""), verdict)
    site().trainer.request(crawl.path)
    if request.headers.get("Prefer") == "return=minimal":  # the page's script shows the mark
        return Response(status=204)
    return redirect(local_path(request.form.get("next")), 303)


@blueprint.route("/<name>/review", methods=["GET", "POST"], defaults={"kind": "review"})
@blueprint.route("/<name>/audit", methods=["GET", "POST"], defaults={"kind": "audit"})
def questions(name: str, kind: str) -> Page:
    curator, audit = site().workspace.curator(name), kind == "audit"
    if request.method == "POST":
        if "undo" in request.form:
            curator.undo(audit)
        else:
            curator.answer(request.form.get("url", ""), VERDICTS.get(request.form.get("on_topic", "")), audit)
        return to("questions", name, kind=kind, past=request.args.get("past"))
    state = curator.state(audit, allow_interim=True)
    text = ""
    if state.question:
        with suppress(Mistake):  # without an archive, the question's own passages are shown
            text = crawl_named(name).markdown(state.question.url)
    done = len(state.answers)
    pause = done and not done % ROUND[kind] and request.args.get("past", type=int) != done
    parts = {"text": opening(text, SHOWN_TEXT), "is_cut": len(text) > SHOWN_TEXT, "round": ROUND[kind], "pause": pause}
    return tab("questions.html", name, kind=kind, state=state, poll=POLL // 5 * state.is_interim, **parts)


@blueprint.route("/<name>/clusters", methods=["GET", "POST"])
def clusters(name: str) -> Page:
    curator = site().workspace.curator(name)
    if request.method != "POST":
        return tab("clusters.html", name, clusters=curator.clusters())
    curator.rule_out(request.form.get("cluster", ""), request.form.get("out") == "1")
    return to("clusters", name)


@blueprint.route("/<name>/topic", methods=["GET", "POST"])
def topic(name: str) -> Page:
    """A preview changes nothing, so it is a GET that can be repeated until it is ready."""
    curator, (job, stored) = site().workspace.curator(name), crawl_named(name).job_and_settings()
    if "undo" in request.form:
        curator.undo_rejudge()
        return to("topic", name)
    now = {"topic": job["topic"], "threshold": str(stored.get("FOCUSED_KEEP_THRESHOLD", site().config.keep_threshold))}
    typed = {field: request.values[field] for field in now if field in request.values}
    page = partial(tab, "topic.html", name, form=now | typed, errors={})
    if not typed:
        last = curator.last_rejudge()
        return page(error=str(last)) if isinstance(last, Exception) else page(done=last)
    try:
        changed = {field: text for field, text in typed.items() if text.strip() != now[field]}
        values = read_fields(changed, tuple(now), site().config)
        change = curator.rejudge(values.get("topic"), values.get("threshold"), preview=request.method != "POST")
    except FieldErrors as mistakes:
        return page(errors=mistakes.errors), 400
    except Mistake as mistake:
        return page(error=str(mistake)), 400
    if request.method == "POST":
        return to("topic", name)
    return page(preview=change, sets_marks_aside="topic" in values and read_marks(crawl_named(name).path))
