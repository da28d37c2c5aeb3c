import msgpack
import pytest

from focused.strategies.surfacer import Surfacer
from tests.support.catalogue import Catalogue
from tests.support.dry_run import DryRun, context_for, parse
from tests.support.web import A, B, C, page, plain, reply

BOX = "<input name=q><button>Search</button>"


def queries(urls):
    return [url for url in urls if "/search?" in url and "start=" not in url]


def dry_run(html_at, limit):
    surfacer = Surfacer(context_for("coral reefs", 5000, FOCUSED_SURFACE_QUERIES=limit))
    return DryRun([surfacer], lambda url: (html := html_at(url)) and parse(url, html))


def test_thirty_queries_bring_nine_tenths_of_a_catalogue(web, crawl):
    catalogue = Catalogue(size=150)
    web.otherwise = lambda url: reply(200, catalogue.page(url))
    crawl("FOCUSED_SURFACE_QUERIES=30", topic="coral reefs", spider="deepweb", max_pages=3000)
    assert len(queries(web.asked)) <= 30
    assert len({url for url in web.asked if "/record/" in url}) >= 135


def test_only_safe_search_forms_on_topic_are_submitted_and_robots_is_obeyed(web, crawl):
    forms = [
        f"<form action=/search>{BOX}</form>",
        f"<form action=/closed/search>{BOX}</form>",
        f"<form action=/posted/search method=post>{BOX}</form>",
        f"<form action=/alert/search><input type=email name=to>{BOX}</form>",
        "<form action=/login><input name=user><input name=pin type=password><button>Log in</button></form>",
    ]
    web.pages = {
        f"{A}/": page(f"{B}/", f"{C}/"),
        f"{B}/": page(body="".join(forms)),
        f"{B}/robots.txt": plain("User-agent: *\nDisallow: /closed/"),
        f"{C}/": page(subject="taxes", body=forms[0]),
    }
    crawl("FOCUSED_SURFACE_QUERIES=2", spider="bfs")
    assert [url.partition("?")[0] for url in web.asked[3:]].count(f"{B}/search") == 2 == len(web.asked) - 3
    assert f"{B}/search?q=birds" in web.asked


def test_redirected_queries_go_on(web, crawl):
    catalogue = Catalogue(size=60, has_list=False)

    def answer(url):
        moved = url.startswith(f"{A}/search?") and "lang=" not in url
        return reply(302, Location=f"{url}&lang=en") if moved else reply(200, catalogue.page(url))

    web.otherwise = answer
    crawl("FOCUSED_SURFACE_QUERIES=20", topic="coral reefs")
    assert len({url for url in web.asked if "/record/" in url}) >= 54


def test_a_resume_asks_what_an_unbroken_crawl_would():
    catalogue = Catalogue(size=150, shown=20)
    whole, broken = dry_run(catalogue.page, 15).run([f"{A}/"]), dry_run(catalogue.page, 15).run([f"{A}/"], pages=4)
    state = msgpack.unpackb(msgpack.packb(broken.strategies[0].state()))
    broken.strategies = [Surfacer(broken.context)]
    broken.strategies[0].restore(state)
    assert len(queries(whole.pages)) == 15
    assert list(broken.run().pages) == list(whole.pages)


def test_a_form_with_lists_alone_is_asked_for_each_option():
    catalogue = Catalogue(size=80, shown=20, needs_word=False)
    run = dry_run(lambda url: catalogue.page(url).replace('<input name="q">', ""), 100).run([f"{A}/"])
    assert (len(queries(run.pages)), sum("/record/" in url for url in run.pages)) == (9, 80)


@pytest.mark.parametrize(("fresh", "most"), [(True, 3 * 20), (False, 3 * 11)])
def test_endless_paging_is_bounded(fresh, most):
    def html_at(url):
        number = int(url.partition("page=")[2] or 1)
        results = (
            f'<a href="/r/{number * fresh}">Coral</a><a href="{url.partition("&page")[0]}&page={number + 1}">Next</a>'
        )
        return results if "?" in url else f"<form action=/search>{BOX}</form>"

    run = dry_run(html_at, 3).run([f"{A}/"])
    assert 10 < sum("/search?" in url for url in run.pages) <= most


@pytest.mark.parametrize(("hosts", "bodies"), [("a.example.org", ["token=1&q=coral+reefs"]), ("", [])])
def test_a_resume_posts_only_while_the_host_is_named(hosts, bodies):
    def surfacer(named):
        return Surfacer(context_for("coral reefs", FOCUSED_SURFACE_QUERIES=5, FOCUSED_SURFACE_POST=named))

    form = f"<form action=/search method=post><input type=hidden name=token value=1>{BOX}</form>"
    run = DryRun([surfacer("example.org")], lambda url: parse(url, form)).run([f"{A}/"], pages=1)
    resumed = surfacer(hosts)
    resumed.restore(msgpack.unpackb(msgpack.packb(run.strategies[0].state())))
    assert [post.body for post in map(resumed.submission, run.waiting) if post] == bodies
