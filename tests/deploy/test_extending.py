"""The examples of docs/extending.md, as they stand there, and the Python API."""

import asyncio
import json
import os
import re
import shlex
import signal
import subprocess
import sys

import pytest

import focused
from focused.api.project import write_project
from focused.core.errors import Mistake
from tests.storage.workers.test_workers import serve
from tests.support.needs import ROOT
from tests.support.scrapyd import SCRIPTS
from tests.support.web import A, page, wait_until

PAGE = (ROOT / "docs/extending.md").read_text("utf-8")
QUICK = {"DOWNLOAD_DELAY": 0, "FOCUSED_RELEVANCE": "lexical", "FOCUSED_SEARCH": "none", "FOCUSED_SITEMAPS": False}


@pytest.fixture(autouse=True)
def folder(tmp_path, web, monkeypatch):
    """An empty folder but for the page's files, behind the test's web."""
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", PAGE, re.DOTALL):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(code, "utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SCRAPY_SETTINGS_MODULE", raising=False)
    for name, value in {"http_proxy": web.url, "https_proxy": web.url, "no_proxy": ""}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}")
    return tmp_path


def shell(command):
    done = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done.stdout


def command_with(word):
    return re.search(rf"```\n(.*{word}.*)\n```", PAGE)[1]


def test_the_api_example(folder):
    *pages, last = shell(f"{shlex.quote(sys.executable)} corpus.py").splitlines()
    assert last.split() == [str(len(pages) / 10), str(folder / "crawls/coral-reefs-shark")]
    assert pages


def test_the_strategy_example(folder):
    shell(command_with("shallow.Shallow") + " -s FOCUSED_RELEVANCE=lexical")
    assert focused.Results("crawls/coral-reefs-shark").status()["pages"] == 10
    assert b"strategy/Shallow" in (folder / "crawls/coral-reefs-shark/crawl.sqlite").read_bytes()


@pytest.mark.parametrize("our_commands", [True, False])
def test_the_project_example(folder, our_commands):
    (folder / "scrapy.cfg").write_text("[settings]\ndefault = reefs.settings\n")
    if not our_commands:
        settings = folder / "reefs/settings.py"
        settings.write_text(re.sub("COMMANDS_MODULE.*", "", settings.read_text()))
    shell(command_with("crawl headings"))
    items = [json.loads(line) for line in (folder / "items.jsonl").read_text("utf-8").splitlines()]
    kept = list(focused.Results("crawls/coral-reefs-headings").pages())
    assert [item["url"] for item in items if "url" in item] == [page["url"] for page in kept] != []
    assert kept[0]["title"].startswith(next(item["heading"] for item in items if "heading" in item))


def test_crawls_run_one_after_another_inside_an_event_loop_as_in_a_notebook(web, capsys):
    web.pages = {f"{A}/a,b": page("/more"), f"{A}/more": page("/no,no"), f"{A}/no,no": page()}
    settings = QUICK | {"FOCUSED_DENY": ["no,no"]}

    async def cell(pages):
        return focused.run("birds", seeds=[f"{A}/a,b"], max_pages=pages, settings=settings, quiet=pages > 1)

    assert [page["url"] for page in asyncio.run(cell(1)).pages()] == [f"{A}/a,b"]
    assert [page["url"] for page in asyncio.run(cell(5)).pages()] == web.asked == [f"{A}/a,b", f"{A}/more"]
    assert capsys.readouterr().err.count("The crawl ended") == 1


def test_errors_are_raised_with_their_message():
    with pytest.raises(focused.Mistake, match=r"^unknown argument 'max_page'; did you mean 'max_pages'\?$"):
        focused.run("birds", max_page=5)
    with pytest.raises(focused.Failure, match="no page could be fetched"):
        focused.run("birds", seeds=f"{A}/gone", settings=QUICK)
    with pytest.raises(focused.Mistake, match="file of its own"):
        focused.run("birds", settings={"FOCUSED_STRATEGY": type("InACell", (), {"__module__": "__main__"})})


def test_an_interrupt_stops_the_crawl_cleanly(web):
    serve(web, latency=0.2)
    # A shell's background job inherits an ignored SIGINT, which a terminal or a notebook does not.
    code = "import focused, signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    code += f"focused.run('birds', seeds='{A}/', out='out', settings={QUICK})"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL) as caller:
        wait_until(lambda: len(web.asked) >= 3)
        caller.send_signal(signal.SIGINT)
    status = focused.Results("out").status()
    assert (status["ending"], status["pages"]) == ("shutdown", len(web.asked))


def test_importing_the_package_loads_nothing_else():
    assert shell(f"{shlex.quote(sys.executable)} -c 'import sys, focused; print(*sys.modules)'").count("focused.") == 0


def test_init_lists_every_default_and_overwrites_nothing(folder):
    from focused.core.config import default_settings

    assert len(write_project(folder)) == 2
    assert write_project(folder) == []
    lines, values = (folder / "settings.py").read_text("utf-8").splitlines(), {}
    exec("\n".join(line[2:] for line in lines if re.match(r"# ([A-Z_]+(:| =)|  |})", line)), values)
    assert {name: values[name] for name in default_settings()} == default_settings()
    with pytest.raises(Mistake, match="belongs to another project"):
        write_project(folder / "reefs")
    assert not (folder / "reefs/scrapy.cfg").exists()
