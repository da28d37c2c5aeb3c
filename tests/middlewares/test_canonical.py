from tests.support.web import A, B, C, html, page, plain, reply


def naming(canonical, *links, **parts):
    return page(*links, head=f'<link rel="canonical" href="{canonical}">', **parts)


def test_true_addresses_name_the_record_and_save_fetches(web, crawl):
    bittern = naming("/wiki/Great_bittern", "/wiki/Great_bittern", title="Great bittern - Birds")
    web.pages = dict.fromkeys((f"{A}/wiki/Botaurus", f"{A}/wiki/Great_bittern"), bittern)
    aliases = [f"/sale/item/{n}" for n in range(10)] + [f"/item/{n}?from=menu" for n in range(10)]
    for n in range(10):
        item = naming(f"/item/{n}")
        web.pages |= dict.fromkeys((f"{B}/item/{n}", f"{B}/sale/item/{n}", f"{B}/item/{n}?from=menu"), item)
    web.pages[f"{B}/item/10?from=menu"] = page()  # The rule that holds for the others fails here.
    web.pages[f"{A}/"] = page("/wiki/Botaurus", *(B + alias for alias in aliases), f"{B}/item/10?from=menu")

    result = crawl(spider="bfs")

    items = [f"{B}/item/{n}" for n in range(10)]
    assert result.kept == sorted([f"{A}/", f"{A}/wiki/Great_bittern", *items, f"{B}/item/10?from=menu"])
    assert f"{A}/wiki/Great_bittern" not in web.asked
    assert len([url for url in web.asked if url.removeprefix(B) in aliases]) == 6
    assert crawl(spider="bfs", replay=crawl.out, out=crawl.folder / "again").kept == result.kept


def test_false_addresses_cost_no_page(web, crawl):
    claims = {
        f"{A}/to-home": "/",
        f"{A}/list?page=2": "/list",
        f"{A}/to-nothing": "/missing",
        f"{B}/to-barred": "/barred",
        f"{B}/to-redirect": "/back",
        f"{B}/to-stranger": "http://stranger.example/",
        **{f"{C}/{n}": f"/staging/{n}" for n in range(8)},
    }
    web.pages = {url: naming(canonical) for url, canonical in claims.items()}
    web.pages |= {f"{A}/": page(*claims), f"{A}/list": page(), f"{B}/back": reply(301, Location="/to-redirect")}
    web.pages[f"{B}/robots.txt"] = plain("User-agent: *\nDisallow: /barred")

    assert crawl(spider="bfs").kept == sorted([f"{A}/", f"{A}/list", *claims])
    assert len(web.asked) == len(set(web.asked))
    assert sum("staging" in url for url in web.asked) == 2


def test_the_way_back_outlasts_the_run(web, crawl):
    web.pages = {f"{A}/": naming("/own"), f"{A}/own": reply(429, html(), Retry_After="1")}
    assert crawl("CLOSESPIDER_TIMEOUT=0.5").kept == []
    del web.pages[f"{A}/own"]
    assert crawl().kept == [f"{A}/"]
