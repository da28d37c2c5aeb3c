import json

from tests.support.web import A, B, html, in_turn, page, prose, reply, slowly, wait_until


def recrawl(crawl, *settings, **arguments):
    crawl.web.hits.clear()
    return crawl(*settings, **{"spider": "recrawl", "topic": None, "seeds": None, "max_pages": None, **arguments})


def changes(result):
    query = "SELECT url, kind FROM changes WHERE run = (SELECT value FROM meta WHERE name = 'recrawls')"
    return {url.removeprefix(A): kind for url, kind in result.query(query)}


def texts(result):
    assert len(result.kept) == len(set(result.kept))
    return {record["url"].removeprefix(A): record["text"] for record in result.records}


def test_what_is_new_changed_and_gone(web, crawl):
    stamped, rates, tagged, listing = prose(), prose(), html(), prose("taxes")

    def conditional(request):
        return reply(304) if request.headers["If-None-Match"] == '"v1"' else reply(200, tagged, ETag='"v1"')

    def publish(day, rate, *links):
        web.pages[f"{A}/"] = page(*links, text=listing, title="Office")
        web.pages[f"{A}/stamp"] = page(text=f"{stamped}<p>Updated {day} March 2026, 10:{day}<p>Visitors: {day}977")
        web.pages[f"{A}/rates"] = page(text=f"{rates}<table><tr><td>Heron<td>{rate}<tr><td>Owl<td>4.25</table>")

    links = [f"/{name}|Birds" for name in ("stamp", "rates", "etag", "gone", "blip", "wall", "moved", "tax")]
    web.pages = {f"{A}/{name}": page() for name in ("gone", "blip", "wall", "moved", "new")}
    web.pages |= {f"{A}/etag": conditional, f"{A}/tax": page(subject="taxes")}
    publish(11, "3.50", *links)
    before, blip = texts(crawl()), web.pages[f"{A}/blip"]

    publish(18, "3.75", *links, "/new|Birds")
    web.pages |= {f"{A}/gone": reply(404), f"{A}/blip": reply(410), f"{A}/there": web.pages[f"{A}/moved"]}
    web.pages[f"{A}/moved"] = reply(301, Location="/there")
    web.pages[f"{A}/wall"] = reply(200, "<title>Just a moment...</title>Checking your browser before accessing.")
    first = recrawl(crawl)
    assert changes(first) == {"/rates": "changed", "/new": "new", "/moved": "gone", "/there": "new"}
    assert "2 new, 1 changed, 1 gone" in first.said
    now = texts(first)
    assert set(now) == set(before) - {"/moved"} | {"/new", "/there"}
    assert ("3.75" in now["/rates"], now["/wall"]) == (True, before["/wall"])
    assert f"{A}/tax" not in web.asked
    assert first.query("SELECT status FROM fetches WHERE url LIKE '%etag'") == [(200,), (304,)]
    assert first.query("SELECT count(warc) FROM fetches WHERE url LIKE '%rates'") == [(2,)]

    web.pages[f"{A}/blip"] = blip
    second = recrawl(crawl, "FOCUSED_RECRAWL_ALL=1")
    assert changes(second) == {"/gone": "gone"}
    assert set(texts(second)) == set(now) - {"/gone"}
    status = json.loads(crawl.command("status", "out", "--json").stdout)
    assert (status["kept"], status["changes"]["counts"]["gone"]) == (len(now) - 1, 1)
    assert status["changes"]["sites"][0]["place"] == "a.example.org"
    assert "Directories that change most" in (crawl.out / "report.html").read_text()


def test_the_old_queue_waits_for_the_crawl_itself_even_if_a_recrawl_is_killed(web, crawl):
    web.pages = {f"{A}/": page("/a|Birds", "/b|Birds", f"{B}/"), f"{A}/a": page(), f"{A}/b": page(), f"{B}/": page()}
    crawl("CONCURRENT_REQUESTS=1", max_pages=3)
    assert len(recrawl(crawl).kept) == 3
    assert f"{B}/" not in web.asked

    web.pages |= {f"{A}/a": page(text=f"Fresh. {prose()}"), f"{A}/b": slowly(web.pages[f"{A}/b"], 100)}
    # All at once: these pages are equally likely to have changed, so the one that hangs may come first.
    settings = ("FOCUSED_RECRAWL_ALL=1", "CONCURRENT_REQUESTS_PER_DOMAIN=3")
    process = crawl.start(*settings, spider="recrawl", topic=None, seeds=None)
    wait_until(lambda: (crawl.out / "pages.jsonl").read_text().count("\n") == 4)
    wait_until(lambda: '"changed": 1' in crawl.command("status", "out", "--json").stdout)
    process.kill()
    process.wait()
    result = crawl(max_pages=4)
    assert list(texts(result)) == ["/", "/b", "/a", f"{B}/"]
    assert "Fresh." in texts(result)["/a"]


