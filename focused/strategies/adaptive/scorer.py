"""Scores links and learns from fetches, by joining the trained networks with the crawl's own experience."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from focused.core.words import link_words
from focused.relevance.base import Vectors
from focused.strategies.adaptive.evidence import RECORD
from focused.strategies.adaptive.experience import FEATURES, Experience, Visit, keep_latest
from focused.strategies.adaptive.features import Links, describe
from focused.strategies.adaptive.liveness import Liveness
from focused.strategies.adaptive.networks import load_networks
from focused.strategies.adaptive.regression import logistic
from focused.strategies.adaptive.reward import page_features
from focused.strategies.base import Context, Page
from focused.strategies.matching import Matcher

FORMAT = 2  # of the state; a released one has no such key
HISTORY = 1000  # visits that can be learnt from again
NETWORK_SHARE, AGREEMENT = 0.75, 0.5  # the page network's share of a reward, and the correlation that earns it in full
MIN_GRADES, MAX_GRADES = 12, 200  # the pages over which that correlation is taken
NAMING = 2.0  # log-odds, for a link whose words are just those of the topic
FAILURE_COST = 0.1  # of a request that brings no page, in pages
HUB_HARVEST = 0.6  # of the pages that are fetched behind a hub
HUB_WEIGHT = 0.8  # the share of the pages behind a hub that the crawl can expect to recognise
# A folder's pages tend to link to the same ones, so its hubs lose by this power of the pages fetched there. That
# holds less as those pages earn credit.
HUB_DECAY, FULL_CREDIT = 0.5, 0.4
CROWDING = 0.3  # the share of its value that a link loses if all the latest pages came from its host
SHARPNESS = 2  # scores are raised to this power, so that fewer poor links are fetched while a good host cools
_FOLDER_PAGES, _FOLDER_CREDIT = map(FEATURES.index, ("folder.pages", "folder.credit"))
_SIMILARITY, _COVERAGE = map(FEATURES.index, ("words.similarity", "words.coverage"))


class Scorer:
    def __init__(self, context: Context) -> None:
        self.networks, self.matcher = load_networks(), Matcher(context.topic, context.relevance)
        self.experience = Experience(self.matcher.width, context.relevance.name == "semantic")
        self.liveness = Liveness(self.experience.yields)
        self._grades: deque[tuple[float, float]] = deque(maxlen=MAX_GRADES)  # by the network and the relevance model
        self._share = NETWORK_SHARE
        self.history: dict[str, Visit] = {}  # by URL, the latest last
        # The page network goes by the topic's words, so the relevance model knows better once it has been taught.
        topic = context.topic
        self.is_taught = bool(
            topic.examples or topic.counterexamples or topic.translations or context.settings.classifier
        )

    def scores(self, links: Links) -> Vectors:
        """The pages on topic that each link is expected to bring, for each page of the budget that it costs."""
        features = self.experience.features(links)
        on_topic = logistic(self._log_odds(features) + self.experience.residuals(links))
        decay = HUB_DECAY * features[:, _FOLDER_PAGES] * np.maximum(1 - features[:, _FOLDER_CREDIT] / FULL_CREDIT, 0)
        behind = HUB_WEIGHT * np.exp(np.minimum(self.networks.hub(features) - decay, 5))
        rate = np.maximum(on_topic, (on_topic + HUB_HARVEST * behind) / (1 + behind))
        rate *= 1 - CROWDING * self.experience.host_shares.take(links.slots[:, 0])
        alive = self.liveness.predict_proba(links)
        rate *= alive / (alive + FAILURE_COST * (1 - alive))
        return np.asarray(np.maximum(rate**SHARPNESS, 1e-9), np.float32)

    def learn(self, page: Page, link: Links) -> float:
        """Learn from a page and the link that led to it. Returns its reward."""
        entry, relevance = page.entry, page.judgement.relevance
        vector = link.vectors[0] if page.judgement.vector is None else page.judgement.vector
        features = page_features(page, link, vector, self.experience.rocchio, self.matcher)
        visit = Visit(
            url=entry.url,
            text=link_words(entry.anchor, entry.url),
            parent=entry.parent,
            reward=relevance if self.is_taught or not relevance else self.reward(features, relevance),
            relevance=relevance,
            log_odds=float(self._log_odds(self.experience.features(link))[0]),
            cosine=float(self.matcher.cosines(vector[None])[0, 0]),
            new_links=len(page.links) - len(page.waiting),
            record=link.records.tobytes(),
            vector=np.round(127 * vector).astype(np.int8).tobytes(),
        )
        keep_latest(self.history, entry.url, visit, HISTORY)
        self.experience.learn(visit, link)
        self.liveness.learn(link, is_page=True)
        return visit.reward

    def reward(self, features: Vectors, relevance: float) -> float:
        """The page network is better at kinds of page, and the relevance model at subjects, so both have a say.

        Where the two hardly agree, the pages are unlike those that the network was trained on, and it counts for less.
        """
        by_network = float(logistic(self.networks.page(features))[0])
        self._grades.append((by_network, relevance))
        if len(self._grades) >= MIN_GRADES and self.experience.pages % MIN_GRADES == 0:
            covariance = np.cov(self._grades, rowvar=False)
            correlation = covariance[0, 1] / np.sqrt(covariance.diagonal().prod() + 1e-12)
            self._share = NETWORK_SHARE * float(np.clip(correlation / AGREEMENT, 0, 1))
        return self._share * by_network + (1 - self._share) * relevance

    def correct(self, relevances: Mapping[str, float]) -> None:
        self.is_taught = True
        for url in self.history.keys() & relevances.keys():
            self.history[url] = self.history[url]._replace(reward=relevances[url], relevance=relevances[url])
        if len(self.history) >= self.experience.pages:  # else older pages would be forgotten
            self.experience.reset()
        self._replay(list(self.history.values()))

    def state(self) -> dict[str, Any]:
        learnt = {"learner": self.experience.state(), "liveness": self.liveness.regression.state()}
        learnt["terms"] = self.matcher.state()
        return {"format": FORMAT, **learnt, "taught": self.is_taught, "visits": list(map(list, self.history.values()))}

    def restore(self, state: dict[str, Any]) -> None:
        if state.get("format") == FORMAT:
            self.history = {visit.url: visit for visit in map(Visit._make, state["visits"])}
            self.is_taught |= state["taught"]
            self.matcher.restore(state["terms"])
            self.liveness.regression.restore(state["liveness"])
            self._replay(list(self.history.values()))
        self.experience.restore(state["learner"])

    def _log_odds(self, features: Vectors) -> Vectors:
        """In training many links named the topic in vain, so the network alone trusts such a link too little."""
        log_odds: Vectors = self.networks.link(features) + NAMING * features[:, _SIMILARITY] * features[:, _COVERAGE]
        return log_odds

    def _replay(self, visits: Sequence[Visit]) -> None:
        if visits:
            records = np.frombuffer(b"".join(visit.record for visit in visits), RECORD)
            links = describe([visit.url for visit in visits], [visit.text for visit in visits], records, self.matcher)
            for row, visit in enumerate(visits):
                self.experience.learn(visit, links.take([row]))
