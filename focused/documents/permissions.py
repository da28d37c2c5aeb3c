"""The uses that a publisher allows or refuses: search, AI training, AI input, and text and data mining.

Four conventions state them: Content-Signal, Content-Usage, the TDM Reservation Protocol and RSL. Each is read into a
mapping from a use to whether it is allowed. A use that is not stated is left out.
"""

import json
import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from urllib.parse import unquote

from lxml import etree

from focused.core.urls import canonical, host_of

Permissions = dict[str, bool]

TDMREP_PATH = "/.well-known/tdmrep.json"
RSL_TYPE = "application/rsl+xml"

_PREFERENCE = re.compile(r"""(?:^|[\s,])([a-z][\w-]*)\s*=\s*["']?(\w+)""")
_ANSWERS = {"y": True, "yes": True, "n": False, "no": False}
_SYNONYMS = {"train-ai": "ai-train", "ai-use": "ai-input", "bots": "tdm"}
_REUSE = ("immediate", "reference", "full")  # Content-Signal's `use`, from the least that is allowed to the most
_AI_USES = ("ai-train", "ai-input", "ai-index")
_RSL_USES = {"all": ("search", *_AI_USES), "ai-all": _AI_USES}


def merge(*statements: Mapping[str, bool]) -> Permissions:
    """Combine statements. Where they disagree, the refusal holds."""
    merged: Permissions = {}
    for statement in statements:
        for use, allowed in statement.items():
            merged[use] = allowed and merged.get(use, True)
    return merged


def refused_uses(permissions: Mapping[str, bool], uses: Iterable[str]) -> list[str]:
    """Those of `uses` that are refused. Training is a kind of mining, so a reservation against mining refuses it."""
    implied = {"ai-train": False} if permissions.get("tdm") is False else {}
    return [use for use in uses if merge(permissions, implied).get(use) is False]


def from_preferences(text: str) -> Permissions:
    """Read a Content-Signal or Content-Usage value, such as `search=yes, ai-train=no`."""
    found: list[Permissions] = []
    for name, value in _PREFERENCE.findall(text[:1000].lower()):
        if value in _ANSWERS:
            found.append({_SYNONYMS.get(name, name): _ANSWERS[value]})
        elif name == "use" and value in _REUSE:
            found.append({f"use-{level}": _REUSE.index(level) <= _REUSE.index(value) for level in _REUSE})
    return merge(*found)


def from_reservation(value: object) -> Permissions:
    """Read a `tdm-reservation` value, in which 1 reserves the rights and 0 does not."""
    return merge(*({"tdm": word == "0"} for word in str(value).split() if word in ("0", "1")))


def from_tdmrep(file: bytes, url: str) -> Permissions:
    """Read the first rule of a tdmrep.json that matches the URL."""
    try:
        rules = json.loads(file)
    except (ValueError, RecursionError):
        return {}
    for rule in rules if isinstance(rules, list) else ():
        if isinstance(rule, dict) and isinstance(location := rule.get("location"), str) and matches(location, url):
            return from_reservation(rule.get("tdm-reservation"))
    return {}


def from_rsl(file: bytes, url: str) -> Permissions:
    """Read the terms that an RSL file gives the URL. A use that is licensed only for payment counts as refused."""
    try:
        root = etree.fromstring(file.strip(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        return {}
    rules = []
    for content in root.iter("{*}content"):
        pattern = content.get("url") or "/"
        if absolute := canonical(pattern):
            pattern = absolute[absolute.index("/", 8) :] if host_of(absolute) == host_of(url) else "$"
        offers = [_rsl_terms(licence) for licence in content.iter("{*}license")]
        # Several licences are alternatives, so one that allows a use is enough.
        terms = {use: any(offer.get(use) for offer in offers) for offer in offers for use in offer}
        rules.append((pattern, terms))
    return most_specific(rules, url)


def _rsl_terms(licence: etree._Element) -> Permissions:
    def uses(tag: str) -> list[str]:
        lists = [node.text or "" for node in licence.iter(f"{{*}}{tag}") if node.get("type", "usage") == "usage"]
        words = " ".join(lists).replace(",", " ").split()[:20]
        return [use for word in words for use in _RSL_USES.get(word, [_SYNONYMS.get(word, word)])]

    is_free = all(node.get("type", "free") in ("free", "attribution") for node in licence.iter("{*}payment"))
    permitted, prohibited = uses("permits"), uses("prohibits")
    # A list of permitted uses, or a price, refuses whatever is not permitted for free.
    others = dict.fromkeys(_RSL_USES["all"], False) if permitted or not is_free else {}
    return others | dict.fromkeys(permitted, is_free) | dict.fromkeys(prohibited, False)


def most_specific(rules: Iterable[tuple[str, Permissions]], url: str) -> Permissions:
    """For each use, what the rules with the longest matching path say."""
    by_length: dict[int, Permissions] = {}
    for pattern, permissions in rules:
        if matches(pattern, url):
            by_length[len(pattern)] = merge(by_length.get(len(pattern), {}), permissions)
    return {use: allowed for length in sorted(by_length) for use, allowed in by_length[length].items()}


def matches(pattern: str, url: str) -> bool:
    """Match a path as robots.txt does: by prefix, with `*` for anything and `$` for the end."""
    pattern = unquote(pattern).replace("[", "[[]").replace("?", "[?]")
    return fnmatchcase(unquote(url[url.index("/", 8) :]), pattern[:-1] if pattern.endswith("$") else f"{pattern}*")
