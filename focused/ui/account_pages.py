"""Registering, logging in and out, a user's own settings, and the owner's list of users."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from focused.core.errors import Mistake
from focused.search.accounts import NameTaken, User, name_key
from focused.ui.forms import require_confirmation
from focused.ui.guard import cookie, local_path, set_session
from focused.ui.site import site, visitor

blueprint = Blueprint("account", __name__)

Page = Response | str | tuple[str, int]


@blueprint.route("/login", methods=["GET", "POST"])
def login() -> Page:
    if request.method != "POST":
        return redirect(local_path(request.args.get("next"))) if visitor().user else render_template("login.html")
    if user := _verified(request.form.get("name", ""), request.form.get("password", "")):
        return _logged_in(user, local_path(request.args.get("next")))
    return render_template("login.html", error="the name or the password is wrong"), 400


@blueprint.route("/register", methods=["GET", "POST"])
def register() -> Page:
    if site().exposure.public:
        abort(403, "On this server only the owner adds users.")
    if request.method != "POST":
        return render_template("register.html")
    try:
        return _logged_in(_new_user(), url_for("search.home"))
    except Mistake as mistake:
        return render_template("register.html", error=str(mistake)), 400


@blueprint.post("/logout")
def logout() -> Response:
    site().accounts.end_session(cookie("session"))
    return set_session(redirect(url_for("search.home"), 303), "")


@blueprint.route("/account", methods=["GET", "POST"])
def settings() -> Page:
    if not (user := visitor().user):
        return redirect(url_for("account.login", next=request.path))
    if request.method != "POST":
        return _settings_page(user)
    action = request.form.get("action", "")
    try:
        _change(user, action)
    except Mistake as mistake:
        return _settings_page(user, str(mistake)), 400
    if action == "delete":
        return set_session(redirect(url_for("search.home"), 303), "")
    saved = url_for("account.settings", saved=action)
    return _logged_in(user, saved) if action == "password" else redirect(saved, 303)


def _change(user: User, action: str) -> None:
    accounts, form = site().accounts, request.form
    if action in ("password", "delete") and not _verified(user.name, form.get("current", "")):
        raise Mistake("your current password is wrong")
    match action:
        case "profession":
            accounts.set_profession(user, form.get("profession", ""))
        case "password":
            accounts.set_password(user, form.get("password", ""))
        case "delete" if not user.owner:
            _remove(user)
        case "add" if user.owner:
            _new_user()
        case "remove" if user.owner:
            if other := _chosen_user():
                require_confirmation(f"Remove {other.name} and their log?", "Remove", request.path)
                _remove(other)
        case "reset" if user.owner and (other := _chosen_user()):
            accounts.set_password(other, form.get("password", ""))
        case _:
            abort(403, "Only the owner manages users, and the owner's own account stays.")


def _settings_page(user: User, error: str = "") -> str:
    return render_template("account.html", error=error, users=site().accounts.users() if user.owner else [])


def _remove(user: User) -> None:
    site().live_searches.forget(user.asker)
    site().accounts.remove(user)


def _new_user() -> User:
    form = request.form
    name, password = form.get("name", ""), form.get("password", "")
    try:
        return site().accounts.add(name, password, form.get("profession", ""))
    except NameTaken:
        if user := _verified(name, password):  # the same form was sent twice
            return user
        raise


def _chosen_user() -> User | None:
    users = site().accounts.users()
    return next((user for user in users if str(user.id) == request.form.get("id") and not user.owner), None)


def _verified(name: str, password: str) -> User | None:
    address = request.remote_addr or ""
    return site().attempts.check(name_key(name), address, lambda: site().accounts.verify(name, password))


def _logged_in(user: User, target: str) -> Response:
    site().accounts.end_session(cookie("session"))
    return set_session(redirect(target, 303), site().accounts.begin_session(user))
