from collections import Counter

import msgpack

from focused.core.document import Link
from focused.strategies.base import Backlinks, Search
from focused.strategies.deepweb import DeepWeb
from focused.strategies.deepweb.explorer import PATIENCE
from focused.strategies.deepweb.locator import DRY_AFTER
from focused.strategies.deepweb.ranker import MAX_CUES, CueRanker
from focused.strategies.deepweb.site import TRIAL_PAGES
from focused.strategies.deepweb.strategy import MAX_SITES
from tests.support.dry_run import DryRun, context_for, parse
from tests.support.providers import Hit, Searxng
from tests.support.web import A, B, C, html, page

FORM = "<form action=/find>Species <input name=species> Year <input name=year><button>Search</button></form>"


def dry_run(pages, seeds=(f"{A}/",), budget=500, search=None, rankers=None):
    """`pages` maps URLs to HTML; any other URL is a page on birds with no links."""
    strategy = DeepWeb(context_for("birds", budget, can_search=bool(search)))
    if rankers:
        strategy.inherit(rankers)
    return DryRun([strategy], lambda url: parse(url, pages.get(url) or html()), search).run(seeds)


def test_reverse_search_leads_by_a_centre_page_to_a_site_that_no_link_reaches(web, crawl):
    web.pages = {
        f"{A}/": page("/find|Search the database"),
        f"{A}/find": page(body=FORM),
        f"{C}/list": page(f"{A}/", f"{B}/"),
        f"{B}/": page("/tools/|Tools"),
        f"{B}/tools/": page("/tools/rings|Rings"),
        f"{B}/tools/rings": page(body=FORM),
    }
    crawl.env["no_proxy"] = "127.0.0.1"
    with Searxng([Hit(f"{C}/list", "Sites on birds", "Birds: a.example.org and others")]) as engine:
        result = crawl(*map("=".join, engine.settings.items()), spider="deepweb")
    assert engine.queries[0] == '"a.example.org"'
    assert [form["url"] for form in result.lines("forms.jsonl")] == [f"{A}/find", f"{B}/tools/rings"]


def test_a_finished_crawls_rankers_start_the_next(web, crawl):
    def site(url):
        doors = [f"/{name}/|{name}" for name in ("alpha", "beta", "gamma", "delta", "vault")]
        return {f"{url}/": page(*doors), f"{url}/vault/": page(body=FORM)}

    web.pages, web.otherwise = site(A) | site(B) | site(C), lambda url: page()
    crawl(spider="deepweb", seeds=f"{A}/,{B}/", out="first")
    second = crawl("FOCUSED_DEEPWEB_RANKERS=first", spider="deepweb", seeds=f"{C}/", max_pages=2, out="second")
    assert [form["url"] for form in second.lines("forms.jsonl")] == [f"{C}/vault/"]


def test_words_for_searching_come_first_in_any_language_and_files_last():
    run = dry_run({f"{A}/": html("/a/guide.pdf|Guide", "/b/|Research", "/c/|Über uns", "/d/|Erweiterte Suche")})
    assert [url.removeprefix(A) for url in run.pages] == ["/", "/d/", "/b/", "/c/", "/a/guide.pdf"]


def test_fetches_are_spread_over_directories():
    links = [f"/{name}/{number}.html" for name in ("news", "people", "places") for number in range(20)]
    run = dry_run({f"{A}/": html(*links)}, budget=10)
    fetches = Counter(url.split("/")[3] for url in run.pages)
    assert min(fetches[name] for name in ("news", "people", "places")) >= 2


def test_urls_that_differ_only_in_their_query_count_as_one():
    links = [f"/calendar?day={number}" for number in range(8)] + [f"/calendar/{number}" for number in range(8)]
    assert sum("?" in url for url in dry_run({f"{A}/": html(*links)}, budget=10).pages) == 1


def test_a_site_that_does_not_pay_is_left_but_for_a_sure_link():
    pages = {f"{A}/": html(*(f"/{number}/" for number in range(100)))}
    pages[f"{A}/{PATIENCE - 2}/"] = html("/late/|Search the catalogue")
    run = dry_run(pages, budget=PATIENCE)
    assert [url for url, entry in run.waiting.items() if entry.score >= 0] == [f"{A}/late/"]


def test_an_index_page_goes_before_its_items_and_a_short_list_before_a_long_one():
    pages = {
        f"{A}/": html("/long/0.html", "/long/", "/short/"),
        f"{A}/long/": html(*(f"/long/{number}.html" for number in range(15))),
        f"{A}/short/": html(*(f"/short/{number}.html" for number in range(4))),
    }
    fetched = [url.removeprefix(A) for url in dry_run(pages, budget=7).pages]
    assert fetched == ["/", "/long/", "/short/", *(f"/short/{number}.html" for number in range(4))]


