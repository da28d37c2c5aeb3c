"""The manual names everything, links to what exists, and its `sh` examples run."""

import pkgutil
import re
import shlex

import pytest

from focused import commands, settings
from focused.core.endings import Ending
from focused.core.reasons import Reason
from focused.storage.job import ARGUMENTS
from tests.support.needs import ROOT

PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]}
REFERENCE = PAGES[ROOT / "docs/reference.md"]
EXAMPLES = {path.name: found for path, text in PAGES.items() if (found := re.findall(r"(?s)```sh\n(.*?)```", text))}


def test_the_reference_is_complete():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "focused").rglob("*.py"))
    names = [*Reason, *Ending, *ARGUMENTS, *(module.name for module in pkgutil.iter_modules(commands.__path__))]
    names += [name for name in vars(settings) if name.startswith("FOCUSED_")]
    names += re.findall(r'_value\("(focused/\w+)"', source)
    assert [name for name in names if not re.search(f"`{name}[` ]", REFERENCE)] == []


def test_every_setting_that_the_docs_name_exists():
    named = {name for text in PAGES.values() for name in re.findall(r"\bFOCUSED_\w*[A-Z]\b", text)}
    assert named - set(vars(settings)) == set()


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", text):
            file = (path.parent / target).resolve() if target else path
            assert file.exists(), f"{path.name} links to {target}"
            headings = re.findall(r"(?m)^#+ (.*)", PAGES.get(file, ""))
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert not anchor or anchor in anchors, f"{path.name} links to {target}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[ROOT / "README.md"]
    assert [path.name for path in (ROOT / "docs").glob("*.md") if f"docs/{path.name}" not in readme] == []


@pytest.mark.parametrize("page", EXAMPLES)
def test_examples_run(crawl, page):
    for line in "".join(EXAMPLES[page]).splitlines():
        _, *words = shlex.split(line, comments=True)
        result = crawl.command(*words, "-s", "FOCUSED_RELEVANCE=lexical")
        assert result.status == 0, result.said
