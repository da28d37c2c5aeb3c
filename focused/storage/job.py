"""A crawl's arguments, checked. A resumed crawl keeps those that are not given again."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any

from focused.core.config import Config
from focused.core.errors import Mistake, did_you_mean
from focused.core.urls import canonical, hostname_of, is_public_suffix
from focused.core.userfiles import user_path
from focused.core.values import listed, number
from focused.relevance.topics.topic import Topic
from focused.storage.replay import SUFFIXES, captures, is_archive

ARGUMENTS = ("topic", "seeds", "max_pages", "out", "domains", "country", "language", "max_kept", "replay")
MOST_PAGES = 10**10
NAME_LENGTH = 60

# These decide what a crawl holds, so a resume or a recrawl takes them over unless it is given others.
JUDGING_SETTINGS = tuple(f"FOCUSED_{name}" for name in ("RELEVANCE", "ENCODER", "KEEP_THRESHOLD", "EXTRACTOR"))
LASTING_SETTINGS = (
    *JUDGING_SETTINGS,
    *(f"FOCUSED_{name}" for name in ("FOLLOW_THRESHOLD", "TAXONOMY", "CLASSIFIER", "KEEP", "OVERRULE", "CLOSING_PASS")),
    *(f"FOCUSED_{name}" for name in ("ALLOW", "DENY", "EXCLUDE_DOMAINS", "ALLOW_PRIVATE", "TRUST_SEEDS")),
    *(
        f"FOCUSED_{name}"
        for name in ("MAX_PAGES_PER_HOST", "MAX_PAGES_PER_SITE", "MEDIA", "RENDER", "LOGINS", "OPT_OUTS")
    ),
    "DEPTH_LIMIT",
)


@dataclass
class Job:
    spider: str
    topic: str = ""
    strategy: str = ""  # its import path, for a recrawl
    max_pages: int = 500
    max_kept: int = 0
    domains: list[str] = field(default_factory=list)
    countries: list[str] = field(default_factory=list)
    languages: list[str] = field(default_factory=list)
    replay: list[str] = field(default_factory=list)
    named_hosts: list[str] = field(default_factory=list)  # of the user's seeds, which may be private addresses
    purged: list[str] = field(default_factory=list)  # domains
    searched: bool = False  # it began without seeds


def check_names(arguments: Mapping[str, Any]) -> None:
    for name in arguments:
        if name not in ARGUMENTS and name != "_job":
            raise Mistake(f"unknown argument {name!r}; {did_you_mean(name.lower(), ARGUMENTS)}")


def read_fields(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of `Job` that these arguments set."""
    from focused.documents.countries.names import country_codes, language_codes

    fields: dict[str, Any] = {}
    for name, value in arguments.items():
        match name:
            case "topic":
                fields[name] = str(value).strip()
            case "max_pages" | "max_kept":
                digits = re.sub(r"(?<=\d),(?=\d{3}(,|$))", "", str(value))
                fields[name] = number(name, digits, int, 1 if name == "max_pages" else 0, MOST_PAGES)
            case "domains":
                fields[name] = [domain_of(item, name) for item in listed(value)]
            case "country":
                fields["countries"] = country_codes(listed(value))
            case "language":
                fields["languages"] = language_codes(listed(value))
            case "replay":
                fields[name] = [source for item in listed(value) for source in _archives(item)]
    return fields


def domain_of(text: str, source: str) -> str:
    """`example.org`, from that or from `*.example.org`, `www.example.org` or a URL."""
    name = text.strip().lstrip("*.")
    url = canonical(name if "://" in name else f"http://{name}")
    if not url or not re.fullmatch(r"[\w.:-]+", hostname_of(url)):
        raise Mistake(f"{source} holds {text!r}, which is no domain name")
    bare = hostname_of(url).removeprefix("www.")
    return hostname_of(url) if is_public_suffix(bare) else bare


def _archives(item: str) -> list[str]:
    if item == "demo":
        return [item]
    path = user_path(item).resolve()
    files = [path] * path.is_file() or sorted(file for suffix in SUFFIXES for file in path.glob(f"*{suffix}"))
    if not files or not all(map(is_archive, files)):
        raise Mistake(f"replay: {item} is no WARC or WACZ file, no folder of them, and not 'demo'")
    for file in files:
        list(islice(captures(file), 2))  # names one that is gzipped as a whole
    return [str(file) for file in files]


def folder_for(out: object, topic_name: str, spider: str, root: str) -> Path:
    if out and str(out).strip():
        return user_path(str(out))
    import regex

    name = regex.sub(r"[^\w+#]+", "-", topic_name.lower()).strip("-")
    if not name or len(name) > NAME_LENGTH:
        name = f"{name[: NAME_LENGTH - 9]}-{blake2b(topic_name.encode(), digest_size=4).hexdigest()}".strip("-")
    return user_path(root) / f"{name}-{spider}"


def lasting_config(stored: Mapping[str, Any] | None, config: Config) -> Config:
    """The settings of a folder's last run, under those that the user has given now."""
    return config | (stored or {}) | config.given


def lasting_settings(config: Config) -> dict[str, Any]:
    """What a later run takes over. Paths are made absolute, as it may start in another folder."""
    settings = {name: config[name] for name in LASTING_SETTINGS}
    for name in ("FOCUSED_ENCODER", "FOCUSED_TAXONOMY", "FOCUSED_CLASSIFIER", "FOCUSED_LOGINS"):
        if settings[name] not in ("", "english", "multilingual", "bundled", "none"):
            settings[name] = str(user_path(settings[name]).resolve())
    return settings


def languages_to_keep(job: Job, topic: Topic, config: Config) -> list[str]:
    """A topic's own language says what its user reads, unless that is the web's common one or they asked for more."""
    wants_many = job.countries or config.encoder != "english"
    return job.languages or ([topic.language] if topic.language and topic.language != "en" and not wants_many else [])
