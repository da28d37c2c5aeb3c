import contextlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from focused.core.errors import Mistake
from focused.relevance.topics.loading import load_topic
from focused.relevance.topics.topic import Topic
from tests.support.needs import ROOT
from tests.support.web import A, html, page, prose

TOML = """
description = "Récifs and coral reefs"
language = "no"
exclude = ["aquarium shop", "off"]
examples = ["good.html"]
counterexamples = "https://a.org/shop?a=1,2"
seeds = ["a.org"]
[keywords]
coral = 2.5
"reef fish" = 1
[translations]
es = "arrecife, coral"
"""
YAML = """
Description: Récifs and
  coral reefs
language: no
exclude: [aquarium shop, off]
examples: good.html
counter-examples:
  - https://a.org/shop?a=1,2
seeds: [a.org]
parent:
keywords:
  - coral: 2,5
  - reef fish
translations:
  es-MX: [arrecife, coral]
"""


@pytest.fixture
def load(tmp_path):
    def load(name, text, taxonomy="none", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return load_topic(str(tmp_path / name), taxonomy)

    return load


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("reefs.toml", TOML),
        ("reefs.YML", YAML),
        ("reefs.toml.txt", f"```toml{TOML}```"),
        ("reefs.yaml", YAML.replace("  ", "\t")),
    ],
    ids=["toml", "yaml", "pasted", "tabs"],
)
def test_both_formats_give_the_same_topic(load, tmp_path, name, text, encoding):
    (tmp_path / "good.html").touch()
    assert load(name, text, encoding=encoding) == Topic(
        name="reefs",
        description="Récifs and coral reefs",
        keywords={"coral": 2.5, "reef fish": 1},
        exclude=["aquarium shop", "off"],
        examples=[str(tmp_path / "good.html")],
        counterexamples=["https://a.org/shop?a=1,2"],
        seeds=["http://a.org/"],
        language="no",
        translations={"es": {"arrecife": 1, "coral": 1}},
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "t.toml",
            '# keywrds = 1\ndescription = "a"\nkeywrds = ["b"]',
            "line 3: unknown key 'keywrds'; did you mean 'keywords'",
        ),
        ("t.toml", 'name = "a"\ndescription = “b”', "line 2: curly quotes"),
        ("t.toml", "description = coral reefs", 'line 1: put text in "quotes"'),
        ("t.toml", "description: coral reefs", "line 1: TOML has ="),
        ("t.toml", 'name = "a"\nexamples = ["C:\\Users\\a"]', "line 2: write a path with /"),
        ("t.toml", "[keywords]\nreef fish = 1", "line 2: put a key with spaces"),
        ("t.toml", "[keywords]\nreef = 1,5", "line 2: write a number with a point"),
        ("t.toml", 'description = "reef"\n[keywords]\ncoral = 1\nreef = "high"', "line 4: the weight of 'reef'"),
        ("t.toml", "[keywords]\nshop = -1", "line 2: .* go in exclude"),
        ("t.toml", "[keywords]\nshop = nan", "line 2: the weight"),
        ("t.toml", '[keywords]\nreef = 1\nseeds = ["a.org"]', "line 3: seeds stands inside keywords"),
        ("t.toml", 'name = "a"\nexamples = [\n"a.org",\n"gone.html"]', "line 4: 'gone.html' is neither"),
        ("t.toml", 'name = "a"\nparent = "finanse"', "line 2: unknown parent topic 'finanse'; did you mean 'finance'"),
        ("t.toml", 'name = "a"\nlanguage = "Klingon"', "line 2: .*language"),
        ("t.toml", 'keywords = "a"\n[subtopics.b]\nkeywords = 3', "line 3: keywords must be a list"),
        ("t.toml", 'exclude = ["a"]', "line 1: a topic needs"),
        ("t.toml", "# nothing", "is empty"),
        ("t.yaml", "keywords: [a]\nname: b\nkeywords: [c]", "line 3: 'keywords' is given twice"),
        ("t.yaml", "name: a\ndescription: reefs: alive", "line 2: .*colon"),
        ("t.yaml", "name: a\nkeywords: [a, b\nexclude: c", "line 2: "),
        ("t.yaml", "keywords:\n\ta: 1\n  b: 2", "line 2: indented with a tab"),
        ("t.yaml", "- a\n- b", "line 1: expected keys"),
        ("t.yaml", "name: a\ndescription: [b]", "line 2: expected text"),
        ("t.yaml", "name: a\ndescription: \x07", "line 2: special characters"),
        pytest.param("t.yaml", "name: " + "[" * 600, "nested too deeply", id="deep"),
        pytest.param("t.yaml", "keywords: " + "a," * 5001, "line 1: .*limit of 5,000", id="long"),
    ],
)
def test_mistakes_are_named_by_line(load, name, text, message):
    with pytest.raises(Mistake, match=message):
        load(name, text, "bundled")


