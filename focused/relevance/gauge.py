"""Calibration within one space: where a page lies between the pages off topic (0) and the best ones (1)."""

from collections.abc import Sequence

import numpy as np

from focused.relevance.base import Vectors
from focused.relevance.space import Space

BACKGROUND_MEMORY = 300  # pages
TYPICAL_PAGES = 3.0  # the space's typical level counts as this many of the best pages
LEAST_SPREAD = 0.25  # of the distance at which the best pages lie along the direction that they themselves set
MAX_LEVEL = 1.5


class Gauge:
    """Measures a page along three axes: the user's words, the best pages so far, and the counterexamples."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.background = np.zeros(space.width, np.float32)  # the mean of the pages off topic
        self.pages = 0  # in that mean
        self.axes, self.zeros = np.zeros((3, space.width), np.float32), np.zeros(3, np.float32)
        self.level = space.typical

    def measure(self, vector: Vectors) -> Vectors:
        return self.axes @ vector - self.zeros

    def add_background(self, vector: Vectors) -> None:
        self.pages += 1
        self.background += (vector - self.background) / min(self.pages + 1, BACKGROUND_MEMORY)

    def calibrate(self, best: Sequence[Vectors], weights: Vectors, against: Sequence[Vectors], trust: float) -> Vectors:
        """Set the axes, and return each of the best pages' measures as if it had not helped to set them."""
        rarity = self.space.rarity(self.background)
        topic = self.space.topic(rarity)
        pages = np.array(best, np.float32).reshape(-1, self.space.width)
        shares = weights / max(weights.sum(), 1e-9)
        centre = shares @ pages if best else self.background
        learnt = (centre - self.background) * rarity
        self.space.aim(topic, learnt, trust)

        rise = float((centre - self.background) @ topic)
        level = (rise * weights.sum() + self.space.typical * TYPICAL_PAGES) / (weights.sum() + TYPICAL_PAGES)
        self.level = min(level, MAX_LEVEL * self.space.typical)
        own_pull = (
            (
                np.square(pages) @ rarity
                - pages @ (centre * rarity)
                - pages @ (self.background * rarity)
                + centre @ (self.background * rarity)
            )
            * shares
            / np.maximum(1 - shares, 0.1)
        )
        along = pages @ learnt - self.background @ learnt
        spread = (
            max(shares @ (along - own_pull), LEAST_SPREAD * shares @ along, 1e-6)
            if len(best) > 1
            else max(LEAST_SPREAD * shares @ along, 1e-6)
        )
        self.axes[0], self.axes[1] = topic / self.level, learnt / spread
        self.zeros[:2] = self.axes[:2] @ self.background
        self._set_against(against, centre, topic, rarity)
        measures: Vectors = pages @ self.axes.T - self.zeros
        measures[:, 1] -= own_pull / spread
        return measures

    def _set_against(self, against: Sequence[Vectors], centre: Vectors, topic: Vectors, rarity: Vectors) -> None:
        """What sets the counterexamples apart from the best pages, the topic's own words aside."""
        if not against:
            self.axes[2], self.zeros[2] = 0, 0
            return
        gap = np.mean(against, axis=0) - centre
        axis = gap * rarity
        axis -= topic * (axis @ topic) / max(topic @ topic, 1e-9)
        self.axes[2] = axis / max(axis @ gap, 1e-6)
        self.zeros[2] = self.axes[2] @ centre
