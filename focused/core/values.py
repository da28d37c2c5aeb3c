"""Checks of the values that users type, for settings, arguments and forms. Each error names what was being read."""

import json
import logging
import math
import re
from collections.abc import Sequence
from typing import Any

from focused.core.errors import Mistake, did_you_mean
from focused.core.reasons import GUESSES

_TRUTH = {"1": True, "true": True, "yes": True, "on": True, "0": False, "false": False, "no": False, "off": False}


def number(name: str, value: object, kind: type, least: float, most: float = math.inf) -> Any:
    try:
        result = kind(value if isinstance(value, float) and value.is_integer() else str(value))
    except ValueError:
        result = math.nan
    if not least <= result <= most or result == math.inf:
        bounds = f"of {least:,} or more" if most == math.inf else f"from {least:,} to {most:,}"
        raise Mistake(f"{name} must be a {'whole ' if kind is int else ''}number {bounds}, not {value!r}")
    return result


def listed(value: Any) -> list[str]:
    """A list, or its items separated by commas."""
    items = value if isinstance(value, list | tuple | set) else str(value).split(",")
    return [text for item in items if (text := str(item).strip())]


def choice(name: str, value: object, choices: Sequence[str]) -> str:
    text = str(value).strip().lower()
    if text not in choices:
        raise Mistake(f"{name} cannot be {value!r}; {did_you_mean(text, choices)}")
    return text


def truth(name: str, value: object, strict: bool = False) -> bool:
    """Scrapy reads its own switches too, so those are `strict`: it knows no yes, no, on or off."""
    text = str(value).strip().lower()
    if text not in _TRUTH or (strict and str(value) not in ("0", "1", "True", "true", "False", "false")):
        raise Mistake(f"{name} must be True or False, not {value!r}")
    return _TRUTH[text]


def patterns(name: str, value: Any) -> list[str]:
    # A comma separates patterns, except inside a repeat count or a character class.
    found = listed(re.split(r",(?![^{\[]*[}\]])", value) if isinstance(value, str) else value)
    for pattern in found:
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise Mistake(f"{name} holds {pattern!r}, which is no regular expression: {error}") from None
    return found


def overrules(name: str, value: Any) -> list[str]:
    """Each is a guess's reason or `wall`, and may go on with a colon and a pattern of URLs."""
    rules = [rule.partition(":") for rule in patterns(name, value)]
    patterns(name, [pattern for _, _, pattern in rules])
    return [choice(name, reason, ["wall", *map(str, GUESSES)]) + colon + pattern for reason, colon, pattern in rules]


def check_log_level(level: object) -> None:
    levels = logging.getLevelNamesMapping()
    if not isinstance(level, int) and str(level) not in levels:
        raise Mistake(f"LOG_LEVEL cannot be {level!r}; {did_you_mean(str(level).upper(), levels)}")


def groups(name: str, value: Any) -> dict[str, list[str]]:
    try:
        pairs = (json.loads(value) if isinstance(value, str) else value).items()
        return {str(key): listed(items) for key, items in pairs}
    except (ValueError, AttributeError):
        raise Mistake(f'{name} must map names to lists, such as {{"News": ["example.org"]}}') from None
