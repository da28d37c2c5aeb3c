"""Carries the corrected scores of the fetched pages over to those that come next, by kernel ridge regression."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit, logit

from focused.core.words import stems
from focused.relevance.base import Vectors
from focused.relevance.collective.features import columns_of, matrix_of, url_terms
from focused.relevance.collective.profile import Profile
from focused.relevance.scoring.lexical import HASHED
from focused.relevance.scoring.model import Model
from focused.relevance.scoring.passages import Passages

RIDGE = 0.3
SUREST = 0.02  # no score counts as nearer to 0 or 1
VIEWS = 3  # text, title and URL, side by side

Columns = list[NDArray[np.int32]]  # for each view


class Correction:
    """Predicts how far a page's log-odds lie from those that the model gives it."""

    def __init__(self, model: Model, profiles: Sequence[Profile], corrected: Sequence[float]) -> None:
        self._language = model.language
        pages = [self._columns(each.url, each.page) for each in profiles]
        columns = list(map(np.concatenate, pages))
        counts = np.bincount(np.concatenate(columns), minlength=VIEWS * HASHED)
        self._idf = np.log((len(pages) + 1) / (counts + 1)).astype(np.float32)
        matrix: csr_array = matrix_of(columns, list(map(self._values, pages)), VIEWS * HASHED)
        errors = _log_odds(corrected) - _log_odds([model.relevance_of(each.page) for each in profiles])
        duals = np.linalg.solve((matrix @ matrix.T).toarray() + 1 + RIDGE * np.eye(len(pages)), errors)
        self._weights, self._bias = matrix.T @ duals, duals.sum()

    def __call__(self, url: str, page: Passages, relevance: float) -> float:
        columns = self._columns(url, page)
        shift = self._weights[np.concatenate(columns)] @ self._values(columns) + self._bias
        return float(expit(_log_odds([relevance])[0] + shift))

    def _columns(self, url: str, page: Passages) -> Columns:
        views = (stems(" ".join(page), self._language), stems(page.title, self._language), url_terms(url))
        return [columns_of(terms) + place * HASHED for place, terms in enumerate(views)]

    def _values(self, columns: Columns) -> Vectors:
        views = [self._idf[each] for each in columns]
        return np.concatenate([view / np.sqrt(view @ view + 1) for view in views])


def _log_odds(scores: Sequence[float]) -> Vectors:
    log_odds: Vectors = logit(np.clip(scores, SUREST, 1 - SUREST))
    return log_odds
