"""What a publisher states about a document, in its headers and meta tags: robots rules, links, licence and opt-outs."""

import re
from collections.abc import Mapping

from focused.core.document import Document, Link
from focused.core.urls import canonical
from focused.documents.permissions import RSL_TYPE, from_preferences, from_reservation, merge

_RULES_WITH_VALUES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_REFRESH = re.compile(r"""(?is)\s*(\d{1,9})?[\d.]*\s*[;,\s]\s*(?:url\s*=\s*)?(?:"([^"]+)|'([^']+)|(.+))""")
_LINK = re.compile(r"<([^<>]+)>([^<\n]*)")
_RELATIONS = re.compile(r"""(?i)\brel\s*=\s*(?:"([^"]*)|([\w-]+))""")
_OPT_OUTS = {"noai": "ai-train", "noimageai": "ai-train-images"}


def apply_headers(document: Document, headers: Mapping[str, str], agent: str) -> None:
    for line in headers.get("x-robots-tag", "").splitlines():
        apply_robots(document, line, agent)
    apply_reservation(document, headers.get("tdm-reservation", ""))
    for name in ("content-usage", "content-signal"):
        document.permissions = merge(document.permissions, from_preferences(headers.get(name, "")))
    for reference, parameters in _LINK.findall(headers.get("link", ""))[:100]:
        if (relations := _RELATIONS.search(parameters)) and (url := canonical(reference, document.url)):
            _apply_link(document, url, (relations[1] or relations[2] or "").lower().split(), parameters)
    apply_refresh(document, headers.get("refresh", ""), document.url)
    document.locales += [tag for tag in locales_in(headers.get("content-language", "")) if tag not in document.locales]


def apply_robots(document: Document, rules: str, agent: str) -> None:
    """Rules such as `noindex, otherbot: nofollow`, where a name holds for all the rules after it."""
    addressed = True
    for rule in rules.lower().split(","):
        name, colon, rest = rule.partition(":")
        if colon and name.strip() in _RULES_WITH_VALUES:
            continue
        if colon and " " not in name.strip():
            addressed, rule = name.strip() in (agent.lower(), "*", "robots"), rest
        words = set(rule.replace(";", " ").split()) if addressed else set()
        document.noindex |= bool(words & {"noindex", "none"})
        document.nofollow |= bool(words & {"nofollow", "none"})
        refused = {use: False for word, use in _OPT_OUTS.items() if word in words}
        document.permissions = merge(document.permissions, refused)


def apply_reservation(document: Document, value: str) -> None:
    document.permissions = merge(document.permissions, from_reservation(value))


def apply_refresh(document: Document, value: str, base: str) -> None:
    if (refresh := refresh_in(value)) and (url := canonical(refresh[1], base)):
        _add_link(document, url)


def refresh_in(value: str) -> tuple[int, str] | None:
    """The seconds and the reference of a Refresh header or meta tag."""
    match = _REFRESH.match(value)
    return (int(match[1] or 0), match[2] or match[3] or match[4]) if match else None


def _apply_link(document: Document, url: str, relations: list[str], parameters: str) -> None:
    if "license" in relations:
        document.licence = document.licence or url
        document.licence_files += [url] if RSL_TYPE in parameters else []
    if "canonical" in relations:
        document.canonical = document.canonical or url
    if "next" in relations:
        _add_link(document, url)


def _add_link(document: Document, url: str) -> None:
    if url != document.url and all(link.url != url for link in document.links):
        document.links.insert(0, Link(url, document.title))


def locales_in(value: str) -> list[str]:
    return value[:200].replace(",", " ").split()
