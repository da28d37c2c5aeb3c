import asyncio
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from mcp import Client, StdioServerParameters

from focused import Results
from focused.api import assistant
from focused.operations.workspace import Workspace
from tests.support.needs import ROOT
from tests.support.pages import behind, settings_for
from tests.support.web import A, page, slowly


def converse(server, conversation):
    """In a thread of its own, as Playwright may hold this one's event loop."""

    async def connect():
        async with Client(server) as client:

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert result.is_error == fails, result.content
                return result.content[0].text if fails else result.structured_content

            await conversation(call)

    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, connect()).result()


async def ended(call, name):
    while (status := await call("crawl_status", name=name, wait_seconds=30))["state"] in ("starting", "running"):
        pass
    return status


def test_over_standard_streams_a_topic_becomes_a_reviewed_corpus_and_a_cited_passage(tmp_path):
    words = ["-m", "focused", "mcp", "-sFOCUSED_RELEVANCE=lexical", "-sFOCUSED_SEARCH=none"]
    env = os.environ | {"PYTHONPATH": str(ROOT)}

    async def conversation(call):
        name = (await call("start_crawl", topic="coral reefs", demo=True, max_pages=30, spider="shark"))["name"]
        status, results = await ended(call, name), Results(tmp_path / "crawls" / name)
        assert (status["state"], status["pages"], status["kept"]) == ("ended", 30, len(list(results.pages())))

        state, verdicts = await call("next_question", name=name), {}
        for _ in range(5):
            url = state["question"]["url"]
            verdicts[url] = "reef" in url
            state = await call("answer_question", name=name, url=url, on_topic=verdicts[url])
        corpus = [page["url"] for page in results.pages()]
        assert (state["answered"], state["kept"]) == (5, len(corpus))
        for url, verdict in verdicts.items():
            assert (url in corpus) == (await call("why", name=name, url=url))["kept"] == verdict

        first = await call("list_pages", name=name, limit=3)
        rest = await call("list_pages", name=name, limit=50, cursor=first["next_cursor"])
        assert sorted(page["url"] for page in first["pages"] + rest["pages"]) == sorted(corpus)
        passage = (await call("search_passages", query="why do corals bleach?", name=name))["passages"][0]
        assert "bleach" in passage["text"]
        assert passage["text"] in (await call("read_page", name=name, url=passage["url"]))["markdown"]

    converse(StdioServerParameters(command=sys.executable, args=words, cwd=tmp_path, env=env), conversation)


def test_limits_hold_and_long_results_come_in_parts(web, tmp_path, monkeypatch):
    behind(web, monkeypatch)
    monkeypatch.setattr(assistant, "MOST_CHARACTERS", 500)
    rows = [[f"Heron {n}", str(n)] for n in range(60)]
    table = "<table><tr><th>Bird<th>Nests" + "".join(f"<tr><td>{bird}<td>{nests}" for bird, nests in rows) + "</table>"
    web.pages, web.otherwise = {f"{A}/": page("/0", body=table)}, lambda url: slowly(page(f"/{len(web.hits)}"), 0.1)

    async def conversation(call):
        refusal = await call("start_crawl", True, topic="../topic.toml", seeds=["/etc/hosts"], max_pages=0)
        assert all(f"{field}: " in refusal for field in ("topic", "seeds", "max_pages"))
        name = (await call("start_crawl", topic="birds", seeds=[f"{A}/", f"{web.url}/private"], spider="bfs"))["name"]
        assert "resume it" in await call("start_crawl", True, topic="birds", seeds=[f"{A}/"], spider="bfs")
        while (await call("crawl_status", name=name, wait_seconds=0.2)).get("pages", 0) < 2:
            pass
        await call("stop_crawl", name=name)
        assert (await ended(call, name))["ending"] == "shutdown"
        assert (await call("why", name=name, url=f"{web.url}/private"))["reason"] == "private_address"
        assert [url for url in web.asked if not url.startswith(A)] == []
        assert "no crawl" in await call("read_page", True, name=f"../{tmp_path.name}/{name}", url=f"{A}/")

        text, offset = "", 0
        while offset is not None:
            part = await call("read_page", name=name, url=f"{A}/", offset=offset)
            text, offset = text + part["markdown"], part["next_offset"]
        assert len(text) > 500
        assert text == Results(tmp_path / name).markdown(f"{A}/")
        seen, place = [], {}
        while place is not None:
            part = await call("get_tables", name=name, url=f"{A}/", **place)
            assert len(json.dumps(part)) < 800
            seen, place = seen + part["tables"][0]["rows"], part["next"]
        assert seen == rows

    with closing(Workspace(settings_for(tmp_path, FOCUSED_SITEMAPS=False))) as workspace:
        converse(assistant.create_server(workspace), conversation)
