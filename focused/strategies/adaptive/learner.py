"""Online Bayesian logistic regression from a link's features to the relevance of the page behind it."""

from typing import Any

import numpy as np

from focused.relevance.base import Vectors
from focused.strategies.adaptive.evidence import SECTIONS
from focused.strategies.adaptive.features import FOLDER, HOST, NAMES, PRIOR, SLOTS, Features

# How far each kind of weight is expected to lie from its prior, as a variance. They set how fast it is learnt.
BIAS_VARIANCE = 1.0
EVIDENCE_VARIANCE = 0.5
VECTOR_VARIANCE = 1.5
NAME_VARIANCE = 0.4
SECTION_VARIANCE = 0.3
LEAST_CURVATURE = 0.1  # keeps steps small where the model is very sure
FORGETTING_PERIOD, FORGOTTEN = 200, 0.05  # so that a long crawl still learns, and old names free their slots
LIKENESS_WEIGHT = 5.0  # of the way from the pages off topic to those on topic, in the vectors' space
PAGE_MEMORY = 500
CURIOSITY = 0.3  # log-odds for a host, and for a folder, of which nothing is known


class Learner:
    """Every weight has a mean and a variance, so that well-known ones move little and new ones at once."""

    def __init__(self, width: int) -> None:
        variances = [BIAS_VARIANCE, *[EVIDENCE_VARIANCE] * (len(PRIOR) - 1), *[VECTOR_VARIANCE] * width]
        self._prior_variances = np.array(variances, np.float32)
        self._name_variances = np.array(
            [NAME_VARIANCE] * (NAMES - SECTIONS) + [SECTION_VARIANCE] * SECTIONS, np.float32
        )
        self.weights = np.array([*PRIOR.values(), *[0] * width], np.float32)
        self.covariance = np.diag(self._prior_variances)
        self.name_weights = np.zeros(SLOTS, np.float32)
        self.doubts = np.ones(SLOTS, np.float32)  # the share of each name's first variance that is left
        self.doubts[0] = 0
        self.centres = np.zeros((2, width), np.float32)  # of the pages on topic, and off topic
        self.masses = np.ones(2, np.float32)
        self.lessons = 0

    def log_odds(self, links: Features) -> Vectors:
        gap = self.centres[0] - self.centres[1]
        weights = self.weights.copy()
        weights[len(PRIOR) :] += LIKENESS_WEIGHT / (np.linalg.norm(gap) + 0.1) * gap
        odds: Vectors = links.values @ weights + self.name_weights.take(links.names).sum(axis=1)
        return odds

    def hopes(self, links: Features) -> Vectors:
        """The chance that each link pays, raised a little where its place is unexplored."""
        unknown = self.doubts.take(links.names[:, HOST]) + self.doubts.take(links.names[:, FOLDER])
        return _logistic(self.log_odds(links) + CURIOSITY * unknown)

    def see_page(self, vector: Vectors, relevance: float) -> None:
        shares = np.array([relevance, 1 - relevance], np.float32)
        self.masses = np.minimum(self.masses + shares, PAGE_MEMORY)
        self.centres += (shares / self.masses)[:, None] * (vector - self.centres)

    def learn(self, link: Features, reward: float) -> None:
        """One step of an extended Kalman filter, on one link."""
        values, names = link.values[0], link.names[0]
        expected = float(_logistic(self.log_odds(link))[0])
        curvature = max(expected * (1 - expected), LEAST_CURVATURE)
        pull, name_pull = self.covariance @ values, self.doubts[names] * self._name_variances
        damping = 1 / (1 + curvature * float(values @ pull + name_pull.sum()))
        self.weights += pull * ((reward - expected) * damping)
        self.name_weights[names] += name_pull * ((reward - expected) * damping)
        self.covariance -= np.einsum("i,j->ij", pull * (curvature * damping), pull)
        self.doubts[names] *= 1 - name_pull * (curvature * damping)
        self.lessons += 1
        if self.lessons % FORGETTING_PERIOD == 0:
            self.covariance += FORGOTTEN * (np.diag(self._prior_variances) - self.covariance)
            self.name_weights *= 1 - FORGOTTEN
            self.doubts[1:] += FORGOTTEN * (1 - self.doubts[1:])

    def state(self) -> dict[str, Any]:
        """Of the covariance, only the diagonal is kept; of the names, only those that have been met."""
        met = np.flatnonzero(self.doubts < 0.999)
        arrays = (self.weights, self.covariance.diagonal(), self.centres, self.masses)
        return {
            "lessons": self.lessons,
            "arrays": [array.astype("<f4").tobytes() for array in arrays],
            "slots": met.astype("<u2").tobytes(),
            "names": np.array([self.name_weights[met], self.doubts[met]], "<f2").tobytes(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        weights, variances, centres, masses = (np.frombuffer(array, "<f4").copy() for array in state["arrays"])
        if len(weights) != len(self.weights):  # learnt with another encoder
            return
        self.weights, self.covariance, self.centres = weights, np.diag(variances), centres.reshape(2, -1)
        self.masses, self.lessons = masses, state["lessons"]
        met = np.frombuffer(state["slots"], "<u2")
        self.name_weights[met], self.doubts[met] = np.frombuffer(state["names"], "<f2").reshape(2, -1)


def _logistic(odds: Vectors) -> Vectors:
    chances: Vectors = 1 / (1 + np.exp(-np.clip(odds, -30, 10)))
    return chances
