"""Calibration within one space: where a page lies between the pages off topic (0) and the best ones (1)."""

import numpy as np

from focused.relevance.base import Vectors
from focused.relevance.scoring.space import Space

QUERY, CENTROID, NEGATIVE = range(3)  # the axes: the user's words, the best pages, the counterexamples
BACKGROUND_MEMORY = 300  # pages
TYPICAL_PAGES = 3.0  # the space's typical level counts as this many of the best pages
MAX_LEVEL = 1.1  # times the typical one
LEAST_SPREAD = 0.25  # the best pages' leave-one-out score counts as at least this share of their plain score


class Calibrator:
    def __init__(self, space: Space) -> None:
        self.space = space
        self.background = space.baseline * space.topic()  # the centroid of the pages off topic
        self.level = space.typical  # how far the best pages lie above the background on the query axis
        self.axes, self.zeros = np.zeros((3, space.width), np.float32), np.zeros(3, np.float32)

    def measure(self, vector: Vectors) -> Vectors:
        """The page's place on each axis."""
        return self.axes @ vector - self.zeros

    def add_background(self, vector: Vectors, pages: int) -> None:
        """Add a page off topic to the running mean. `pages` counts those seen so far."""
        self.background += (vector - self.background) / min(pages + 1, BACKGROUND_MEMORY)

    def calibrate(self, best: list[Vectors], weights: Vectors, against: list[Vectors], confidence: float) -> Vectors:
        """Set the axes, and return the best pages' leave-one-out scores on them."""
        idf, topic, typical = self.space.update_idf(self.background), self.space.topic(), self.space.typical
        pages = np.array(best, np.float32).reshape(-1, self.space.width) - self.background
        shares = weights / max(weights.sum(), 1e-9)
        centroid = shares @ pages
        learnt = centroid * idf
        self.space.expand_query(topic, learnt, confidence)

        level = (centroid @ topic * weights.sum() + typical * TYPICAL_PAGES) / (weights.sum() + TYPICAL_PAGES)
        self.level = float(np.clip(level, typical / 4, typical * MAX_LEVEL))
        along = pages @ learnt
        left_out = (along - shares * (np.square(pages) @ idf)) / np.maximum(1 - shares, 0.1)
        spread = max(float(shares @ left_out), LEAST_SPREAD * float(shares @ along), 1e-6)
        self.axes[QUERY], self.axes[CENTROID] = topic / self.level, learnt / spread
        self.axes[NEGATIVE] = (
            _negative_axis(np.mean(against, axis=0) - self.background - centroid, topic, idf) if against else 0
        )
        self.zeros = self.axes @ self.background
        self.zeros[NEGATIVE] += self.axes[NEGATIVE] @ centroid
        against_them = pages @ self.axes[NEGATIVE] - centroid @ self.axes[NEGATIVE]
        return np.column_stack([pages @ self.axes[QUERY], left_out / spread, against_them])


def _negative_axis(gap: Vectors, topic: Vectors, idf: Vectors) -> Vectors:
    """The direction from the best pages (0) to the counterexamples (1), made orthogonal to the query."""
    axis = gap * idf
    axis -= topic * (axis @ topic) / max(float(topic @ topic), 1e-9)
    axis /= max(float(axis @ gap), 1e-6)
    return axis
