"""A user's profession: one from `data/professions.toml`, or their own words."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache

from focused.core.errors import Mistake
from focused.core.resources import bundled
from focused.core.words import stems, tokens
from focused.storage.index.text import tidy

MAX_CHARACTERS = 300
HINT_WORDS = 2  # how many of the user's own words go into a provider's query; more would find nothing
_FILLER = frozenset(stems("work job study student professional specialist expert senior junior retired mostly"))


@dataclass(frozen=True)
class Profession:
    name: str
    hint: str  # added to the queries that go to a search provider
    words: tuple[str, ...]  # the vocabulary of its field


def profession_names() -> list[str]:
    return sorted({profession.name for profession in _bundled().values()})


def profession_of(text: str) -> Profession:
    """Own words that hold a known name or field, as "retired teacher" and "biology student" do, gain its words."""
    if len(text) > MAX_CHARACTERS:
        raise Mistake(f"a profession may have at most {MAX_CHARACTERS} characters")
    name = tidy(text)
    if exact := _bundled().get(_key(name)):  # "dentist" borrows the words of "doctor", and adds its own
        return exact if _key(name) == _key(exact.name) else replace(exact, name=name, words=(name, *exact.words))
    own = [word for word in dict.fromkeys(tokens(name)) if set(stems(word)) - _FILLER]
    if not (own := own or [word for word in tokens(name) if any(stems(word))]):
        raise Mistake('a profession needs some telling words, such as "nurse" or "I restore old clocks"')
    if not (mentions := [*_names_in(name), *_fields_in(name)]):
        return Profession(name, " ".join(own[-HINT_WORDS:]), tuple(own))
    mention, known = mentions[0]
    more = [word for word in own if not set(stems(word)) & set(stems(mention))]
    return replace(known, name=name, hint=" ".join([*more[:1], known.hint]), words=(*more, *known.words))


def _names_in(text: str) -> list[tuple[str, Profession]]:
    """The bundled professions that the text names, the longest name first."""
    named = [item for item in _bundled().items() if item[0] in _key(text) and set(stems(item[0])) - _FILLER]
    return sorted(named, key=lambda item: -len(item[0]))


def _fields_in(text: str) -> list[tuple[str, Profession]]:
    return [(known.hint, known) for known in _bundled().values() if set(stems(known.hint)) <= set(stems(text))]


def _key(name: str) -> str:
    return f" {' '.join(word.removesuffix('s') for word in tokens(name) if word not in ('a', 'an'))} "


@cache
def _bundled() -> dict[str, Profession]:
    table = tomllib.loads(bundled("data", "professions.toml").read_text("utf-8"))
    return {
        _key(alias): Profession(name, entry["hint"], tuple(entry["words"].split()))
        for name, entry in table.items()
        for alias in (name, *entry.get("also", ()))
    }
