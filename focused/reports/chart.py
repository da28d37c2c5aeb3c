"""Line charts of shares against pages fetched, as the points and ticks that `templates/chart.html` draws."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

POINTS = 200  # of a curve, at most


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
