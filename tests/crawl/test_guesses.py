"""Traps, walls and duplicates are guesses: none costs a real page for good, and the user can overrule each."""

import random
from datetime import date
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.crawl.test_recrawl import changes, recrawl, texts
from tests.support.web import A, B, C, html, page, prose, reply

NOTICE = page(title="Birds", text="Palaamme pian. The birds are resting, and so are we.")


def asked(web, word):
    return sum(word in url for url in web.asked)


def test_series_that_change_by_one_figure_or_name_are_whole_and_calendars_are_left(web, crawl):
    about, grid = prose(sentences=3), "".join(f"<td>{day}" for day in range(1, 29))

    def series(url):
        kind, number = urlsplit(url).path.split("/")[1], int(url.replace("=", "/").rpartition("/")[2])
        day, onward = date.fromordinal(739000 + 31 * number), [url.removesuffix(str(number)) + str(number + 1)]
        own = {
            "count": f"<p>Herons counted: {(3, 5, 4)[number % 3]}",
            "ringer": f"<p>Ringed by {chr(65 + number % 26)}{'aeiou'[number // 26 % 5]}ri.",
            "calendar": f"<table><tr>{grid}{'<td>29<td>30' * (number % 2)}</table><p>No walks in week {7 * number}.",
            "gap": "" if 3 < number < 45 else f"<p>{prose(sentences=2)}",
        }[kind]
        links = onward if number < 70 or kind == "calendar" else []
        return page(*links, title=f"Birds, {day:%d %B %Y}", text=about + own)

    web.pages[f"{A}/"] = page("/count?day=1", "/ringer/1", f"{B}/calendar?month=1", f"{C}/gap?id=1")
    web.otherwise = series
    result = crawl("FOCUSED_KEEP_THRESHOLD=0")
    assert [sum(word in url for url in result.kept) for word in ("count", "ringer")] == [70, 70]
    assert {f"{C}/gap?id={number}" for number in range(45, 71)} <= set(result.kept)
    assert asked(web, "calendar") < 80
    assert "-s FOCUSED_OVERRULE=trap:b.example.net" in result.said

    web.hits.clear()
    pages = len(result.query("SELECT 1 FROM fetches WHERE page"))
    again = crawl("FOCUSED_OVERRULE=trap:b.example.net", max_pages=pages + 5)
    assert len(web.asked) == asked(web, "calendar") == 5
    assert not [url for url, reason in again.reasons.items() if reason == "trap" and url.startswith(B)]


def test_a_listed_catalogue_is_fetched_whole_though_it_begins_with_empty_pages(web, crawl):
    web.pages = {f"{A}/item?id={n}": page(title=f"Birds {n}", text="No birds." if n < 90 else None) for n in range(100)}
    web.pages[f"{A}/"] = page(*web.pages, *(f"/other-{letter}" for letter in "abc"))
    web.otherwise = lambda url: page()
    result = crawl("CONCURRENT_REQUESTS=1", spider="bfs")
    assert len(web.asked) == len(set(web.asked)) == 104
    assert web.asked.index(f"{A}/other-c") < 35
    assert {f"{A}/item?id={n}" for n in range(90, 100)} <= set(result.kept)


def test_filters_that_combine_are_left_in_the_query_and_in_the_path(web, crawl):
    items, groups = [prose(sentences=2) for _ in range(15)], ("colour", "size", "diet", "song", "nest", "home")

    def listing(url):
        parts = urlsplit(url)
        if parts.path.startswith("/item"):
            return page()
        chosen = dict(parse_qsl(parts.query.replace("-", "=") or parts.path[7:].replace("/", "&").replace("-", "=")))
        more = [sorted({**chosen, group: value}.items()) for group in groups if group not in chosen for value in "xyz"]
        spell = urlencode if url.startswith(A) else lambda pairs: "/".join(map("-".join, pairs))
        links = [f"/birds{'?' if url.startswith(A) else '/'}{spell(pairs)}" for pairs in more]
        shown = random.Random(url).sample(range(15), 6)
        cards = "".join(f'<h2><a href="/item-{chr(97 + n)}">Bird {n}</a></h2><p>{items[n]}' for n in shown)
        return page(*links, title=" ".join(["Birds", *chosen]), text=f"{len(url) * 7} results{cards}")

    web.otherwise = listing
    crawl(seeds=f"{A}/birds,{B}/birds", max_pages=600)
    assert asked(web, "/item") == 30
    assert max(asked(web, f"{A}/birds"), asked(web, f"{B}/birds")) < 150


def test_old_sentences_in_a_new_order_are_no_news_but_a_figure_that_moves_in_one_is(web, crawl):
    items = [f"{prose(sentences=2)} They number {70 + n}." for n in range(10)]

    def answer(url):
        number = int(url.rpartition("/")[2])
        if url.startswith(A):
            return page(f"/{number + 1001}", text="<p>".join(random.Random(url).sample(items, 6)))
        return page(*[f"/{number + 1}"] * (number < 190), text=items[0].replace("70", "357"[number % 3]))

    web.otherwise = answer
    crawl(seeds=f"{A}/1000,{B}/100", max_pages=300)
    assert (asked(web, A) < 100, asked(web, B)) == (True, 91)