def test_a_site_with_a_misleading_home_page_gets_a_second_look_but_not_many():
    home = html(*(f"/{number}/" for number in range(10)), subject="taxes")
    run = dry_run({f"{A}/": home}, budget=2)
    assert sum(entry.score > 0 for entry in run.waiting.values()) == 9

    pages = {f"{A}/": home} | {f"{A}/{number}/": html(subject="taxes") for number in range(10)}
    for budget, unparked in (1, 1), (TRIAL_PAGES, 0):
        assert sum(entry.score >= 0 for entry in dry_run(pages, budget=budget).waiting.values()) == unparked


def test_the_topic_is_searched_for_once_links_bring_no_new_site():
    pages = {f"{A}/": html(*(f"/{number}/" for number in range(30)))}
    run = dry_run(pages, budget=DRY_AFTER + 2, search=lambda wish: [Link(f"{B}/", "Birds")] * isinstance(wish, Search))
    assert f"{B}/" in run.pages


def test_a_site_off_topic_gets_one_page_and_a_link_into_it_one_more():
    pages = {
        f"{A}/": html(f"{B}/", *(f"/{number}/" for number in range(10))),
        f"{A}/9/": html(f"{B}/department/"),
        f"{B}/": html("/a/|Search", "/b/", subject="taxes"),
    }
    assert [url for url in dry_run(pages, budget=13).pages if url.startswith(B)] == [f"{B}/", f"{B}/department/"]


def test_sites_that_a_site_with_forms_points_at_go_before_others_which_follow_when_those_run_out():
    poor, productive = "http://poor.example/", "http://productive.example/"
    pages = {f"{A}/": html(poor, productive), poor: html(f"{B}/"), productive: html(f"{C}/", body=FORM)}
    pages[f"{C}/"] = html(*(f"/{number}/" for number in range(30)))
    run = dry_run(pages, budget=4)
    low = run.waiting[f"{B}/"].score
    assert f"{C}/" in run.pages
    assert run.run(pages=4 + DRY_AFTER).waiting[f"{B}/"].score > 10 * low


def test_searches_are_few_and_the_last_is_for_the_topic():
    sites = [f"http://site{number}.example/" for number in range(30)]
    searches = dry_run({}, seeds=sites, search=lambda wish: []).searches
    assert [type(wish) for wish in searches] == [Backlinks] * 8 + [Search]


def test_a_resume_goes_on_as_an_unbroken_crawl_would():
    sites = [f"http://site{number}.example" for number in range(4)]
    pages = {f"{A}/": html(*(f"{site}/" for site in sites))}
    for site in sites:
        pages |= {
            f"{site}/": html(*(f"/{name}/|{name}" for name in ("ab", "cd", "ef"))),
            f"{site}/ef/": html(body=FORM),
        }
        pages |= {f"{site}/{name}/": html() for name in ("ab", "cd")}
    whole, broken = dry_run(pages), dry_run(pages, budget=10)
    state = msgpack.unpackb(msgpack.packb(broken.strategies[0].state()))
    broken.strategies = [DeepWeb(broken.context)]
    broken.strategies[0].restore(state)
    assert list(broken.run(pages=100).pages) == list(whole.pages)


def test_a_ranker_selects_the_cue_that_tells_and_forgets_the_noise():
    ranker = CueRanker({})
    for number in range(2 * MAX_CUES):
        cues = [f"url:noise{number}", "anchor:vault" if number % 100 == 0 else "anchor:news", "place:main"]
        ranker.count(cues)
        ranker.credit(cues, number % 200 == 0)
    ranker.select()
    assert ranker.lift(["anchor:vault"]) > 5 > 0.2 > ranker.lift(["anchor:news"])
    assert ranker.lift(["url:noise0", "place:main"]) == 1
    assert len(ranker.counts) <= MAX_CUES


def test_memory_is_bounded_among_ever_new_sites():
    strategy = DeepWeb(context_for("birds", MAX_SITES + 20))
    document = parse(f"{A}/", html())

    def fetch(url):
        number = int(url.removeprefix("http://s").partition(".")[0])
        document.url, document.links = url, [Link(f"http://s{3 * number + n}.example/", "Birds") for n in (1, 2, 3)]
        return document

    DryRun([strategy], fetch).run(["http://s0.example/"])
    assert len(strategy.sites) == MAX_SITES
    assert len(strategy.locator.leads) < 550
