import json

from tests.support.web import A, page

ASCII_ONLY = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_commands_work_where_the_system_cannot_spell_a_page(web, crawl):
    web.pages = {f"{A}/": page("/v%C3%B6gel|Vögel"), f"{A}/v%C3%B6gel": page(title="Birds 鳥")}
    crawl.env = ASCII_ONLY
    crawl()
    assert "Birds ?" in crawl.command("status", "out").stdout
    assert "V?gel" in crawl.command("why", f"{A}/v%C3%B6gel", "out").stdout
    search = ("search", "birds", "-s", "FOCUSED_CRAWLS_DIR=.", "-s", "FOCUSED_RELEVANCE=lexical")
    assert "Birds ?" in crawl.command(*search).stdout
    assert "Birds 鳥" in str(json.loads(crawl.command(*search, "--json").stdout))
    crawl.command("export", "out", "--format", "md", "-o", "notes")
    assert "# Birds 鳥" in next((crawl.folder / "notes").glob("vgel-*")).read_text("utf-8")
