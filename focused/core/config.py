"""The FOCUSED_* settings, checked and typed. `settings.py` gives their names, and their defaults give their types."""

import json
import logging
import math
import re
from typing import Any

from scrapy.settings import BaseSettings

from focused import settings as project
from focused.core.errors import Mistake, did_you_mean

DEFAULTS: dict[str, Any] = {name: value for name, value in vars(project).items() if name.startswith("FOCUSED_")}

CHOICES = {
    "FOCUSED_RELEVANCE": ("semantic", "lexical"),
    "FOCUSED_RENDER": ("never", "auto", "always"),
    "FOCUSED_EXTRACTOR": ("builtin", "trafilatura"),
    "FOCUSED_WARC": ("all", "kept", "none"),
}
LIST_CHOICES = {
    "FOCUSED_SEARCH": ("wikipedia", "searxng", "brave", "ddgs", "none"),
    "FOCUSED_MEDIA": ("image", "audio", "video"),
}
PATTERNS = ("FOCUSED_ALLOW", "FOCUSED_DENY")
SHARE = re.compile(r"FOCUSED_\w*(THRESHOLD|RATE|WEIGHT|DECAY|SHARE|PATIENCE|HARVEST)")  # from 0 to 1
POSITIVE = re.compile(r"FOCUSED_\w*(DEPTH|WIDTH|POPULATION|RESULTS|DOCUMENT_\w+|MAX_BYTES|WAITING|LEASE_SECONDS)")
SCRAPY_NUMBERS: dict[str, tuple[type, float]] = {  # type and least value
    "DOWNLOAD_DELAY": (float, 0),
    "DOWNLOAD_TIMEOUT": (float, 0.001),
    "DOWNLOAD_MAXSIZE": (int, 0),
    "CONCURRENT_REQUESTS": (int, 1),
    "CONCURRENT_REQUESTS_PER_DOMAIN": (int, 1),
    "DEPTH_LIMIT": (int, 0),
    "DOWNLOAD_DELAY_JITTER": (float, 0),
    "DNS_TIMEOUT": (float, 0.001),
    "REDIRECT_MAX_TIMES": (int, 0),
    "RETRY_TIMES": (int, 0),
}
SCRAPY_SWITCHES = ("ROBOTSTXT_OBEY", "DOWNLOAD_VERIFY_CERTIFICATES", "COOKIES_ENABLED", "RETRY_ENABLED")
_TRUTH = {"1": True, "true": True, "yes": True, "on": True, "0": False, "false": False, "no": False, "off": False}


def read_config(settings: BaseSettings) -> dict[str, Any]:
    """Every FOCUSED_* setting by name. FOCUSED_SEARCH comes as a list, which is empty for `none`."""
    for name in settings:
        if isinstance(name, str) and name.upper().startswith("FOCUSED_") and name not in DEFAULTS:
            raise Mistake(f"unknown setting {name}; {did_you_mean(name.upper(), DEFAULTS)}")
    for name, (kind, least) in SCRAPY_NUMBERS.items():
        if name in settings:
            number(name, settings[name], kind, least)
    for name in SCRAPY_SWITCHES:
        try:
            settings.getbool(name)
        except ValueError:
            raise Mistake(f"{name} must be True or False, not {settings[name]!r}") from None
    check_log_level(settings)
    given = {name: settings[name] for name in DEFAULTS if name in settings and settings[name] is not None}
    config = {name: _checked(name, given.get(name, default), default) for name, default in DEFAULTS.items()}
    config["FOCUSED_SEARCH"] = [name for name in config["FOCUSED_SEARCH"] if name != "none"]
    return config


def check_log_level(settings: BaseSettings) -> None:
    level, levels = settings.get("LOG_LEVEL", "INFO"), logging.getLevelNamesMapping()
    if not isinstance(level, int) and str(level) not in levels:
        raise Mistake(f"LOG_LEVEL cannot be {level!r}; {did_you_mean(str(level).upper(), levels)}")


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


def _checked(name: str, value: Any, default: Any) -> Any:
    if name in CHOICES:
        return _choice(name, value, CHOICES[name])
    if name in LIST_CHOICES:
        return [_choice(name, item, LIST_CHOICES[name]) for item in listed(value)]
    if name in PATTERNS:
        return _patterns(name, value)
    if isinstance(default, bool):
        return _TRUTH[_choice(name, value, tuple(_TRUTH))]
    if isinstance(default, int | float):
        most = 1 if SHARE.fullmatch(name) else math.inf
        return number(name, value, type(default), 1 if POSITIVE.fullmatch(name) else 0, most)
    if isinstance(default, dict):
        return _groups(name, value)
    return listed(value) if isinstance(default, list) else str(value).strip()


def _choice(name: str, value: object, choices: tuple[str, ...]) -> str:
    text = str(value).strip().lower()
    if text not in choices:
        raise Mistake(f"{name} cannot be {value!r}; {did_you_mean(text, choices)}")
    return text


def _patterns(name: str, value: Any) -> list[str]:
    # A comma separates patterns, except inside a repeat count or a character class.
    items = re.split(r",(?![^{\[]*[}\]])", value) if isinstance(value, str) else value
    patterns = listed(items)
    for pattern in patterns:
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise Mistake(f"{name} holds {pattern!r}, which is no regular expression: {error}") from None
    return patterns


def _groups(name: str, value: Any) -> dict[str, list[str]]:
    try:
        return {
            str(key): listed(items) for key, items in (json.loads(value) if isinstance(value, str) else value).items()
        }
    except (ValueError, AttributeError):
        raise Mistake(f'{name} must map names to lists, such as {{"News": ["example.org"]}}') from None
