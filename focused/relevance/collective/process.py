"""A Gaussian-process classifier around the prior scores: an answer on one page moves the pages that are like it.

The likelihood is a probit that allows for slips, and inference is by expectation propagation (Rasmussen and Williams,
Gaussian Processes for Machine Learning, chapter 3).
"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from focused.relevance.base import Vectors
from focused.relevance.collective.stacking import Prior

SLIPS = 0.03  # the share of answers that is taken to be wrong
MAX_ANSWERS = 300  # that teach; of more, those that the prior expected least
MAX_LOG_ODDS = 3.0  # of the prior, or an answer against a sure score would pass for a slip
SWEEPS, DAMPING = 8, 0.6
CANDIDATES, AFFECTED = 60, 300  # the least sure pages: those that may be asked about, and those whose gain counts
PROBIT = 1.7  # log-odds for each unit of the probit's scale

Indexes = NDArray[np.intp]


class GaussianProcess:
    def __init__(self, prior: Prior) -> None:
        self.prior = prior
        self._variance = np.einsum("ij,ij->i", prior.dense, prior.dense) + prior.sparse.power(2).sum(axis=1)
        self._tempered = MAX_LOG_ODDS * np.tanh(prior.log_odds / MAX_LOG_ODDS)
        self._mean = self._tempered / PROBIT * np.sqrt(1 + self._variance)  # so that the prior's probabilities hold
        self._columns: dict[int, Vectors] = {}  # each answered page's covariance with all pages
        self.fit({})

    def fit(self, answers: Mapping[int, bool]) -> None:
        """`answers` says, by index, which pages are on topic."""
        chosen = sorted(answers, key=lambda at: (self.prior.log_odds[at] * (2 * answers[at] - 1), at))[:MAX_ANSWERS]
        everything = slice(None)
        self._columns = {
            at: self._columns[at] if at in self._columns else self._kernel(everything, [at])[:, 0] for at in chosen
        }
        self._cross = np.array(list(self._columns.values()), np.float32).reshape(len(chosen), len(self._mean)).T
        signs = np.array([2.0 * answers[at] - 1 for at in chosen])
        weights, self._inverse = _propagate(self._cross[chosen].astype(float), self._mean[chosen], signs)
        explained = np.einsum("ij,ij->i", self._cross @ self._inverse, self._cross)
        self._spread = np.sqrt(1 + np.maximum(self._variance - explained, 0))
        self._margins = (self._mean + self._cross @ weights) / self._spread

    def log_odds(self) -> Vectors:
        """What tempering took from a score is given back, as far as the answers agree with it."""
        posterior, tempered = PROBIT * self._margins, self._tempered
        agreement = np.clip(posterior * tempered / (tempered**2 + 1e-9), 0, 1)
        log_odds: Vectors = posterior + agreement * (self.prior.log_odds - tempered)
        return log_odds

    def most_informative(self, allowed: NDArray[np.bool_]) -> int | None:
        """The allowed page whose answer is expected to reduce the variance of the others' probabilities the most."""
        among = np.flatnonzero(allowed)
        unsure = among[np.argsort(np.abs(self._margins[among]), kind="stable")[:AFFECTED]]
        if not len(candidates := unsure[:CANDIDATES]):
            return None
        covariance = self._kernel(unsure, candidates) - self._cross[unsure] @ self._inverse @ self._cross[candidates].T
        np.fill_diagonal(covariance, 0)
        slopes = _density(self._margins[unsure]) / self._spread[unsure]
        doubt = ndtr(self._margins[candidates]) * ndtr(-self._margins[candidates])
        others = np.square(covariance * slopes[:, None]).sum(axis=0) * slopes[:CANDIDATES] ** 2 / (doubt + 1e-6)
        return int(candidates[np.argmax(doubt + others)])

    def _kernel(self, rows: Indexes | slice, columns: Indexes | list[int]) -> Vectors:
        dense, sparse = self.prior.dense, self.prior.sparse
        left = sparse if isinstance(rows, slice) else sparse[rows]
        kernel: Vectors = dense[rows] @ dense[columns].T + left @ sparse[columns].T.toarray()
        return kernel


def _propagate(kernel: NDArray[np.float64], means: Vectors, signs: NDArray[np.float64]) -> tuple[Vectors, Vectors]:
    """Returns each answer's weight in the posterior mean, and the inverse of the kernel plus the sites' variances."""
    precisions, shifts = np.zeros(len(signs)), np.zeros(len(signs))
    weights, inverse = shifts, np.zeros_like(kernel)
    for _ in range(SWEEPS):
        variances = np.maximum(np.diag(kernel) - np.einsum("ij,ij->i", kernel @ inverse, kernel), 1e-9)
        cavity_variances = 1 / (1 / variances - precisions)
        cavity_means = cavity_variances * (kernel @ weights / variances - shifts)
        spreads = np.sqrt(1 + cavity_variances)
        margins = signs * (cavity_means + means) / spreads
        ratios = (1 - 2 * SLIPS) * _density(margins) / (SLIPS + (1 - 2 * SLIPS) * ndtr(margins))
        curvatures = np.maximum(ratios * (ratios + margins) / spreads**2, 1e-6)
        wanted = curvatures / (1 - cavity_variances * curvatures)
        precisions += DAMPING * (wanted - precisions)
        shifts = shifts + DAMPING * (
            signs * ratios / spreads * (1 + wanted * cavity_variances) + wanted * cavity_means - shifts
        )
        roots = np.sqrt(precisions)
        inverse = roots[:, None] * np.linalg.inv(np.eye(len(signs)) + roots[:, None] * kernel * roots) * roots
        weights = shifts - inverse @ (kernel @ shifts)
    return weights.astype(np.float32), inverse.astype(np.float32)


def _density(margins: NDArray[np.floating]) -> NDArray[np.floating]:
    density: NDArray[np.floating] = np.exp(-np.square(margins) / 2) / np.sqrt(2 * np.pi)
    return density
