"""Topics in a tree. The terms of a topic's relatives count for its links, less with distance."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from importlib.resources.abc import Traversable
from pathlib import Path

from focused.core.errors import Mistake, did_you_mean
from focused.core.resources import bundled
from focused.core.userfiles import read_text, user_path
from focused.relevance.topics.format import MAX_BYTES, Definition, parse
from focused.relevance.topics.source import SUFFIXES
from focused.relevance.topics.topic import Topic

DECAY = 0.5  # of a term's weight, for each step through the tree
MAX_DISTANCE = 2  # reaches siblings, grandparents and grandchildren


def name_key(name: str) -> str:
    """`Personal finance` and `personal-finance` are one name."""
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", name).casefold()).strip()


def read_definitions(file: Traversable) -> list[Definition]:
    text = read_text(file, "topic file", MAX_BYTES) if isinstance(file, Path) else file.read_text("utf-8")
    return parse(str(file), text, default_name(file))


def default_name(file: Traversable) -> str:
    return re.sub(r"[_-]+", " ", file.name.partition(".")[0])


class Taxonomy:
    def __init__(self, definitions: Iterable[Definition] = ()) -> None:
        self._definitions: dict[str, Definition] = {}
        self.add(definitions)

    @classmethod
    def load(cls, setting: str) -> "Taxonomy":
        """From FOCUSED_TAXONOMY: `bundled`, `none`, or a folder of topic files."""
        if setting.lower() in ("none", "off", ""):
            return cls()
        folder = bundled("data", "topics") if setting.lower() == "bundled" else user_path(setting)
        if not folder.is_dir():
            raise Mistake(f"FOCUSED_TAXONOMY must be bundled, none or a folder of topic files, not {setting!r}")
        files = [file for file in folder.iterdir() if file.name.lower().endswith(SUFFIXES) and file.name[0] != "."]
        if not files:
            raise Mistake(f"FOCUSED_TAXONOMY names the folder {setting}, which holds no .toml or .yaml file")
        return cls(found for file in sorted(files, key=str) for found in read_definitions(file))

    def add(self, definitions: Iterable[Definition]) -> None:
        """Add topics, in place of any older ones of the same names."""
        added: dict[str, Definition] = {}
        for new in definitions:
            if (first := added.setdefault(name_key(new.topic.name), new)) is not new:
                new.source.fail(new.keys, f"{new.topic.name!r} is also defined in {first.source.place(first.keys)}")
        self._definitions |= added
        for definition in added.values():
            self._check_ancestors(definition)

    def _check_ancestors(self, definition: Definition) -> None:
        seen = {name_key(definition.topic.name)}
        while definition.parent:
            key, keys = name_key(definition.parent), (*definition.keys, "parent")
            if key in seen:
                definition.source.fail(keys, f"{definition.parent!r} would be its own ancestor")
            if key not in self._definitions:
                others = self._definitions.keys() - seen
                advice = did_you_mean(key, others) if others else "FOCUSED_TAXONOMY has no other topics"
                definition.source.fail(keys, f"unknown parent topic {definition.parent!r}; {advice}")
            seen.add(key)
            definition = self._definitions[key]

    def names(self) -> list[str]:
        return [definition.topic.name for definition in self._definitions.values()]

    def find(self, name: str) -> Definition | None:
        return self._definitions.get(name_key(name))

    def topic(self, name: str) -> Topic:
        """The topic, with the terms of its relatives."""
        own = self._definitions[name_key(name)].topic
        related: dict[str, float] = {}
        for key, distance in self._relatives(name_key(name)).items():
            relative = self._definitions[key].topic
            heaviest = max(relative.keywords.values(), default=1.0)
            for term, weight in {relative.name: heaviest, **relative.keywords}.items():
                if term not in own.keywords:
                    related[term] = max(related.get(term, 0.0), weight / heaviest * DECAY**distance)
        return replace(own, related=related)

    def _relatives(self, start: str) -> dict[str, int]:
        neighbours = defaultdict(list)
        for key, definition in self._definitions.items():
            if definition.parent:
                neighbours[key].append(name_key(definition.parent))
                neighbours[name_key(definition.parent)].append(key)
        distances = {start: 0}
        for distance in range(1, MAX_DISTANCE + 1):
            distances |= {near: distance for key in distances for near in neighbours[key] if near not in distances}
        del distances[start]
        return distances
