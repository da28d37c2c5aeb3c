"""Real Chromium, on pages that scripts fill."""

import json

import psutil
import pytest

from focused.storage.reader import CrawlFolder
from tests.support.needs import program
from tests.support.web import A, B, Web, html, page, plain, prose, reply, slowly, wait_until

FORM = '<form action="/search"><input name="q" placeholder="Search the birds"><button>Search</button></form>'


@pytest.fixture(autouse=True)
def _chromium():
    program("chromium")


def shell(script="", source=""):
    return reply(
        200, f'<title>Birds</title><div id="root"></div><script {source and f"src={source}"}>{script}</script>'
    )


def filling(*links, body=""):
    return f"root.innerHTML += {json.dumps(html(*links, body=body).partition('<body>')[2])};"


def script(text):
    return reply(200, text, Content_Type="text/javascript")


def running(text, *links):
    """A whole page that also says when its script has run."""
    return page(*links, body=f"<script>{text}</script>")


def test_auto_renders_the_one_page_in_ten_that_needs_it_and_finds_its_links_and_form(web, crawl):
    numbers = range(30)
    shells = [number for number in numbers if number % 10 == 3]
    web.pages = {f"{A}/{number}": running(f"fetch('/ran/{number}')") for number in numbers}
    for number in shells:
        web.pages[f"{A}/{number}"] = shell(
            f"fetch('/ran/{number}'); const number = {number}</script><script src=/app.js>"
        )
        web.pages[f"{A}/data/{number}"] = plain(html(f"/hidden/{number}", body=FORM))
        web.pages[f"{A}/hidden/{number}"] = page()
    web.pages[f"{A}/app.js"] = script("fetch('/data/' + number).then(r => r.text()).then(t => root.innerHTML = t)")
    web.pages[f"{A}/"] = page(*(f"/{number}" for number in numbers))

    result = crawl("FOCUSED_RENDER=auto")

    assert sorted(url for url in web.asked if "/ran/" in url) == sorted(f"{A}/ran/{number}" for number in shells)
    assert {f"{A}/{path}{number}" for number in shells for path in ("", "hidden/")} <= set(result.kept)
    assert [form["action"] for form in result.lines("forms.jsonl")] == [f"{A}/search"]
    assert len(web.asked) == len(set(web.asked)), "pages and the shared script are each fetched once"
    assert "browser" not in result.said


def test_the_browser_obeys_the_guard_and_robots_and_skips_images_and_forms(web, crawl):
    private = Web("127.0.0.2")
    address = private.url.removeprefix("http://")
    tries = f"""
        for (const url of ['{private.url}/data', '/hop', '/closed/data', '{B}/open']) fetch(url, {{mode: 'no-cors'}});
        fetch('{B}/track', {{method: 'POST', mode: 'no-cors'}});
        new WebSocket('ws://{address}/socket');
        new Worker(URL.createObjectURL(new Blob(["fetch('{private.url}/worker')"])));
        window.open('{private.url}/popup');
        setTimeout(() => document.forms[0].submit(), 100);
    """
    body = f'<img src=/a.png><video src=/a.mp4></video><iframe src="{private.url}/"></iframe><form method=post></form>'
    web.pages = {
        f"{A}/": shell(filling(body=body) + tries),
        f"{A}/robots.txt": plain("User-agent: *\nDisallow: /closed/"),
        f"{A}/hop": reply(302, Location=f"{private.url}/redirected"),
    }
    crawl.env["no_proxy"] = "127.0.0.2"  # so that the proxy does not hide a request that gets through

    result = crawl("FOCUSED_RENDER=auto")
    private.stop()

    assert private.hits == []
    assert sorted(web.asked) == [f"{A}/", f"{A}/hop", f"{B}/open"]
    assert result.kept == [f"{A}/"]
    assert all("focused" in hit.headers["User-Agent"].lower() for hit in web.hits)


def test_pages_that_hang_free_their_slots_and_a_whole_page_stands_without_its_script(web, crawl):
    hang = "for (;;) try { const x = new XMLHttpRequest(); x.open('GET', '/slow', false); x.send() } catch {}"
    web.otherwise = lambda url: slowly(page(), 30)
    stuck = [f"{A}/stuck{number}" for number in range(2)]
    web.pages = dict.fromkeys(stuck, shell(hang))
    web.pages[f"{A}/"] = running(hang, *stuck, "/moved")
    web.pages[f"{A}/moved"] = shell("location = '/late'")
    web.pages[f"{A}/late"] = shell(f"setTimeout(() => {{ {filling()} }}, 800)")

    result = crawl("FOCUSED_RENDER=always", "DOWNLOAD_TIMEOUT=8", "CONCURRENT_REQUESTS_PER_DOMAIN=2", spider="bfs")

    assert [result.reasons[url] for url in stuck] == ["render_error"] * 2
    assert {f"{A}/", f"{A}/late"} <= set(result.kept), result.reasons
    assert web.asked.count(stuck[0]) == 1


def test_routes_are_pages_and_are_archived_as_rendered_also_with_the_browser_in_a_thread(web, crawl):
    views = {"": html("#/owls", "#top"), "#/owls": html("#!/gulls", "#/"), "#!/gulls": html(title="Gulls")}
    web.pages = {f"{A}/": shell(source="/app.js"), f"{A}/views": plain(json.dumps(views))}
    web.pages[f"{A}/app.js"] = script(
        "fetch('/views').then(r => r.json()).then(v => root.innerHTML = v[location.hash])"
    )
    result = crawl("FOCUSED_RENDER=auto", "_PLAYWRIGHT_THREADED_LOOP=1")
    assert result.kept == [f"{A}/", f"{A}/#!/gulls", f"{A}/#/owls"]
    assert result.status == 0
    with CrawlFolder(crawl.out) as folder:
        assert [folder.document(each["url"]).text for each in result.records] == [
            each["text"] for each in result.records
        ]
        assert b"app.js" in folder.original(f"{A}/#/owls").body


@pytest.mark.parametrize("mode", ["never", "auto"])
def test_no_process_starts_until_a_page_is_rendered(web, crawl, mode):
    children = []

    def look(request):
        wait_until(lambda: crawl.processes)
        children.extend(psutil.Process(crawl.processes[0].pid).children(recursive=True))
        return page()

    first = shell(filling()) if mode == "never" else page()
    web.pages = {f"{A}/": page("/a", "/b"), f"{A}/a": first, f"{A}/b": look}
    result = crawl(f"FOCUSED_RENDER={mode}", spider="bfs")
    assert f"{A}/b" in result.kept
    assert children == []
    assert ("1 page looked as if a browser were needed" in result.said) == (mode == "never")


def test_a_missing_browser_is_one_line_before_any_request(web, crawl):
    crawl.env["PATH"] = str(crawl.folder)
    result = crawl("FOCUSED_RENDER=auto")
    assert (result.status, web.hits, len(result.said.splitlines())) == (2, [], 1)
    assert "apt install chromium" in result.said


def test_a_browser_that_does_not_start_is_one_warning_and_the_crawl_goes_on(web, crawl):
    web.pages = {f"{A}/": page("/a", "/b"), f"{A}/a": shell(filling()), f"{A}/b": page(text=prose())}
    result = crawl("FOCUSED_RENDER=always", f"FOCUSED_BROWSER={program('false')}")
    assert result.said.count("does not start") == 1
    assert {f"{A}/", f"{A}/b"} <= set(result.kept)
