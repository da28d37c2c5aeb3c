"""What reading gives a user, through a crawl."""

from tests.support.web import A, page, reply


def test_fields_and_markdown_are_written_and_a_page_without_text_is_not(web, crawl):
    head = "<meta name=author content='Ana Lima'><meta name=description content=Herons>"
    shell = "<title>Birds herons egrets</title><div id=root></div><script src=/app.js></script>"
    web.pages = {f"{A}/": page("/shell", "/frames", head=head), f"{A}/shell": reply(200, shell), f"{A}/inner": page()}
    web.pages[f"{A}/frames"] = reply(200, "<title>Birds</title><frameset><frame src=/inner></frameset>")
    result = crawl("FOCUSED_MARKDOWN=True", "FOCUSED_KEEP_THRESHOLD=0", spider="bfs")
    assert result.reasons == {f"{A}/shell": "no_text", f"{A}/frames": "no_text"}
    assert result.kept == [f"{A}/", f"{A}/inner"]
    assert "FOCUSED_RENDER" in result.said
    record = result.records[0]
    assert (record["author"], record["description"], record["is_index"]) == ("Ana Lima", "Herons", False)
    assert record["word_count"] == len(record["text"].split())
    assert record["markdown"].startswith("# Birds\n\n")