@given(st.lists(st.sampled_from([*(TOML + YAML).split("\n"), "subtopics:", "  a: &a {b: *a}", "? [a]", "[[seeds]]"])))
def test_any_mix_of_lines_gives_a_topic_or_a_mistake(load, lines):
    for name in ("t.toml", "t.yaml"):
        with contextlib.suppress(Mistake):
            assert load(name, "\n".join(lines)).description


def test_a_file_names_its_topic_only_if_its_name_is_among_the_words(load):
    assert load("coral-reef.toml", 'description = "bleached coral reefs"').name == "coral reef"
    assert load("my-topic.toml", 'description = "bleached coral reefs"').name == "bleached coral reefs"
    assert load("t.toml", 'name = "atolls"\ndescription = "coral reefs"').name == "atolls"


def test_free_words(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "herons").touch()
    assert load_topic("  “coral   reefs” ") == load_topic("coral reefs")
    assert load_topic("coral reefs").name == "coral reefs"
    assert [load_topic(words).description for words in ("herons", "TCP/IP", "node.js")] == [
        "herons",
        "TCP/IP",
        "node.js",
    ]
    assert load_topic("ব্যাংক ঋণ").language == "bn"


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (" ?! ", "needs some words"),
        ("gone.toml", "does not exist"),
        ("https://a.org/", "seeds="),
        ("a " * 6000, "limit"),
    ],
    ids=range(4),
)
def test_values_that_are_no_topic(value, cause):
    with pytest.raises(Mistake, match=cause):
        load_topic(value)


def test_the_manuals_topic_files_load(load, tmp_path):
    (tmp_path / "good").mkdir()
    blocks = re.findall(r"```(toml|yaml)\n(.*?)```", (ROOT / "docs/topics.md").read_text("utf-8"), re.DOTALL)
    assert len(blocks) >= 2
    assert all(load(f"t.{kind}", text, "bundled").keywords for kind, text in blocks)


def test_a_crawl_from_a_topic_file(web, crawl, tmp_path):
    (tmp_path / "topics").mkdir()
    (tmp_path / "topics/good.html").write_text(html())
    (tmp_path / "topics/birds.yaml").write_text(
        f"description: birds\nexclude: [pet shop]\nexamples: [good.html]\ncounterexamples: [{A}/bad]\nseeds: [{A}/]"
    )
    web.pages = {
        f"{A}/": page("/wild", "/shop", "/tax"),
        f"{A}/wild": page(),
        f"{A}/shop": page(text=f"{prose()} Sold in pet shops."),
        f"{A}/tax": page(subject="taxes"),
        f"{A}/bad": page(subject="taxes"),
    }
    assert crawl(topic="topics/birds.yaml", seeds=None).kept == [f"{A}/", f"{A}/wild"]
    assert {f"{A}/bad", f"{A}/shop"} < set(web.asked)
