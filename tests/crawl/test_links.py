import gzip

from tests.support.providers import Hit, Searxng
from tests.support.web import A, B, C, html, in_turn, page, plain, prose, reply


def test_twins_and_noisy_spellings_are_one_page(web, crawl):
    spellings = ["/x", "/x#top", "/x?utm_source=news", "http://www.a.example.org/x", "https://A.example.org:443/x"]
    web.pages = {f"{A}/": page(*spellings), f"{A}/x": reply(301, Location="http://www.a.example.org/x")}
    web.pages["http://www.a.example.org/x"] = page("/", "/x")
    assert crawl().kept == [f"{A}/", "http://www.a.example.org/x"]
    assert len(web.asked) == 3


def test_redirects_obey_scope_resolve_links_and_may_come_back_with_a_cookie(web, crawl):
    web.pages = {
        f"{A}/": in_turn(reply(302, Location="/consent"), page("/out", "/old")),
        f"{A}/consent": reply(302, Location="/", Set_Cookie="seen=1; Path=/"),
        f"{A}/out": reply(302, Location=f"{B}/"),
        f"{A}/old": reply(301, Location="/né/".encode().decode("latin-1")),
        f"{A}/n%C3%A9/": page("x"),
        f"{A}/n%C3%A9/x": page(),
    }
    result = crawl(domains="example.org")
    assert result.kept == [f"{A}/", f"{A}/n%C3%A9/", f"{A}/n%C3%A9/x"]
    assert result.reasons[f"{B}/"] == "off_domain"
    assert web.hits[-1].headers["Cookie"] == "seen=1"


def test_links_that_are_never_requested(web, crawl):
    refused = {
        "http://10.0.0.8/": "private_address",
        "http://[::ffff:7f00:1]/": "private_address",
        f"{A}/photo.jpg": "unwanted_type",
        f"{A}/a/b/a/b/a/b/a/b/": "trap",
        f"{A}/{'x' * 3000}": "trap",
        f"{A}/logout": "logout",
        f"{A}/index.php?action=logout&token=1": "logout",
        "https://www.facebook.com/sharer/sharer.php?u=x": "social",
    }
    odd = ["http://[bad", "javascript:go()", "mailto:x@example.org", "file:///etc/hostname"]
    web.pages = {f"{A}/": page(*refused, *odd, f"https://web.archive.org/web/2020/{B}/kept"), f"{B}/kept": page()}
    assert crawl().reasons == refused
    assert web.asked == [f"{A}/", f"{B}/kept"]


def test_a_calendar_is_left_and_a_catalogue_is_not(web, crawl):
    about = prose()

    def endless(url):
        number = int(url.rpartition("=")[2])
        if "month" in url:
            return page(f"/cal?month={number + 1}", text=f"{about}<p>No walks in month {number}.")
        return page(*[f"/item?id={number + 1}"] * (number < 60), text=f"{about}<p>{prose(sentences=1)}")

    web.pages[f"{A}/"] = page("/cal?month=1", "/item?id=1")
    web.otherwise = endless
    result = crawl()
    assert sum("item" in url for url in web.asked) == 60
    assert sum("month" in url for url in web.asked) < 70
    assert "trap" in result.reasons.values()


def test_frames_are_part_of_their_page(web, crawl):
    web.pages = {f"{A}/": reply(200, '<frameset><frame src="/main"></frameset>'), f"{A}/main": page()}
    assert crawl().kept == [f"{A}/main"]


def test_sitemaps_and_feeds_of_a_host_that_proves_on_topic(web, crawl):
    feed = '<link rel="alternate" type="application/rss+xml" href="/feed">'
    web.pages = {
        f"{A}/robots.txt": plain(f"Sitemap: {A}/index.xml"),
        f"{A}/": page("/a", "/b", f"{B}/", head=feed),
        f"{A}/index.xml": plain(f"<sitemapindex><sitemap><loc>{A}/map.xml</loc></sitemap></sitemapindex>"),
        f"{A}/map.xml": plain(f"<urlset><url><loc>{A}/hidden-birds</loc></url></urlset>"),
        f"{A}/feed": plain(f"<rss><channel><item><title>Birds</title><link>{A}/news</link></item></channel></rss>"),
        f"{B}/robots.txt": plain(f"Sitemap: {B}/map.xml"),
        f"{B}/": page(subject="taxes"),
    }
    web.otherwise = lambda url: page()
    result = crawl("FOCUSED_SITEMAPS=True")
    assert result.kept == [f"{A}/", f"{A}/a", f"{A}/b", f"{A}/hidden-birds", f"{A}/news"]
    assert not {f"{B}/map.xml", f"{A}/sitemap.xml"} & set(web.asked)
    assert "6 of 1,000 fetched" in result.said


