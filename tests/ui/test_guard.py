import re
import time
from contextlib import ExitStack, closing, suppress

import pytest
from werkzeug.exceptions import TooManyRequests

from focused.storage.reader import CrawlFolder
from focused.ui.app import create_app
from focused.ui.attempts import FOR_NAME, FOR_NAME_FROM_ADDRESS, FROM_ADDRESS, WINDOW, Attempts
from focused.ui.exposure import Exposure
from focused.ui.site import Site
from tests.support.folders import CLASSES, append_pages
from tests.support.pages import PASSWORD, behind, settings_for
from tests.support.providers import Hit, Searxng
from tests.support.web import A, page, wait_until

PUBLIC = Exposure("192.0.2.1")  # nothing listens here: these tests call the application directly


@pytest.fixture
def application(root):
    append_pages(root / "words", CLASSES)
    with ExitStack() as stack:

        def application(exposure=None, **settings):
            site = stack.enter_context(closing(Site(settings_for(root, **settings), exposure or Exposure())))
            site.accounts.appoint_owner("owner", PASSWORD)
            site.accounts.add("ada", PASSWORD)
            app = create_app(site)
            app.site = site
            return app

        yield application


def post(client, path, headers=None, **form):
    token = re.search(r'name="token" value="([\w.-]+)"', client.get("/history", follow_redirects=True).text)[1]
    return client.post(path, data={"token": token, **form}, headers=headers)


def logged_in(app, name):
    client = app.test_client()
    assert post(client, "/login", name=name, password=PASSWORD).status_code == 303
    return client


def routes(app, method):
    rules = [rule for rule in app.url_map.iter_rules() if method in rule.methods and rule.endpoint != "static"]
    return [rule.rule.replace("<name>", "words") for rule in rules]


@pytest.mark.parametrize(
    ("exposure", "host", "admitted"),
    [
        (Exposure(), "127.0.0.1:8700", True),
        (Exposure(), "LOCALHOST", True),
        (Exposure(), "[::1]:8700", True),
        (Exposure(), "rebound.example:8700", False),
        (Exposure(), "localhost.example", False),
        (Exposure(), "192.0.2.1", False),
        (Exposure(), "[", False),
        (Exposure(), "", False),
        (Exposure("0.0.0.0"), "192.0.2.1:8700", True),
        (Exposure("0.0.0.0"), "rebound.example", False),
        (Exposure(url="https://search.example.org/"), "search.example.org", True),
    ],
)
def test_the_names_that_are_answered(exposure, host, admitted):
    assert exposure.admits(host) == admitted


def test_every_route_checks_the_host_and_sends_the_policy(application):
    client = (app := application()).test_client()
    for path in [*routes(app, "GET"), "/static/base.css", "/nowhere"]:
        assert client.get(path, headers={"Host": "rebound.example"}).status_code == 400
        with client.get(path) as reply:
            assert reply.status_code < 500
            assert "default-src 'none'" in reply.headers["Content-Security-Policy"]


def test_every_form_needs_its_own_browsers_token(application):
    client, other = logged_in(app := application(), "owner"), app.test_client()
    foreign = re.search(r'name="token" value="([\w.-]+)"', other.get("/login").text)[1]
    for path in routes(app, "POST"):
        replies = [client.post(path, data=form) for form in ({}, {"token": foreign}, {"token": "é"})]
        replies.append(post(client, path, headers={"Sec-Fetch-Site": "same-site"}))
        assert {reply.status_code for reply in replies} == {403}, path


def test_on_another_address_every_route_needs_a_login(application):
    client = (app := application(PUBLIC)).test_client()
    replies = [client.get(path) for path in [*routes(app, "GET"), "/nowhere"] if path != "/login"]
    replies += [post(client, path) for path in routes(app, "POST") if path != "/login"]
    assert {(reply.status_code, reply.location.partition("?")[0]) for reply in replies} == {(302, "/login")}
    assert "words" not in client.get("/login").text


def test_on_another_address_only_the_owner_adds_users_and_runs_crawls(application):
    ada = logged_in(app := application(PUBLIC), "ada")
    assert "Social" in ada.get("/search?q=class").text
    refused = [post(ada, path, topic="birds") for path in routes(app, "POST") if path.startswith("/crawls")]
    refused += [post(ada, path, action="add", name="eve", password=PASSWORD) for path in ("/account", "/register")]
    refused += [post(ada, "/account", action=action, id="2", password=PASSWORD) for action in ("remove", "reset")]
    refused += [ada.get(f"/crawls/words/{tab}") for tab in ("review", "audit", "clusters", "topic")]
    assert [reply.status_code for reply in refused] == [403] * len(refused)
    assert [user.name for user in app.site.accounts.users()] == ["owner", "ada"]