def test_only_what_is_due_is_visited_and_the_budget_goes_to_the_likeliest(web, crawl):
    web.pages = {f"{A}/": page("/still", "/calm", "/busy"), **{f"{A}/{n}": page() for n in ("still", "calm", "busy")}}
    result = crawl()
    recrawl(crawl)
    for name, seen, watched in (("/", 0, 1e9), ("/still", 0, 1e9), ("/calm", 1, 10), ("/busy", 9, 10)):
        update = "UPDATE watched SET visits = 10, changes = ?, watched = ?, visited_at = visited_at - 2 WHERE url = ?"
        result.query(update, seen, watched, A + name)
    recrawl(crawl, max_pages=1)
    assert web.asked == [f"{A}/busy"]
    recrawl(crawl)
    assert set(web.asked) - {f"{A}/busy"} == {f"{A}/calm"}


def test_a_recrawl_keeps_the_crawls_deny_rules(web, crawl):
    web.pages[f"{A}/"] = in_turn(page(), page("/secret", "/open"))
    web.otherwise = lambda url: page()
    crawl("FOCUSED_DENY=secret")
    assert recrawl(crawl).kept == [f"{A}/", f"{A}/open"]


def test_a_recrawl_needs_a_crawl(crawl):
    result = recrawl(crawl, out="nowhere")
    assert (result.status, "not a crawl's folder" in result.said) == (2, True)
    assert not (crawl.folder / "nowhere").exists()


def test_a_page_moves_to_its_copy_and_a_gone_one_returns_under_a_cap(web, crawl):
    copy, back = page(), page()
    web.pages = {
        f"{A}/": page("/old|Birds", "/back|Birds", "/new"),
        f"{A}/old": copy,
        f"{A}/new": copy,
        f"{A}/back": back,
    }
    crawl("FOCUSED_MAX_PAGES_PER_HOST=4")
    web.pages |= {f"{A}/old": reply(301, Location="/new"), f"{A}/back": reply(404)}
    recrawl(crawl, "FOCUSED_MAX_PAGES_PER_HOST=4")
    assert set(texts(recrawl(crawl))) == {"/", "/new"}
    web.pages[f"{A}/back"] = back
    assert changes(recrawl(crawl, "FOCUSED_RECRAWL_ALL=1")) == {"/back": "new"}


def test_a_recrawl_that_reaches_nothing_fails_and_harms_nothing(web, crawl):
    web.pages = {f"{A}/robots.txt": reply(200, "User-agent: *\nDisallow: /"), f"{B}/": in_turn(page(), reply(500))}
    crawl()
    recrawl(crawl)
    crawl(seeds=B)
    result = recrawl(crawl)
    assert (result.status, result.kept) == (1, [f"{B}/"])


def test_a_page_keeps_its_relevance_until_its_subject_changes(web, crawl):
    about = prose()
    web.pages = {f"{A}/": page("/rates", "/a", "/b"), f"{A}/a": page(), f"{A}/b": page()}
    for week in range(4):
        web.pages[f"{A}/rates"] = page(text=f"{about}<table><tr><td>Heron<td>{week}.5</table>")
        result = recrawl(crawl, "FOCUSED_RECRAWL_ALL=1") if week else crawl()
    assert "3.5" in texts(result)["/rates"]
    assert len(result.query("SELECT DISTINCT relevance FROM fetches WHERE url LIKE '%rates' AND id > 4")) == 1
    web.pages[f"{A}/rates"] = page(subject="taxes")
    assert changes(recrawl(crawl, "FOCUSED_RECRAWL_ALL=1")) == {"/rates": "gone"}
