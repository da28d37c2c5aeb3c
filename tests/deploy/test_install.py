"""The wheel and the git URL, really installed in a new environment and run in an empty folder."""

import csv
import json
import os
import subprocess
import sys
from zipfile import ZipFile

import pytest

from tests.deploy.conftest import shipped_files
from tests.support.needs import ROOT, program

UV = (sys.executable, "-m", "uv")
DEMO = ("crawl", "shark", "-a", "topic=coral reefs", "-a", "replay=demo", "-a", "max_pages=12")
LEXICAL = ("-s", "FOCUSED_RELEVANCE=lexical")


def run(*command, cwd=None, answers=""):
    hidden = ("PYTHONPATH", "SCRAPY_SETTINGS_MODULE", "PYTHONDONTWRITEBYTECODE")
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=env, input=answers, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def review_and_export(scripts, folder):
    """Reject the page that a review asks about, and export what is left."""
    question = json.loads(
        run(scripts / "focused", "review", folder, "--questions=1", "--json", answers="n\n", cwd=folder.parent)
    )
    run(scripts / "focused", "export", "pages", folder, "-o", "pages.csv", cwd=folder.parent)
    with (folder.parent / "pages.csv").open(encoding="utf-8-sig", newline="") as file:
        exported = [row["url"] for row in csv.DictReader(file)]
    assert question["url"] in (folder / "marks.jsonl").read_text("utf-8")
    assert exported
    assert question["url"] not in exported


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    """Built by way of the source distribution, so that one is complete too."""
    dist = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", dist, checkout)
    return next(dist.glob("*.whl"))


@pytest.fixture(scope="module")
def scripts(wheel, tmp_path_factory):
    """The `bin` of a new environment that holds the wheel and no extra."""
    venv = tmp_path_factory.mktemp("venv")
    run(*UV, "venv", "--python", sys.executable, venv)
    run(*UV, "pip", "install", "--python", venv, "--constraint", ROOT / "requirements.lock", wheel)
    return venv / "bin"


def test_the_wheel_holds_every_file(checkout, wheel):
    assert {name for name in ZipFile(wheel).namelist() if ".dist-info/" not in name} == shipped_files(checkout)


def test_it_crawls_in_an_empty_folder_and_after_init_so_does_scrapy(scripts, tmp_path):
    run(scripts / "focused", *DEMO, *LEXICAL, cwd=tmp_path)
    status = json.loads(run(scripts / "focused", "status", "--json", cwd=tmp_path))
    assert (status["folder"], status["pages"], status["kept"] > 3) == ("crawls/coral-reefs-shark", 12, True)
    review_and_export(scripts, tmp_path / status["folder"])

    run(scripts / "focused", "init", cwd=tmp_path)
    settings = (tmp_path / "settings.py").read_text("utf-8")
    settings = settings.replace('# FOCUSED_CRAWLS_DIR = "crawls"', 'FOCUSED_CRAWLS_DIR = "mine"')
    settings = settings.replace('# FOCUSED_RELEVANCE = "semantic"', 'FOCUSED_RELEVANCE = "lexical"')
    (tmp_path / "settings.py").write_text(settings, "utf-8")
    run(scripts / "scrapy", *DEMO, cwd=tmp_path)
    assert (tmp_path / "mine/coral-reefs-shark/pages.jsonl").stat().st_size

    with pytest.raises(AssertionError, match="error: FOCUSED_REDIS_URL needs the redis extra"):
        run(scripts / "scrapy", *DEMO, "-s", "FOCUSED_REDIS_URL=redis://127.0.0.1:1", cwd=tmp_path)


def test_it_installs_from_a_git_url(checkout, scripts, tmp_path):
    git = (program("git"), "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
    for words in (["init"], ["add", "."], ["commit", "-m", "All of it"]):
        run(*git, *words, cwd=checkout)
    run(*UV, "pip", "uninstall", "--python", scripts / "python", "focused")
    run(*UV, "pip", "install", "--python", scripts / "python", f"focused @ git+{checkout.as_uri()}")
    run(scripts / "focused", *DEMO, *LEXICAL, "-a", "topic=finance", "-a", "country=bd", "-a", "out=here", cwd=tmp_path)
    assert '"country":"BD"' in (tmp_path / "here/pages.jsonl").read_text("utf-8")
    review_and_export(scripts, tmp_path / "here")
