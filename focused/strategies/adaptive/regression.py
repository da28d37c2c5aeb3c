"""Online Bayesian logistic regression, by an extended Kalman filter."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from focused.relevance.base import Vectors
from focused.strategies.adaptive.slots import SLOTS

LEAST_CURVATURE = 0.1  # keeps steps small where the model is very sure
FORGETTING_PERIOD, FORGOTTEN = 200, 0.05  # so that a long crawl still learns, and old names free their slots


class Regression:
    """An example is a row of values and the slots of its names.

    Every weight has a mean and a variance, so that well-known ones move little and new ones at once.
    """

    def __init__(self, variances: list[float], name_variances: list[float]) -> None:
        self._priors, self._name_priors = np.array(variances, np.float32), np.array(name_variances, np.float32)
        self.weights, self.covariance = np.zeros_like(self._priors), np.diag(self._priors)
        self.name_weights = np.zeros(SLOTS, np.float32)
        self.name_variances = np.ones(SLOTS, np.float32)  # as shares of the prior variance
        self.name_variances[0] = 0
        self.examples = 0

    def update(self, values: Vectors, names: NDArray[np.intp], target: float, offset: float) -> None:
        from scipy.linalg.blas import sger

        expected = float(logistic(offset + values @ self.weights + self.name_weights[names].sum()))
        curvature = max(expected * (1 - expected), LEAST_CURVATURE)
        gain, name_gain = self.covariance @ values, self.name_variances[names] * self._name_priors
        damping = 1 / (1 + curvature * float(values @ gain + name_gain.sum()))
        self.weights += gain * ((target - expected) * damping)
        self.name_weights[names] += name_gain * ((target - expected) * damping)
        sger(-curvature * damping, gain, gain, a=self.covariance.T, overwrite_a=True)  # in place, unlike numpy
        self.name_variances[names] *= 1 - name_gain * (curvature * damping)
        self.examples += 1
        if self.examples % FORGETTING_PERIOD == 0:
            self.covariance += FORGOTTEN * (np.diag(self._priors) - self.covariance)
            self.name_weights *= 1 - FORGOTTEN
            self.name_variances[1:] += FORGOTTEN * (1 - self.name_variances[1:])

    def state(self) -> dict[str, Any]:
        """Of the covariance, only the diagonal is kept; of the names, only those that have been met."""
        met = np.flatnonzero(self.name_variances < 0.999)
        return {
            "lessons": self.examples,
            "arrays": [array.astype("<f4").tobytes() for array in (self.weights, self.covariance.diagonal())],
            "slots": met.astype("<u2").tobytes(),
            "names": np.array([self.name_weights[met], self.name_variances[met]], "<f2").tobytes(),
        }

    def restore(self, state: dict[str, Any], shared: int = 0) -> None:
        """If the state has another number of values, only the weights of the last `shared` of them are taken."""
        weights, variances = (np.frombuffer(array, "<f4") for array in state["arrays"][:2])
        if shared := len(weights) if len(weights) == len(self.weights) else shared:
            self.weights[-shared:] = weights[-shared:]
            self.covariance = np.diag(np.concatenate([self._priors[:-shared], variances[-shared:]]))
        met, self.examples = np.frombuffer(state["slots"], "<u2"), state["lessons"]
        self.name_weights[met], self.name_variances[met] = np.frombuffer(state["names"], "<f2").reshape(2, -1)


def logistic(log_odds: Any) -> Vectors:
    probabilities: Vectors = 1 / (1 + np.exp(-np.clip(log_odds, -30, 10)))
    return probabilities
