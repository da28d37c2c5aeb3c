import re
import signal
import threading

import requests
from playwright.sync_api import expect

from focused import Results
from focused.relevance.classifier.model import FILE_NAME
from focused.storage.marks import read_marks
from focused.storage.reader import CrawlFolder
from tests.support.pages import assert_overview_agrees
from tests.support.providers import Searxng
from tests.support.web import A, B, page, slowly, wait_until


def fill(tab, **fields):
    for name, value in fields.items():
        tab.locator(f"main [name={name}]").fill(value)


def start(tab, **fields):
    fill(tab, **fields)
    tab.get_by_role("button", name="Start the crawl").click()


def error_of(tab, name):
    return tab.locator(f".field:has([name={name}][aria-invalid=true]) [role=alert]")


def stored(folder, name):
    with CrawlFolder(folder) as crawl:
        return crawl.meta(name)


def test_a_crawl_is_started_watched_steered_stopped_and_resumed(web, visit, root):
    flowing = threading.Event()
    web.pages = {f"{A}/": page("/1|Herons", title="Birds")}
    web.pages |= {f"{A}/{n}": page(f"/{n + 1}", title=f"Birds {n}") for n in (1, 2, 3)}
    web.otherwise = lambda url: (
        flowing.wait(120) and slowly(page(f"/{int(url.rpartition('/')[2]) + 1}"), 0.05) if url[-1].isdigit() else None
    )
    tab, folder = visit("/crawls", tls=True, FOCUSED_SITEMAPS=False), root / "birds-shark"
    start(tab, topic="birds", seeds=f"{A}/", max_pages="5000", domains="example.org")
    expect(tab.locator("#fetched")).to_contain_text("4 of 5,000")
    expect(tab.locator("#state")).to_contain_text("Running")
    expect(tab.locator(".bars")).to_contain_text("a.example.org")

    for title, verdict in (("Birds 1", "On"), ("Birds 2", "On"), ("Birds 3", "Off"), ("Birds", "On")):
        row = tab.locator(".pages li", has=tab.get_by_role("link", name=title, exact=True))
        row.get_by_role("button", name=f"{verdict} topic").click()
        expect(row.get_by_role("button", pressed=True)).to_have_text(f"{verdict} topic")
    expect(tab.locator("#lessons")).to_contain_text("The classifier is trained")
    expect(tab.locator("#kept")).to_have_text("3")
    assert read_marks(folder) == {f"{A}/": True, f"{A}/1": True, f"{A}/2": True, f"{A}/3": False}

    # The list follows the crawl, and its next page begins where it ended although more pages have come.
    tab.get_by_role("link", name="Pages", exact=True).click()
    flowing.set()
    older = tab.get_by_role("link", name="Next").first
    last_shown, target = tab.locator("#list:has([rel=next])").evaluate(
        "list => [list.querySelector('li:last-child small').textContent, list.querySelector('[rel=next]').href]"
    )
    expect(older).not_to_have_attribute("href", target[target.index("/crawls/") :])
    tab.goto(target)
    expect(tab.locator(".pages small").first).to_contain_text(
        re.compile(rf"org/?{int(last_shown.split('/')[-1]) - 1 or ''}$")
    )
    tab.get_by_role("button", name="Stop").click()
    expect(tab.locator("#state")).to_contain_text("Stopped")
    assert_overview_agrees(tab, folder)

    tab.get_by_label("Up to").fill(str(budget := Results(folder).status()["pages"] + 2))
    tab.get_by_role("switch", name="Keep by the classifier").check()
    tab.get_by_role("button", name="Resume").click()
    expect(tab.locator("#state")).to_contain_text("Complete")
    expect(tab.locator("#fetched")).to_have_text(f"{budget} of {budget}")
    expect(tab.get_by_role("switch", name="Keep by the classifier")).to_be_checked()

    # The same topic again changes nothing until the user has chosen, and an emptied field lifts its limit.
    tab.goto("/crawls")
    start(tab, topic="birds", seeds=f"{A}/", max_pages="1")
    expect(tab.get_by_role("alert")).to_contain_text(f"birds-shark has this topic already, with {budget} pages")
    assert (stored(folder, "job")["max_pages"], stored(folder, "job")["domains"]) == (budget, ["example.org"])
    tab.get_by_role("button", name="Resume it for 1 more").click()
    expect(tab.locator("#fetched")).to_have_text(f"{budget + 1} of {budget + 1}")
    assert stored(folder, "job")["domains"] == []
    assert stored(folder, "settings")["FOCUSED_CLASSIFIER"] == str(folder / FILE_NAME)


