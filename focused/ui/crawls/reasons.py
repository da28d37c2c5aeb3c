"""Why a URL was fetched or left out, the URLs behind each reason, and overruling a guess."""

from flask import abort, request
from werkzeug import Response

from focused.core.errors import Mistake
from focused.core.reasons import GUESSES, Reason
from focused.storage.journal import NOT_KEPT
from focused.ui.crawls.tabs import PAGE_SIZE, blueprint, tab, to
from focused.ui.forms import page_number
from focused.ui.site import crawl_named, site


@blueprint.get("/<name>/why")
def why(name: str) -> str:
    crawl, typed = crawl_named(name), request.args.get("url", "").strip()
    try:
        explanation, error = crawl.why(typed) if typed else None, ""
    except Mistake as mistake:
        explanation, error = None, str(mistake)
    left_out = {} if explanation else crawl.left_out()
    return tab("why.html", name, explanation=explanation, error=error, left_out=left_out, guesses=GUESSES)


@blueprint.get("/<name>/reason")
def reason(name: str) -> str:
    crawl, chosen, page = crawl_named(name), _reason(), page_number()
    stage = request.args.get("stage")
    rows = crawl.left_out_urls(chosen, stage, PAGE_SIZE, (page - 1) * PAGE_SIZE)
    count = sum(dict(reasons).get(chosen, 0) for each, reasons in crawl.left_out().items() if stage in (None, each))
    parts = {"rows": rows, "page": page, "more": count > page * PAGE_SIZE, "is_guess": chosen in GUESSES}
    return tab("reason.html", name, reason=chosen, count=count, not_kept=NOT_KEPT, **parts)


@blueprint.post("/<name>/overrule")
def overrule(name: str) -> Response:
    site().runner.overrule(crawl_named(name), _reason(), request.form.get("url"))
    return to("watch", name)


def _reason() -> Reason:
    try:
        return Reason(request.values.get("reason", ""))
    except ValueError:
        abort(404, "There is no such reason.")
