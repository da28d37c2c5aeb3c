"""`-a topic=`: free words, the name of a topic in the taxonomy, or a topic file."""

import logging
import re
import unicodedata
from dataclasses import replace
from pathlib import Path

from focused.core.errors import Mistake
from focused.core.seedlists import url_of
from focused.core.urls import without_passwords
from focused.core.userfiles import exists, user_path
from focused.core.words import terms
from focused.documents.language import detect
from focused.relevance.topics.format import Definition
from focused.relevance.topics.source import SUFFIXES
from focused.relevance.topics.taxonomy import Taxonomy, default_name, name_key, read_definitions
from focused.relevance.topics.topic import Topic

logger = logging.getLogger(__name__)

MAX_CHARACTERS = 10_000  # of free words
NAME_WORDS, NAME_CHARACTERS = 12, 120  # of a longer description name the topic


def load_topic(value: str, taxonomy: str = "bundled") -> Topic:
    value = value.strip()
    known = Taxonomy.load(taxonomy)
    if _names_a_file(value):
        return _from_file(user_path(value), known)
    if definition := known.find(value):
        return _completed(known.topic(value), definition)
    return _from_words(value)


def _names_a_file(value: str) -> bool:
    if value.lower().endswith(SUFFIXES) or value.startswith(("./", "../", "~/", ".\\")):
        return True
    # A file that happens to be called `finance` must not capture that word.
    return bool(re.search(r"[./\\]", value)) and exists(value) and not user_path(value).is_dir()


def _from_file(path: Path, known: Taxonomy) -> Topic:
    top, *subtopics = read_definitions(path)
    name = top.topic.name
    if top.parent and name_key(top.parent) == name_key(name):  # finance.toml may well have the parent finance
        top.topic.name = str(path)
        subtopics = [replace(each, parent=str(path)) if each.parent == name else each for each in subtopics]
    known.add([top, *subtopics])
    topic = _completed(replace(known.topic(top.topic.name), name=name), top)
    # The name is the first search query, and a file may be called anything.
    if (
        name == default_name(path)
        and not terms(name).keys() <= terms(" ".join([topic.description, *topic.keywords])).keys()
    ):
        topic.name = _shortened(topic.description)
    return topic


def _shortened(description: str) -> str:
    return " ".join(description.split()[:NAME_WORDS])[:NAME_CHARACTERS]


def _from_words(value: str) -> Topic:
    words = unicodedata.normalize("NFC", re.sub("[\ud800-\udfff]", " ", value)).strip("\"'“”‘’").split()
    description = " ".join(words)
    if not any(map(str.isalnum, description)):
        raise Mistake('topic needs some words, such as topic="coral reefs"')
    if len(description) > MAX_CHARACTERS:
        raise Mistake(f"topic is longer than the limit of {MAX_CHARACTERS:,} characters")
    if re.fullmatch(r"https?://\S+", description):
        raise Mistake("topic is a URL; give it as seeds=, and say in words what the crawl is about")
    return Topic(_shortened(description), description, language=detect(description))


def _completed(topic: Topic, definition: Definition) -> Topic:
    description = topic.description or ", ".join(topic.keywords) or topic.name
    return replace(
        topic,
        description=description,
        language=topic.language or detect(" ".join([description, *topic.keywords])),
        examples=[_located(item, definition, "examples") for item in topic.examples],
        counterexamples=[_located(item, definition, "counterexamples") for item in topic.counterexamples],
        seeds=[_located(item, definition, "seeds") for item in topic.seeds],
    )


def _located(item: str, definition: Definition, key: str) -> str:
    """A canonical URL, or the whole path of something that the file names relative to itself."""
    path = Path(definition.source.name).parent / user_path(item.replace("\\", "/"))
    if "://" not in item and exists(path):
        return str(path.resolve())
    if not (url := url_of(item)):
        definition.source.fail(
            (*definition.keys, key, item), f"{item!r} is neither an http(s) URL nor a file that exists"
        )
    if without_passwords(item) != item:
        logger.warning("The password for %s in the topic file is not used; give it in FOCUSED_LOGINS", url)
    return url