def test_mistakes_stand_beside_their_fields_and_a_failed_start_loses_nothing(web, visit, root):
    with Searxng() as provider:
        tab = visit("/crawls", **provider.settings)
        tab.get_by_text("Start pages, strategy and scope").click()
        wrong = {"topic": f"{A}/", "max_pages": "0", "seeds": "no page", "domains": "a b", "country": "Atlantis"}
        start(tab, **wrong, language="zz")
        for name in (*wrong, "language"):
            expect(error_of(tab, name)).to_be_visible()
        assert not re.search("max_pages|-a ", tab.locator("main").inner_text(), re.IGNORECASE)

        start(tab, topic="birds", max_pages="7", seeds="", domains="", country="", language="en")
        expect(error_of(tab, "topic")).to_contain_text("found no page to start from")
    expect(tab.get_by_label("Pages", exact=True)).to_have_value("7")
    assert "-a " not in tab.locator("main").inner_text()

    start(tab, seeds=f"{web.url}/secret", domains="127.0.0.1")
    expect(error_of(tab, "seeds")).to_contain_text("private")
    expect(tab.locator("#crawl-birds-shark")).to_contain_text("Did not start")
    assert (web.hits, [path for path in root.iterdir() if path.is_dir()]) == ([], [])
    tab.get_by_role("button", name="Dismiss").click()
    expect(tab.get_by_text("No crawls yet")).to_be_visible()


def test_without_scripts_a_starting_crawl_is_listed_and_stopped_and_wipes_no_form(crawl, visit, root):
    crawl(out=root / "birds-shark", seeds=f"{B}/gone")
    answering = threading.Event()
    with Searxng() as provider:
        answer = provider.answer
        provider.answer = lambda request: answering.wait(120) and answer(request)
        tab = visit("/crawls", scripts=False, **provider.settings)
        expect(tab.locator("#crawl-birds-shark .badge")).to_have_text("Nothing fetched")
        start(tab, topic="birds")
        tab.get_by_role("button", name="Make a new crawl").click()
        tab.goto("/crawls")
        expect(tab.get_by_role("link", name="Update the page")).to_be_visible()
        assert "http-equiv" not in tab.content()
        tab.locator("#crawl-birds-shark-2", has_text="Starting").click()
        tab.get_by_role("button", name="Stop").click()
        answering.set()
        assert tab.site.runner.launches["birds-shark-2"].ended.wait(120)
    tab.goto("/crawls")
    expect(tab.locator(".crawl")).to_have_count(1)
    assert not (root / "birds-shark-2").exists()


def test_a_crawl_stops_cleanly_when_its_server_is_killed(web, crawl):
    web.otherwise = lambda url: slowly(page(f"/{len(web.hits)}"), 0.1)
    server = crawl.launch("ui", "--port", "0", *(f"-s{setting}" for setting in crawl.SETTINGS))
    address, session = wait_until(lambda: re.search(r"http://\S+/", crawl.said(server)))[0], requests.Session()
    token = re.search(r'name="token" value="(.*?)"', session.get(f"{address}crawls").text)[1]
    session.post(f"{address}crawls", {"token": token, "topic": "birds", "seeds": f"{A}/"})
    wait_until(lambda: len(web.asked) > 2)
    server.send_signal(signal.SIGKILL)
    results = Results(crawl.folder / "crawls/birds-shark")
    wait_until(lambda: not results.status()["running"])
    assert (results.status()["ending"], results.status()["pages"]) == ("shutdown", len(web.asked))
