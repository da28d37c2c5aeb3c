"""The shapes of the charts, as SVG coordinates."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

OUTER, INNER = 100, 58  # the pie's radii
WIDTH, HEIGHT = 600, 160  # of the harvest curve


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


def curve(points: Sequence[tuple[int, float]]) -> str:
    """From pages and a share between 0 and 1."""
    line = [(0, points[0][1]), *points]
    return " ".join(f"{WIDTH * pages / points[-1][0]:.1f},{HEIGHT * (1 - share):.1f}" for pages, share in line)
