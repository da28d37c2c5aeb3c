"""The geometry of every chart, as SVG coordinates: harvest curves and the pie of search results."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

POINTS = 200  # of a curve, at most
OUTER, INNER = 100, 58  # the pie's radii


@dataclass
class Chart:
    """Positions are percentages of the plot, from its top left."""

    curves: dict[str, str]  # name and SVG points
    ticks: list[tuple[float, int]]  # position and number of pages


def harvest_curve(hits: Sequence[bool], window: int | None = None) -> list[float]:
    """After each page, the share on topic of all pages so far, or of the last `window`."""
    totals, window = [0, *accumulate(hits)], window or len(hits)
    return [(totals[n] - totals[max(n - window, 0)]) / min(n, window) for n in range(1, len(totals))]


def chart_of(curves: Mapping[str, Sequence[float]]) -> Chart:
    pages = max(map(len, curves.values()), default=0) or 1
    unit = 10 ** math.floor(math.log10(max(pages / 5, 1)))
    step = next(unit * factor for factor in (1, 2, 5, 10) if pages / (unit * factor) <= 5)
    points = {}
    for name, shares in curves.items():
        places = sorted({*range(0, len(shares), max(len(shares) // POINTS, 1)), len(shares) - 1} - {-1})
        points[name] = " ".join(f"{100 * (n + 1) / pages:.2f},{100 - 100 * shares[n]:.2f}" for n in places)
    return Chart(points, [(100 * count / pages, count) for count in range(0, pages + 1, step)])


class Slice(NamedTuple):
    name: str
    size: int
    share: float
    path: str  # empty if there is nothing to draw


def pie(counts: Mapping[str, int]) -> list[Slice]:
    slices, start, total = [], 0.0, sum(counts.values()) or 1
    for name, count in counts.items():
        slices.append(Slice(name, count, count / total, _sector(start, start + count / total) if count else ""))
        start += count / total
    return slices


def _sector(start: float, end: float) -> str:
    """Each arc is drawn in two halves, as SVG cannot draw a whole circle in one."""
    middle = (start + end) / 2
    outer = "".join(f"A{OUTER} {OUTER} 0 0 1 {_point(turn, OUTER)}" for turn in (middle, end))
    inner = "".join(f"A{INNER} {INNER} 0 0 0 {_point(turn, INNER)}" for turn in (middle, start))
    return f"M{_point(start, OUTER)}{outer}{'M' if end - start == 1 else 'L'}{_point(end, INNER)}{inner}Z"


def _point(turn: float, radius: float) -> str:
    return f"{radius * math.sin(turn * math.tau):.2f} {-radius * math.cos(turn * math.tau):.2f}"
