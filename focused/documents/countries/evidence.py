"""Pieces of evidence on a page's country, and the verdict that they add up to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

ENOUGH = 2.0  # the least weight that decides
LEAD = 0.5  # the weight by which the winner must be ahead
CERTAIN = 100.0  # outweighs all other evidence together


class Evidence(NamedTuple):
    kind: str  # domain, address, site, tag, language, name, place, currency, telephone, email or links
    country: str
    weight: float
    detail: str  # what was seen


def weigh(evidence: Iterable[Evidence]) -> dict[str, float]:
    """Each country's weight. Only the strongest piece of each kind counts, so repetition adds nothing."""
    best: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for kind, country, weight, _ in evidence:
        best[country][kind] = max(weight, best[country].get(kind, 0.0))
    return {country: sum(weights.values()) for country, weights in best.items()}


def winner(weights: Mapping[str, float]) -> str | None:
    """The country that has enough weight and a clear lead."""
    first, second, *_ = [*sorted(weights.values(), reverse=True), 0.0, 0.0]
    return max(weights, key=weights.__getitem__) if first >= ENOUGH and first - second >= LEAD else None


def summary(country: str | None, evidence: Iterable[Evidence]) -> str:
    """A verdict in one line, with its strongest evidence."""
    pieces = [piece for piece in evidence if piece.weight and country in (piece.country, None)]
    best = sorted(pieces, key=lambda piece: -piece.weight)[:4]
    grounds = "; ".join(f"{piece.kind} {piece.detail}{'' if country else f' for {piece.country}'}" for piece in best)
    return f"{country or 'undecided'}: {grounds or 'no evidence'}"
