"""The rest of a crawl's life: reading, reasons, scope, refreshing, downloading and deleting."""

import csv
import io
from urllib.parse import urlencode

from playwright.sync_api import expect

from focused import Results
from focused.reports.export import FORMATS_OF
from focused.ui.prose import prose as as_html
from tests.support.collection import Collection
from tests.support.pages import assert_overview_agrees
from tests.support.providers import Hit, Searxng
from tests.support.web import A, B, page, prose, reply

HOSTILE = "&lt;img src=x onerror=alert(1)&gt;"


def counts(text, herons):
    rows = f"<tr><th>Bird<th>Nests<tr><td>Heron<td>{herons}<tr><td>Owl {HOSTILE}<td>3<tr><td>Wren<td>9"
    return page(title="Nest counts", text=text, body=f"<table><caption>This spring</caption>{rows}</table>")


def wait_for_the_run(tab):
    expect(tab.locator("#tab-watch")).to_have_attribute("aria-current", "page")
    expect(tab.locator("#state")).to_contain_text("Complete")


def test_a_crawl_is_read_overruled_widened_refreshed_downloaded_and_deleted(web, crawl, visit, root):
    text, twin, folder = prose(), page(title="Twin"), root / "birds"
    web.pages = {f"{A}/": page("/counts|Herons", "/twin", "/copy", "/leaving", "/dead", f"{B}/"), f"{B}/": page()}
    web.pages |= {f"{A}/counts": counts(text, 12), f"{A}/twin": twin, f"{A}/copy": twin, f"{A}/leaving": page()}
    crawl("FOCUSED_EXCLUDE_DOMAINS=own.example", out=folder, domains="example.org", spider="bfs")
    tab = visit("/crawls/birds", tls=True, FOCUSED_EXCLUDE_DOMAINS="servers.example")
    assert_overview_agrees(tab, folder)

    tab.get_by_role("link", name="A near-duplicate").click()
    tab.get_by_role("button", name="Overrule", exact=True).click()
    wait_for_the_run(tab)
    assert {f"{A}/twin", f"{A}/copy"} <= {page["url"] for page in Results(folder).pages()}

    tab.goto(f"/crawls/birds/why?url={B}/")
    expect(tab.locator("#verdict")).to_contain_text("outside the crawl's domains")
    expect(tab.locator("#verdict")).not_to_contain_text("off_domain")
    expect(tab.locator(".trail small")).to_contain_text(["A start page", "By the link"])
    tab.get_by_role("link", name="Settings").click()
    expect(tab.get_by_label("Domains", exact=True)).to_have_value("example.org")
    expect(tab.get_by_label("Excluded domains")).to_have_value("servers.example, own.example")
    tab.get_by_label("Domains", exact=True).fill("")
    for pattern in ("(", ""):
        tab.get_by_label("Fetch no URL").fill(pattern)
        tab.get_by_role("button", name="Save and resume").click()
        expect(tab.get_by_role("alert")).to_contain_text(["no regular expression"] if pattern else [])
    wait_for_the_run(tab)
    assert f"{B}/" in web.asked

    web.pages |= {f"{A}/counts": counts(text, 15), f"{A}/leaving": reply(410)}
    tab.get_by_role("link", name="Settings").click()
    tab.get_by_role("button", name="Refresh now").click()
    wait_for_the_run(tab)
    assert_overview_agrees(tab, folder)
    tab.get_by_role("link", name="Pages", exact=True).click()
    expect(tab.locator(".pages li")).to_have_count(Results(folder).status()["pages"])
    expect(tab.locator(".score.kept")).to_have_count(Results(folder).status()["kept"])
    tab.get_by_role("link", name="Changes").click()
    tab.locator(".changes > li", has_text="12 → 15").get_by_role("link", name="Nest counts").click()
    expect(tab.locator(".prose")).to_contain_text(text[:60])
    expect(tab.locator("#table-1 td")).to_contain_text(["Heron", "15", "Owl <img src=x onerror=alert(1)>"])
    expect(tab.locator("#changes")).to_contain_text("12 → 15")

    tab.get_by_role("link", name="Export").click()
    expect(tab.locator(".downloads [href*='what=']")).to_have_count(sum(map(len, FORMATS_OF.values())))
    with tab.expect_download() as saved:
        tab.get_by_label("Download pages as csv").click()
    rows = csv.DictReader(io.StringIO(saved.value.path().read_text("utf-8-sig")))
    assert [row["url"] for row in rows] == [page["url"] for page in Results(folder).pages()]
    statuses = tab.evaluate(
        "Promise.all([...document.querySelectorAll('.downloads a')].map(a => fetch(a).then(reply => reply.status)))"
    )
    assert set(statuses) == {200}
    tab.get_by_role("link", name="Open").click()
    expect(tab.get_by_role("heading", name="Hosts")).to_be_visible()

    tab.goto("/crawls/birds/settings")
    for remains in (True, False):
        with tab.expect_navigation():
            tab.get_by_role("button", name="Delete the crawl").click()
        assert folder.exists() == remains
    expect(tab.get_by_text("No crawls yet")).to_be_visible()


def test_a_site_that_a_search_found_shows_its_origin_and_its_forms_records(web, crawl, visit, root):
    Collection("table", size=12).serve(web, A)
    crawl.env = {"no_proxy": "127.0.0.1"}
    with Searxng([Hit(f"{A}/", "Coral reefs", "A museum of coral reefs")]) as provider:
        settings = [f"{name}={value}" for name, value in provider.settings.items()]
        crawl("FOCUSED_SURFACE_QUERIES=4", *settings, out=root / "reefs", topic="coral reefs", seeds=None)
    tab = visit(f"/crawls/reefs/why?url={A}/")
    expect(tab.locator(".trail small")).to_have_text(["A search result"])
    tab.get_by_role("link", name="Forms").click()
    expect(tab.locator(".form")).to_contain_text("Fiji")
    [form] = Results(root / "reefs").forms()
    tab.get_by_role("link", name=f"{form['records']} records").click()
    expect(tab.locator("tbody tr")).to_have_count(form["records"])


def test_every_screen_fits_a_phone(visit, reefs):
    tab, url = visit("/crawls"), next(Results(reefs).pages())["url"]
    tab.set_viewport_size({"width": 320, "height": 640})
    screens = ["", "/review", "/clusters", "/topic?threshold=0.9", "/pages", "/forms", "/export", "/settings"]
    screens += [f"/{screen}?{urlencode({'url': url})}" for screen in ("page", "why")] + ["/reason?reason=off_topic"]
    for screen in screens:
        assert tab.goto(f"/crawls/reefs{screen}").ok
        assert tab.evaluate("document.documentElement.scrollWidth") == 320, screen


def test_a_pages_markup_runs_nothing_and_loads_nothing():
    shown = as_html(
        "<script>alert(1)</script>\n\n![a heron](http://a.example/h.png) [a](ftp://a.example/) [b](/logout)", ""
    )
    assert shown == "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>\n<p>a heron <a>a</a> <a>b</a></p>\n"
