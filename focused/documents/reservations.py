"""A site's opt-out from text and data mining, in /.well-known/tdmrep.json (the W3C's TDM Reservation Protocol)."""

import json
from fnmatch import fnmatchcase

PATH = "/.well-known/tdmrep.json"


def reserved_by(rules_file: bytes, url: str) -> bool | None:
    """What the first rule that matches says. None if none does, or if the file is not such a file."""
    try:
        rules = json.loads(rules_file)
    except (ValueError, RecursionError):
        return None
    path = url[url.index("/", 8) :]
    for rule in rules if isinstance(rules, list) else ():
        if isinstance(rule, dict) and isinstance(location := rule.get("location"), str) and _matches(location, path):
            return {"1": True, "0": False}.get(str(rule.get("tdm-reservation")))
    return None


def _matches(location: str, path: str) -> bool:
    """As in robots.txt: a prefix, with * for anything and $ for the end."""
    pattern = location.replace("[", "[[]").replace("?", "[?]")
    return fnmatchcase(path, pattern[:-1] if pattern.endswith("$") else f"{pattern}*")
