import threading

from playwright.sync_api import expect

from focused.relevance.classifier.model import FILE_NAME
from focused.storage.marks import read_marks
from focused.storage.reader import CrawlFolder
from tests.support.web import A, page, slowly, wait_until

expect.set_options(timeout=120_000)

FORM = """<form action="/find" role="search"><label>Species <input type="search" name="q"></label>
<select name="family"><option>Herons<option>Owls</select><button>Search</button></form>"""


def start(tab, topic, **fields):
    tab.goto("/crawls")
    tab.get_by_label("Topic").fill(topic)
    for label, value in fields.items():
        tab.locator(f"[name={label}]").fill(value)
    tab.get_by_role("button", name="Start the crawl").click()


def fetched(tab):
    return int(tab.locator("#fetched").inner_text().split()[0])


def marks_taken(folder):
    with CrawlFolder(folder) as crawl:
        return crawl.note("marks")


def test_a_crawl_is_started_watched_steered_stopped_and_resumed(web, visit, root):
    flowing = threading.Event()
    web.pages = {f"{A}/": page("/1|Herons", title="Birds", body=FORM)}
    web.pages |= {f"{A}/{n}": page(f"/{n + 1}", title=f"Birds {n}") for n in (1, 2, 3)}
    web.otherwise = lambda url: (
        flowing.wait(120) and slowly(page(f"/{int(url.rpartition('/')[2]) + 1}"), 0.2) if url[-1].isdigit() else None
    )
    tab, folder = visit(FOCUSED_SITEMAPS=False), root / "birds-shark"
    start(tab, "birds", seeds=f"{A}/", max_pages="5000")
    expect(tab.locator("#fetched")).to_contain_text("4 of 5,000")
    expect(tab.locator("#state")).to_contain_text("Running")
    expect(tab.locator(".bars")).to_contain_text("a.example.org")

    for title, verdict in (("Birds 1", "On"), ("Birds 2", "On"), ("Birds 3", "Off"), ("Birds", "On")):
        row = tab.locator(".pages li", has=tab.get_by_role("link", name=title, exact=True))
        row.get_by_role("button", name=f"{verdict} topic").click()
        expect(row.get_by_role("button", pressed=True)).to_have_text(f"{verdict} topic")
    expect(tab.locator("#lessons")).to_contain_text("The classifier is trained")
    assert (folder / FILE_NAME).exists()
    assert read_marks(folder) == {f"{A}/": True, f"{A}/1": True, f"{A}/2": True, f"{A}/3": False}
    wait_until(lambda: marks_taken(folder) == read_marks(folder))

    flowing.set()
    tab.get_by_role("button", name="Stop").hover()
    expect(tab.locator(".pages")).to_contain_text("a.example.org/5")
    tab.get_by_role("button", name="Stop").click()
    expect(tab.locator("#state")).to_contain_text("Stopped")
    tab.get_by_label("Up to").fill(str(budget := fetched(tab) + 2))
    tab.get_by_role("switch", name="Keep by the classifier").check()
    tab.get_by_role("button", name="Resume").click()
    expect(tab.locator("#state")).to_contain_text("Complete")
    assert fetched(tab) == budget

    tab.get_by_role("link", name="Forms").click()
    expect(tab.locator(".form")).to_contain_text("Herons, Owls")
    tab.get_by_role("link", name="Pages", exact=True).click()
    tab.locator(".pages li", has_text="Birds 1").get_by_role("link", name="Why?").click()
    expect(tab.locator("#verdict")).to_contain_text("Kept, with relevance")
    expect(tab.locator(".trail li").last).to_contain_text("By the link “Herons”")

    tab.get_by_role("combobox", name="Search").fill('"birds 2"')
    tab.keyboard.press("Enter")
    tab.get_by_role("button", name="Off topic").press("Enter")
    expect(tab.get_by_role("status")).to_contain_text("Marked as off topic")
    assert read_marks(folder)[f"{A}/2"] is False


def test_a_refreshed_crawl_is_complete(web, crawl, visit, root):
    web.pages = {f"{A}/": page()}
    crawl(out=root / "birds")
    crawl(spider="recrawl", out=root / "birds", seeds=None)
    expect(visit().locator("#crawl-birds .badge")).to_have_text("Complete")


def test_a_crawl_that_cannot_begin_says_why(visit):
    start(tab := visit(), "birds")
    expect(tab.get_by_role("alert")).to_contain_text("There are no seeds")


def test_a_page_cannot_send_the_crawler_to_a_private_address(web, visit):
    start(tab := visit(), "birds", seeds=f"{web.url}/secret", domains="127.0.0.1")
    expect(tab.get_by_role("alert")).to_contain_text("private")
    tab.get_by_role("button", name="Resume").click()
    wait_until(lambda: not any(child.alive for child in tab.site.runner.children.values()))
    assert web.hits == []
