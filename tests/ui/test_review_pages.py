import re

from playwright.sync_api import expect

from focused import Results
from focused.storage.marks import read_marks
from focused.ui.crawls import review
from tests.support.pages import assert_overview_agrees


def kept(folder):
    return {page["url"] for page in Results(folder).pages()}


def asked(tab):
    return tab.locator(".answers [name=url]").input_value()


def is_on_topic(url):
    return "reef" in url or "dive" in url


def press(tab, key):
    tab.wait_for_load_state()  # A page shows before the script that reads the keys has run.
    tab.keyboard.press(key)


def answer(tab, count):
    """Answers by key, and returns the page with its verdict."""
    url = asked(tab)
    press(tab, "y" if is_on_topic(url) else "n")
    expect(tab.locator("#count b")).to_have_text(str(count))
    expect(tab.locator("#corpus")).to_have_attribute("aria-busy", "false")
    return url, is_on_topic(url)


def test_the_review_and_the_audit_go_by_single_keys_and_agree_with_the_files(visit, reefs, monkeypatch):
    monkeypatch.setattr(review, "ROUND", {"review": 4, "audit": 6})
    monkeypatch.setattr("focused.operations.curator.MOMENT", 0)  # as for a large crawl, the figures follow the question
    tab = visit("/crawls/reefs", tls=True)
    tab.get_by_role("link", name="Review the corpus").click()
    expect(tab.locator(".prose p").first).to_be_visible()
    first, marks = asked(tab), {}
    press(tab, "s")
    expect(tab.locator(".answers [name=url]")).not_to_have_value(first)

    before, undone = kept(reefs), asked(tab)
    tab.get_by_role("button", name="No" if undone in before else "Yes", exact=True).click()
    expect(tab.locator(".last .moves")).to_be_visible()
    assert undone in before ^ kept(reefs)
    press(tab, "u")
    expect(tab.locator("#count b")).to_have_text("0")
    assert (asked(tab), read_marks(reefs)) == (undone, {})

    for count in (1, 2, 3, 4):
        url, marks[url] = answer(tab, count)
        assert tab.locator("#size").inner_text() == str(len(kept(reefs)))
    assert read_marks(reefs) == marks == {url: url in kept(reefs) for url in marks}

    tab.get_by_role("link", name="Audit the corpus").click()
    expect(tab.locator(".pills [aria-current]")).to_have_text("Audit")
    for count in range(1, 7):
        answer(tab, count)
    expect(tab.get_by_text("The audit is in")).to_be_visible()
    quality = Results(reefs).status()["quality"]
    figures = [f"{quality[name][part]:.0%}" for name in ("precision", "recall") for part in ("estimate", "low", "high")]
    assert re.findall(r"\d+%", " ".join(tab.locator(".meter").all_inner_texts())) == figures
    tab.get_by_role("link", name="Overview").click()
    expect(tab.locator(".meter b")).to_have_text(figures[::3])
    assert_overview_agrees(tab, reefs)


def test_clusters_are_ruled_out_and_a_new_topic_is_previewed_applied_and_undone(visit, reefs, monkeypatch):
    monkeypatch.setattr("focused.ui.site.WAIT", 0.05)  # as for a large crawl, the work goes on in the background
    tab, before = visit("/crawls/reefs/clusters"), kept(reefs)
    cluster = tab.locator(".cluster").last
    size = int(cluster.locator(".badge").inner_text().split()[0])
    cluster.get_by_role("button", name="Rule out").click()
    expect(tab.locator("#size")).to_have_text(str(len(before) - size))
    assert before - kept(reefs) == read_marks(reefs).keys()
    cluster.get_by_role("button", name="Bring back").click()
    expect(tab.locator("#size")).to_have_text(str(len(before)))

    tab.get_by_role("link", name="Topic").click()
    for threshold, outcome in (("7", "[role=alert]:has-text('from 0 to 1')"), ("0.5", "#outcome")):
        tab.get_by_label("Topic", exact=True).fill("banks and interest rates")
        tab.get_by_label("Threshold", exact=True).fill(threshold)
        tab.get_by_role("button", name="Preview").click()
        expect(tab.locator(outcome)).to_be_visible()
    foreseen = tab.locator("#size").inner_text()
    expect(tab.locator(".came").first).to_be_visible()
    assert kept(reefs) == before
    tab.get_by_role("button", name="Apply").click()
    expect(tab.get_by_role("button", name="Undo")).to_be_visible()
    expect(tab.locator("h1")).to_contain_text("banks and interest rates")
    assert tab.locator("#size").inner_text() == foreseen == str(len(kept(reefs)))
    assert not kept(reefs) & before
    tab.get_by_role("button", name="Undo").click()
    expect(tab.locator("h1")).to_contain_text("coral reefs")
    assert kept(reefs) == before


def test_a_mark_moves_a_page_everywhere_and_can_be_taken_back(visit, reefs):
    tab = visit("/search?q=coral")
    hit, total = tab.locator(".hits li").first, int(tab.locator("#total").inner_text().split()[0])
    url = hit.locator("h2 a").get_attribute("href")
    hit.get_by_role("button", name="Off topic").click()
    expect(tab.get_by_role("status")).to_contain_text("Marked as off topic")
    hit.get_by_role("link", name="Read").click()
    expect(tab.locator("#standing")).to_contain_text("Not on topic")
    assert url not in kept(reefs)
    reader = tab.url
    tab.goto("/search?q=coral")
    expect(tab.locator(f".hits a[href='{url}']")).to_have_count(0)
    tab.goto("/crawls/reefs")
    assert_overview_agrees(tab, reefs)

    tab.goto(reader)
    tab.get_by_role("button", name="Off topic", pressed=True).click()
    expect(tab.locator("#standing")).to_contain_text("In the corpus")
    assert f">{total} results<" in tab.request.get("/search?q=coral").text()
