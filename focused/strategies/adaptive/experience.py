"""What a crawl has learnt from its own fetches, as features for the link networks."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from focused.relevance.base import Vectors
from focused.strategies.adaptive import yields
from focused.strategies.adaptive.evidence import SECTIONS
from focused.strategies.adaptive.features import EVIDENCE, OWN, Links, evidence_features, name_variances
from focused.strategies.adaptive.regression import Regression
from focused.strategies.adaptive.slots import PLACES, SLOTS, WORDS

FEATURES = (
    *OWN,
    *EVIDENCE,
    *yields.FEATURES,
    *(f"learnt.{name}" for name in ("vector", "lists", "places", "words", "novelty", "pages", "links")),
    *(f"crawl.{name}" for name in ("pages", "recent", "spread", "semantic")),
)
PRIOR_LOG_ODDS = -1.5  # of a reward
BIAS_VARIANCE, FEATURE_VARIANCE, VECTOR_VARIANCE, NAME_VARIANCE = 1.0, 0.2, 1.5, 0.3  # they set how fast each is learnt
RESIDUAL_VARIANCE, RESIDUAL_VARIANCES = 0.1, {"host": 0.5, "folder": 0.5, "list": 0.2}
TYPICAL_REWARDS = (0.1, 0.55)  # of pages off topic and on topic
LONG_RUN = 500  # pages: centroids remember so many, and a longer crawl counts as this long
RECENT_PAGES, RECENT_HOSTS = 12, 50
CROWD_MEMORY = 20  # pages
_FIXED = len(OWN) + len(EVIDENCE)


class Visit(NamedTuple):
    """A fetched page, as an example to learn from."""

    url: str
    text: str  # of its link
    parent: str | None
    reward: float
    relevance: float  # by the relevance model alone
    log_odds: float  # that the link network gave it
    cosine: float  # of its vector to the topic
    new_links: int
    record: bytes  # the evidence on its link
    vector: bytes  # a signed byte for each dimension


class Experience:
    def __init__(self, width: int, is_semantic: bool) -> None:
        self._width, self._is_semantic = width, is_semantic
        self.yields = yields.Yields()
        self.reset()

    def reset(self) -> None:
        variances = [BIAS_VARIANCE, *[FEATURE_VARIANCE] * _FIXED, *[VECTOR_VARIANCE] * self._width]
        self.regression = Regression(variances, name_variances({}, NAME_VARIANCE))
        self._residual = Regression([RESIDUAL_VARIANCE], name_variances(RESIDUAL_VARIANCES, RESIDUAL_VARIANCE))
        self.centroids = np.zeros((2, 2, self._width), np.float32)  # on topic and off; of pages and of their links
        self.masses = np.ones(2, np.float32)
        self._update_rocchio()
        self.host_shares = np.zeros(SLOTS, np.float32)  # of the latest pages
        self.pages, self._recent = 0, 0.0
        self._hosts: dict[int, float] = {}  # by the slot of each recent host, its best reward
        self._names: dict[str, yields.Slots] = {}  # by the URL of each recent page, for crediting it
        self.yields.forget_pages()

    def learn(self, visit: Visit, link: Links) -> None:
        names, reward = link.names()[0], visit.reward
        if visit.parent:  # a seed has no link to learn from
            values = np.concatenate([[1], link.own[0], evidence_features(link.records)[0], link.vectors[0]], dtype="f4")
            self.regression.update(values, names, reward, PRIOR_LOG_ODDS)
            self._residual.update(values[:1], names, float(np.interp(reward, TYPICAL_REWARDS, (0, 1))), visit.log_odds)
        self.yields.add_page(names, (reward, visit.relevance, visit.cosine), visit.new_links)
        if (parent := self._names.get(visit.parent or "")) is not None:
            self.yields.credit(parent, reward)
        shares = np.array([reward, 1 - reward], np.float32)
        page = np.frombuffer(visit.vector, np.int8) / np.float32(127)
        vectors = np.array([page if len(page) == self._width else link.vectors[0], link.vectors[0]])
        self.masses = np.minimum(self.masses + shares, LONG_RUN)
        self.centroids += (shares / self.masses)[:, None, None] * (vectors - self.centroids)
        self._update_rocchio()
        self.pages += 1
        self._recent += (reward - self._recent) / min(self.pages, RECENT_PAGES)
        self.host_shares *= 1 - 1 / CROWD_MEMORY
        self.host_shares[names[SECTIONS]] += 1 / CROWD_MEMORY
        keep_latest(self._hosts, names[SECTIONS], max(self._hosts.get(names[SECTIONS], 0), reward), RECENT_HOSTS)
        keep_latest(self._names, visit.url, names, LONG_RUN)

    def features(self, links: Links) -> Vectors:
        """A row of FEATURES for each link."""
        names, regression = links.names(), self.regression
        by_vector, by_centroids = links.vectors @ regression.weights[-self._width :], self.rocchio @ links.vectors.T
        by_names = np.add.reduceat(regression.name_weights.take(names.T), [0, SECTIONS, SECTIONS + len(PLACES)])
        novelty = regression.name_variances.take(names.T[-WORDS:]).sum(axis=0) / WORDS
        spread = sum(self._hosts.values()) / (len(self._hosts) + 1)  # high if most sites have something on the topic
        crawl = np.array([np.log1p(min(self.pages, LONG_RUN)), self._recent, spread, self._is_semantic], np.float32)
        rows: Iterable[Any] = (
            links.own.T,
            evidence_features(links.records).T,
            self.yields.features(names),
            [by_vector, *by_names, novelty, *by_centroids],
            np.broadcast_to(crawl[:, None], (len(crawl), len(names))),
        )
        return np.concatenate(list(rows)).T

    def residuals(self, links: Links) -> Vectors:
        """The log-odds by which the link network has been wrong about each link's places and words in this crawl."""
        residuals: Vectors = self._residual.weights[0] + self._residual.name_weights.take(links.names()).sum(axis=1)
        return residuals

    def state(self) -> dict[str, Any]:
        """The regression and the centroids. The rest is learnt again from the latest visits."""
        state = self.regression.state()
        state["arrays"] += [array.astype("<f4").tobytes() for array in (self.centroids[:, 0], self.masses)]
        return state

    def restore(self, state: dict[str, Any]) -> None:
        """A released state has this form too, with other features before the weights of the vector."""
        centroids, masses = (np.frombuffer(array, "<f4") for array in state["arrays"][2:])
        is_comparable = len(centroids) == 2 * self._width  # else they were learnt with another encoder
        self.regression.restore(state, self._width if is_comparable else 0)
        if is_comparable:
            self.centroids[:, 0], self.masses[:] = centroids.reshape(2, -1), masses
            self._update_rocchio()
        self.pages = max(self.pages, self.regression.examples)

    def _update_rocchio(self) -> None:
        """The directions from off topic to on topic, among pages and among their links."""
        gaps = self.centroids[0] - self.centroids[1]
        self.rocchio: Vectors = gaps / (np.sqrt(np.square(gaps).sum(axis=1, keepdims=True)) + 0.1)


def keep_latest(mapping: dict[Any, Any], key: Any, value: Any, size: int) -> None:
    mapping.pop(key, None)
    mapping[key] = value
    if len(mapping) > size:
        del mapping[next(iter(mapping))]
