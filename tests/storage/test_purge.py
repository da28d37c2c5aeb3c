import gzip

from focused.storage.reader import CrawlFolder
from tests.support.web import A, B, page, prose

FORM = '<form action="/find"><input name="q" type="search"><button>Search</button></form>'


def test_a_purged_domain_leaves_no_text_and_stays_out(web, crawl):
    web.pages = {f"{A}/": page(f"{B}/", "/a", "/b"), f"{A}/a": page(), f"{A}/b": page(f"{B}/again")}
    web.pages[f"{B}/"] = page("/more", text=f"{prose()} zyzzyva", title="Zyzzyva birds", body=FORM)
    web.otherwise = lambda url: page()
    before = crawl("CONCURRENT_REQUESTS=1", spider="bfs", max_pages=3)
    assert len(before.lines("forms.jsonl")) == 1
    assert "1 kept page" in crawl.command("purge", "example.net", "out").stdout
    for path in crawl.out.iterdir():
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert b"zyzzyva birds" not in data.lower(), path
        assert b" zyzzyva<" not in data, path
    with CrawlFolder(crawl.out) as folder:
        assert folder.document(f"{A}/a").text == before.records[-1]["text"]
    after = crawl(spider="bfs")
    assert (after.kept, after.lines("forms.jsonl")) == ([f"{A}/", f"{A}/a", f"{A}/b"], [])
    assert web.asked.count(f"{B}/") == 1
    assert after.reasons == {f"{B}/again": "excluded"}