def sitemap(*urls):
    return f"<urlset>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</urlset>"


def test_the_usual_listings_are_tried_when_links_run_out_and_their_absence_is_no_failure(web, crawl):
    web.pages = {
        f"{A}/": reply(200, '<div id="root"></div><script src="/app.js"></script>'),
        f"{A}/sitemap.xml": plain(sitemap(f"{A}/mapped", f"{B}/", f"{C}/")),
        f"{A}/llms.txt": plain("# Birds\n\n## Guides\n- [Owls](/owls.md): how <b>birds</b> hunt"),
        f"{A}/owls.md": plain(prose()),
        f"{B}/sitemap.xml": reply(404),
        f"{B}/llms.txt": reply(302, Location="/welcome"),
        f"{C}/": page(subject="taxes"),
    }
    web.otherwise = lambda url: page()
    result = crawl("FOCUSED_SITEMAPS=True")
    assert result.kept == [f"{A}/mapped", f"{A}/owls.md", f"{B}/", f"{B}/welcome"]
    assert f"{C}/sitemap.xml" not in web.asked
    assert "not_found" not in result.reasons.values()


def test_sitemaps_and_feeds_as_seeds(web, crawl):
    parts = "".join(f"<sitemap><loc>{A}/part{n}.xml</loc></sitemap>" for n in range(25))
    seeds = {
        f"{A}/index": plain(f'<?xml version="1.0"?><!-- made today --><sitemapindex>{parts}</sitemapindex>'),
        f"{B}/sitemap.xml.gz": reply(
            200, gzip.compress(sitemap(f"{B}/packed").encode()), Content_Type="application/gzip"
        ),
        f"{B}/atom": reply(200, '<feed><entry><title>Birds</title><link href="/entry"/></entry></feed>'),
        f"{C}/urls.txt": plain(f"{C}/1\r\n{C}/2"),
    }
    web.pages = seeds | {f"{A}/part{n}.xml": plain(sitemap(f"{A}/{n}")) for n in range(25)}
    web.otherwise = lambda url: page()
    result = crawl(seeds=",".join(seeds), max_pages=29)
    assert set(result.kept) == {*(f"{A}/{n}" for n in range(25)), f"{B}/packed", f"{B}/entry", f"{C}/1", f"{C}/2"}

    web.pages[f"{C}/urls.txt"] = plain(f"{C}/1\n{C}/3")
    web.pages |= {url: reply(304) for url in result.kept}
    refreshed = crawl("FOCUSED_RECRAWL_ALL=1", spider="recrawl", seeds=None, topic=None, max_pages=None)
    assert set(refreshed.kept) == {*result.kept, f"{C}/3"}


def test_pages_that_only_redirect_lead_on_at_no_depth_and_routes_need_a_browser(web, crawl):
    web.pages = {
        f"{A}/": reply(200, "<script>location.replace('/refresh')</script>"),
        f"{A}/refresh": reply(200, '<meta http-equiv="Refresh" content="0; URL=/home">Moved'),
        f"{A}/home": page("/app", "#/owls", body="<script>if (idle) location = '/timeout'</script>"),
        f"{A}/app": reply(302, Location="/app/#/start"),
        f"{A}/app/": page(),
    }
    result = crawl("DEPTH_LIMIT=1")
    assert result.kept == [f"{A}/app/", f"{A}/home"]
    assert len(web.asked) == 5
    assert "browser" not in result.said


def test_without_seeds_no_site_takes_more_than_its_share(web, crawl):
    editions = [f"http://{code}.big.example.org/" for code in ("en", "de", "fr")]
    small = [f"http://small{n}.example/" for n in range(30)]
    web.pages[editions[0]] = page(*(f"{e}{n}|Birds" for e in editions for n in range(20)), *small)
    web.otherwise = lambda url: page()
    with Searxng([Hit(editions[0], "Birds", "All on birds")]) as provider:
        crawl.direct = True
        crawl(*(f"{name}={value}" for name, value in provider.settings.items()), seeds=None, max_pages=40)
    assert sum("big.example" in url for url in web.asked) == 10


def test_language_chooses_the_header_and_what_is_kept(web, crawl):
    spanish = (
        "Las aves son animales que tienen plumas y las aves vuelan por el cielo con sus alas cuando hace frío. " * 9
    )
    web.pages = {f"{A}/": page("/es|Aves", text=f"aves {prose()} aves " * 2, title="Aves")}
    web.pages[f"{A}/es"] = reply(200, html(text=spanish, title="Aves"))
    result = crawl(topic="aves", language="Spanish")
    assert (result.kept, result.reasons) == ([f"{A}/es"], {f"{A}/": "other_language"})
    assert web.hits[-1].headers["Accept-Language"].startswith("es")
