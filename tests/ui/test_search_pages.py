import threading

import pytest
from playwright.sync_api import expect

from tests.support.folders import CLASSES, append_pages, filler, record
from tests.support.providers import Hit, Reply, Searxng
from tests.support.web import A, B, page, wait_until

HOSTILE = '"><img src=x onerror=alert(1)><script>alert(2)</script>'


@pytest.fixture(autouse=True)
def crawled(root):
    herons = [record(f"http://marsh{n % 2}.example/{n}", f"Heron {n}", "A heron.", country="GB") for n in range(11)]
    herons += [record("https://en.wikipedia.org/heron", "Heron (bird)", "A heron.", content_type="application/pdf")]
    append_pages(
        root / "words",
        [*CLASSES, *herons, record(f"{A}/{'x' * 300}", f"Evil {HOSTILE}", f"Evil {HOSTILE} {'y' * 200}"), *filler()],
    )


def search(tab, text):
    tab.get_by_role("combobox", name="Search").fill(text)
    with tab.expect_navigation():
        tab.keyboard.press("Enter")


def titles(tab):
    return tab.locator(".hits h2")


def test_paging_filters_and_the_pie(visit):
    search(tab := visit(), "herons")
    expect(tab.locator(".hits p mark").first).to_have_text("heron")
    for _ in range(11):  # past the header and the tabs, and none of the results
        if tab.evaluate("document.activeElement.rel") != "next":
            tab.keyboard.press("Tab")
    expect(tab.get_by_role("link", name="Next").first).to_be_focused()
    tab.keyboard.press("Enter")
    expect(titles(tab)).to_have_count(2)
    tab.goto("/search?q=herons&page=50")
    expect(tab.locator(".pager").last).to_contain_text("Page 2 of 2")

    tab.locator(".pie path.c0").click()
    expect(titles(tab)).to_have_text(["Heron (bird)"])
    tab.get_by_role("link", name="other 11").press("Enter")
    expect(tab.locator(".pie title")).to_have_text(["marsh0.example: 6 (55%)", "marsh1.example: 5 (45%)"])
    tab.get_by_role("link", name="marsh1.example 5").click()
    expect(tab.locator("#total")).to_have_text("5 results")
    tab.get_by_label("Remove the filter site").click()
    tab.get_by_label("Remove the filter source").click()

    tab.locator("select[name=type]").select_option("pdf")
    tab.get_by_label("Since").fill("2025-06")
    tab.keyboard.press("Enter")
    expect(titles(tab)).to_have_text(["Heron (bird)"])
    expect(tab.locator(".pie title")).to_have_text(["Wikipedia: 1 (100%)"])
    expect(tab.locator("select[name=country] option")).to_have_text(["Any"])

    tab.get_by_label("Until").fill("2025-13")
    tab.get_by_label("Site", exact=True).fill("no site")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("alert")).to_contain_text(["no domain name", "must be a date"])
    expect(tab.get_by_label("Until")).to_have_value("2025-13")
    expect(titles(tab)).to_have_text(["Heron (bird)"])
    tab.goto("/search?q=herons&type=pdf&country=GB")
    expect(tab.get_by_text("Take away a filter")).to_be_visible()
    search(tab, "-heron")
    expect(tab.get_by_text("Add a word to look for")).to_be_visible()
    expect(titles(tab)).to_have_count(0)


def test_the_web_is_asked_only_for_a_miss_in_all_crawls_and_its_failure_falls_back(visit):
    with Searxng() as provider:
        tab = visit("/search?q=egret&crawl=words", **provider.settings)
        expect(tab.get_by_text("Nothing found in words")).to_be_visible()
        assert provider.requests == []
        tab.get_by_label("Remove the filter crawl").click()
        expect(tab.get_by_text("so the web was asked")).to_be_visible()
        tab.get_by_role("link", name="Your crawls").click()
        expect(tab.get_by_role("link", name="Your crawls")).to_have_attribute("aria-current", "page")

        wait_until(lambda: provider.requests)
        provider.faults.append(Reply("", 403))
        search(tab, "heron ibis")
        expect(tab.get_by_role("alert")).to_contain_text("The web could not be searched")
        expect(tab.locator("#total")).to_have_text("12 results")
        expect(tab.locator("main")).not_to_contain_text("-a seeds")


