"""What a publisher states about a document, in its headers and meta tags: robots rules, date, licence and opt-outs."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from email.utils import parsedate

from focused.core.document import Document, Link
from focused.core.urls import canonical

_RULES_WITH_VALUES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_REFRESH = re.compile(r"""(?is)\s*[\d.]+\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)""")
_LICENCE_LINK = re.compile(r"""(?i)<([^<>]+)>[^,<]*\brel\s*=\s*"?license""")
_AI_TRAINING = re.compile(r"(?i)\b(?:train-ai|ai-train)\s*=\s*([yn])")
_YEAR_FIRST = re.compile(r"(?:D:)?(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d))")
_DAY_FIRST = re.compile(r"(\d\d?)\.(\d\d?)\.(\d{4})")


def apply_headers(document: Document, headers: Mapping[str, str], agent: str) -> None:
    for line in headers.get("x-robots-tag", "").splitlines():
        apply_robots(document, line, agent)
    apply_reservation(document, headers.get("tdm-reservation", ""))
    if usage := _AI_TRAINING.search(f"{headers.get('content-usage', '')} {headers.get('content-signal', '')}"):
        apply_reservation(document, "1" if usage[1].lower() == "n" else "0")
    if not document.licence and (licence := _LICENCE_LINK.search(headers.get("link", ""))):
        document.licence = canonical(licence[1], document.url)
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
        if "noai" in words:
            document.tdm_reserved = True


def apply_reservation(document: Document, value: str) -> None:
    """The TDM Reservation Protocol's 1 or 0. Where statements differ, the opt-out holds."""
    values = value.split()
    if "1" in values or "0" in values:
        document.tdm_reserved = "1" in values or bool(document.tdm_reserved)


def apply_refresh(document: Document, value: str, base: str) -> None:
    url = canonical(refresh[1], base) if (refresh := _REFRESH.match(value)) else None
    if url and url != document.url and all(link.url != url for link in document.links):
        document.links.insert(0, Link(url, document.title))


def locales_in(value: str) -> list[str]:
    return value[:200].replace(",", " ").split()


def first_date(values: Iterable[str | None]) -> str | None:
    """The first of these that is a real date, in ISO form."""
    for value in values:
        written = (value or "").strip()[:60]
        if match := _YEAR_FIRST.match(written):
            parts = [int(part) for part in match.groups() if part]
        elif match := _DAY_FIRST.match(written):
            parts = [int(part) for part in reversed(match.groups())]
        else:
            parts = list((parsedate(written) or parsedate(f"{written} 00:00") or (0,))[:3]) if written else [0]
        try:
            if 1000 < parts[0] < 2200:
                return date(*parts).isoformat()
        except (ValueError, OverflowError):
            continue
    return None
