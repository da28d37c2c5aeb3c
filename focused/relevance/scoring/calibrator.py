"""Calibration within one space: where a page lies between the pages off topic (0) and the best ones (1)."""

from collections.abc import Sequence

import numpy as np

from focused.relevance.base import Vectors
from focused.relevance.scoring.space import Space

OWN, LEARNT, AGAINST = range(3)  # the axes: the user's words, the best pages so far, and the counterexamples
BACKGROUND_MEMORY = 300  # pages
TYPICAL_PAGES = 3.0  # the space's typical level counts as this many of the best pages
MAX_LEVEL = 1.1  # times the typical one
LEAST_SPREAD = 0.25  # of the distance at which the best pages lie along the axis that they themselves set


class Calibrator:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.background = space.baseline * space.topic()  # the mean of the pages off topic
        self.level = space.typical  # of the best pages above the background, along the user's words
        self.axes, self.zeros = np.zeros((3, space.width), np.float32), np.zeros(3, np.float32)

    def measure(self, vector: Vectors) -> Vectors:
        """The page's place on each axis."""
        return self.axes @ vector - self.zeros

    def add_background(self, vector: Vectors, pages: int) -> None:
        """Take in the latest of so many pages off topic."""
        self.background += (vector - self.background) / min(pages + 1, BACKGROUND_MEMORY)

    def calibrate(self, best: Sequence[Vectors], weights: Vectors, against: Sequence[Vectors], trust: float) -> Vectors:
        """Set the axes, and return each of the best pages' measures as if it had not helped to set them."""
        rarity, topic, typical = self.space.weigh(self.background), self.space.topic(), self.space.typical
        pages = np.array(best, np.float32).reshape(-1, self.space.width) - self.background
        shares = weights / max(weights.sum(), 1e-9)
        rise = shares @ pages
        learnt = rise * rarity
        self.space.aim(topic, learnt, trust)

        level = (rise @ topic * weights.sum() + typical * TYPICAL_PAGES) / (weights.sum() + TYPICAL_PAGES)
        self.level = float(np.clip(level, typical / 4, typical * MAX_LEVEL))
        along = pages @ learnt
        left_out = (along - shares * (np.square(pages) @ rarity)) / np.maximum(1 - shares, 0.1)
        spread = max(float(shares @ left_out), LEAST_SPREAD * float(shares @ along), 1e-6)
        self.axes[OWN], self.axes[LEARNT] = topic / self.level, learnt / spread
        self.axes[AGAINST] = _apart(np.mean(against, axis=0) - self.background - rise, topic, rarity) if against else 0
        self.zeros = self.axes @ self.background
        self.zeros[AGAINST] += self.axes[AGAINST] @ rise
        against_them = pages @ self.axes[AGAINST] - rise @ self.axes[AGAINST]
        return np.column_stack([pages @ self.axes[OWN], left_out / spread, against_them])


def _apart(gap: Vectors, topic: Vectors, rarity: Vectors) -> Vectors:
    """The axis on which the gap from the best pages to the counterexamples is 1, the user's own words aside."""
    axis = gap * rarity
    axis -= topic * (axis @ topic) / max(float(topic @ topic), 1e-9)
    axis /= max(float(axis @ gap), 1e-6)
    return axis