def test_the_log_answers_suggests_and_forgets_by_keyboard(visit):
    keys = (tab := visit()).keyboard
    for text in ("heron", "class"):
        search(tab, text)
    tab.goto("/history")
    keys.press("/")
    expect(tab.locator("#suggestions .past span")).to_have_text(["class", "heron"])
    keys.type("cl")
    expect(tab.locator("#suggestions span")).to_have_text(["class", "Social class", "Planning a class"])
    keys.press("Escape")
    expect(tab.get_by_role("listbox")).to_be_hidden()
    keys.press("ArrowDown")
    expect(tab.get_by_role("listbox")).to_be_visible()
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(tab.locator(".summary")).to_contain_text("From your log")
    tab.get_by_role("link", name="Refresh").press("Enter")
    expect(tab.locator(".summary")).not_to_contain_text("From your log")

    tab.goto("/history")
    tab.get_by_label("Erase heron").press("Enter")
    expect(tab.locator(".rows a")).to_have_text(["class"])
    tab.wait_for_load_state()  # Without the script, the question would come as a page.
    tab.get_by_role("button", name="Erase all").press("Enter")
    expect(tab.get_by_text("No searches yet")).to_be_visible()
    tab.get_by_role("switch", name="Keep a log").press("Space")
    expect(tab.get_by_text("The log is off")).to_be_visible()
    search(tab, "heron")
    tab.goto("/history")
    expect(tab.get_by_text("No searches yet")).to_be_visible()


def test_a_profession_can_be_switched_off_and_changed(visit):
    tab = visit()
    tab.get_by_role("link", name="Rank results for your profession").click()
    expect(tab.get_by_label("Name")).to_be_focused()
    tab.keyboard.type("Ada")
    for text in ("long enough", "programmer"):
        tab.keyboard.press("Tab")
        tab.keyboard.type(text)
    tab.get_by_role("button", name="Create the account").press("Enter")
    search(tab, "class")
    expect(tab.get_by_role("switch", name="Personalise")).to_contain_text("programmer")
    expect(titles(tab).first).to_have_text("Writing a class")
    tab.get_by_role("switch", name="Personalise").click()
    expect(titles(tab).first).to_have_text("Social class")

    tab.get_by_role("link", name="Ada").click()
    tab.get_by_label("Profession").fill("I teach students at a school")
    tab.get_by_role("button", name="Save").click()
    tab.get_by_role("button", name="Log out").click()
    tab.get_by_role("link", name="Log in").click()
    tab.get_by_label("Name").fill("ada")
    tab.get_by_label("Password").fill("long enough")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("switch", name="Personalise")).to_be_checked()
    search(tab, "class")
    expect(titles(tab).first).to_have_text("Planning a class")


def test_web_results_appear_as_they_arrive_and_repeat_from_the_log(web, visit):
    released, late = threading.Event(), page(title="Late egret")
    web.pages = {f"{A}/": page(title="Early egret"), f"{B}/": lambda request: released.wait(120) and late}
    with Searxng([Hit(f"{A}/", "Egret heron"), Hit(f"{B}/", "Egret")]) as provider:
        search(tab := visit(**provider.settings), "egret")
        expect(titles(tab)).to_have_text(["Early egret", "Egret"])
        expect(tab.locator(".hits li").last).to_contain_text("it waits its turn")
        expect(tab.locator(".summary")).to_contain_text("1 of 2 links fetched")
        other = tab.context.new_page()
        for path in ("/search?q=heron", "/history"):
            other.goto(path)
        other.get_by_label("Erase heron").click()
        expect(other.get_by_text("No searches yet")).to_be_visible()
        released.set()
        expect(tab.get_by_role("link", name="Refresh")).to_be_visible()
        expect(titles(tab).filter(has_text="Late egret")).to_be_visible()

        tab.goto("/")
        tab.get_by_role("switch", name="Search the web").check()
        search(tab, "Egret")
        expect(tab.locator(".summary")).to_contain_text("From your log")
        assert len(web.asked) == 2
        del provider.hits[1]
        tab.get_by_role("link", name="Refresh").click()
        expect(tab.get_by_role("link", name="Refresh")).to_be_visible()
        expect(titles(tab)).to_have_text(["Early egret"])


def test_crawled_and_typed_text_stays_text_and_fits_a_phone(visit):
    tab = visit()
    tab.set_viewport_size({"width": 320, "height": 740})
    search(tab, f"evil {HOSTILE}")
    expect(titles(tab)).to_have_text([f"Evil {HOSTILE}"])
    for path in (tab.url, "/history", "/crawls", "/register", "/"):
        tab.goto(path)
        tab.get_by_role("combobox", name="Search").click()
        expect(tab.locator("#suggestions span")).to_have_text([f"evil {HOSTILE}", f"Evil {HOSTILE}"])
        assert tab.locator("body script, img[src=x]").count() == 0
        assert tab.evaluate("document.documentElement.scrollWidth") == 320
