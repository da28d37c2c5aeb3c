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
ROCCHIO_WEIGHT = 5.0  # of the direction from the centroid of the pages off topic to that of those on topic
PAGE_MEMORY = 500
EXPLORATION_BONUS = 0.3  # log-odds for a host, and for a folder, of which nothing is known


class Learner:
    """Every weight has a mean and a variance, so that well-known ones move little and new ones at once."""

    def __init__(self, width: int) -> None:
        priors = [BIAS_VARIANCE, *[EVIDENCE_VARIANCE] * (len(PRIOR) - 1), *[VECTOR_VARIANCE] * width]
        self._prior_variances = np.array(priors, np.float32)
        self._name_priors = np.array([NAME_VARIANCE] * (NAMES - SECTIONS) + [SECTION_VARIANCE] * SECTIONS, np.float32)
        self.weights = np.array([*PRIOR.values(), *[0] * width], np.float32)
        self.covariance = np.diag(self._prior_variances)
        self.name_weights = np.zeros(SLOTS, np.float32)
        self.variances = np.ones(SLOTS, np.float32)  # the share of each name's first variance that is left
        self.variances[0] = 0
        self.centroids = np.zeros((2, width), np.float32)  # of the pages on topic, and off topic
        self.masses = np.ones(2, np.float32)
        self.examples = 0

    def log_odds(self, links: Features) -> Vectors:
        gap = self.centroids[0] - self.centroids[1]
        weights = self.weights.copy()
        weights[len(PRIOR) :] += ROCCHIO_WEIGHT / (np.linalg.norm(gap) + 0.1) * gap
        odds: Vectors = links.values @ weights + self.name_weights.take(links.names).sum(axis=1)
        return odds

    def predict_proba(self, links: Features) -> Vectors:
        """The chance that each link pays, raised a little where its place is unexplored."""
        unknown = self.variances.take(links.names[:, HOST]) + self.variances.take(links.names[:, FOLDER])
        return _logistic(self.log_odds(links) + EXPLORATION_BONUS * unknown)

    def see_page(self, vector: Vectors, relevance: float) -> None:
        shares = np.array([relevance, 1 - relevance], np.float32)
        self.masses = np.minimum(self.masses + shares, PAGE_MEMORY)
        self.centroids += (shares / self.masses)[:, None] * (vector - self.centroids)

    def learn(self, link: Features, reward: float) -> None:
        """One step of an extended Kalman filter, on one link."""
        values, names = link.values[0], link.names[0]
        expected = float(_logistic(self.log_odds(link))[0])
        curvature = max(expected * (1 - expected), LEAST_CURVATURE)
        gain, name_gain = self.covariance @ values, self.variances[names] * self._name_priors
        damping = 1 / (1 + curvature * float(values @ gain + name_gain.sum()))
        self.weights += gain * ((reward - expected) * damping)
        self.name_weights[names] += name_gain * ((reward - expected) * damping)
        self.covariance -= np.einsum("i,j->ij", gain * (curvature * damping), gain)
        self.variances[names] *= 1 - name_gain * (curvature * damping)
        self.examples += 1
        if self.examples % FORGETTING_PERIOD == 0:
            self.covariance += FORGOTTEN * (np.diag(self._prior_variances) - self.covariance)
            self.name_weights *= 1 - FORGOTTEN
            self.variances[1:] += FORGOTTEN * (1 - self.variances[1:])

    def state(self) -> dict[str, Any]:
        """Of the covariance, only the diagonal is kept; of the names, only those that have been met."""
        met = np.flatnonzero(self.variances < 0.999)
        arrays = (self.weights, self.covariance.diagonal(), self.centroids, self.masses)
        return {
            "lessons": self.examples,
            "arrays": [array.astype("<f4").tobytes() for array in arrays],
            "slots": met.astype("<u2").tobytes(),
            "names": np.array([self.name_weights[met], self.variances[met]], "<f2").tobytes(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        weights, variances, centroids, masses = (np.frombuffer(array, "<f4").copy() for array in state["arrays"])
        if len(weights) != len(self.weights):  # learnt with another encoder
            return
        self.weights, self.covariance, self.centroids = weights, np.diag(variances), centroids.reshape(2, -1)
        self.masses, self.examples = masses, state["lessons"]
        met = np.frombuffer(state["slots"], "<u2")
        self.name_weights[met], self.variances[met] = np.frombuffer(state["names"], "<f2").reshape(2, -1)


def _logistic(odds: Vectors) -> Vectors:
    chances: Vectors = 1 / (1 + np.exp(-np.clip(odds, -30, 10)))
    return chances
