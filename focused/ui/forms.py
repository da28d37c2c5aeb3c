"""What many pages read from a request: a page number, and the confirmation of a step that cannot be undone."""

from flask import abort, make_response, render_template, request

MOST_PAGES = 10**6


def page_number(last: int = MOST_PAGES) -> int:
    """The nearest page that can exist, whatever the address says."""
    return min(max(request.args.get("page", 1, int), 1), last)


def require_confirmation(question: str, button: str, back: str, detail: str = "This cannot be undone.") -> None:
    """Ends the request with a page that asks the question, unless the user has answered it."""
    if not request.form.get("confirmed"):
        abort(
            make_response(render_template("confirm.html", question=question, button=button, back=back, detail=detail))
        )
