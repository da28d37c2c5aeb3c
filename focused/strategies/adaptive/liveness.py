"""The probability that a link gives a page at all. Each crawl learns it anew, as webs differ too much in this."""

import numpy as np

from focused.relevance.base import Vectors
from focused.strategies.adaptive.evidence import SECTIONS
from focused.strategies.adaptive.features import Links, name_variances
from focused.strategies.adaptive.regression import Regression, logistic
from focused.strategies.adaptive.yields import Slots, Yields

PRIOR_LOG_ODDS = 2.0
# How much each kind of name is expected to tell, as the variance of its weight. A host tells by far the most.
VARIANCES = {"host": 6.0, "site": 2.0, "folder": 1.0, "folder_name": 0.5, "subdomain": 0.5, "list": 1.0, "word": 0.02}


class Liveness:
    def __init__(self, yields: Yields) -> None:
        self.regression = Regression([0.1, 2.0, 0.1], name_variances(VARIANCES, 0.2))
        self._yields = yields

    def learn(self, link: Links, is_page: bool) -> None:
        names = link.names()
        self.regression.update(self._values(names)[0], names[0], is_page, PRIOR_LOG_ODDS)

    def predict_proba(self, links: Links) -> Vectors:
        names = links.names()
        by_names = self.regression.name_weights.take(names).sum(axis=1)
        return logistic(PRIOR_LOG_ODDS + self._values(names) @ self.regression.weights + by_names)

    def _values(self, names: Slots) -> Vectors:
        """A constant, whether the host has never been asked, and if so, how many links to it wait."""
        values, hosts = np.ones((len(names), 3), np.float32), names[:, SECTIONS]
        values[:, 1] = self.regression.name_variances.take(hosts) == 1
        values[:, 2] = values[:, 1] * np.log1p(self._yields.waiting(hosts))
        return values
