"""The format of topic files, TOML or YAML, with each mistake named by its line."""

import math
import re
from dataclasses import dataclass
from typing import Any, NoReturn

from focused.core.errors import Mistake, did_you_mean
from focused.relevance.topics.source import Keys, TopicFile
from focused.relevance.topics.topic import Topic

MAX_BYTES = 1024 * 1024
MAX_TERMS = 5000  # in one list
MAX_TOPICS = 2000  # in one file
MAX_DEPTH = 8  # of subtopics

KEYS = (
    "name", "description", "language", "parent", "keywords", "translations", "exclude",
    "examples", "counterexamples", "seeds", "subtopics",
)  # fmt: skip
_SYNONYMS = {"positive": "examples", "negative": "counterexamples", "against": "counterexamples", "title": "name"}


@dataclass
class Definition:
    """A topic as it is written, before its relatives are known."""

    topic: Topic
    parent: str | None
    source: TopicFile
    keys: Keys  # where it stands in the source


def parse(name: str, text: str, default_name: str) -> list[Definition]:
    """The topic of a file, then its subtopics."""
    source = TopicFile(name, text)
    table = source.table()
    if not table:
        raise Mistake(f"{name} is empty; a topic needs a description, keywords or examples")
    found: list[Definition] = []
    _define(source, (), table, default_name, None, found)
    return found


def _define(source: TopicFile, keys: Keys, table: Any, name: str, parent: str | None, found: list[Definition]) -> None:
    if len(keys) > 2 * MAX_DEPTH or len(found) >= MAX_TOPICS:
        source.fail(keys, f"a file holds at most {MAX_TOPICS:,} topics, {MAX_DEPTH} deep")
    fields = _Fields(source, keys, table)
    topic = Topic(
        name=fields.text("name") or name,
        description=fields.text("description"),
        keywords=fields.weights("keywords"),
        exclude=fields.items("exclude"),
        examples=fields.items("examples", at_commas=False),
        counterexamples=fields.items("counterexamples", at_commas=False),
        seeds=fields.items("seeds", at_commas=False),
        language=fields.language("language"),
        translations=fields.translations("translations"),
    )
    if not (keys or topic.description or topic.keywords or topic.examples or fields.values.keys() & {"name", "parent"}):
        source.fail(keys, "a topic needs a description, keywords or examples")
    found.append(Definition(topic, parent or fields.text("parent") or None, source, keys))
    for child, value in fields.table("subtopics").items():
        _define(source, (*keys, "subtopics", child), value or {}, child, topic.name, found)


class _Fields:
    """One topic's table, read key by key."""

    def __init__(self, source: TopicFile, keys: Keys, table: Any) -> None:
        self.source, self.at = source, keys
        if not isinstance(table, dict):
            self.fail((), "expected keys such as description and keywords")
        self.values: dict[str, Any] = {}
        for written, value in table.items():
            key = re.sub(r"[\s_-]", "", written.lower())
            if key not in KEYS:
                self.fail((written,), f"unknown key {written!r}; {did_you_mean(_SYNONYMS.get(key, key), KEYS)}")
            if key in self.values:
                self.fail((written,), f"{key!r} is given twice")
            if value != "":
                self.values[key] = value

    def fail(self, keys: Keys, message: str) -> NoReturn:
        self.source.fail((*self.at, *keys), message)

    def text(self, key: str) -> str:
        return self._text((key,), self.values.get(key, ""))

    def items(self, key: str, at_commas: bool = True) -> list[str]:
        items = self._list((key,), self.values.get(key, []), at_commas)
        return [text for item in items if (text := self._text((key,), item))]

    def table(self, key: str) -> dict[str, Any]:
        if not isinstance(value := self.values.get(key, {}), dict):
            self.fail((key,), f"{key} must be a table, with an entry for each name")
        return value

    def weights(self, key: str) -> dict[str, float]:
        return self._weights((key,), self.values.get(key, []))

    def language(self, key: str) -> str | None:
        return self._language((key,), text) if (text := self.text(key)) else None

    def translations(self, key: str) -> dict[str, dict[str, float]]:
        return {
            self._language((key, code), code): self._weights((key, code), words)
            for code, words in self.table(key).items()
        }

    def _language(self, keys: Keys, text: str) -> str:
        if not (code := re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", text.lower())):
            self.fail(keys, f"{text!r} is no language code, such as en, es or bn")
        return code[1]

    def _text(self, keys: Keys, value: Any) -> str:
        if isinstance(value, list | dict | bool):
            self.fail(keys, f"expected text in {keys[-1]}; put it in quotes if it holds a colon or brackets")
        text = " ".join(str(value).split())
        return text[1:-1] if re.fullmatch("[“‘][^“”]*[”’]", text) else text

    def _list(self, keys: Keys, value: Any, at_commas: bool = True) -> list[Any]:
        if isinstance(value, str):
            value = re.split("[,;،、，\n]" if at_commas else "\n", value)
        if not isinstance(value, list):
            self.fail(keys, f"{keys[-1]} must be a list")
        if len(value) > MAX_TERMS:
            self.fail(keys, f"{keys[-1]} has more than the limit of {MAX_TERMS:,} entries")
        return value

    def _weights(self, keys: Keys, value: Any) -> dict[str, float]:
        """From a table of weights, or a list whose items are words or such tables."""
        weights = {}
        items = [{term: weight} for term, weight in value.items()] if isinstance(value, dict) else value
        for item in self._list(keys, items):
            for term, weight in item.items() if isinstance(item, dict) else [(item, 1)]:
                if text := self._text(keys, term):
                    weights[text] = self._weight((*keys, text), weight)
        return weights

    def _weight(self, keys: Keys, value: Any) -> float:
        try:
            weight = float(re.sub(r",(?=\d\d?$)", ".", value or "1") if isinstance(value, str) else value)
        except (TypeError, ValueError, OverflowError):
            weight = math.nan
        if not 0 < weight < math.inf:
            if keys[-1] in KEYS:  # in TOML, all that follows a [table] belongs to it
                self.fail(keys, f"{keys[-1]} stands inside {keys[-2]}; move it above that table")
            advice = "; words that rule a page out go in exclude" if weight <= 0 else ""
            self.fail(keys, f"the weight of {keys[-1]!r} must be a number above 0{advice}")
        return weight
