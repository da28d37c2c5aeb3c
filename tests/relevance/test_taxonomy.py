import pytest

from focused.core.errors import Mistake
from focused.core.words import terms
from focused.relevance.topics.loading import load_topic
from focused.relevance.topics.taxonomy import Taxonomy

FILES = {
    "animals.toml": 'keywords = {fauna = 2, wild = 1}\n[subtopics.fish]\nkeywords = "gill"\nsubtopics.eels = {}',
    "birds.yaml": "parent: Animals\nkeywords: [feather, wild]\nsubtopics:\n  owls:\n    keywords: [hoot]",
    "rocks.toml": 'keywords = "granite"',
}


@pytest.fixture
def folder(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_relatives_count_less_with_distance(folder):
    parent, child, sibling = {"animals": 0.5, "fauna": 0.5}, {"owls": 0.5, "hoot": 0.5}, {"fish": 0.25, "gill": 0.25}
    assert load_topic("birds", str(folder)).related == parent | child | sibling


def test_a_topic_file_joins_the_bundled_taxonomy(tmp_path):
    (tmp_path / "finance.toml").write_text('description = "green bonds"\nparent = "finance"')
    topic = load_topic(str(tmp_path / "finance.toml"))
    assert (topic.description, topic.related["bank"], topic.related["insurer"]) == ("green bonds", 0.5, 0.25)


def test_names_are_found_however_they_are_typed():
    assert load_topic("Personal-Finance").name == "personal finance"


def test_with_the_taxonomy_off_a_name_is_only_words():
    assert load_topic("finance", "none").keywords == {}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("animals.toml", 'name = "animals"\nparent = "owls"', "its own ancestor"),
        (
            "zoo.toml",
            'name = "zoo"\n[subtopics.owls]',
            r"zoo.toml, line 2: 'owls' is also defined in .*birds.yaml, line 4",
        ),
    ],
)
def test_a_taxonomy_that_is_no_tree(folder, name, text, message):
    (folder / name).write_text(text)
    with pytest.raises(Mistake, match=message):
        load_topic("birds", str(folder))


def test_a_missing_or_empty_folder(tmp_path):
    for setting in (tmp_path, tmp_path / "gone"):
        with pytest.raises(Mistake, match="FOCUSED_TAXONOMY"):
            load_topic("birds", str(setting))


def test_every_bundled_topic_is_usable():
    taxonomy = Taxonomy.load("bundled")
    for topic in map(taxonomy.topic, taxonomy.names()):
        assert topic.description
        assert topic.related
        assert len(topic.keywords) >= 8
        for language, words in {"en": topic.keywords, **topic.translations}.items():
            assert [word for word in words if not terms(word, language)] == []