def test_a_near_duplicate_is_confirmed_by_its_title_names_and_figures(web, crawl):
    method = prose(sentences=150, seed=1)

    def district(name="Bana", count="1,200", title="Birds by district | Census", more=""):
        return reply(200, f"<title>{title}</title><p>The count of birds in {name} was {count}, and {method}{more}")

    distinct = {"/first": district(), "/name": district("Kora"), "/figure": district(count="1,300")}
    distinct["/title"] = district(title="Birds by town | Census")
    copies = {f"{A}/stamped": district(more="<p>Last updated 3 May 2026<p>Visitors: 77"), f"{A}/kora": district("Kora")}
    copies[f"{B}/mirror"] = district(title="Birds by district - Mirror", more="<p>Share this")
    web.pages = {A + path: answer for path, answer in distinct.items()} | copies
    result = crawl("CONCURRENT_REQUESTS=1", spider="bfs", seeds=",".join(web.pages))
    assert result.kept == sorted(A + path for path in distinct)
    assert result.reasons == dict.fromkeys(copies, "duplicate")

    web.hits.clear()
    assert f"{B}/mirror" in crawl("FOCUSED_OVERRULE=duplicate:mirror", spider="bfs", seeds=None).kept
    assert web.hits == []


def test_the_user_overrules_walls_and_relevance_with_no_second_fetch(web, crawl):
    wall = reply(200, "<title>Page not found</title><h1>Page not found</h1><a href=/behind>Birds</a>")
    web.pages = {f"{A}/": page("/tax", "/levy", "/wall"), f"{A}/wall": wall, f"{A}/behind": page()}
    web.pages |= {f"{A}/tax": page(subject="taxes"), f"{A}/levy": page(subject="taxes")}
    assert crawl(max_pages=4).reasons == {f"{A}/tax": "off_topic", f"{A}/levy": "off_topic", f"{A}/wall": "soft_404"}
    web.hits.clear()
    result = crawl("FOCUSED_KEEP=/tax,/wall", "FOCUSED_OVERRULE=wall", max_pages=4)
    assert (result.kept, web.hits) == ([f"{A}/", f"{A}/tax", f"{A}/wall"], [])
    assert "kept       3" in result.said
    assert crawl().kept == [f"{A}/", f"{A}/behind", f"{A}/tax", f"{A}/wall"]
    assert "did you mean 'trap'" in crawl("FOCUSED_OVERRULE=traps").said


def test_one_notice_at_many_addresses_is_a_wall_that_a_resume_probes(web, crawl):
    photos = {f"{B}/{name}": page(title=f"Birds of {name}", text="A photo of birds.") for name in "abcdefg"}
    real = {f"{A}/n-{chr(97 + n)}": page() for n in range(20)}
    web.pages = {f"{A}/": page(*real, *photos), **dict.fromkeys(real, NOTICE), **photos}
    first = crawl("FOCUSED_KEEP_THRESHOLD=0")
    assert set(photos) <= set(first.kept)
    assert "-s FOCUSED_OVERRULE=placeholder:a.example.org" in first.said
    assert set(real).isdisjoint(first.kept)
    web.hits.clear()
    crawl()
    assert len(web.asked) == 1
    web.pages |= real
    assert set(real) <= set(crawl().kept)


def test_a_recrawl_holds_good_versions_through_maintenance_and_takes_real_changes(web, crawl):
    sites = {site: {f"{site}/{name}": page() for name in "abcdefgh"} for site in (A, B, C)}
    good = {url: answer for pages in sites.values() for url, answer in pages.items()}
    web.pages = {f"{A}/": page(*good), **good}
    before = texts(crawl())
    web.pages |= dict.fromkeys(sites[A], NOTICE) | dict.fromkeys(sites[B], page(text=prose(sentences=40)))
    web.pages |= dict.fromkeys(sites[C], reply(301, Location="/closed"))
    web.pages |= {f"{A}/a": good[f"{A}/a"], f"{A}/b": page(text=f"Fresh. {prose()}")}
    during = recrawl(crawl)
    assert changes(during) == {"/b": "changed"}
    assert texts(during) == before | {"/b": texts(during)["/b"]}
    assert "6 kept pages on a.example.org now give one and the same text" in during.said
    web.pages |= {url: answer for url, answer in good.items() if url != f"{A}/b"}
    after = recrawl(crawl, "FOCUSED_RECRAWL_ALL=1")
    assert (changes(after), texts(after)) == ({}, texts(during))


def test_a_notice_may_give_the_time_and_a_reference_but_a_timetable_may_change(web, crawl):
    def sites(notice, hour):
        pages = {f"{A}/{n}": notice(n) for n in range(12)}
        return pages | {f"{B}/{n}": page(text=f"The walk to see birds leaves at {hour}:{10 + n}.") for n in range(12)}

    web.pages = sites(lambda n: page(), 9)
    before = texts(crawl(seeds=",".join(web.pages)))
    web.pages = sites(lambda n: page(text=f"Gleich wieder da. Es ist 12:{10 + n}, Vorgang K{n:07}."), 8)
    during = recrawl(crawl)
    assert list(changes(during).values()) == ["changed"] * 12
    assert texts(during) == {url: text.replace("at 9:", "at 8:") for url, text in before.items()}


def test_duplicates_get_their_turn_when_the_kept_page_changes_goes_or_is_purged(web, crawl):
    bodies = {name: reply(200, html()) for name in ("changes", "goes", "purged")}
    firsts = {f"{B if name == 'purged' else A}/{name}": answer for name, answer in bodies.items()}
    web.pages = firsts | {f"{A}/{name}-copy": answer for name, answer in bodies.items()}
    assert crawl("CONCURRENT_REQUESTS=1", spider="bfs", seeds=",".join(web.pages)).kept == sorted(firsts)
    web.pages |= {f"{A}/changes": page(), f"{A}/goes": reply(301, Location="/nowhere")}
    assert changes(recrawl(crawl)) == {
        "/changes": "changed",
        "/goes": "gone",
        "/changes-copy": "new",
        "/goes-copy": "new",
    }
    crawl.command("purge", "b.example.net", "out")
    assert list(texts(crawl(spider="bfs", seeds=None)))[-1] == "/purged-copy"