def test_nobody_sees_anothers_log_by_any_route(application, web, monkeypatch):
    behind(web, monkeypatch)
    web.pages = {f"{A}/": page(title="Confidential")}
    with Searxng([Hit(f"{A}/", "Ibis")]) as provider:
        ada = logged_in(app := application(**provider.settings), "ada")
        ticket = ada.get("/search?q=ibis&web=1").location
        wait_until(lambda: "Refresh" in ada.get(ticket).text)
    guest = app.test_client()
    for client in (ada, guest):
        client.get("/search?q=taxonomy+amphibians")
    assert "Confidential" in ada.get("/suggestions").text
    assert "amphibians" in guest.get("/suggestions").text

    for other in (logged_in(app, "owner"), app.test_client()):
        prying = "?asker=user+2&user=2&id=1&name=ada"
        seen = "".join(other.get(path + prying, follow_redirects=True).text for path in routes(app, "GET"))
        assert not re.search("ibis|amphibians|Confidential", seen)
        assert "Confidential" not in other.get(ticket).text
        assert "From your log" not in other.get("/search?q=taxonomy+amphibians").text
        for number in (1, 2, 3):
            post(other, "/history/erase", id=number)
        post(other, "/history/erase", confirmed=1)
        post(other, "/history/switch", on="0")
    assert "From your log" in ada.get("/search?q=ibis&web=1").text
    assert ada.get("/suggestions").headers["Cache-Control"] == "no-store"

    post(ada, "/history/erase", confirmed=1)
    assert "Confidential" not in ada.get(ticket).text


def test_another_site_can_neither_start_a_web_search_nor_fill_the_log(application):
    with Searxng() as provider:
        client = application(**provider.settings).test_client()
        for text in ("class", "ibis"):
            shown = client.get(f"/search?q={text}", headers={"Sec-Fetch-Site": "cross-site"}, follow_redirects=True)
    assert "Another site sent you here" in shown.text
    assert (provider.requests, client.get("/suggestions").text.strip()) == ([], "")


def test_sessions_end(application):
    here, there = (logged_in(app, "ada") for app in [application()] * 2)
    assert post(here, "/account", action="password", current="wrong", password="another one").status_code == 400
    post(here, "/account", action="password", current=PASSWORD, password="another one")
    assert (here.get("/account").status_code, there.get("/account").status_code) == (200, 302)
    here.get("/search?q=class")
    post(here, "/account", action="delete", current="another one")
    post(here, "/register", name="ada", password=PASSWORD)
    assert "No searches yet" in here.get("/history").text


@pytest.mark.parametrize(
    "target", ["//elsewhere.example", "/\\elsewhere.example", "/%09/elsewhere.example", "http://e.example"]
)
def test_a_login_leads_to_no_other_site(application, target):
    assert post(application().test_client(), f"/login?next={target}", name="ada", password=PASSWORD).location == "/"


def test_guessing_is_cut_off_even_for_the_right_password(application):
    client = application().test_client()
    statuses = [post(client, "/login", name="Ada", password="guess").status_code for _ in range(FOR_NAME_FROM_ADDRESS)]
    refused = post(client, "/login", name="ada", password=PASSWORD)
    assert (set(statuses), refused.status_code) == ({400}, 429)
    assert 0 < int(refused.headers["Retry-After"]) <= WINDOW


def test_the_limits_cover_many_names_and_many_addresses_and_then_lapse(monkeypatch):
    attempts, tried = Attempts(), []

    def guess(name, address):
        with suppress(TooManyRequests):
            attempts.check(name, address, lambda: tried.append(name))

    for n in range(99):
        guess(f"name {n}", "here")
        guess("ada", f"address {n}")
    assert (len(tried), tried.count("ada")) == (FROM_ADDRESS + FOR_NAME, FOR_NAME)
    later = time.time() + WINDOW + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert attempts.check("ada", "here", lambda: True)


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ({"topic": "topics/mine.toml"}, "needs `scrapy crawl`"),
        ({"topic": "../notes"}, "needs `scrapy crawl`"),
        ({"topic": "birds", "seeds": "/tmp/seeds.txt"}, "No http or https URL"),
        ({"topic": "birds", "seeds": "file:///tmp/seeds.txt"}, "No http or https URL"),
        ({"topic": "birds", "spider": "-sLOG_FILE=x"}, "Unknown strategy"),
        ({"topic": "birds", "max_pages": "1 -s X=1"}, "whole number"),
        ({"topic": "birds", "seeds": "http://ada:hunter22@a.example.org/"}, "A password cannot"),
        ({"topic": "?!"}, "needs some words"),
    ],
)
def test_a_page_cannot_name_a_file(application, form, said):
    refused = post((app := application()).test_client(), "/crawls", **form)
    assert (refused.status_code, app.site.runner.launches) == (400, {})
    assert said in refused.text
    assert "hunter22" not in refused.text


def test_a_page_cannot_choose_the_folder_or_a_setting(application, root):
    client = (app := application()).test_client()
    form = {"out": "elsewhere", "replay": "a.warc", "FOCUSED_ALLOW_PRIVATE": "1", "set": "LOG_FILE=elsewhere"}
    assert post(client, "/crawls", topic="reef/../../coral", demo="1", max_pages="1", **form).status_code == 303
    [(name, launch)] = app.site.runner.launches.items()
    launch.ended.wait()
    with CrawlFolder(root / name) as crawl:
        assert (crawl.meta("job")["replay"], crawl.meta("settings")["FOCUSED_ALLOW_PRIVATE"]) == (["demo"], False)
    assert {client.get(path).status_code for path in ("/crawls/..", "/search?q=a&crawl=../crawls/words")} == {404}
