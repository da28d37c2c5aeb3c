"""Checks what a browser or an assistant asks of a crawl.

They give words, URLs and numbers. No value can name a file or a setting, and every mistake is reported at once.
"""

import os
import re
from collections.abc import Callable, Mapping
from typing import Any

from focused.core.config import Config
from focused.core.errors import Mistake, did_you_mean
from focused.core.seedlists import urls_in
from focused.core.urls import is_public_suffix, without_passwords
from focused.core.values import listed, number, overrules, patterns
from focused.documents.countries.names import country_codes, language_codes
from focused.relevance.topics.loading import load_topic
from focused.relevance.topics.source import SUFFIXES
from focused.storage.index.text import tidy
from focused.storage.job import MOST_PAGES, domain_of

SPIDERS = {
    "shark": "follows links by their words and their ancestors",
    "adaptive": "learns which links pay",
    "deepweb": "looks for searchable databases",
    "genetic": "breeds generations of pages",
    "bestfirst": "follows the best pages",
    "fish": "drops directions that yield nothing",
    "bfs": "breadth first, as a baseline",
}
CRAWL_ARGUMENTS = ("max_pages", "seeds", "domains", "country", "language")
SCOPE_SETTINGS = {  # by field: the only settings that a client can change
    "exclude": "FOCUSED_EXCLUDE_DOMAINS",
    "deny": "FOCUSED_DENY",
    "allow": "FOCUSED_ALLOW",
    "keep": "FOCUSED_KEEP",
    "overrule": "FOCUSED_OVERRULE",
}


class FieldErrors(Mistake):
    def __init__(self, errors: Mapping[str, str]) -> None:
        super().__init__("; ".join(f"{name}: {message}" for name, message in errors.items()))
        self.errors = dict(errors)


def read_fields(given: Mapping[str, str], names: tuple[str, ...], config: Config) -> dict[str, Any]:
    """The values of those of the named fields that were given. Raises `FieldErrors`."""
    values, errors = _read(given, names, config)
    if errors:
        raise FieldErrors(errors)
    return values


def read_new_crawl(given: Mapping[str, str], config: Config) -> dict[str, Any]:
    """As `read_fields`, for a crawl that still needs a topic and somewhere to start."""
    values, errors = _read({"topic": "", "spider": "shark", **given}, ("topic", "spider", *CRAWL_ARGUMENTS), config)
    sites = [domain for domain in values.get("domains", ()) if not is_public_suffix(domain)]
    if not (config.search or sites or values.get("seeds") or given.get("demo") or "domains" in errors):
        errors.setdefault("seeds", "give a start page, as this server has no search provider to find one")
    if errors:
        raise FieldErrors(errors)
    return values


def _read(given: Mapping[str, str], names: tuple[str, ...], config: Config) -> tuple[dict[str, Any], dict[str, str]]:
    parsers: dict[str, Callable[[str], Any]] = {
        "topic": lambda text: _topic(text, config),
        "threshold": lambda text: number("the threshold", text.replace(",", "."), float, 0, 1),
        "spider": _spider,
        "max_pages": _pages,
        "more_pages": _pages,
        "seeds": _seeds,
        "domains": _domains,
        "exclude": _domains,
        "country": lambda text: country_codes(listed(tidy(text))),
        "language": lambda text: language_codes(listed(tidy(text))),
        **dict.fromkeys(("allow", "deny", "keep"), lambda text: patterns("the list", text.splitlines())),
        "overrule": lambda text: overrules("a guess", text.splitlines()),
    }
    values, errors = {}, {}
    for name in filter(given.__contains__, names):
        try:
            values[name] = parsers[name](given[name])
        except Mistake as mistake:
            errors[name] = str(mistake)
    return values, errors


def _topic(text: str, config: Config) -> str:
    """Words that no crawl can take for the name of a file."""
    if not (text := tidy(text)):
        raise Mistake("say in a few words what the crawl is about")
    if re.match(r"https?://", text):
        raise Mistake("this is a URL; put it among the start pages, and say in words what the crawl is about")
    if text.lower().endswith(SUFFIXES) or text.startswith(("/", "./", "../", "~", "\\", ".\\")):
        raise Mistake("a topic here is words or a bundled topic; a topic file needs `scrapy crawl`")
    text = tidy(re.sub(r"[/\\]", " ", text))
    text = text.replace(".", " ") if os.path.exists(text) else text  # noqa: PTH110 - Path.exists fails on long names
    load_topic(text, config.taxonomy)
    return text


def _spider(name: str) -> str:
    if name not in SPIDERS:
        raise Mistake(f"unknown strategy {name[:40]!r}; {did_you_mean(name, SPIDERS)}")
    return name


def _pages(text: str) -> int:
    return int(number("the pages", re.sub(r"(?<=\d)[, ](?=\d{3}\b)", "", text), int, 1, MOST_PAGES))


def _domains(text: str) -> list[str]:
    return [domain_of(item, "the list") for item in listed(tidy(text.replace("\n", ",")))]


def _seeds(text: str) -> list[str]:
    if without_passwords(text) != text:
        raise Mistake("a password cannot be given here; the server takes logins from its setting FOCUSED_LOGINS")
    lines = list(filter(None, map(tidy, text.splitlines())))
    if wrong := [repr(line[:100]) for line in lines if not urls_in(line)]:
        raise Mistake(f"no http or https URL is in {', '.join(wrong[:5])}")
    return [url for line in lines for url in urls_in(line)]
