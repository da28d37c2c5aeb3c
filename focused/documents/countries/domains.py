"""Evidence of a host's country in its top-level domain."""

import tomllib
from functools import cache
from typing import NamedTuple

from focused.core.resources import bundled
from focused.core.urls import is_under, suffix_list
from focused.documents.countries.evidence import CERTAIN, Evidence

LIKELY = 4.0  # for .edu and the like: it decides, unless the page is plainly from elsewhere
VANITY = 1.0  # for a country's domain that is sold worldwide, such as .io


class _Table(NamedTuple):
    codes: frozenset[str]
    countries: dict[str, str]  # by top-level domain, in ASCII
    weights: dict[str, float]  # of the domains that are not certain
    worldwide: list[str]


def domain_evidence(hostname: str) -> Evidence | None:
    """From the last label of a host name, as a canonical URL spells it."""
    name, _, label = hostname.removesuffix(".").rpartition(".")
    table = _table()
    if not name or label not in table.countries:
        return None
    weight = table.weights.get(label, CERTAIN)
    if weight == VANITY and "." in name:
        parts = suffix_list()(hostname)
        if "." in parts.suffix and not parts.is_private:  # com.co, but not github.io
            return Evidence("domain", table.countries[label], CERTAIN, f".{parts.suffix}")
    return Evidence("domain", table.countries[label], weight, f".{label}")


def country_of_domain(hostname: str) -> str | None:
    """The host's country, if its name alone decides that."""
    piece = domain_evidence(hostname)
    return piece.country if piece and piece.weight >= LIKELY else None


def domain_of_country(code: str) -> str:
    return "uk" if code == "GB" else code.lower()


def is_worldwide(hostname: str) -> bool:
    return any(is_under(hostname, domain) for domain in _table().worldwide)


def is_country(code: str) -> bool:
    return code in _table().codes


@cache
def _table() -> _Table:
    data = tomllib.loads(bundled("data", "countries", "domains.toml").read_text("utf-8"))
    codes = frozenset(data["codes"].split())
    countries = {code.lower(): code for code in codes} | data["likely"]
    for code, labels in data["further"].items():
        countries |= {_ascii(label): code for label in labels.split()}
    weights = dict.fromkeys(data["vanity"].split(), VANITY) | dict.fromkeys(data["likely"], LIKELY)
    return _Table(codes, countries, weights, data["worldwide"].split())


def _ascii(label: str) -> str:
    return label if label.isascii() else f"xn--{label.encode('punycode').decode()}"
